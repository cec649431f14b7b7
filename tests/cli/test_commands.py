"""What each command does with clean input."""

import json
import math
import os
import re
from pathlib import Path

import pytest
from cli_support import assert_one_line, info, lines, numbered


@pytest.fixture
def food(bloomery):
    bloomery("build", "-o", "food", "-p", "1e-9", stdin="potato\nribeye\n")


def test_check_is_grep(bloomery, food):
    meal = "lemon\nribeye\npotato\nribeye\n"
    assert bloomery("check", "food", stdin=meal).stdout == b"ribeye\npotato\nribeye\n"
    assert bloomery("check", "-v", "food", stdin=meal).stdout == b"lemon\n"
    assert bloomery("check", "-c", "food", stdin=meal).stdout == b"3\n"
    assert bloomery("check", "-cv", "food", stdin=meal).stdout == b"1\n"
    assert bloomery("check", "-q", "food", stdin=meal).stdout == b""
    assert bloomery("check", "food", stdin="lemon\n", status=1).stdout == b""
    assert bloomery("check", "-c", "food", stdin="", status=1).stdout == b"0\n"


def test_keys_on_the_command_line_replace_standard_input(bloomery, food):
    assert bloomery("check", "food", "-k", "potato", stdin="ribeye\n").stdout == b"potato\n"
    both = bloomery("check", "food", "-", "-k", "lemon", "-k", "potato", stdin="ribeye\n")
    assert both.stdout == b"potato\nribeye\n"


@pytest.mark.parametrize("key", ["", " ", "a\nb", "a\r", "-v"])
def test_an_odd_key_is_one_exact_key(bloomery, food, key):
    bloomery("check", "food", "-k", key, status=1)
    bloomery("add", "food", "-k", key)
    bloomery("check", "food", "-k", key)
    bloomery("check", "food", "-k", "a", "-k", "b", status=1)


@pytest.mark.parametrize("kind", ["growing", "fixed", "counting", "frozen", "classic"])
def test_build_sizes_each_kind_for_its_distinct_keys(bloomery, kind):
    keys = numbered(40_000)
    bloomery("build", "-o", "f", "--kind", kind, stdin=keys)
    assert bloomery("check", "f", stdin=keys).stdout == keys
    passed = int(bloomery("check", "-c", "f", stdin=numbered(100_000, "absent")).stdout)
    assert passed < 1000 + 4 * math.sqrt(1000)
    facts = info(bloomery, "f")
    assert (facts["kind"], facts["error_rate"]) == (kind, 0.01)
    assert facts["capacity"] == pytest.approx(40_000, rel=0.05)
    assert facts["estimated_keys"] == pytest.approx(40_000, rel=0.05)


def test_repeats_take_no_room(bloomery):
    bloomery("build", "-o", "f", stdin=numbered(20_000) * 10)
    assert info(bloomery, "f")["capacity"] == pytest.approx(20_000, rel=0.05)


def test_no_keys_make_a_valid_empty_filter(bloomery):
    bloomery("build", "-o", "f")
    bloomery("verify", "f")
    bloomery("check", "f", "-k", "potato", status=1)
    assert info(bloomery, "f")["estimated_keys"] == 0


@pytest.mark.parametrize("size", [[], ["-n", "1000"]])
def test_the_bytes_depend_on_neither_pipes_nor_cores(bloomery, size):
    keys = numbered(150_000)
    Path("keys").write_bytes(keys)
    bloomery("build", "-o", "file", *size, "keys")
    bloomery("build", "-o", "pipe", *size, stdin=keys)
    core = {min(os.sched_getaffinity(0))}
    bloomery("build", "-o", "core", *size, "keys", preexec_fn=lambda: os.sched_setaffinity(0, core))
    assert Path("file").read_bytes() == Path("pipe").read_bytes() == Path("core").read_bytes()


def test_adding_later_gives_the_same_bytes(bloomery):
    first, second = numbered(3000), numbered(9000, "later")
    bloomery("build", "-o", "once", "-n", 1000, stdin=first + second)
    bloomery("build", "-o", "twice", "-n", 1000, stdin=first)
    bloomery("add", "twice", stdin=second)
    assert Path("once").read_bytes() == Path("twice").read_bytes()
    assert info(bloomery, "twice")["layers"] > 1


@pytest.mark.parametrize("kind", ["fixed", "counting", "classic"])
def test_a_full_filter_refuses_and_stays_as_it_was(bloomery, kind):
    options = ["--kind", kind, "-n", 1000]
    assert_one_line(bloomery("build", "-o", "f", *options, stdin=numbered(5000), status=2), "-n")
    assert os.listdir() == []
    bloomery("build", "-o", "f", *options, stdin=numbered(1000))
    before = Path("f").read_bytes()
    assert_one_line(bloomery("add", "f", stdin=numbered(5000), status=2), "f: ", "1,000")
    assert Path("f").read_bytes() == before


def test_a_frozen_filter_refuses_more_keys(bloomery):
    bloomery("build", "-o", "f", "--kind", "frozen", stdin="a\n")
    for words in ["add", "f", "-k", "b"], ["merge", "-o", "g", "f", "f"]:
        result = bloomery(*words, status=2)
        assert_one_line(result, "a frozen filter cannot change; build it")
        assert result.stderr.count(b"build it") == 1


def test_remove_takes_one_occurrence_and_names_absent_keys(bloomery):
    bloomery("build", "-o", "f", "--kind", "counting", "-p", "1e-6", stdin="a\na\nb\nc\n")
    assert bloomery("remove", "f", stdin="a\nb\n").stderr == b""
    assert bloomery("check", "f", stdin="a\nb\nc\n").stdout == b"a\nc\n"
    assert_one_line(bloomery("remove", "f", stdin="c\n\nx\ny\n", status=1), "input:3", "1 more")
    assert bloomery("check", "f", stdin="a\nb\nc\n").stdout == b"a\n"


@pytest.mark.parametrize("keys", ["", "potato\n"])
def test_remove_needs_a_counting_filter(bloomery, food, keys):
    assert_one_line(bloomery("remove", "food", stdin=keys, status=2), "food", "--kind counting")


def test_a_window_forgets(bloomery):
    old, recent = numbered(20_000, "old"), numbered(1000)
    bloomery("build", "-o", "f", "--window", "1k", "-p", "1e-9", stdin=old + recent)
    assert bloomery("check", "f", stdin=numbered(1000, "old") + recent).stdout == recent
    bloomery("build", "-o", "f", "--window", "1h30min", stdin=recent)
    assert info(bloomery, "f")["window_ms"] == 5_400_000


def test_merge(bloomery):
    for name, keys in {"a": "1\n2\n3\n", "b": "2\n3\n4\n", "c": "3\n5\n"}.items():
        bloomery("build", "-o", name, "-n", 100, "-p", "1e-9", stdin=keys)
    bloomery("merge", "--intersect", "-o", "all", "a", "b", "c")
    bloomery("merge", "-o", "a", "a", "b", "c")
    assert bloomery("check", "a", stdin=lines(range(7))).stdout == lines(range(1, 6))
    assert bloomery("check", "all", stdin=lines(range(7))).stdout == b"3\n"


@pytest.mark.parametrize(
    "options, words",
    [
        (["-n", 1000], "promised rate"),
        (["-n", 1000, "--seed", 7], "seed"),
        (["-n", 9000], "capacity"),
        (["-n", 1000, "--keys", "casefold"], "key"),
    ],
)
def test_merge_refuses(bloomery, options, words):
    bloomery("build", "-o", "a", "--kind", "fixed", "-n", 1000, stdin=numbered(1000, "a"))
    bloomery("build", "-o", "b", "--kind", "fixed", *options, stdin=numbered(1000, "b"))
    assert_one_line(bloomery("merge", "-o", "c", "a", "b", status=2), "b: ", words)
    assert not Path("c").exists()


def plan(bloomery, *options):
    return json.loads(bloomery("plan", "--json", *options).stdout)


def test_plan_foretells_the_size_of_every_kind(bloomery):
    planned = plan(bloomery, "-n", "50k", "-p", "0.1%", "--key-size", 6)
    assert planned["hash_table_bytes"] == 50_000 * 8
    assert planned["bits_per_key"] == pytest.approx(8 * planned["bytes"] / 50_000)
    assert len(planned["kinds"]) == 6
    for each in planned["kinds"]:
        size = "--window" if each["kind"] == "window" else "-n"
        options = ["--kind", each["kind"], size, "50k", "-p", "0.1%"]
        bloomery("build", "-o", "f", *options, stdin=numbered(200_000 if size != "-n" else 50_000))
        assert info(bloomery, "f")["bytes"] == pytest.approx(each["bytes"], rel=0.02)


def test_plan_finds_the_third_number(bloomery):
    by_rate = plan(bloomery, "--memory", "1MiB", "-p", "1%")
    assert 0.99 * 2**20 < by_rate["bytes"] <= 2**20
    by_keys = plan(bloomery, "--memory", "1MiB", "-n", by_rate["capacity"])
    assert by_keys["error_rate"] == pytest.approx(0.01, rel=0.05)
    textbook = plan(bloomery, "-n", "100k", "--bits", "1M", "--hashes", 7)
    assert textbook["error_rate"] == pytest.approx((1 - math.exp(-0.7)) ** 7, rel=0.05)


@pytest.mark.parametrize(
    "layout",
    [
        *(f"--kind={kind}" for kind in ("growing", "counting", "classic")),
        *(f"--format={name}" for name in ("guava", "go", "parquet", "redisbloom")),
    ],
)
def test_explain_draws_what_the_verdict_rests_on(bloomery, layout):
    bloomery("build", "-o", "f", layout, "--keys=bytes", "-n600", "-p1e-4", stdin=numbered(500))
    for key, verdict in {"key-7": "probably present", "lemon": "surely absent"}.items():
        rows = bloomery("explain", "f", "--keys=bytes", key).stdout.decode().splitlines()
        assert rows[0] == f"{key}: {verdict}"
        drawn = {}
        for cells, arrows in zip(rows[1:-1:2], rows[2:-1:2]):
            margin = cells.rindex(" ") + 1
            for arrow in re.finditer(r"\^", arrows):
                drawn[int(cells[:margin]) + arrow.start() - margin] = cells[arrow.start()]
        touched, clear = ([*map(int, re.findall(r"\d+", part))] for part in rows[-1].split(";"))
        assert list(drawn) == touched
        assert [cell for cell, sign in drawn.items() if sign == "."] == clear
        assert bool(clear) == (verdict == "surely absent")


@pytest.mark.parametrize("name", ["guava", "parquet"])
def test_formats_that_record_no_key_type_need_one(bloomery, name):
    build = ["build", "-o", "f", "--format", name, "-n", 100]
    assert_one_line(bloomery(*build, stdin="7\n", status=2), "--keys", "int64", "utf16")
    bloomery(*build, "--keys", "int64", stdin="7\n")
    for words in (["check", "f"], ["add", "f"], ["explain", "f", "7"]):
        assert_one_line(bloomery(*words, stdin="7\n", status=2), "f: ", "--keys", "int64")
    bloomery("add", "f", "--keys", "int64", "-k", "8")
    bloomery("merge", "-o", "g", "f", "f")
    assert bloomery("check", "g", "--keys", "int64", stdin="07\n8\n9\n").stdout == b"07\n8\n"
    assert b"no checksum" in bloomery("verify", "g").stdout
    facts = info(bloomery, "g")
    assert (facts["format"], facts["key_type"], facts["capacity"]) == (name, None, None)


def test_the_keys_of_go_are_bytes_and_may_overfill_it(bloomery):
    built = bloomery("build", "-o", "f", "--format", "go", "-n", 100, stdin=numbered(250))
    assert_one_line(built, "more keys than -n")
    assert bloomery("check", "f", stdin=numbered(250)).stdout == numbered(250)
