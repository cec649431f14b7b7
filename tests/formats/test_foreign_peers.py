"""The real libraries read what we write, and we read what they write."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

START = Path(__file__).parent / "peers/start"
PEERS = [
    ("guava", "string"),
    ("guava", "utf16"),
    ("guava", "int32"),
    ("guava", "int64"),
    ("go", "bytes"),
    ("go", "int64be"),
]


class Peer:
    def __init__(self, process, name, key_type):
        self.process = process
        self.name = name
        self.keys = ["--keys", key_type.replace("string", "bytes")]
        self.lines = random_keys(key_type)

    def ask(self, command, operand=""):
        print(command, operand, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"{self.name} failed at: {command} {operand}"
        return answer.split()

    def add(self, keys):
        self.ask("keys", keys)
        self.ask("add")

    def saved(self):
        self.ask("write", Path("theirs").resolve())
        return Path("theirs").read_bytes()


def random_keys(key_type):
    chance = random.Random(1)
    if key_type.startswith("int"):
        half = 1 << int(key_type[3:5]) - 1
        return [f"{chance.randrange(-half, half)}\n" for _ in range(9000)]
    letters = "abcdefghijklmnopqrstuvwxyz0123456789/.:ñЖ日😀"
    return ["".join(chance.choices(letters, k=1 + i % 150)) + "\n" for i in range(9000)]


@pytest.fixture(scope="module", params=PEERS, ids="-".join)
def peer(request):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([START, *request.param], **pipes) as process:
        if not process.stdout.readline():
            assert process.wait() == 77
            pytest.skip(f"the {request.param[0]} library or its compiler is not installed")
        yield Peer(process, *request.param)


@pytest.fixture
def lists(peer, tmp_path):
    """Two lists of keys, and a third that holds both and more."""
    parts = {"first": peer.lines[:1500], "second": peer.lines[1500:3000], "all": peer.lines}
    for name, lines in parts.items():
        (tmp_path / name).write_text("".join(lines), encoding="utf-8")
    return [tmp_path / name for name in parts]


def assert_same_answers(bloomery, peer, file, keys):
    peer.ask("keys", keys)
    found = [line for line, answer in zip(peer.lines, peer.ask("check")[1]) if answer == "1"]
    assert 3000 <= len(found) < len(peer.lines)
    assert bloomery("check", file, *peer.keys, keys).stdout.decode() == "".join(found)


@pytest.mark.parametrize("rate", [0.3, 0.01, 1e-9])
def test_they_read_what_we_build(bloomery, peer, lists, tmp_path, rate):
    first, second, everything = lists
    options = ["--format", peer.name, "-n", 3000, "-p", rate, *peer.keys]
    bloomery("build", "-o", "ours", *options, first, second)
    peer.ask("read", tmp_path / "ours")
    assert_same_answers(bloomery, peer, "ours", everything)

    peer.ask("create", f"3000 {rate}")
    peer.add(first)
    peer.add(second)
    assert peer.saved() == Path("ours").read_bytes()


def variations(name, empty):
    """An empty file, and the rarer files that the library can make of it."""
    if name == "guava":
        return [empty, b"\0" + empty[1:]]
    words = len(empty[24:]) // 8
    lengths = [0, 64 * words, 64 * words + 640]
    return [empty] + [empty[:16] + bits.to_bytes(8, "big") + bytes(bits // 8) for bits in lengths]


def test_we_extend_and_merge_what_they_write(bloomery, peer, lists, tmp_path):
    first, second, everything = lists
    peer.ask("create", "3001 0.02")
    for empty in variations(peer.name, peer.saved()):
        for name, keys in [("b", second), ("a", first)]:
            Path(name).write_bytes(empty)
            peer.ask("read", tmp_path / name)
            peer.add(keys)
            Path(name).write_bytes(peer.saved())
        peer.ask("merge", tmp_path / "b")
        Path("merged").unlink(missing_ok=True)
        bloomery("merge", "-o", "merged", "a", "b")
        bloomery("add", "a", *peer.keys, second)
        assert Path("a").read_bytes() == Path("merged").read_bytes() == peer.saved()
        assert_same_answers(bloomery, peer, "theirs", everything)


@pytest.fixture
def duckdb():
    program = shutil.which("duckdb", path=f"{os.environ.get('BLOOMERY_CONDA')}/duckdb-cli/bin")
    if not program:
        pytest.skip("DuckDB, from conda-forge, is not installed")

    def query(sql):
        words = [program, "-list", "-noheader", "-c", sql]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    return query


@pytest.mark.parametrize(
    "column, key_type", [("VARCHAR", "bytes"), ("INTEGER", "int32"), ("BIGINT", "int64")]
)
def test_duckdb_agrees_both_ways(bloomery, duckdb, column, key_type):
    def lines(numbers):
        return "".join(f"{number}\n" for number in numbers)

    def assert_agrees(numbers):
        sql = "".join(
            f"SELECT {number} FROM parquet_bloom_probe('t.parquet', 'key', {number}::{column})"
            " WHERE NOT bloom_filter_excludes;"
            for number in numbers
        )
        found = bloomery("check", "filter", "--keys", key_type, stdin=lines(numbers)).stdout
        assert found.decode() == duckdb(sql)

    rows = f"SELECT (range % 400 - 200)::{column} AS key FROM range(9000)"
    duckdb(f"COPY ({rows}) TO 't.parquet' (BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.02)")
    place = "SELECT bloom_filter_offset, bloom_filter_length FROM parquet_metadata('t.parquet')"
    start, length = map(int, duckdb(place).split("|"))
    table = bytearray(Path("t.parquet").read_bytes())
    options = ["--format", "parquet", "--keys", key_type, "-n", 400, "-p", 0.02]
    bloomery("build", "-o", "filter", *options, stdin=lines(range(-200, 200)))
    assert Path("filter").read_bytes() == table[start:][:length]

    bloomery("add", "filter", "--keys", key_type, stdin=lines(range(200, 600)))
    table[slice(start, start + length)] = Path("filter").read_bytes()
    Path("t.parquet").write_bytes(table)
    assert_agrees(range(500, 700))
