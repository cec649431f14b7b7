"""One filter across three primaries."""

import json
import os
import runpy
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from redis_servers import FLAVOURS, LOOPBACK, form_cluster, wait_until
from redis_support import assert_rate_at_most, connect, info, items, lines, refused

PRESENT = lines(items("present", 60000))
ABSENT = lines(items("absent", 60000))
MIXED = b"".join(a + b for a, b in zip(ABSENT.splitlines(True), PRESENT.splitlines(True)))


@pytest.fixture(scope="module")
def shared_cluster(servers_of):
    with servers_of(FLAVOURS[0]) as start:
        yield form_cluster(start, 3, replicated=False)


@pytest.fixture
def nodes(shared_cluster):
    for node in shared_cluster:
        connect(node)("FLUSHALL")
    return shared_cluster


def keys_on(node):
    return sorted(connect(node)("KEYS", "*"))


def shards_on(node):
    return [key for key in keys_on(node) if key.startswith(b"filter:")]


def holder_of(nodes, key):
    return connect(next(node for node in nodes if key in keys_on(node)))


def count_found(bloomery, name, keys):
    return int(bloomery("check", "-c", name, stdin=keys, status=None).stdout)


@pytest.mark.parametrize(
    "options",
    ["", "-n 60000 --kind fixed --seed 7", "-n 500", "--kind counting", "--memory 100k -p 1%"],
)
def test_a_filter_is_spread_and_comes_back_as_one_file(bloomery, nodes, options):
    url = nodes[0].url("filter")
    bloomery("build", "-o", url, *options.split(), stdin=PRESENT)
    with refused("in shards"):
        holder_of(nodes, b"filter")("BF.EXISTS", "filter", "present:1")
    assert all(7 <= len(shards_on(node)) <= 9 for node in nodes)
    assert bloomery("check", nodes[1].url("filter"), stdin=PRESENT).stdout == PRESENT
    assert_rate_at_most(count_found(bloomery, url, ABSENT), 60000, 0.01)
    answers = bloomery("check", url, stdin=MIXED).stdout
    there = json.loads(bloomery("info", "--json", url).stdout)
    assert there["estimated_keys"] == pytest.approx(60000, rel=0.03)
    assert there["current_error_rate"] <= there["error_rate"] == 0.01

    bloomery("pull", url, "-o", "file")
    assert bloomery("check", "file", stdin=MIXED).stdout == answers
    here = json.loads(bloomery("info", "--json", "file").stdout)
    assert here["current_error_rate"] == pytest.approx(there["current_error_rate"], rel=0.01)

    old_shards = shards_on(nodes[0])
    bloomery("push", "file", url)
    assert sum(len(keys_on(node)) for node in nodes) == 1 + 24
    assert not set(old_shards) & set(shards_on(nodes[0]))
    assert bloomery("check", url, stdin=MIXED).stdout == answers
    assert {connect(nodes[0])("TTL", key) for key in shards_on(nodes[0])} == {-1}


def test_a_pulled_filter_takes_more_keys_there_and_here(bloomery, nodes):
    url = nodes[0].url("filter")
    bloomery("build", "-o", url + "?shards=5", stdin=PRESENT)
    bloomery("pull", url, "-o", "file")
    bloomery("push", "file", url)
    for name in [url, "file"]:
        bloomery("add", name, stdin=ABSENT)
        assert count_found(bloomery, name, MIXED) == 120000
        assert_rate_at_most(count_found(bloomery, name, lines(items("new", 60000))), 60000, 0.01)


@pytest.mark.parametrize("name, options", [("{tag}filter", []), ("filter", ["--kind", "frozen"])])
def test_a_filter_that_cannot_be_spread_is_one_key(bloomery, nodes, name, options):
    bloomery("build", "-o", nodes[0].url("filter"), stdin=b"earlier\n")
    bloomery("build", "-o", nodes[0].url(name), *options, stdin=PRESENT)
    assert holder_of(nodes, name.encode())("BF.EXISTS", name, "present:1") == 1
    assert count_found(bloomery, nodes[2].url(name), PRESENT) == 60000
    assert sum(len(shards_on(node)) for node in nodes) == (0 if name == "filter" else 24)


def test_an_ordinary_file_goes_there_and_back_unchanged(bloomery, nodes):
    bloomery("build", "-o", "file", stdin=PRESENT)
    for node in nodes:
        bloomery("push", "file", node.url("filter"))
        bloomery("pull", node.url("filter"), "-o", "back")
        assert Path("back").read_bytes() == Path("file").read_bytes()


def test_the_rule_in_the_docs_finds_each_key(bloomery, nodes, project):
    rule = runpy.run_path(project / "examples/read_filter.py")
    keys = [bytes([65 + (size + i) % 50 for i in range(size)]) for size in range(1, 300)]
    seed = 0xFEDCBA9876543210
    options = ["-p", "1e-9", "--seed", seed]
    bloomery("build", "-o", nodes[0].url("filter"), *options, stdin=b"\n".join(keys))
    head, *shards = holder_of(nodes, b"filter")("GET", "filter").splitlines()
    assert head == b"bloomery shards 1"
    holders = [holder_of(nodes, shard) for shard in shards]
    for key in keys:
        index = rule["shard_of"](key, seed, len(shards))
        assert holders[index]("BF.EXISTS", shards[index], key) == 1


def test_a_missing_shard_is_an_error(bloomery, nodes):
    url = nodes[0].url("filter")
    bloomery("build", "-o", url, stdin=PRESENT)
    lost = shards_on(nodes[1])[0]
    connect(nodes[1])("DEL", lost)
    for command in [["check", "-v"], ["add"], ["info"], ["pull", "-o", "file"]]:
        result = bloomery(*command, url, stdin=PRESENT, status=2)
        assert result.stdout == b"" and lost + b" is missing" in result.stderr
    assert lost not in keys_on(nodes[1])
    bloomery("build", "-o", url, stdin=PRESENT)


def test_a_build_that_fails_leaves_the_old_filter_and_only_keys_that_expire(bloomery, nodes):
    url = nodes[0].url("filter")
    bloomery("build", "-o", url, stdin=PRESENT)
    old_shards = shards_on(nodes[0])
    bloomery("build", "-o", url, "--kind", "fixed", "-n", 100, stdin=ABSENT, status=2)
    assert count_found(bloomery, url, PRESENT) == 60000
    left = set(shards_on(nodes[0])) - set(old_shards)
    assert left and all(connect(nodes[0])("TTL", key) > 0 for key in left)


# ---- While the cluster changes ----


@contextmanager
def running(build, *arguments, status=0, **pipes):
    pipes |= dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with subprocess.Popen([build / "bin/bloomery", *arguments], **pipes) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise
    assert process.returncode == status


class Traffic:
    """One `add` and one `check` that stay running, and so keep an ageing view of the cluster."""

    def __init__(self, bloomery, url, add, check):
        self.bloomery, self.url, self.add, self.check = bloomery, url, add, check
        self.sent = b""

    def go_on(self):
        keys = lines(items(len(self.sent), 1000))
        self.sent += keys
        self.add.stdin.write(keys)
        self.add.stdin.flush()
        wait_until(lambda: count_found(self.bloomery, self.url, keys) == 1000)
        self.check.stdin.write(b"never added\n" + keys)
        self.check.stdin.flush()
        assert self.check.stdout.read(len(keys)) == keys


def move_shard(key, source, target, primaries, meanwhile):
    giver, taker = connect(source), connect(target)
    slot = giver("CLUSTER", "KEYSLOT", key)
    taker("CLUSTER", "SETSLOT", slot, "IMPORTING", giver("CLUSTER", "MYID"))
    giver("CLUSTER", "SETSLOT", slot, "MIGRATING", taker("CLUSTER", "MYID"))
    meanwhile()
    keys = giver("CLUSTER", "GETKEYSINSLOT", slot, 10)
    giver("MIGRATE", LOOPBACK, target.port, "", 0, 30000, "KEYS", *keys)
    meanwhile()  # ASK
    for node in [target, *primaries]:
        connect(node)("CLUSTER", "SETSLOT", slot, "NODE", taker("CLUSTER", "MYID"))
    meanwhile()  # MOVED


def test_through_a_resharding_and_a_failover(every_flavour, bloomery, build, start):
    if every_flavour != FLAVOURS[0] and not os.environ.get("BLOOMERY_LONG"):
        pytest.skip("runs with BLOOMERY_LONG=1")
    nodes = form_cluster(start, 3, replicated=True)
    primaries, replicas = nodes[:3], nodes[3:]
    url = nodes[0].url("filter")
    bloomery("build", "-o", url, "-n", 2000, "-p", "1e-9")

    connect(replicas[1])("CLIENT", "PAUSE", 60000, "WRITE")
    unconfirmed = bloomery("add", url + "?timeout=4s", stdin=lines(items("a", 500)), status=2)
    assert b"do not confirm" in unconfirmed.stderr
    bloomery("add", url + "?replicas=0", stdin=lines(items("a", 500)))
    connect(replicas[1])("CLIENT", "UNPAUSE")

    with running(build, "add", url) as add, running(build, "check", url) as check:
        traffic = Traffic(bloomery, url, add, check)
        traffic.go_on()
        move_shard(shards_on(nodes[1])[0], nodes[1], nodes[2], primaries, traffic.go_on)
        assert "errorstat_ASK" in info(connect(nodes[1]), "errorstats")
        primaries[2].kill()
        traffic.go_on()
        assert info(connect(replicas[2]), "replication")["role"] == "master"
    assert bloomery("check", url, stdin=traffic.sent).stdout == traffic.sent

    replicas[2].kill()
    unreachable = bloomery("check", "-v", url, stdin=traffic.sent, status=2)
    assert unreachable.stdout == b"" and b"cannot reach" in unreachable.stderr


def test_a_build_is_not_published_if_a_primary_restarts_from_an_older_save(bloomery, build, start):
    primary, replica = form_cluster(start, 1, replicated=True)
    connect(replica)("CONFIG", "SET", "cluster-replica-no-failover", "yes")
    call = connect(primary)
    arguments = ["build", "-o", primary.url("filter"), "-n", "1000"]
    with running(build, *arguments, status=2, stderr=subprocess.PIPE) as builder:
        wait_until(lambda: len(shards_on(primary)) == 8)
        call("SAVE")
        builder.stdin.write(b"lost\n")
        builder.stdin.flush()
        wait_until(lambda: any(call("BF.CARD", shard) for shard in shards_on(primary)))
        primary.kill()
        primary.start()
        assert b"has restarted" in builder.communicate(b"kept\n")[1]
    assert b"filter" not in keys_on(primary)


def test_a_running_add_waits_for_a_replica_that_has_come_back(bloomery, build, start):
    primary, _, replica, _ = form_cluster(start, 2, replicated=True)
    call = connect(primary)
    url = primary.url("{b}filter")  # one key, in the first half of the slots
    bloomery("build", "-o", url, "-n", 1000)

    def count_replicas():
        return len(min(call("CLUSTER", "SLOTS"))) - 3

    replica.kill()
    wait_until(lambda: count_replicas() == 0)
    with running(build, "add", url + "?timeout=4s", status=2, stderr=subprocess.PIPE) as add:
        add.stdin.write(b"alone\n")
        add.stdin.flush()
        wait_until(lambda: count_found(bloomery, url, b"alone\n") == 1)
        replica.start()
        wait_until(lambda: count_replicas() == 1)
        connect(replica)("CLIENT", "PAUSE", 60000, "WRITE")
        time.sleep(1.1)  # at least as long as the command trusts its count of replicas
        assert b"do not confirm" in add.communicate(b"watched\n")[1]
