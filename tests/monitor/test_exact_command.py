"""`build --exact`, and the commands that keep a filter and its index in step."""

import itertools
import json
import os
import resource
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest


def lines(first, end):
    return "".join(f"key-{i}\n" for i in range(first, end))


def assert_holds(bloomery, name, first, end):
    assert bloomery("check", name, stdin=lines(0, end + 5000)).stdout.decode() == lines(first, end)
    bloomery("verify", name)


def error_of(bloomery, *arguments, **options):
    result = bloomery(*arguments, status=2, **options)
    assert result.stderr.count(b"\n") == 1
    return result.stderr.decode()


@pytest.mark.parametrize("kind", ["growing", "fixed", "counting", "frozen", "classic"])
def test_check_prints_no_false_positive(bloomery, kind):
    bloomery("build", "--exact", "--kind", kind, "-p", "20%", "-o", "f", stdin=lines(0, 3000) * 2)
    assert sorted(os.listdir()) == ["f", "f.index"]
    assert_holds(bloomery, "f", 0, 3000)
    assert bloomery("check", "-v", "f", stdin=lines(0, 9000)).stdout.decode() == lines(3000, 9000)


@pytest.mark.parametrize("command", ["build", "url build --no-index", "password build"])
def test_an_index_goes_with_the_filter_that_is_replaced(bloomery, command):
    os.symlink("f", "link")
    bloomery("build", "--exact", "-o", "f", stdin="old\n")
    error_of(bloomery, *command.split(), "-o", "link", "missing")
    bloomery("verify", "f")
    bloomery(*command.split(), "-o", "link", stdin="new.example\n")
    assert sorted(os.listdir()) == ["f", "link"]


def test_a_file_that_is_only_named_like_an_index_stays(bloomery):
    bloomery("build", "--exact", "-o", "f", stdin="old\n")
    Path("f.index").write_text("notes")
    bloomery("build", "-o", "f", stdin="new\n")
    assert Path("f.index").read_text() == "notes"


def test_the_key_type_applies_to_the_index(bloomery):
    bloomery("build", "--exact", "--keys", "casefold", "-o", "f", stdin="Ada\n")
    assert bloomery("check", "f", stdin="ADA\nbob\n").stdout == b"ADA\n"


def test_add_keeps_the_index_in_step_through_growth(bloomery):
    bloomery("build", "--exact", "-n", "10", "-p", "20%", "-o", "f")
    for first in range(0, 3000, 1000):
        bloomery("add", "f", stdin=lines(first // 2, first + 1000))
    assert_holds(bloomery, "f", 0, 3000)


def test_remove_spares_the_keys_behind_false_positives(bloomery):
    bloomery("build", "--exact", "--kind", "counting", "-p", "20%", "-o", "f", stdin=lines(0, 3000))
    bloomery("remove", "f", stdin=lines(0, 1000))
    assert b"4,999 more" in bloomery("remove", "f", stdin=lines(3000, 8000), status=1).stderr
    assert b"1 of the keys" in bloomery("remove", "f", stdin="key-1000\n" * 2, status=1).stderr
    assert_holds(bloomery, "f", 1001, 3000)


def test_merge_combines_the_indexes(bloomery):
    for name, first in ("a", 0), ("b", 1000), ("c", 1500):
        keys = lines(first, first + 2000)
        bloomery("build", "--exact", "-n", "4k", "-p", "20%", "-o", name, stdin=keys)
    bloomery("merge", "--intersect", "-o", "all", "a", "b", "c")
    assert_holds(bloomery, "all", 1500, 2000)
    bloomery("merge", "-o", "a", "a", "b", "c")
    assert_holds(bloomery, "a", 0, 3500)

    bloomery("build", "-n", "4k", "-p", "20%", "-o", "plain")
    for parts in ("a", "plain"), ("plain", "a"):
        assert "rebuild --exact" in error_of(bloomery, "merge", "-o", "mixed", *parts)
    assert not os.path.exists("mixed")


@pytest.mark.parametrize("fault", ["missing", "other keys"])
def test_a_missing_or_mismatched_index_is_an_error_that_rebuild_mends(bloomery, fault):
    bloomery("build", "--exact", "--kind", "counting", "-o", "f", stdin=lines(0, 10))
    bloomery("build", "--exact", "--kind", "counting", "-o", "g", stdin=lines(1, 11))
    if fault == "missing":
        os.remove("f.index")
    else:
        shutil.copy("g.index", "f.index")
    for command in "check f", "add f", "remove f", "verify f", "rebuild f", "merge -o h g f":
        assert fault in error_of(bloomery, *command.split(), stdin="key-1\n")
    bloomery("info", "f")
    bloomery("rebuild", "f", "-", stdin=lines(0, 10))
    assert_holds(bloomery, "f", 0, 10)


def test_a_damaged_page_passes_its_keys_and_fails_the_command(bloomery):
    bloomery("build", "--exact", "-o", "f", stdin=lines(0, 3000))
    with open("f.index", "r+b") as index:
        index.seek(3 * 4096)
        index.write(bytes(4096))
    result = bloomery("check", "f", stdin=lines(0, 3000), status=2)
    assert result.stdout.decode() == lines(0, 3000)
    assert b"byte 12288" in result.stderr
    for command in "verify", "add", "rebuild":
        assert "byte 12288" in error_of(bloomery, command, "f", stdin="new\n")
    assert sorted(os.listdir()) == ["f", "f.index"]


def test_what_cannot_have_an_index_is_refused(bloomery):
    for options in "-o f --window 10", "-o f --format go", "-o -":
        assert "exact index" in error_of(bloomery, "build", "--exact", *options.split())
    assert os.listdir() == []
    bloomery("build", "--exact", "-o", "f", stdin="a\n")
    assert "pipe" in error_of(bloomery, "check", "-", "-k", "a", stdin=Path("f").read_bytes())


def test_writers_lose_no_key_and_readers_never_see_half_a_pair(bloomery):
    bloomery("build", "--exact", "-n", "5k", "-o", "f", stdin=lines(0, 100))

    def work(number):
        if number % 4 == 0:
            bloomery("add", "f", stdin=lines(100 + 25 * number, 200 + 25 * number))
        else:
            assert bloomery("check", "-c", "f", stdin=lines(0, 100)).stdout == b"100\n"

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(120)))
    assert_holds(bloomery, "f", 0, 3100)


@pytest.fixture
def traced(build, bloomery, sanitized, uncounted):
    """Runs the command under strace, which can kill it or fail a call, and returns the log."""
    if sanitized or not shutil.which("strace"):
        pytest.skip("needs strace, and a build without sanitizers")
    if subprocess.run(["strace", "-o", os.devnull, "true"]).returncode != 0:
        pytest.skip("strace may not trace here")

    def run(options, *arguments):
        command = ["strace", *options, build / "bin/bloomery", *arguments]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
        return result.returncode, result.stderr

    return run


@pytest.mark.parametrize("mishap", ["signal=KILL", "error=EIO"])
def test_a_mishap_at_any_step_of_saving_leaves_the_old_pair_or_the_new(bloomery, traced, mishap):
    Path("keys").write_text(lines(0, 601))
    outcomes = set()
    for call in "write", "fsync", "linkat", "rename(at2?)?", "unlink(at)?", "flock", "fchmod":
        for turn in itertools.count(1):
            bloomery("build", "--exact", "-n", "1k", "-p", "30%", "-o", "f", stdin=lines(0, 500))
            assert sorted(os.listdir()) == ["f", "f.index", "keys"]
            options = ["-e", f"trace=/^{call}$", "-e", f"inject=/^{call}$:{mishap}:when={turn}"]
            status, log = traced(options, "add", "f", "-k", "key-500")
            found = bloomery("check", "f", "keys").stdout.decode()
            assert found == lines(0, 501) or (found == lines(0, 500) and status != 0)
            bloomery("verify", "f")
            if "INJECTED" not in log and "SIGKILL" not in log:
                break
            outcomes.add(found)
    assert len(outcomes) == 2


def test_the_index_is_read_only_on_maybe(bloomery, traced):
    bloomery("build", "--exact", "-p", "1e-9", "-o", "f", stdin=lines(0, 20000))
    Path("absent").write_text(lines(20000, 40000))

    def reads(*arguments):
        options = ["-f", "-P", os.path.realpath("f.index"), "-e", "trace=/read|mmap"]
        return traced(options, "check", "f", *arguments)[1].count("pread")

    assert reads("absent") == 1
    assert reads("-k", "key-7") in (2, 3)


def test_building_takes_bounded_memory(bloomery, build, sanitized):
    if sanitized:
        pytest.skip("sanitizers need more memory")
    keys = 200_000_000 if os.environ.get("BLOOMERY_LONG") else 9_000_000
    numbers = subprocess.Popen(["seq", str(keys)], stdout=subprocess.PIPE)
    limit = (400 << 20) + 2 * keys
    subprocess.run(
        [build / "bin/bloomery", "build", "--exact", "-n", str(keys), "-o", "f"],
        stdin=numbers.stdout,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )
    numbers.wait()
    probes = "".join(f"{i}\n" for i in range(1, 2 * keys, keys // 5000))
    assert bloomery("check", "-c", "f", stdin=probes).stdout == b"5000\n"
    os.remove("f.index")


def test_rebuild_from_the_index_changes_size_rate_and_kind(bloomery):
    bloomery("build", "--exact", "-n", "100", "--seed", "9", "-o", "f", stdin=lines(0, 5000))
    for options in "-n 20k -p 1e-12", "--kind counting", "--kind frozen -p 10%", "--kind fixed":
        bloomery("rebuild", "f", *options.split())
        assert_holds(bloomery, "f", 0, 5000)
    info = json.loads(bloomery("info", "--json", "f").stdout)
    assert (info["kind"], info["error_rate"], info["seed"]) == ("fixed", 0.1, "9")
    assert "--seed" in error_of(bloomery, "rebuild", "--seed", "1", "f")
    assert "overfill" in error_of(bloomery, "rebuild", "-n", "1k", "f")
    assert_holds(bloomery, "f", 0, 5000)


def test_rebuild_keeps_the_counts_of_a_multiset(bloomery):
    keys = lines(0, 100) + lines(50, 100)
    bloomery("build", "--exact", "--kind", "counting", "-o", "f", stdin=keys)
    bloomery("rebuild", "-n", "1k", "f")
    bloomery("remove", "f", stdin=lines(0, 100))
    assert_holds(bloomery, "f", 50, 100)


@pytest.mark.parametrize("name, keys, total", [("set", 300, 300), ("bag", 40, 50)])
def test_the_pinned_files_are_as_the_docs_specify(name, keys, total):
    """A reader written from docs/exact-index.md alone."""
    xxhash = pytest.importorskip("xxhash")
    data = (Path(__file__).parent / f"files/{name}.index").read_bytes()
    pages = [data[at:at + 4096] for at in range(0, len(data), 4096)]
    magic, version, flags, seed, *sizes = struct.unpack_from("<8sIIQQQQ", data)
    assert (magic, version, sizes[:2]) == (b"\x89BLI\r\n\x1a\n", 1, [keys, keys + keys // 7])

    def hash_of(*words):
        return xxhash.xxh3_64_intdigest(struct.pack("<3Q", *words))

    table = b"".join(page[:4080] for page in pages[1:])
    slots = [(*slot, 1)[:3] for slot in struct.iter_unpack("<3Q" if flags else "<2Q", table)]
    expected = []
    for entry in sorted(set(slots[:sizes[2]])):
        home = entry[0] * sizes[1] >> 64
        expected += [entry] * max(1, home + 1 - len(expected))
    assert slots[:sizes[2]] == expected
    assert (len(set(expected)), sum(count for _, _, count in set(expected))) == (keys, total)

    shares = sum(hash_of(*entry) for entry in set(expected)) % 2**64
    index_id = hash_of(shares, seed, flags) >> 2 | 1 << 62
    for number, page in enumerate(pages):
        checksum = (xxhash.xxh3_64_intdigest(page[:4088]) + number) % 2**64
        assert struct.unpack_from("<QQ", page, 4080) == (index_id, checksum)
