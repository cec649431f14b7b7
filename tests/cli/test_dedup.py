"""dedup against an exact set, and what its state file may and may not hold."""

import random
import signal
from pathlib import Path

import pytest
from cli_support import PATIENCE, assert_one_line, info, lines, numbered, start, wait_until

WITH_AND_WITHOUT_STATE = pytest.mark.parametrize("state", [[], ["--state", "state"]])


@WITH_AND_WITHOUT_STATE
@pytest.mark.parametrize("repeats", [[], ["--repeats"]])
def test_it_agrees_with_an_exact_set(bloomery, state, repeats):
    chance = random.Random(4)
    items = [chance.choice(["", *[chance.randrange(60_000)] * 9]) for _ in range(120_000)]
    seen, expected = set(), []
    for item in items:
        expected += [item] * ((item in seen) == bool(repeats))
        seen.add(item)
    assert bloomery("dedup", "-n", 1000, *state, *repeats, stdin=lines(items)).stdout == lines(
        expected
    )


@WITH_AND_WITHOUT_STATE
def test_a_window_forgets_and_a_repeat_renews(bloomery, state):
    items = ["old", *(item for number in range(2000) for item in (number, "busy")), "old"]
    result = bloomery("dedup", "--window", 50, *state, stdin=lines(items))
    assert result.stdout == lines(["old", 0, "busy", *range(1, 2000), "old"])


def test_key_types_and_columns_decide_what_is_the_same(bloomery):
    assert bloomery("dedup", "--keys", "int32", stdin="0\n\n00\n\n7\n").stdout == b"0\n\n7\n"
    Path("table").write_text("id,name\n1,Ann\n2,ANN\n3,Bo\n")
    result = bloomery("dedup", "--column", "name", "--keys", "casefold", "table", "table")
    assert result.stdout == b"id,name\n1,Ann\n3,Bo\n"


def test_tables_join_only_under_the_same_columns(bloomery):
    Path("first").write_text("id,name\n1,Ann\n")
    Path("quoted").write_text('"ID", "Name"\n2,Bo\n')
    Path("swapped").write_text("name,id\nCy,3\n")
    result = bloomery("dedup", "--column", "name", "first", "quoted", "swapped", status=2)
    assert result.stdout == b"id,name\n1,Ann\n2,Bo\n"
    assert_one_line(result, "swapped: its header differs")


def say(dedup, line):
    dedup.stdin.write(line)
    assert dedup.stdout.readline() == line


@WITH_AND_WITHOUT_STATE
def test_a_line_comes_out_while_the_pipe_is_open(bloomery, build, state):
    with start(build, "dedup", *state) as dedup:
        say(dedup, b"a\n")
        dedup.stdin.write(b"a\n")
        say(dedup, b"b\n")


def test_the_state_lasts_across_runs(bloomery):
    assert bloomery("dedup", "--state", "state", "--keys", "casefold").stdout == b""
    assert bloomery("dedup", "--state", "state", stdin="a\nb\n").stdout == b"a\nb\n"
    assert bloomery("dedup", "--state", "state", stdin="B\nc\n").stdout == b"c\n"
    assert info(bloomery, "state")["error_rate"] == 1e-9


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_state(bloomery, build, number):
    with start(build, "dedup", "--state", "state") as dedup:
        say(dedup, b"a\n")
        dedup.send_signal(number)
        assert dedup.wait(PATIENCE) == -number
    assert bloomery("dedup", "--state", "state", stdin="a\nb\n").stdout == b"b\n"


def test_the_state_is_saved_while_the_input_is_silent_and_stays_locked(bloomery, build):
    with start(build, "dedup", "--state", "state") as dedup:
        say(dedup, b"a\n")
        wait_until(Path("state").exists)
        with start(build, "add", "state", "-k", "added") as add:
            bloomery("check", "state", "-k", "a")
            say(dedup, b"b\n")
            dedup.stdin.close()
        assert add.returncode == 0
    assert bloomery("dedup", "--state", "state", stdin="a\nb\nadded\nc\n").stdout == b"c\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGPIPE])
def test_a_line_that_was_not_written_is_not_recorded(bloomery, build, number):
    keys = numbered(200_000)
    Path("keys").write_bytes(keys)
    with start(build, "dedup", "--state", "state", "keys") as dedup:
        written = b""
        while len(written) < 100_000:
            written += dedup.stdout.read(4096)
        if number == signal.SIGPIPE:
            written = keys[: len(written) + 65536]  # what the pipe may hold
            dedup.stdout.close()
        else:
            dedup.send_signal(number)
            dedup.wait(PATIENCE)
            written += dedup.stdout.readall()
    recorded = bloomery("check", "state", "keys").stdout
    assert written.startswith(recorded)


def test_bad_input_keeps_what_was_written(bloomery):
    result = bloomery("dedup", "--state", "state", "--keys", "int32", stdin="1\nx\n2\n", status=2)
    assert result.stdout == b"1\n"
    assert bloomery("dedup", "--state", "state", stdin="1\n2\n").stdout == b"2\n"


@pytest.mark.parametrize(
    "made_with, used_with, words",
    [
        (["-p", "1%"], [], "-p 0.01"),
        (["-p", "1e-9"], ["-p", "1e-10"], "-p 1e-09"),
        (["-p", "1e-9"], ["--window", "1h"], "--window"),
        (["-p", "1e-9"], ["--seed", "1"], "--seed"),
        (["-p", "1e-9", "--kind", "frozen"], [], "cannot add"),
        (["-p", "1e-9", "--kind", "fixed", "-n", "10"], [], "overfill"),
    ],
)
def test_an_unsuitable_state_is_refused(bloomery, made_with, used_with, words):
    bloomery("build", "-o", "state", *made_with, stdin="a\n")
    before = Path("state").read_bytes()
    result = bloomery("dedup", "--state", "state", *used_with, stdin=numbered(1000), status=2)
    assert_one_line(result, "state: ", words)
    assert Path("state").read_bytes() == before
