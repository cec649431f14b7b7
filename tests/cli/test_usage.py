"""Help, and what comes of a mistyped command line."""

import os
import re

import pytest
from cli_support import assert_one_line, on_terminal


def test_every_command_has_help_with_an_example(bloomery):
    listing = bloomery("--help").stdout.decode().split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", listing, re.MULTILINE)
    assert len(names) == len(listing.splitlines()) >= 10
    for name in names:
        text = bloomery(*name.split(), "--help").stdout.decode()
        assert text.startswith(f"Usage: bloomery {name}")
        assert f"bloomery {name}" in text.split("\nExample:\n")[1]
        assert bloomery("help", *name.split()).stdout.decode() == text


def test_version(bloomery):
    assert re.fullmatch(rb"bloomery \d+\.\d+\.\d+ \(\w+\)\n", bloomery("--version").stdout)


MISTAKES = {
    "": "a command is missing",
    "biuld": "biuld: no such command",
    "build": "--output FILTER is missing",
    "build -o": "--output: its FILTER is missing",
    "build -o f --capcity 5": "--capcity: no such option",
    "check f --password=secret": "--password: no such option",
    "build -o f -x": "-x: no such option",
    "build -o f --force=yes": "--force: takes no value",
    "build -o f -n 5 -n 6": "--capacity: given twice",
    "build -o f -n 0": "--capacity",
    "build -o f -n -5": "--capacity",
    "build -o f -n 1e18": "--capacity",
    "build -o f -n 1e30": "--capacity",
    "build -o f -n 0.01 -p 1000": "--",
    **{f"build -o f -p {p}": "--error-rate" for p in "0 1 2 -0.1 nan inf 1e-400 0,01".split()},
    "build -o f --bits 0 --hashes 3": "--bits",
    "build -o f --bits 10 --hashes 0": "--hashes",
    "build -o f --bits 10 --hashes 4294967297": "--hashes",
    "build -o f --bits 10": "hashes",
    "build -o f --memory lots": "--memory",
    "build -o f --kind cuckoo": "growing, fixed, counting, window, frozen or classic",
    "build -o f --kind window": "--window",
    "build -o f --window 5m": "min for minutes, or M for millions",
    "build -o f --window 0s": "--window",
    "build -o f --column 0": "--column",
    "build -o f --column a --delimiter ab": "--delimiter",
    "build -o f --delimiter ,": "needs --column",
    "build -o f absent.txt": "absent.txt: cannot open",
    "build -o f .": "name a file",
    "build -o . -": "is not a file",
    "build -o no/f": "no/f: cannot write",
    "add f": "bloomery build",
    "check": "an argument is missing",
    "check f": "f: ",
    "check -": "both the filter and the keys",
    "info f g": "g: one argument too many",
    "merge -o f a": "an argument is missing",
    "plan -p 1%": "any two of",
    "dedup -n 1e18": "--capacity",
    "dedup redis://user:secret@127.0.0.1/f": "redis://127.0.0.1/f: cannot open",
    "dedup --state redis://user:secret@127.0.0.1/f": "Redis URL",
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_gets_one_line_and_makes_nothing(bloomery, words):
    result = bloomery(*words.split(), status=2)
    assert_one_line(result, MISTAKES[words], "; ")
    assert b"secret" not in result.stderr
    assert (result.stdout, os.listdir()) == (b"", [])


def test_text_in_a_message_stays_text(bloomery):
    name = os.fsdecode("é\n\x1b[2J\u202e%s".encode() + b"\xff")
    assert_one_line(bloomery("info", name, status=2), r"é\x0a\x1b[2J\xe2\x80\xae%s\xff")


def test_lines_stay_text_on_a_terminal_and_exact_in_a_pipe(bloomery, build):
    bloomery("build", "-o", "f", stdin="é\x1b[2J\n")
    assert on_terminal(build, "check", "f", "-k", "é\x1b[2J") == (0, "é\\x1b[2J\r\n".encode())
    assert bloomery("check", "f", "-k", "é\x1b[2J").stdout == "é\x1b[2J\n".encode()
