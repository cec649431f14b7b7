"""push, pull and redis:// URLs, with one server."""

import itertools
import json
import os
import select
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from redis_servers import LOOPBACK, free_port
from redis_support import connect, digests, items, lines, load_pieces, refused, scan_dump

PRESENT = lines(items("present", 5000))
MIXED = lines(items("absent", 5000)) + PRESENT


def complaint(bloomery, *arguments, **options):
    result = bloomery(*arguments, status=2, **options)
    assert result.stdout == b"" and result.stderr.count(b"\n") == 1
    return result.stderr.decode()


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-n 100 -p 1e-6 --seed 18446744073709551615",
        "--kind fixed",
        "--kind counting",
        "--kind frozen",
        "--window 10000",
        "--window 24h",
        "--bits 50001 --hashes 5",
        "--keys casefold",
        "--format redisbloom -n 1000",
    ],
)
def test_a_file_goes_there_and_back_unchanged(bloomery, server, call, options):
    url = server.url("filter")
    bloomery("build", "-o", "file", *options.split(), stdin=PRESENT)
    bloomery("push", "file", url)
    assert call("KEYS", "*") == [b"filter"] and call("TTL", "filter") == -1
    for command in [["check"], ["check", "-v"], ["info", "--json"]]:
        here, there = (bloomery(*command, name, stdin=MIXED).stdout for name in ["file", url])
        assert here == there
    bloomery("pull", url, "-o", "back")
    assert Path("back").read_bytes() == Path("file").read_bytes()


@pytest.mark.parametrize("kind", ["growing", "frozen"])
def test_a_filter_with_an_exact_index_comes_back_as_a_plain_one(bloomery, server, kind):
    bloomery("build", "-o", "file", "--exact", "--kind", kind, stdin=PRESENT)
    bloomery("push", "file", server.url("filter"))
    bloomery("pull", server.url("filter"), "-o", "back")
    assert bloomery("check", "back", stdin=PRESENT).stdout == PRESENT


def test_the_command_and_other_clients_share_a_filter(every_flavour, bloomery, server, call):
    url = server.url("filter")
    bloomery("build", "-o", url, "-p", "1e-9", stdin=b"built\r\n")
    bloomery("add", url, "-k", "added")
    assert call("BF.MADD", "filter", "built", "added", "by a client") == [0, 0, 1]
    assert bloomery("check", url, stdin=b"no\nby a client\n").stdout == b"by a client\n"
    bloomery("check", url, "-k", "no", status=1)


def test_the_recipe_in_the_docs(bloomery, server, call, project):
    recipe = (project / "docs/cluster.md").read_text().split("```sh\n")[1].split("```")[0]
    for name, keys in {"keys": "a\n", "more-keys": "b\n", "candidates": "a\nb\nc\n"}.items():
        Path(name + ".txt").write_text(keys)
    commands = recipe.replace("localhost:6379", f"{LOOPBACK}:{server.port}").splitlines()
    assert b"".join(bloomery(*line.split()[1:]).stdout for line in commands) == b"a\nb\n"
    assert call("BF.MEXISTS", "copy", "a", "b", "c") == [1, 1, 0]


def test_the_recorded_key_type_is_applied(bloomery, server):
    url = server.url("numbers")
    bloomery("build", "-o", url, "--keys", "int64", "-p", "1e-9", stdin=b"7\n")
    assert bloomery("check", url, stdin=b"007\n8\n").stdout == b"007\n"
    assert "key type is int64" in complaint(bloomery, "check", url, "--keys", "hex", "-k", "07")


def test_a_fixed_filter_from_a_file_fills_by_its_real_contents(bloomery, server):
    url = server.url("filter")
    bloomery("build", "-o", url, "--kind", "fixed", "-n", 5000, stdin=b"same\n" * 5000)
    bloomery("add", url, stdin=lines(items("more", 4500)))
    assert "is full" in complaint(bloomery, "add", url, stdin=MIXED)
    assert json.loads(bloomery("info", "--json", url).stdout)["current_error_rate"] < 0.0101


def test_what_is_no_whole_filter_is_an_error_and_never_a_no(bloomery, server, call):
    call("SET", "text", "bloomery shards 1\n")
    call("RPUSH", "list", "a")
    call("BF.ADD", "whole", "a")
    load_pieces(call, "half", scan_dump(call, "whole")[:1])
    before = digests(call)
    causes = {"missing": "no such", "text": "no filter", "list": "no filter", "half": "half|chunks"}
    for name, cause in causes.items():
        for command in [["check", "-v", "-k", "a"], ["add", "-k", "a"], ["pull", "-o", "file"]]:
            message = complaint(bloomery, *command, server.url(name))
            assert any(words in message for words in cause.split("|"))
    assert digests(call) == before and not Path("file").exists()


def test_the_name_of_a_sharded_filter_never_says_no(every_flavour, call):
    call("SET", "filter", "bloomery shards 1\nfilter:0\nfilter:1\n")
    for command in ["BF.EXISTS", "BF.MEXISTS"]:
        with refused("in shards"):
            call(command, "filter", "item")
    for text in [7, "bloomery shards", "a string that is longer than a manifest's head"]:
        call("SET", "text", text)
        assert call("BF.EXISTS", "text", "item") == 0


def test_only_a_filter_is_replaced_and_only_by_a_whole_one(bloomery, server, call):
    call("SET", "text", "precious")
    assert "--force" in complaint(bloomery, "build", "-o", server.url("text"), stdin=PRESENT)
    assert call("GET", "text") == b"precious"
    bloomery("build", "-o", server.url("text"), "--force", stdin=PRESENT)
    before = digests(call)
    complaint(bloomery, "build", "-o", server.url("text"), "--keys", "hex", stdin=b"00\nzz\n")
    assert digests(call) == before


def relay(listener, server, before_passing_on):
    """Carries one client's requests to the server, and the replies back."""
    client, _ = listener.accept()
    with client, socket.create_connection((LOOPBACK, server.port)) as upstream:
        while True:
            source = select.select([client, upstream], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is client:
                before_passing_on(data)
            (upstream if source is client else client).sendall(data)


def test_a_pull_does_not_mix_a_filter_with_its_replacement(bloomery, server):
    url = server.url("filter")
    bloomery("build", "-o", url, "-n", 100, stdin=PRESENT)
    bloomery("build", "-o", "new", "-n", 100, stdin=lines(items("present", 5000)[::-1]))
    scans = itertools.count()

    def replace_after_the_first_layer(request):
        if b"BF.SCANDUMP" in request and next(scans) == 2:
            bloomery("push", "new", url)

    with socket.create_server((LOOPBACK, 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(60)
        relayed = pool.submit(relay, listener, server, replace_after_the_first_layer)
        bloomery("pull", f"redis://{LOOPBACK}:{listener.getsockname()[1]}/filter", "-o", "pulled")
        relayed.result()
    assert bloomery("check", "-c", "pulled", stdin=PRESENT).stdout == b"5000\n"
    assert Path("pulled").read_bytes() == Path("new").read_bytes()


def test_what_a_server_cannot_do(bloomery, start, server):
    url = server.url("filter")
    bloomery("build", "-o", "go", "--format", "go", stdin=PRESENT)
    bloomery("build", "-o", "file", stdin=PRESENT)
    assert "cannot hold a go filter" in complaint(bloomery, "push", "go", url)
    assert "--exact" in complaint(bloomery, "build", "--exact", "-o", url)
    assert "?shards" in complaint(bloomery, "build", "-o", url + "?shards=4")
    assert "file first" in complaint(bloomery, "push", url, "file")
    bare = start(with_module=False).url("filter")
    assert "--loadmodule" in complaint(bloomery, "push", "file", bare)
    small = start(maxmemory="4mb").url("filter")
    assert "Insufficient memory" in complaint(bloomery, "build", "-o", small, "-n", "10M")


def test_a_check_counts_for_prometheus(bloomery, server):
    bloomery("build", "-o", server.url("filter"), stdin=PRESENT)
    bloomery("check", server.url("filter"), "--metrics", "metrics", stdin=MIXED)
    counted = f'bloomery_checks_total{{name="{server.url("filter")}"}} 10000'
    assert counted in Path("metrics").read_text()


def test_databases_and_escaped_names(bloomery, server):
    bloomery("build", "-o", server.url("3/a%20b%3F%25s/c"), stdin=PRESENT)
    assert connect(server, db=3)("KEYS", "*") == [b"a b?%s/c"]


def test_passwords_are_used_and_never_shown(bloomery, start):
    server = start(requirepass="open sesame")
    call = connect(server, password="open sesame")
    call("ACL", "SETUSER", "ann", "on", ">s@s/me?", "+@all", "~*")
    place = f"{LOOPBACK}:{server.port}/filter"
    environment = {**os.environ, "REDISCLI_AUTH": "open sesame"}
    bloomery("build", "-o", f"redis://{place}", stdin=PRESENT, env=environment)
    bloomery("info", f"redis://:open%20sesame@{place}")
    bloomery("info", f"valkey://:open%20sesame@{place}")
    bloomery("info", f"redis://ann:s@s/me?@{place}")
    assert "REDISCLI_AUTH" in complaint(bloomery, "info", f"redis://{place}")

    bloomery("build", "-o", "file", stdin=PRESENT)
    for url in [
        f"redis://:hunter2@{place}",
        f"redis://hunter2@{place}",
        f"redis://bob:hunter2@{place}?timeout=1s",
        f"redis://{place}?password=hunter2",
        f"redis://:hunter2@{LOOPBACK}:{free_port()}/filter",
        f"redis://:hunter2@{LOOPBACK}",
        f"rediss://:hunter2@{place}",
        f"valkey://:hunter2@{place}",
        f"valkeys://:hunter2@{place}",
    ]:
        for command in ["info", "check", "push file", "pull -o out", "build -o"]:
            assert "hunter2" not in complaint(bloomery, *command.split(), url)


@pytest.mark.parametrize("password", ["hunter2", "note: hunter2"])
def test_commands_that_need_a_file_keep_a_password_to_themselves(bloomery, server, password):
    url = f"redis://:{password}@{LOOPBACK}:{server.port}/filter"
    bloomery("build", "-o", "file", stdin=PRESENT)
    for command in [
        "verify URL",
        "remove URL",
        "explain URL key",
        "dedup --state URL",
        "merge -o URL file file",
        "merge -o out file URL",
        "pull file -o URL",
        "check file URL",
        "info file URL",
    ]:
        words = [word.replace("URL", url) for word in command.split()]
        assert "hunter2" not in complaint(bloomery, *words), command


@pytest.mark.parametrize("start", ["redis:", "redis:/", "redis:///", "valkey:/ann"])
def test_a_mistyped_url_keeps_its_password(bloomery, start):
    message = complaint(bloomery, "info", f"{start}:hunter2@{LOOPBACK}/filter")
    assert "hunter2" not in message


@pytest.mark.parametrize("url", ["redis://", "redis://127.0.0.1/", "redis://127.0.0.1:0/a", "file"])
def test_a_wrong_url(bloomery, url):
    assert "redis://" in complaint(bloomery, "pull", url, "-o", "file")


def test_a_wrong_url_is_told_the_whole_form(bloomery):
    form = "[[USER]:PASSWORD@]HOST[:PORT]/[DATABASE/]NAME"
    assert form in complaint(bloomery, "info", "redis://127.0.0.1")


def test_a_server_that_hangs_is_an_error(bloomery, server):
    bloomery("build", "-o", server.url("filter"), stdin=PRESENT)
    server.process.send_signal(signal.SIGSTOP)
    assert "no answer in time" in complaint(bloomery, "check", server.url("filter?timeout=100ms"))


PIPES = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)


def test_a_server_may_close_an_idle_link(build, server, call):
    call("BF.ADD", "filter", "present")
    command = [build / "bin/bloomery", "check", server.url("filter")]
    with subprocess.Popen(command, **PIPES) as check:
        check.stdin.write(b"present\n")
        assert check.stdout.readline() == b"present\n"
        assert call("CLIENT", "KILL", "TYPE", "normal") == 1
        assert check.communicate(b"present\n") == (b"present\n", b"")


@pytest.mark.parametrize(
    "loss, cause",
    [("key", b"is missing"), ("server", b"cannot reach"), ("adds", b"has restarted")],
)
def test_a_loss_in_the_middle_of_a_check_is_an_error(build, start, loss, cause):
    server = start(requirepass="hunter2")
    call = connect(server, password="hunter2")
    call("BF.ADD", "filter", "saved")
    call("SAVE")
    call("BF.ADD", "filter", "present")
    url = f"redis://:hunter2@{LOOPBACK}:{server.port}/filter"
    with subprocess.Popen([build / "bin/bloomery", "check", "-v", url], **PIPES) as check:
        check.stdin.write(b"absent\n")
        assert check.stdout.readline() == b"absent\n"
        assert b"hunter2" not in Path(f"/proc/{check.pid}/cmdline").read_bytes()
        call("DEL", "filter") if loss == "key" else server.kill()
        if loss == "adds":
            server.start()
        output, errors = check.communicate(b"present\n")
    assert (check.returncode, output) == (2, b"") and cause in errors
