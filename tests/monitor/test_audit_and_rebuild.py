"""`audit` and `rebuild`, on filters without an exact index unless a test says so."""

import json
import math
import os
from pathlib import Path

import pytest


def lines(first, end):
    return "".join(f"{i}\n" for i in range(first, end))


def audit(bloomery, *arguments, **options):
    return json.loads(bloomery("audit", "--json", *arguments, **options).stdout)


def info(bloomery, name):
    return json.loads(bloomery("info", "--json", name).stdout)


def chance_of_at_most(hits, trials, rate):
    return sum(math.comb(trials, i) * rate**i * (1 - rate) ** (trials - i) for i in range(hits + 1))


@pytest.mark.parametrize("kind", ["growing", "fixed", "counting", "frozen", "classic"])
def test_a_healthy_filter_keeps_its_promise(bloomery, kind):
    bloomery("build", "--kind", kind, "-o", "f", stdin=lines(0, 20000))
    report = audit(bloomery, "f", stdin="standard input is not read\n")
    assert (report["absent_keys"], report["verdict"], report["remedy"]) == (10**6, "kept", None)
    assert report["interval_low"] < report["observed_error_rate"] < report["interval_high"]
    assert report["observed_error_rate"] == pytest.approx(report["current_error_rate"], rel=0.06)


def test_the_interval_is_the_exact_binomial_one(bloomery):
    bloomery("build", "-p", "10%", "-o", "f", stdin=lines(0, 5000))
    hits = int(bloomery("check", "-c", "f", stdin=lines(5000, 5500)).stdout)
    report = audit(bloomery, "f", "-", stdin=lines(5000, 5500) + lines(5000, 5100))
    assert (report["absent_keys"], report["repeats_skipped"]) == (500, 100)
    assert report["false_positives"] == hits
    assert chance_of_at_most(hits, 500, report["interval_high"]) == pytest.approx(0.0005)
    assert chance_of_at_most(hits - 1, 500, report["interval_low"]) == pytest.approx(0.9995)


def test_no_hit_and_no_miss_have_intervals_too(bloomery):
    bloomery("build", "-p", "1e-9", "-o", "f", stdin=lines(0, 100))
    report = audit(bloomery, "--probes", "1000", "f")
    assert (report["verdict"], report["interval_low"]) == ("unknown", 0)
    assert report["interval_high"] == pytest.approx(1 - 0.0005 ** (1 / 1000))
    report = audit(bloomery, "f", "-", stdin=lines(0, 100), status=1)
    assert report["interval_low"] == pytest.approx(0.0005 ** (1 / 100))
    assert report["interval_high"] == 1 and "make sure" in report["remedy"]


def test_an_exact_index_tells_which_keys_are_not_absent(bloomery):
    bloomery("build", "--exact", "-o", "f", stdin=lines(0, 5000))
    report = audit(bloomery, "f", "-", stdin=lines(0, 25000))
    assert (report["absent_keys"], report["present_skipped"]) == (20000, 5000)
    assert 0 < report["observed_error_rate"] < 0.013
    assert b"no absent key" in bloomery("audit", "f", "-", stdin="1\n", status=2).stderr


@pytest.mark.parametrize("name", ["guava", "go", "parquet"])
def test_an_overfull_foreign_filter_is_caught_and_rebuilt(bloomery, name):
    Path("keys").write_text(lines(0, 3000))
    bloomery("build", "--format", name, "--keys", "int64", "-n", "500", "-o", "f", "keys")
    assert "-p" in audit(bloomery, "f")["remedy"]
    assert "rebuild" in audit(bloomery, "-p", "1%", "f", status=1)["remedy"]
    audit(bloomery, "-p", "1%", "--keys", "int64", "f", "-", stdin="-1\n", status=1)

    bloomery("rebuild", "-p", "0.5%", "--keys", "int64", "f", "keys")
    assert audit(bloomery, "-p", "1%", "f")["verdict"] == "kept"
    assert info(bloomery, "f")["format"] == name
    assert bloomery("check", "-c", "--keys", "int64", "f", "keys").stdout == b"3000\n"


@pytest.mark.parametrize(
    "options",
    ["-n 5k --seed 3 --keys int32", "-n 5k --kind counting", "--kind frozen", "--window 5k"],
)
def test_rebuild_changes_only_what_it_is_told_to(bloomery, options):
    bloomery("build", *options.split(), "-p", "5%", "-o", "f", stdin=lines(0, 100))
    bloomery("build", *options.split(), "-p", "0.1%", "-o", "expected", stdin=lines(50, 1000))
    os.chmod("f", 0o640)
    bloomery("rebuild", "-p", "0.1%", "f", "-", stdin=lines(50, 1000))
    assert Path("f").read_bytes() == Path("expected").read_bytes()
    assert os.stat("f").st_mode & 0o777 == 0o640


def test_rebuild_makes_room_for_more_keys_and_can_add_an_index(bloomery):
    bloomery("build", "--kind", "fixed", "-n", "100", "-o", "f")
    bloomery("rebuild", "--exact", "--seed", "5", "f", "-", stdin=lines(0, 3000))
    after = info(bloomery, "f")
    assert (after["capacity"], after["seed"], after["exact"]) == (3000, "5", True)


@pytest.mark.parametrize("options, kind", [("--window 1h", "window"), ("--kind frozen", "frozen")])
def test_rebuild_takes_another_kind_and_a_single_key(bloomery, options, kind):
    bloomery("build", "-o", "f")
    bloomery("rebuild", *options.split(), "f", "-", stdin="one\n")
    bloomery("check", "f", "-k", "one")
    assert info(bloomery, "f")["kind"] == kind


def test_rebuild_leaves_lists_of_urls_to_their_own_command(bloomery):
    bloomery("url", "build", "-o", "f", "-", stdin="example.com\n")
    assert b"url build" in bloomery("rebuild", "f", "-", stdin="example.org\n", status=2).stderr
    bloomery("rebuild", "-p", "0.01%", "f")
    bloomery("url", "check", "f", "-k", "https://www.example.com/page")


def test_a_failed_rebuild_leaves_the_filter(bloomery):
    bloomery("build", "--kind", "fixed", "--keys", "int64", "-o", "f", stdin=lines(0, 3000))
    before = Path("f").read_bytes()
    for arguments, keys, cause in [
        ("f", lines(0, 10), "no exact index"),
        ("f -", "1\nx\n", ":2"),
        ("f -", "", "no key"),
        ("f absent.txt", "", "absent.txt"),
        ("-n 10 f -", lines(0, 3000), "overfill"),
        ("--keys hex f -", "ff\n", "key type"),
    ]:
        result = bloomery("rebuild", *arguments.split(), stdin=keys, status=2)
        assert cause.encode() in result.stderr
    assert Path("f").read_bytes() == before and os.listdir() == ["f"]


@pytest.mark.parametrize("given", [[], ["-"]])
def test_rebuild_leaves_passwords_to_their_own_command(bloomery, given):
    bloomery("password", "build", "-o", "f", stdin="letmein\n")
    message = bloomery("rebuild", "f", *given, stdin="qwerty\n", status=2).stderr
    assert b"password build" in message and b"--keys" not in message
