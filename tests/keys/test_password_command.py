"""bloomery password build and check."""

import gzip
import hashlib
import json
import os
import pty
import select
import signal
import subprocess
import termios
import zipfile
from pathlib import Path

import pytest

LEAKED = {"password": 9000, "hunter2": 50, "correct horse": 1, "caf\u00e9": 7}
NTLM_OF_PASSWORD = "8846F7EAEE8FB117AD06BDD830B7586C"
JOHNS_LIST = Path("/usr/share/john/password.lst")


def sha1(password):
    return hashlib.sha1(password.encode()).hexdigest().upper()


ROWS = sorted(f"{sha1(password)}:{count}" for password, count in LEAKED.items())


@pytest.fixture
def is_listed(bloomery):
    def check(password, path="f"):
        result = bloomery("password", "check", path, stdin=password, status=None)
        assert result.returncode in (0, 1), result.stderr
        return result.returncode == 1

    return check


@pytest.fixture
def pwned(bloomery):
    """Builds the filter `f` from one clean file, and returns its bytes."""
    bloomery("password", "build", "-o", "f", stdin="\n".join(ROWS) + "\n")
    return Path("f").read_bytes()


def write_ranges(folder):
    folder.mkdir()
    for row in ROWS:
        (folder / f"{row[:5]}.txt").write_bytes(f"{'0' * 35}:0\r\n{row[5:]}".encode())


def test_the_default_is_frozen_and_records_its_keys(bloomery, pwned):
    facts = json.loads(bloomery("info", "--json", "f").stdout)
    assert (facts["kind"], facts["error_rate"]) == ("frozen", 0.001)


def test_every_shape_of_the_download_gives_the_same_filter(bloomery, pwned):
    Path("windows.txt").write_bytes("".join(f"\ufeff{row}\r\n" for row in ROWS).encode())
    Path("packed.gz").write_bytes(gzip.compress("\n".join(ROWS).lower().encode()))
    Path("wide.txt").write_bytes("\r\n".join(ROWS).encode("utf-16"))
    write_ranges(Path("ranges"))
    with zipfile.ZipFile("ranges.zip", "w") as archive:
        for file in sorted(Path("ranges").iterdir()):
            archive.write(file)
    Path("packed/deeper").mkdir(parents=True)
    for file in Path("ranges").iterdir():
        Path(f"packed/deeper/{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    Path("ranges/sha1.index").write_text("00000\t0x8DC\n")
    Path("ranges/.hidden").write_text("clutter\n")

    for source in ["windows.txt", "packed.gz", "wide.txt", "ranges", "ranges.zip", "packed"]:
        bloomery("password", "build", "-o", "other", source)
        assert Path("other").read_bytes() == pwned, source


def test_an_incomplete_folder_is_reported(bloomery):
    write_ranges(Path("ranges"))
    result = bloomery("password", "build", "-o", "f", "ranges")
    assert b"only 4 of the 1,048,576 range files" in result.stderr


def test_several_lists_and_a_least_count(bloomery, is_listed):
    Path("pwned.txt").write_text("\n".join(ROWS))
    Path("words.txt").write_text("bloomery\n")
    Path("odd.txt").write_text(NTLM_OF_PASSWORD + "\nletmein\n")
    result = bloomery("password", "build", "-o", "f", "--min-count", "50", "--plain", "odd.txt",
                      "words.txt", "pwned.txt")
    assert b"left out for their count: 2" in result.stderr
    assert all(map(is_listed, ["password", "hunter2", "bloomery", NTLM_OF_PASSWORD, "letmein"]))
    assert not any(map(is_listed, ["correct horse", "caf\u00e9"]))


def test_lines_that_may_not_match_as_meant_are_reported(bloomery):
    report = bloomery("password", "build", "-o", "f",
                      stdin=b"a \n b\nc d\ncaf\xe9\n" + b"x" * 4097).stderr.decode()
    assert [line.split(": ")[-1] for line in report.splitlines()] == ["4", "1", "2", "1"]
    assert "UTF-8" in report and "space" in report and "too long" in report


@pytest.mark.parametrize("form", ["{},7", "7;{}", "{}\t7", '"{}"', "     7 {}"])
def test_a_table_is_not_taken_for_passwords(bloomery, is_listed, form):
    Path("table").write_text("".join(form.format(word) + "\n" for word in LEAKED))
    message = bloomery("password", "build", "-o", "f", "table", status=2).stderr
    assert b"table:1: most lines look like the rows" in message and b"hunter2" not in message
    bloomery("password", "build", "-o", "f", "--plain", "table")
    assert is_listed(form.format("hunter2"))


def test_a_table_gives_its_column_or_its_hashes(bloomery, pwned, is_listed):
    bloomery("password", "build", "-o", "g", stdin="\n".join(ROWS).replace(":", ","))
    assert Path("g").read_bytes() == pwned
    bloomery("password", "build", "-o", "f", "--column", 1, stdin="letmein,7\nqwerty,5\n")
    assert is_listed("letmein") and not is_listed("letmein,7")


def test_latin_1_and_utf_8_spell_the_same_password(bloomery, is_listed):
    lists = "pässword\n".encode("latin-1") + "contraseña\n".encode()
    bloomery("password", "build", "-o", "f", "-p", "1e-9", stdin=lists)
    for encoding in "latin-1", "utf-8":
        assert is_listed("pässword".encode(encoding)) and is_listed("contraseña".encode(encoding))
        assert not is_listed("pösswörd".encode(encoding))


def test_a_piped_plain_list_may_come_before_ntlm(bloomery, is_listed):
    Path("ntlm.txt").write_text(f"{NTLM_OF_PASSWORD}:3\n")
    bloomery("password", "build", "-o", "f", "-", "ntlm.txt", stdin="bloomery\n")
    assert is_listed("password") and is_listed("bloomery") and not is_listed("hunter2")


def test_other_kinds_and_rates(bloomery, is_listed):
    bloomery("password", "build", "-o", "f", "--kind", "fixed", "-p", "1e-6", stdin="hunter2\n")
    facts = json.loads(bloomery("info", "--json", "f").stdout)
    assert (facts["kind"], facts["error_rate"], is_listed("hunter2")) == ("fixed", 1e-6, True)
    many = "".join(f"word{i}\n" for i in range(5000))
    bloomery("password", "build", "-o", "g", "--kind", "fixed", "-n", "100", stdin=many, status=2)
    result = bloomery("password", "build", "-o", "g", "--kind", "window", stdin=many, status=2)
    assert b"forget" in result.stderr and not Path("g").exists()


@pytest.mark.parametrize("text, words", [
    (f"{ROWS[0]}\n\n{NTLM_OF_PASSWORD}:1\n", "list.txt:3: 32 hexadecimal digits"),
    (f"{ROWS[0]}\nhunter2\n", "list.txt:2:"),
    (f"{ROWS[0][5:]}\n", "range file"),
    ("h\0u\0n\0t\0", "NUL"),
    ("", "no password"),
])
def test_a_bad_list_names_its_fault_and_changes_nothing(bloomery, pwned, text, words):
    Path("list.txt").write_text(text)
    message = bloomery("password", "build", "-o", "f", "list.txt", status=2).stderr.decode()
    assert words in message and "hunter2" not in message
    assert Path("f").read_bytes() == pwned


def test_swapped_arguments_spare_the_list(bloomery, pwned):
    Path("words.txt").write_text("bloomery\n")
    bloomery("password", "build", "-o", "words.txt", "f", status=2)
    assert Path("words.txt").read_text() == "bloomery\n"


def test_debians_list(bloomery, is_listed):
    if not JOHNS_LIST.exists():
        pytest.skip("john-data is not installed")
    assert b"3,545" in bloomery("password", "build", "-o", "f", JOHNS_LIST).stderr
    assert is_listed("letmein") and not is_listed("quince jelly on a tuesday")


def test_what_belongs_to_the_password(pwned, is_listed):
    for ending in ["", "\n", "\r\n", "\0"]:
        assert is_listed("correct horse" + ending)
    assert is_listed("\ufeffhunter2\n") and is_listed("cafe\u0301\n")
    assert not any(map(is_listed, [" hunter2\n", "hunter2 \n", "correcthorse\n"]))


def test_the_answer_gives_the_reason_and_not_the_password(bloomery, pwned):
    result = bloomery("password", "check", "f", stdin="hunter2\n", status=1)
    assert b"leaked or weak" in result.stdout and b"choose another" in result.stdout
    assert b"hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("stdin, words", [
    (b"", b"empty"),
    (b"\n", b"empty"),
    (b"quince\nhunter2\n", b"more than one line"),
    ("hunter2".encode("utf-16"), b"UTF-16"),
    (b"hunter2" * 586, b"longer than 4096"),
    (b"hunter2" * 100_000, b"longer than 4096"),
], ids=range(6))
def test_unclear_input_is_never_a_pass(bloomery, pwned, stdin, words):
    message = bloomery("password", "check", "f", stdin=stdin, status=2).stderr
    assert words in message and b"hunter2" not in message


def test_a_password_among_the_arguments_is_refused_and_not_repeated(bloomery, pwned):
    message = bloomery("password", "check", "f", "hunter2", status=2).stderr
    assert b"arguments" in message and b"hunter2" not in message


def test_a_filter_serves_only_its_own_kind_of_key(bloomery, pwned):
    bloomery("build", "-o", "words", stdin="hunter2\n")
    result = bloomery("password", "check", "words", stdin="hunter2\n", status=2)
    assert b"not passwords" in result.stderr
    assert b"password" in bloomery("check", "f", stdin="hunter2\n", status=2).stderr
    assert b"not URLs" in bloomery("url", "check", "f", stdin="a.example\n", status=2).stderr


def test_damage_is_an_error(bloomery, pwned):
    for damaged in [pwned[:-1], pwned[:-20] + bytes([pwned[-20] ^ 1]) + pwned[-19:]]:
        Path("f").write_bytes(damaged)
        bloomery("password", "check", "f", stdin="quince\n", status=2)


def read_until(terminal, ending):
    shown = b""
    while ending not in shown:
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 1000)
    return shown


def echoes(terminal):
    return bool(termios.tcgetattr(terminal)[3] & termios.ECHO)


@pytest.fixture
def prompting(build, pwned):
    """A check that has shown its prompt, and its terminal."""
    terminal, line = pty.openpty()
    command = [build / "bin/bloomery", "password", "check", "f"]
    with subprocess.Popen(command, stdin=line, stdout=line, stderr=line) as process:
        read_until(terminal, b"Password: ")
        yield process, terminal
        process.kill()
    os.close(terminal)
    os.close(line)


def test_a_terminal_does_not_echo_the_password(prompting):
    process, terminal = prompting
    os.write(terminal, b"correct horse\n")
    assert b"horse" not in read_until(terminal, b"another")
    assert process.wait(60) == 1 and echoes(terminal)


def test_an_interrupt_gives_the_echo_back(prompting):
    process, terminal = prompting
    assert not echoes(terminal)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT and echoes(terminal)
