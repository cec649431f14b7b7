"""What the tests of the module and of its client share."""

import base64
import json
from pathlib import Path

import pytest
import redis

from redis_servers import LOOPBACK, wait_until

RECORDED = Path(__file__).parent / "recorded"


def connect(server, **options):
    """Gives a function that sends one command, and returns its reply unconverted."""
    client = redis.Redis(LOOPBACK, server.port, socket_timeout=60, **options)
    client.response_callbacks.clear()
    return client.execute_command


def refused(words):
    return pytest.raises(redis.ResponseError, match=words)


def items(prefix, count):
    return [f"{prefix}:{i}" for i in range(count)]


def lines(keys):
    return "".join(key + "\n" for key in keys).encode()


def pairs(reply):
    return {name.decode(): value for name, value in zip(reply[::2], reply[1::2])}


def info(call, section):
    rows = call("INFO", section).decode().splitlines()
    return dict(row.split(":", 1) for row in rows if ":" in row)


def digests(call):
    return {key: call("DEBUG", "DIGEST-VALUE", key) for key in call("KEYS", "*")}


def scan_dump(call, key):
    pieces = [call("BF.SCANDUMP", key, 0)]
    while pieces[-1][0] != 0:
        pieces.append(call("BF.SCANDUMP", key, pieces[-1][0]))
    return pieces[:-1]


def load_pieces(call, key, pieces):
    for cursor, data in pieces:
        call("BF.LOADCHUNK", key, cursor, data)


def recorded_pieces():
    rows = map(json.loads, (RECORDED / "scandump.jsonl").read_text().splitlines())
    return [[row["iter"], base64.b64decode(row["data"])] for row in rows if row["iter"]]


def recorded_keys():
    return (RECORDED / "keys.txt").read_bytes().split(b"\n")[:-1]


def recorded_probes(name):
    """The probes, and RedisBloom's answers for that filter."""
    head, *rows = [row.split(b"\t") for row in (RECORDED / "probes.tsv").read_bytes().splitlines()]
    column = head.index(name.encode())
    return [row[0] for row in rows], [int(row[column]) for row in rows]


def rewrite_log(call):
    wait_until(lambda: info(call, "persistence")["aof_rewrite_in_progress"] == "0")
    call("BGREWRITEAOF")
    wait_until(lambda: info(call, "persistence")["aof_rewrite_in_progress"] == "0")
    assert info(call, "persistence")["aof_last_bgrewrite_status"] == "ok"


def catch_up(primary, replica):
    def offset(call):
        return info(call, "replication")["master_repl_offset"]

    wait_until(lambda: info(replica, "replication")["master_link_status"] == "up")
    primary("SET", "nudge", 1)  # a primary starts its stream when the replica first acknowledges
    primary("WAIT", 1, 30000)
    wait_until(lambda: offset(replica) == offset(primary))


def assert_rate_at_most(hits, probes, rate):
    assert hits <= rate * probes + 4 * (rate * probes) ** 0.5
