"""The command, on every file recorded from the real Guava, Go, Arrow and DuckDB."""

import csv
import json
import shutil
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "files"
FORMATS = ["guava", "go", "parquet"]
NOT_BUILT = {"mitz32_str", "mitz32_int64", "k_v31", "arrow_folded"}  # by older or other rules


def rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(params=FORMATS)
def folder(request, shared):
    return shared / "vectors" / request.param


@pytest.fixture
def cases(folder):
    """Each as its row, its file and the option for its keys."""
    details = {row["name"]: row for row in rows(folder / "details.tsv")}
    return [
        (
            row | details[row["name"]],
            folder / row["file"],
            ["--keys", row["key_type"].replace("string", "bytes")],
        )
        for row in rows(folder / "cases.tsv") + rows(folder / "extra-cases.tsv")
        if row["file"].endswith(".bin")
    ]


def test_answers_equal_the_origins(bloomery, cases):
    for _, file, keys in cases:
        members = file.with_suffix(".keys").read_bytes().splitlines(keepends=True)
        lines = file.with_suffix(".probes.tsv").read_bytes().splitlines()
        probes = [(line[:-2] + b"\n", line.endswith(b"1")) for line in lines]
        asked = b"".join(members + [key for key, _ in probes])
        expected = b"".join(members + [key for key, found in probes if found])
        result = bloomery("check", file, *keys, stdin=asked, status=0 if expected else 1)
        assert result.stdout == expected, file.name


def test_build_writes_the_origins_bytes(bloomery, folder, cases):
    for row, file, keys in cases:
        if row["name"] not in NOT_BUILT:
            sizing = ["-n", row["capacity"], "-p", row["error_rate"], "--format", folder.name]
            result = bloomery("build", "-o", file.name, *sizing, *keys, file.with_suffix(".keys"))
            assert Path(file.name).read_bytes() == file.read_bytes(), file.name
            assert bool(result.stderr) == (row["name"] == "str_overfull"), result.stderr


def test_plan_gives_the_origins_sizes(bloomery, folder):
    for row in rows(folder / "sizing.tsv"):
        sizing = ["-n", row["capacity"], "-p", row["error_rate"], "--format", folder.name]
        plan = json.loads(bloomery("plan", "--json", *sizing).stdout)
        assert plan["bytes"] == int(row.get("bitset_bytes") or -(-int(row["bits"]) // 64) * 8)
        assert plan["hashes"] == int(row.get("hashes_v33") or row.get("hashes", 8))


def test_info_shows_what_the_fill_says(bloomery, folder, cases):
    for row, file, _ in cases:
        info = json.loads(bloomery("info", "--json", file).stdout)
        assert (info["kind"], info["format"]) == ("classic", folder.name)
        assert not info["capacity"] and not info["error_rate"]
        if "approx_count" in row:
            assert info["estimated_keys"] == int(row["approx_count"])
        else:
            assert info["estimated_keys"] == pytest.approx(int(row["keys"]), rel=0.1)
        expected = 2000 * info["current_error_rate"]
        assert abs(int(row["false_positives"]) - expected) <= 4 * expected**0.5
        assert 0 <= info["fill"] < 0.9
        bloomery("verify", file)


def test_whole_parquet_files_are_refused_by_name(bloomery, shared):
    file = shared / "vectors/parquet/duckdb_str.parquet"
    assert b"whole Parquet file" in bloomery("info", file, status=2).stderr


@pytest.mark.parametrize("name, words", [("json_small.json", b"JSON"), ("gob_stream.gob", b"gob")])
def test_other_go_forms_are_refused_by_name(bloomery, name, words):
    shutil.copy(FILES / "go" / name, "filter")
    message = bloomery("check", "filter", "-k", "potato", status=2).stderr
    assert words in message and b"WriteTo" in message


@pytest.mark.parametrize("name", ["guava/int64.bin", "parquet/duckdb_int64.bin"])
def test_guava_and_parquet_need_the_key_type(bloomery, name):
    shutil.copy(FILES / name, "filter")
    for words in [
        ["check", "filter"],
        ["add", "filter"],
        ["explain", "filter", "1"],
        ["build", "-o", "new", "--format", name.split("/")[0]],
    ]:
        message = bloomery(*words, stdin="1\n", status=2).stderr
        assert all(word in message for word in [b"--keys", b"bytes", b"int32", b"int64"])
    assert Path("filter").read_bytes() == (FILES / name).read_bytes()
    assert not Path("new").exists()


def test_go_keys_are_bytes_unless_told_otherwise(bloomery):
    file = FILES / "go/str_tight.bin"
    assert bloomery("check", "-c", file, file.with_suffix(".keys")).stdout == b"200\n"


@pytest.mark.parametrize("name", FORMATS)
def test_build_without_a_capacity_sizes_for_the_distinct_keys(bloomery, name):
    keys = "".join(f"key {i % 5000}\n" for i in range(8000))
    options = ["--format", name, "--keys", "bytes"]
    bloomery("build", "-o", "fitted", *options, stdin=keys)
    bloomery("build", "-o", "sized", "-n", 5000, *options, stdin=keys)
    assert Path("fitted").read_bytes() == Path("sized").read_bytes()


def test_merge_refuses_what_the_origin_does(bloomery):
    file = FILES / "guava/mitz32_str.bin"
    Path("newer").write_bytes(b"\1" + file.read_bytes()[1:])
    for other in ["newer", FILES / "guava/int64.bin", FILES / "go/int64be.bin"]:
        bloomery("merge", "-o", "merged", file, other, status=2)
        assert not Path("merged").exists()
