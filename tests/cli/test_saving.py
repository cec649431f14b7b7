"""Nothing is lost to a slip of the hand, another process, a full disk or a damaged file."""

import os
import random
import resource
import stat
import subprocess
import time
from pathlib import Path

import pytest
from cli_support import PATIENCE, assert_one_line, numbered, on_terminal, read_until, start


@pytest.mark.parametrize("words", [["build"], ["merge", "f", "f"]])
@pytest.mark.parametrize("contents", [b"a", b"potato\n" * 100, bytes(range(256))], ids=range(3))
def test_only_force_replaces_what_is_no_filter(bloomery, words, contents):
    bloomery("build", "-o", "f", stdin="a\n")
    Path("list").write_bytes(contents)
    assert_one_line(bloomery(*words, "-o", "list", status=2), "list: ", "--force")
    assert_one_line(bloomery("add", "list", "f", status=2), "list: ")
    assert_one_line(bloomery("dedup", "--state", "list", status=2), "list: ")
    assert Path("list").read_bytes() == contents
    bloomery(*words, "-o", "list", "--force")
    bloomery("verify", "list")


def test_a_filter_is_not_a_list_of_keys(bloomery):
    bloomery("build", "-o", "old", stdin=numbered(1000))
    assert_one_line(bloomery("build", "-o", "new", "old", status=2), "old: is a filter")


def test_an_empty_file_or_a_damaged_filter_may_be_replaced(bloomery):
    Path("f").touch()
    bloomery("build", "-o", "f", stdin=numbered(1000))
    os.truncate("f", 100)
    bloomery("build", "-o", "f", stdin="a\n")
    bloomery("check", "f", "-k", "a")


def test_links_and_permissions_stay(bloomery):
    os.mkdir("real")
    os.symlink("real/f", "link")
    bloomery("build", "-o", "link", "-n", 10)
    os.chmod("real/f", 0o640)
    bloomery("add", "link", "-k", "a")
    bloomery("check", "real/f", "-k", "a")
    assert os.path.islink("link") and stat.S_IMODE(os.stat("real/f").st_mode) == 0o640
    assert os.listdir("real") == ["f"]


def test_a_failed_write_leaves_the_old_file(bloomery, uncounted):
    bloomery("build", "-o", "f", "-n", "100k", stdin="a\n")
    before = Path("f").read_bytes()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert_one_line(bloomery("add", "f", "-k", "b", status=2, preexec_fn=limit_files), "make room")
    assert (os.listdir(), Path("f").read_bytes()) == (["f"], before)


def test_bad_input_leaves_the_old_file(bloomery):
    bloomery("build", "-o", "f", "--keys", "int32", stdin="1\n")
    before = Path("f").read_bytes()
    bloomery("add", "f", stdin="2\nthree\n", status=2)
    bloomery("build", "-o", "f", "--keys", "int32", stdin="2\nthree\n", status=2)
    assert Path("f").read_bytes() == before


def test_writers_take_turns_and_readers_see_whole_files(bloomery, build):
    bloomery("build", "-o", "f", "-n", "200k", "-p", "1e-9", stdin="first\n")
    os.symlink("f", "link")
    bloomery("build", "-o", "part", "-n", "200k", "-p", "1e-9", stdin="merged\n")
    keys = [numbered(2000, f"writer{writer}") for writer in range(12)]
    for writer, own in enumerate(keys):
        Path(f"keys{writer}").write_bytes(own)
    jobs = [["add", ["f", "link"][writer % 2], f"keys{writer}"] for writer in range(12)]
    jobs.insert(6, ["merge", "-o", "f", "f", "part"])
    writers = [start(build, *job) for job in jobs]
    while any(writer.poll() is None for writer in writers):
        bloomery("check", "f", "-k", "first")
    assert [(writer.communicate()[1], writer.returncode) for writer in writers] == [(b"", 0)] * 13
    assert bloomery("check", "-v", "f", stdin=b"".join(keys) + b"merged", status=1).stdout == b""


def test_a_kill_at_any_moment_loses_nothing(bloomery, build):
    kills = 1000 if os.environ.get("BLOOMERY_LONG") else 20
    bloomery("build", "-o", "f", "-n", "2M", stdin="first\n")
    began = time.monotonic()
    bloomery("add", "f", "-k", "second")
    duration = time.monotonic() - began
    chance = random.Random(3)
    kept = "first\nsecond\n"
    for number in range(kills):
        with start(build, "add", "f", "-k", number) as add:
            time.sleep(chance.uniform(0, 1.5 * duration))
            add.kill()
        kept += f"{number}\n" * (add.returncode == 0)
        bloomery("verify", "f")
        bloomery("check", "-v", "f", stdin=kept, status=1)
    bloomery("add", "f", "-k", "last")
    assert os.listdir() == ["f"]


def test_a_filter_goes_through_pipes_but_not_to_a_terminal(bloomery, build):
    bloomery("build", "-o", "f", stdin="a\n")
    for name in ("-", "/dev/stdout"):
        assert bloomery("build", "-o", name, stdin="a\n").stdout == Path("f").read_bytes()
        status, shown = on_terminal(build, "build", "-o", name)
        assert status == 2 and b"is a terminal" in shown and shown.count(b"\n") == 1
    assert bloomery("check", "-", "-k", "a", stdin=Path("f").read_bytes()).stdout == b"a\n"
    assert os.listdir() == ["f"]


def test_every_command_refuses_a_damaged_filter(bloomery):
    bloomery("build", "-o", "f", "-p", "1e-9", stdin=numbered(1000))
    whole = Path("f").read_bytes()
    middle = len(whole) // 2
    for damaged in (whole[:-1], whole[:middle] + bytes(64) + whole[middle + 64:]):
        Path("f").write_bytes(damaged)
        for words in ("verify f", "info f", "check f", "add f", "explain f a", "merge -o g f f",
                      "dedup --state f"):
            result = bloomery(*words.split(), stdin=numbered(1000), status=2)
            assert_one_line(result, "f: ", "byte", "restore")
            assert (result.stdout, Path("f").read_bytes()) == (b"", damaged)


def test_damage_in_a_large_filter_is_a_maybe_and_an_error(bloomery, build):
    keys = numbered(300)
    bloomery("build", "-o", "f", "-n", "10M", stdin=keys)
    with open("f", "r+b") as file:
        file.seek(os.path.getsize("f") // 4)
        file.write(bytes(os.path.getsize("f") // 2))
    result = bloomery("check", "f", stdin=keys, status=2)
    assert b"restore" in result.stderr and result.stdout == keys
    with start(build, "check", "-v", "f") as check:
        check.stdin.write(keys)
        read_until(check.stderr.fileno(), b"going on")
        assert (check.communicate()[0], check.returncode) == (b"", 2)


@pytest.mark.parametrize("is_replaced", [True, False])
def test_a_filter_may_be_replaced_or_shortened_while_in_use(bloomery, build, is_replaced):
    keys = numbered(300)
    bloomery("build", "-o", "f", "-n", "10M", stdin=keys)
    with start(build, "check", "f") as check:
        check.stdin.write(b"key-0\n")
        assert check.stdout.readline() == b"key-0\n"
        if is_replaced:
            bloomery("build", "-o", "f")
        else:
            os.truncate("f", 4096)
        assert check.communicate(keys, timeout=PATIENCE)[0] == keys
    assert check.returncode == (0 if is_replaced else 2)


def test_memory_stays_bounded_for_input_that_unpacks_hugely(bloomery, sanitized):
    if sanitized:
        pytest.skip("a sanitizer needs more address space than the limit")

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))

    part = subprocess.check_output(["gzip", "-1"], input=(b"x" * 999 + b"\n") * 10_000)
    assert len(bloomery("dedup", stdin=part * 40, preexec_fn=limit_memory).stdout) == 1000
    too_large = bloomery("build", "-o", "f", "-n", "1G", status=2, preexec_fn=limit_memory)
    assert_one_line(too_large, "memory")
