"""Input as people save it gives the same keys as a clean file, or a message that says why not."""

import bz2
import csv
import gzip
import io
import lzma
import os
import pty
import random
import select
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from cli_support import PATIENCE, assert_one_line, lines, numbered, read_until, start

CLEAN = lines(f"kéy-{number}-😀" for number in range(30_000))  # spans several blocks
HALF = CLEAN.index(b"\n", len(CLEAN) // 2) + 1
MIB = 1 << 20


def through(program, *options):
    def pack(data):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
        return subprocess.check_output([program, *options], input=data)

    return pack


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tar_of(data):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        member = tarfile.TarInfo("clés.txt")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def seven_zip(data):
    through("7zr", "a", "-mx1", "-sikeys.txt", "packed.7z")(data)
    packed = Path("packed.7z").read_bytes()
    os.remove("packed.7z")
    return packed


def marked(encoding):
    return lambda data: ("\ufeff" + data.decode()).encode(encoding)


PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": through("zstd", "-c"),
    "lz4": through("lz4", "-c"),
    "zip": lambda data: zip_of({"keys.txt": data}),
    "7z": seven_zip,
    "tar.gz": lambda data: gzip.compress(tar_of(data)),
}

FORMS = {
    **PACKERS,
    **{
        f"{name} in two parts": lambda data, pack=PACKERS[name]: pack(data[:99]) + pack(data[99:])
        for name in ("gzip", "bzip2", "xz", "zstd")
    },
    **{name: marked(name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")},
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "joined files with marks": lambda data: b"".join(
        map(marked("utf-8"), [data[:HALF], b"\r\n", data[HALF:], b""])
    ),
    "no final newline": lambda data: data[:-1],
    "empty lines": lambda data: b"\n" + data.replace(b"\n", b"\n\r\n\n"),
    "padded gzip": lambda data: gzip.compress(data) + bytes(100),
    "gzip of utf-16": lambda data: gzip.compress(marked("utf-16-le")(data)),
    "zip from a mac": lambda data: zip_of(
        {
            "lists/": b"",
            "lists/один.txt": data[: HALF - 1],
            "lists/empty.txt": b"",
            "__MACOSX/lists/._one.txt": b"\0\5\x16\7",
            "lists/two.txt.gz": gzip.compress(marked("utf-8")(data[HALF:])),
        }
    ),
}


@pytest.fixture
def keys_in(bloomery):
    """Prints the keys of an input: none of them is in an empty filter."""
    bloomery("build", "-o", "empty")

    def run(data, *options, status=None):
        Path("input").write_bytes(data)
        from_file = bloomery("check", "-v", "empty", "input", *options, status=status)
        from_pipe = bloomery("check", "-v", "empty", *options, stdin=data, status=status)
        assert from_file.returncode == from_pipe.returncode
        assert status == 2 or from_file.stdout == from_pipe.stdout
        return from_file

    return run


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_is_the_clean_list(bloomery, keys_in, form):
    assert keys_in(FORMS[form](CLEAN), status=0).stdout == CLEAN
    bloomery("build", "-o", "saved", "input")
    bloomery("build", "-o", "clean", stdin=CLEAN)
    assert Path("saved").read_bytes() == Path("clean").read_bytes()


@pytest.mark.parametrize("name", PACKERS)
def test_an_empty_list_may_be_packed(keys_in, name):
    assert keys_in(PACKERS[name](b""), status=1).stdout == b""


@pytest.mark.parametrize("name", PACKERS)
def test_a_cut_or_damaged_archive_is_an_error(keys_in, name):
    packed = PACKERS[name](numbered(2000))
    size = len(packed)
    flipped = bytearray(packed)
    flipped[size // 2] ^= 4
    for damaged in [flipped, *(packed[:cut] for cut in (10, 20, size // 2, size - 8, size - 1))]:
        assert_one_line(keys_in(damaged, status=2), "input", "cannot unpack")


@pytest.mark.parametrize("name", ["gzip", "xz", "zstd", "bzip2"])
def test_a_cut_in_the_second_part_is_an_error(keys_in, name):
    packed = PACKERS[name](b"potato\n")
    for cut in (12, len(packed) - 1):
        assert_one_line(keys_in(packed + packed[:cut], status=2), "cannot unpack")


@pytest.mark.parametrize(
    "start", [b"BZh9", b"BZh91AY&SY", b"PK", b"PK\3\4", b"\x1f\x8b\x08", b"7z", b"(\xb5/\xfd"]
)
def test_text_that_begins_like_an_archive_stays_text(keys_in, start):
    text = start + b" is a key\nand so is this\n"
    assert keys_in(text).stdout == text
    assert keys_in(gzip.compress(text)).stdout == text


def test_any_other_byte_belongs_to_the_key(keys_in):
    text = b" a \t\n\xff\xe9\nnul\0inside\ncr\rinside\n"
    assert keys_in(text).stdout == text


def test_nul_separates_with_z(keys_in):
    assert keys_in(b"two\nlines\r\0\0last", "-z").stdout == b"two\nlines\r\0last\0"


def test_lines_of_any_length_split_as_python_splits_them(keys_in):
    chance = random.Random(1)
    lengths = [chance.choice([0, 1, 2, 15, 63, 64, 65, 200, 4096]) for _ in range(3000)]
    keys = [b"x" * length for length in [*lengths, 300_000, *[1] * 200_000]]
    text = b"".join(key + chance.choice([b"\n", b"\r\n"]) for key in keys)
    assert keys_in(text).stdout == b"".join(key + b"\n" for key in keys if key)


def test_files_do_not_run_into_each_other(bloomery):
    Path("a").write_bytes(b"one")
    Path("b").write_bytes(b"\xef\xbb\xbftwo")
    assert bloomery("dedup", "a", "-", "b", stdin="piped").stdout == b"one\npiped\ntwo\n"


@pytest.mark.parametrize(
    "data, words",
    [
        (b"one\rtwo\rthree\r", "CR alone"),
        (b"one\rtwo\rthree\n", "CR alone"),
        ("one\ntwo\n".encode("utf-16-le"), "UTF-16"),
        ("\ufeffone\n".encode("utf-16-le") + b"x", "ends inside a character"),
        ("\ufeffa".encode("utf-16-le") + b"\0\xdca\0", "at byte 4"),
        (zip_of({"[Content_Types].xml": b"<Types/>"}), "save it as CSV"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16), "a spreadsheet"),
        (b"PAR1\x15\x04\x15\x10", "Parquet"),
        (b"SQLite format 3\0\x10\0\1\1", "SQLite"),
        (b"\x89BLI\r\n\x1a\n\1\0\0\0", "an exact index"),
    ],
    ids=range(10),
)
def test_a_doubtful_file_is_refused(keys_in, data, words):
    assert_one_line(keys_in(data, status=2), "input", words)


def test_nesting_has_a_limit(keys_in):
    data = b"potato\n"
    for _ in range(6):
        data = gzip.compress(data)
    assert keys_in(data).stdout == b"potato\n"
    assert_one_line(keys_in(gzip.compress(data), status=2), "6 levels")


def test_lines_work_up_to_the_limit(bloomery):
    longest = b"x" * (64 * MIB)
    bloomery("build", "-o", "f", stdin=b"a\n" + longest + b"\r\nb\n")
    assert bloomery("check", "-c", "f", stdin=b"b\n" + longest).stdout == b"2\n"
    too_long = bloomery("check", "f", stdin=b"a\n\n" + longest + b"x\n", status=2)
    assert_one_line(too_long, "standard input:3:", "64 MiB")
    assert too_long.stdout == b"a\n"


def test_an_endless_line_is_refused(bloomery):
    assert_one_line(bloomery("dedup", "/dev/zero", status=2), "/dev/zero:1:", "64 MiB", "-z")


@pytest.mark.parametrize(
    "key_type, added, same, other",
    [
        ("hex", "00ff", "00FF", "ff"),
        ("int32", "7", "007", "8"),
        ("int64", "-1", "18446744073709551615", "1"),
        ("int64be", "7", "+7", "8"),
        ("utf16", "é", "é", "É"),
        ("casefold", "Straße", "STRASSE", "strase"),
    ],
)
def test_the_key_type_is_stored_and_applied(bloomery, key_type, added, same, other):
    bloomery("build", "-o", "f", "-p", "1e-9", "--keys", key_type, stdin=added)
    assert bloomery("check", "f", stdin=lines([other, same])).stdout == lines([same])
    bloomery("add", "f", "-k", other)
    bloomery("check", "f", "-k", other, "--keys", key_type)
    assert_one_line(bloomery("check", "f", "--keys", "bytes", status=2), key_type)


def test_a_line_that_does_not_parse_is_named(bloomery):
    good = lines(range(200_000))
    Path("good").write_bytes(good)
    Path("bad.zip").write_bytes(zip_of({"ids": good + b"\n\nseven\n8\nnine\n"}))
    bloomery("build", "-o", "f", "--keys", "int64", "good")
    result = bloomery("check", "f", "good", "bad.zip", status=2)
    assert_one_line(result, "bad.zip(ids):200003: ")
    assert result.stdout == good + good
    assert_one_line(bloomery("check", "f", "-k", "seven", status=2), "'seven'")


@pytest.mark.parametrize("delimiter", ",\t;")
@pytest.mark.parametrize("column", [["Email"], ["2", "--header"]])
def test_a_column_gives_the_fields_that_were_written(bloomery, delimiter, column):
    chance = random.Random(2)
    keys = ["".join(chance.choices('ab,;\t"\n', k=12)).join("<>") for _ in range(25_000)]
    with open("table", "w", newline="", encoding="utf-8-sig") as table:
        rows = ([number, key, "a\nb"] for number, key in enumerate(keys))
        csv.writer(table, delimiter=delimiter).writerows([["id", "email", "note"], *rows])
    bloomery("build", "-o", "column", "--column", *column, "table")
    bloomery("build", "-o", "list", "-z", stdin="\0".join(keys))
    assert Path("column").read_bytes() == Path("list").read_bytes()


def test_a_doubled_cr_is_no_part_of_the_last_column(bloomery):
    bloomery("build", "-o", "f", "--column", 2, stdin='1,a\r\r\n2,"b"\r\r\n')
    bloomery("build", "-o", "clean", stdin="a\nb\n")
    assert Path("f").read_bytes() == Path("clean").read_bytes()


def test_joined_tables_lose_their_byte_order_marks(bloomery):
    bloomery("build", "-o", "f", "--column", 1, stdin='\ufeffa,1\n\ufeff"b",2\n')
    bloomery("build", "-o", "clean", stdin="a\nb\n")
    assert Path("f").read_bytes() == Path("clean").read_bytes()


def test_check_prints_whole_rows(bloomery):
    bloomery("build", "-o", "f", "-p", "1e-9", stdin='name\nb,c\n5" disk\n')
    table = 'id,name,note\r\n1,a,x\r\n\r\n2,"b,c","two\nlines"\r\n,,\r\n3, 5" disk ,z'
    found = b'2,"b,c","two\nlines"\n3, 5" disk ,z\n'
    assert bloomery("check", "f", "--column", "name", stdin=table).stdout == found
    assert bloomery("check", "f", "--column", 2, stdin=table).stdout == b"id,name,note\n" + found
    piped = bloomery("check", "f", "--column", 2, "--delimiter", "|", stdin="1|b,c\n")
    assert piped.stdout == b"1|b,c\n"


@pytest.mark.parametrize(
    "table, words",
    [
        ("Report\nid,name\n", ":1: the first row, 'Report', has no column 'name'"),
        ("name,name\n", ":1: 2 columns"),
        ("a,b;name\n", ":1: has both"),
        ('id,name\n"1\n1",a\n2\n', ":4: the row has no column 2"),
        ("id,name\n1,a,b\n", ":2: the row has 3 columns"),
        ('id,name\n1,"a\n2,b\n', ":2: a quote opens"),
        ('id,name\n1,"a\n2,"b"\n', ":2: text follows a closing quote"),
        ("id,name\r1,a\r", ":1: lines end with CR"),
        ("id,name\n" + "1,a\n" * 100_000 + "2\n", ":100002: "),
    ],
    ids=range(9),
)
def test_a_doubtful_table_is_refused(keys_in, table, words):
    assert_one_line(keys_in(table.encode(), "--column", "name", status=2), "input" + words)


def test_quiet_stops_at_the_first_match_of_an_open_pipe(bloomery, build):
    bloomery("build", "-o", "f", stdin="a\n")
    with start(build, "check", "-q", "f") as check:
        check.stdin.write(b"a\n")
        assert check.wait(PATIENCE) == 0


def test_a_closed_pipe_ends_the_command_quietly(bloomery, build):
    Path("keys").write_bytes(CLEAN)
    with start(build, "dedup", "keys") as dedup:
        dedup.stdout.close()
        assert (dedup.stderr.read(), dedup.wait(PATIENCE)) == (b"", 141)


@pytest.mark.parametrize("words", [["dedup", "keys"], ["plan", "-n", "5"], ["info", "--help"]])
def test_a_full_output_is_an_error(bloomery, build, words):
    Path("keys").write_bytes(b"a\n")
    with open("/dev/full", "wb") as full, start(build, *words, stdout=full) as process:
        assert b"standard output: cannot write" in process.stderr.read()
        assert process.wait(PATIENCE) == 2


def test_an_input_cannot_be_the_output(bloomery, build):
    Path("keys").write_bytes(b"a\n")
    with open("keys", "ab") as keys, start(build, "dedup", "keys", stdout=keys) as dedup:
        assert b"keys: is the output too" in dedup.stderr.read()
    assert (dedup.returncode, Path("keys").read_bytes()) == (2, b"a\n")


def test_progress_shows_on_a_terminal_only(bloomery, build):
    Path("keys").write_bytes(numbered(1_000_000))
    screen, terminal = pty.openpty()
    with start(build, "dedup", "keys") as unseen:
        with start(build, "dedup", "keys", stderr=terminal) as seen:
            while not select.select([screen], [], [], 0.05)[0]:
                assert seen.stdout.read(1 << 16)
            shown = read_until(screen, b" left")
            seen.communicate()
        assert unseen.communicate()[1] == b""
    assert b" lines/s, " in shown and b"%" in shown
    os.close(screen)
    os.close(terminal)
