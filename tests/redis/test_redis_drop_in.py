"""RedisBloom's commands, settings and clients."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import redis

from redis_servers import LOOPBACK, Wire
from redis_support import RECORDED, assert_rate_at_most, connect, items, pairs, refused


@pytest.mark.parametrize("protocol", [2, 3])
def test_the_recorded_transcript(every_flavour, server, protocol):
    wire = Wire(server.port)
    wire.call("HELLO", protocol)
    for line in (RECORDED / "transcript.jsonl").read_text().splitlines():
        row = json.loads(line)
        reply = wire.call(*(word.encode("latin-1") for word in row["cmd"]))
        expected = row[f"resp{protocol}"].encode("latin-1")
        if row.get("layout_specific"):
            reply, expected = reply.split(b"\r\n")[0], expected.split(b"\r\n")[0]
        assert reply == expected, row["cmd"]


def test_redis_py(every_flavour, server):
    bf = redis.Redis(LOOPBACK, server.port).bf()
    assert bf.create("users", 1e-6, 2, expansion=3)
    assert bf.add("users", "alice") == 1
    assert bf.madd("users", "bob", "alice", "carol") == [1, 0, 1]
    assert bf.insert("users", ["dave"], noCreate=True) == [1]
    assert bf.insert("small", ["a"], capacity=5, error=0.001, noScale=True) == [1]
    assert bf.exists("users", "bob") == 1
    assert bf.mexists("users", "dave", "erin") == [1, 0]
    about = bf.info("users")
    assert (about.capacity, about.filterNum, about.insertedNum, about.expansionRate) == (8, 2, 4, 3)
    assert bf.info("small").expansionRate is None


def test_node_redis(every_flavour, server):
    modules = "/usr/share/nodejs"
    if not shutil.which("node") or not Path(modules, "redis").exists():
        pytest.skip("nodejs or node-redis is not installed")
    script = Path(__file__).with_name("node_client.js")
    output = subprocess.check_output(
        ["node", script, str(server.port)], env={**os.environ, "NODE_PATH": modules}, timeout=60
    )
    assert output == b"done\n"


def made_by_add(call, key):
    call("BF.ADD", key, "item")
    stats = pairs(call("BF.STATS", key))
    return stats["kind"], stats["capacity"], float(stats["promised_rate"])


def test_load_arguments_and_settings(every_flavour, start):
    prefix = "" if every_flavour == "conda-redis" else "bf."
    arguments = ["error_rate", "0.001", "INITIAL_SIZE", "500", "CF_MAX_EXPANSIONS", "8"]
    call = connect(start(arguments=arguments, **{prefix + "bf-expansion-factor": 4}))
    assert made_by_add(call, "first") == (b"growing", 500, 0.001)
    assert call("BF.INFO", "first", "EXPANSION") == [4]
    assert call("CONFIG", "GET", prefix + "bf-error-rate")[1] == b"0.001"

    for name, value in {"error-rate": 0.9, "initial-size": 7, "expansion-factor": 0}.items():
        call("CONFIG", "SET", f"{prefix}bf-{name}", value)
    assert made_by_add(call, "second") == (b"fixed", 7, 0.25)
    with refused("Nonscaling filters cannot expand"):
        call("BF.RESERVE", "third", 0.01, 10, "EXPANSION", 2)
    for name, value in {"error-rate": 1, "initial-size": 0, "expansion-factor": 32769}.items():
        with refused("CONFIG SET failed"):
            call("CONFIG", "SET", f"{prefix}bf-{name}", value)


@pytest.mark.parametrize("arguments", [["ERROR_RATE", "2"], ["INITIAL_SIZE"], ["SIZE", "5"]])
def test_a_wrong_load_argument_stops_the_server_and_says_why(start, arguments):
    with pytest.raises(ChildProcessError, match="load argument 1 is wrong"):
        start(arguments=arguments)


def test_acl_categories(every_flavour, call):
    if every_flavour == "debian-redis":
        pytest.skip("Redis 7.0 lets no module name a category")
    assert {b"bf.add", b"bf.exists", b"bf.merge"} <= set(call("ACL", "CAT", "bloom"))
    assert b"bf.add" in call("ACL", "CAT", "write")
    assert b"bf.add" not in call("ACL", "CAT", "read")


def test_a_key_named_like_an_option_is_only_a_key(call):
    call("BF.RESERVE", "NONSCALING", 0.01, 10)
    assert call("BF.INFO", "NONSCALING", "EXPANSION") == [2]


@pytest.mark.parametrize("rate", ["nan", "inf", "-0.1", "2", "1e-400", "1e-13"])
def test_an_impossible_rate_makes_nothing(call, rate):
    with refused("error rate|could not create"):
        call("BF.RESERVE", "filter", rate, 100)
    assert call("EXISTS", "filter") == 0


def test_the_smallest_and_loosest_filter_fills_up(call):
    call("BF.RESERVE", "filter", 0.99, 1, "EXPANSION", 0)
    first, *_, last = call("BF.MADD", "filter", *items("a", 12))
    assert (first, str(last)) == (1, "non scaling filter is full")


@pytest.mark.parametrize("capacity", [1, 10, 100])
def test_tiny_filters_meet_strict_rates(call, capacity):
    hits = 0
    for i in range(4):
        call("BF.INSERT", i, "CAPACITY", capacity, "ERROR", 1e-6, "ITEMS", *items(i, capacity))
        hits += sum(call("BF.MEXISTS", i, *items("absent", 5000)))
    assert hits == 0


@pytest.mark.parametrize("expansion", [1, 2])
def test_a_grown_filter_keeps_its_items_and_its_rate(call, expansion):
    present = items("present", 20000)
    new = sum(call("BF.INSERT", "filter", "EXPANSION", expansion, "ITEMS", *present))
    assert call("BF.CARD", "filter") == new > 19700
    assert all(call("BF.MEXISTS", "filter", *present))
    assert_rate_at_most(sum(call("BF.MEXISTS", "filter", *items("absent", 30000))), 30000, 0.01)


def test_a_filter_that_runs_out_of_layers_says_so_and_loses_nothing(call):
    call("BF.RESERVE", "filter", 0.01, 1, "EXPANSION", 1)
    wanted = items("a", 1100)
    replies = call("BF.MADD", "filter", *wanted, wanted[0])
    assert str(replies[-2]) == "problem inserting into filter" and replies[-1] == 0
    kept = [item for item, reply in zip(wanted, replies) if reply in (0, 1)]
    assert len(kept) >= 1024 and all(call("BF.MEXISTS", "filter", *kept))


def test_a_recreated_filter_starts_empty(call):
    for _ in range(200):
        assert call("BF.ADD", "filter", "item") == 1
        call("UNLINK", "filter")
