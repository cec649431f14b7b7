"""The specification is enough to read any file, and every instruction set writes the same ones."""

import filecmp
import os
import platform
import random
import runpy
import subprocess
import sys
import time
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
READER = TESTS.parent / "examples/read_filter.py"
Filter = runpy.run_path(READER)["Filter"]


def make_keys(count):
    """The lengths reach each of the hash's branches."""
    chance = random.Random(1)
    return [chance.randbytes(n % 160 + 1).hex().encode()[:n % 160 + 1] for n in range(count)]


def assert_reader_agrees(bloomery, path, keys):
    stored = Filter(Path(path).read_bytes(), time.time_ns() // 10**6)
    found = bloomery("check", path, stdin=b"\n".join(keys), status=None).stdout.splitlines()
    assert [key for key in keys if key in stored] == found
    return found


@pytest.mark.parametrize("rate", [0.5, 0.2, 0.05, 0.01, 1e-3, 1e-6, 1e-8, 1e-12])
@pytest.mark.parametrize("options", [
    "-n 50", "--kind fixed", "--kind counting", "--kind classic", "--kind frozen", "--window 1000",
    "--window 1h -n 100",
])
def test_a_reader_that_follows_the_specification_agrees(bloomery, options, rate):
    keys = make_keys(2000)
    bloomery("build", "-o", "filter", "-p", rate, "--seed", 2**64 - 3, *options.split(),
             stdin=b"\n".join(keys[:1000]))
    assert assert_reader_agrees(bloomery, "filter", keys)[:1000] == keys[:1000]


@pytest.mark.parametrize("path", sorted(TESTS.glob("**/*.bloom")), ids=lambda path: path.name)
def test_so_it_does_on_each_stored_file(bloomery, path):
    assert_reader_agrees(bloomery, path, make_keys(2000))


def test_the_reader_runs_as_a_program_and_notices_damage(bloomery):
    bloomery("build", "-o", "filter", stdin="potato\n")
    printed = subprocess.check_output([sys.executable, READER, "filter"], input=b"lemon\npotato\n")
    assert printed == b"potato\n"
    file = Path("filter").read_bytes()
    for offset in (30, 200, len(file) - 1):
        with pytest.raises(ValueError, match="damaged"):
            Filter(file[:offset] + bytes([file[offset] ^ 1]) + file[offset + 1:], 0)


@pytest.mark.parametrize("cpu, flag", [("avx2", "avx2"), ("avx512", "avx512vl"), ("neon", "asimd")])
def test_each_instruction_set_writes_the_bytes_of_plain_c(build, tmp_path, cpu, flag):
    if flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this {platform.machine()} CPU lacks {cpu}; ./dev cross emulates it")
    for name in ("scalar", cpu):
        (tmp_path / name).mkdir()
        subprocess.run([build / "bin/write_samples", tmp_path / name, name], check=True,
                       env={**os.environ, "BLOOMERY_CPU": name})
    names = sorted(os.listdir(tmp_path / "scalar"))
    same, _, _ = filecmp.cmpfiles(tmp_path / "scalar", tmp_path / cpu, names, shallow=False)
    assert same == names and len(names) > 100
