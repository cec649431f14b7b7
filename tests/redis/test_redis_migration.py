"""Filters that RedisBloom made."""

import json
import math
import shutil
import struct

import pytest

from redis_servers import encode
from redis_support import (
    RECORDED,
    connect,
    items,
    lines,
    load_pieces,
    pairs,
    recorded_keys,
    recorded_pieces,
    recorded_probes,
    refused,
    scan_dump,
)

FILTERS = json.loads((RECORDED / "filters.json").read_text())


@pytest.fixture
def migrated(start, tmp_path):
    shutil.copy(RECORDED / "dump.rdb", tmp_path)
    return connect(start(tmp_path))


def assert_as_recorded(call, key, name):
    probes, answers = recorded_probes(name)
    assert call("BF.MEXISTS", key, *probes) == answers
    assert all(call("BF.MEXISTS", key, *recorded_keys())) == FILTERS[name]["holds_keys"]
    assert pairs(call("BF.INFO", key)) == FILTERS[name]["info"]
    assert [line.decode() for line in call("BF.DEBUG", key)] == FILTERS[name]["debug"]


def test_a_dump_answers_as_it_did(every_flavour, migrated):
    for name in FILTERS:
        assert_as_recorded(migrated, name, name)


def test_a_migrated_filter_takes_more_items_and_keeps_them(migrated):
    more = items("more", 5000)
    migrated("BF.MADD", "scaled", *more)
    migrated("DEBUG", "RELOAD")
    assert migrated("BF.INFO", "scaled", "CAPACITY") == [200 * 63]
    assert all(migrated("BF.MEXISTS", "scaled", *more, *recorded_keys()))
    assert str(migrated("BF.MADD", "nonscaling", *more)[-1]) == "non scaling filter is full"
    assert migrated("BF.CARD", "nonscaling") == 3000


def test_a_migrated_filter_is_saved_in_redisblooms_own_bytes(migrated):
    original = (RECORDED / "dump.rdb").read_bytes()
    for name in FILTERS:
        assert migrated("DUMP", name)[1:-10] in original  # less the type, version and checksum


def test_chunks_load_and_come_back_the_same(every_flavour, call):
    load_pieces(call, "loaded", recorded_pieces())
    assert_as_recorded(call, "loaded", "scaled")
    assert scan_dump(call, "loaded") == recorded_pieces()


@pytest.mark.parametrize("name", ["scaled", "nonscaling", "default", "sparse"])
def test_the_command_builds_the_very_filter_that_redisbloom_does(bloomery, migrated, name):
    rate, capacity, *options = FILTERS[name]["reserve"] or [0.01, 100]
    kind = ["--kind", "fixed"] if options else []
    sizing = ["-p", rate, "-n", capacity, *kind, "--format", "redisbloom"]
    built = bloomery("build", "-o", "-", *sizing, RECORDED / "keys.txt").stdout
    assert built == b"".join(data for _, data in scan_dump(migrated, name))


def test_a_pulled_filter_answers_as_it_did(bloomery, server, call):
    load_pieces(call, "loaded", recorded_pieces())
    bloomery("pull", server.url("loaded"), "-o", "pulled")
    probes, answers = recorded_probes("scaled")
    found = bloomery("check", "pulled", stdin=b"\n".join(probes)).stdout
    assert found.splitlines() == [probe for probe, answer in zip(probes, answers) if answer]
    bloomery("add", "pulled", stdin=lines(["later"]))
    bloomery("push", "pulled", server.url("pushed"))
    assert call("BF.EXISTS", "pushed", "later") == 1


def test_a_replayed_log_loses_no_item_to_a_full_filter(start, tmp_path):
    """RedisBloom did not count its false positives, so it may have taken more than the capacity."""
    taken = items("taken", 110)
    log = [["BF.RESERVE", "filter", 0.1, 100, "NONSCALING"], ["BF.MADD", "filter", *taken]]
    (tmp_path / "appendonly.aof").write_bytes(b"".join(map(encode, log)))
    call = connect(start(tmp_path, appendonly="yes"))
    assert all(call("BF.MEXISTS", "filter", *taken)) and call("BF.CARD", "filter") > 100
    assert str(call("BF.MADD", "filter", *items("more", 20))[-1]) == "non scaling filter is full"


# ---- Older filters, written here from the description of the format ----


def murmur2(data, seed):
    def times(word):
        return word * 0x5BD1E995 % 2**32

    whole = len(data) // 4 * 4
    state = seed ^ len(data)
    for (word,) in struct.iter_unpack("<I", data[:whole]):
        state = times(state) ^ times(times(word) ^ times(word) >> 24)
    if data[whole:]:
        state = times(state ^ int.from_bytes(data[whole:], "little"))
    state = times(state ^ state >> 13)
    return state ^ state >> 15


def old_table(keys, modulus, size):
    table = 0
    for key in keys:
        a = murmur2(key, 0x9747B28C)
        for i in range(7):
            table |= 1 << (a + i * murmur2(key, a)) % modulus
    return table.to_bytes(size, "little")


def crc64(data):
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x95AC9329AC4BC9B5 if crc & 1 else 0)
    return crc


def dump_payload(encoding, fields):
    """What DUMP gives for a value of RedisBloom's type with those fields."""

    def length(number):
        return b"\x81" + struct.pack(">Q", number)

    def field(value):
        if isinstance(value, bytes):
            return b"\x05" + length(len(value)) + value
        if isinstance(value, float):
            return b"\x04" + struct.pack("<d", value)
        return b"\x02" + length(value)

    body = b"\x07" + length(0x3016E5A289BEF800 | encoding) + b"".join(map(field, fields))
    body += b"\x00\x09\x00"
    return body + struct.pack("<Q", crc64(body))


BITS_PER_ITEM = -math.log(0.01) / 0.480453013918201
OLD_KEYS = [b"x" * size + bytes([size]) for size in range(40)]


def old_fields(encoding):
    """One layer for 100 items at 1%, with the 32-bit hash."""
    head = [40, 1] + [0] * (encoding >= 2) + [2] * (encoding >= 4)
    size = [1024, 10, old_table(OLD_KEYS, 1024, 128)]
    if encoding == 0:
        size = [old_table(OLD_KEYS, 958, 120)]
    return [*head, 100, 0.01, 7, BITS_PER_ITEM, *size, 40]


@pytest.mark.parametrize("encoding", range(5))
def test_every_older_encoding_loads(call, encoding):
    call("RESTORE", "old", 0, dump_payload(encoding, old_fields(encoding)))
    more = items("more", 300)
    assert all(call("BF.MEXISTS", "old", *OLD_KEYS))
    assert sum(call("BF.MEXISTS", "old", *more)) <= 2
    call("BF.MADD", "old", *more)
    call("DEBUG", "RELOAD")
    assert all(call("BF.MEXISTS", "old", *OLD_KEYS, *more))


def test_a_payload_with_any_absurd_field_is_refused(call):
    fields = old_fields(4)
    damaged = [fields[:cut] for cut in range(len(fields))]
    for i, value in enumerate(fields):
        absurd = {int: 2**60, float: math.nan, bytes: b"short"}[type(value)]
        if i != 3:  # a huge expansion is no damage: it only fails to grow
            damaged.append([*fields[:i], absurd, *fields[i + 1:]])
    for payload in [dump_payload(5, fields), *(dump_payload(4, each) for each in damaged)]:
        with refused("Bad data format"):
            call("RESTORE", "old", 0, payload)
    assert call("DBSIZE") == 0
