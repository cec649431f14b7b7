"""The commands that RedisBloom lacks."""

import struct
import time

import pytest

from redis_servers import Wire
from redis_support import digests, info, items, pairs, refused


def packed(keys):
    return b"".join(struct.pack("<I", len(key)) + key for key in keys)


def test_merge_makes_or_extends_its_destination(every_flavour, call):
    for key in "abc":
        call("BF.INSERT", key, "CAPACITY", 3000, "ITEMS", *items(key, 1000))
    call("BF.MERGE", "both", "a", "b")
    call("EXPIRE", "both", 1000)
    assert sum(call("BF.MEXISTS", "both", *items("c", 1000))) < 30
    serial = pairs(call("BF.STATS", "both"))["serial"]
    call("BF.MERGE", "both", "c", "both")
    assert pairs(call("BF.STATS", "both"))["serial"] != serial
    assert all(call("BF.MEXISTS", "both", *items("a", 1000), *items("b", 1000), *items("c", 1000)))
    assert call("TTL", "both") > 0
    assert call("BF.CARD", "both") == pytest.approx(3000, rel=0.05)
    assert call("BF.CARD", "a") <= 1000


def test_a_merge_that_fails_changes_nothing(call):
    for key in ["full", "also full"]:
        call("BF.INSERT", key, "NONSCALING", "CAPACITY", 1000, "ITEMS", *items(key, 1000))
    call("BF.CREATE", "seeded", "KIND", "fixed", "CAPACITY", 1000, "SEED", 1)
    call("BF.WINDOW", "timed", 0.01, "SECONDS", 5)
    call("SET", "text", "no filter")
    before = digests(call)
    for source, error in [
        ("also full", "not the promised"),
        ("seeded", "seed"),
        ("timed", "windows by time"),
        ("missing", "not found"),
        ("text", "WRONGTYPE"),
    ]:
        for destination in ["full", "new"]:
            with refused(error):
                call("BF.MERGE", destination, "full", source)
    with refused("WRONGTYPE"):
        call("BF.MERGE", "text", "full")
    assert digests(call) == before
    assert info(call, "bf")["bf_filters"] == "4"


def test_a_counting_filter_loses_items_one_occurrence_at_a_time(every_flavour, call):
    call("BF.COUNTING", "filter", 1e-9, 2)
    assert call("BF.MADD", "filter", "a", "a", "b") == [1, 0, 1]
    with refused("full"):
        call("BF.ADD", "filter", "c")
    assert call("BF.DEL", "filter", "a") == call("BF.EXISTS", "filter", "a") == 1
    assert call("BF.MDEL", "filter", "a", "a", "c") == [1, 0, 0]
    assert call("BF.ADD", "filter", "c") == 1
    assert call("BF.MEXISTS", "filter", "a", "b", "c") == [0, 1, 1]
    call("BF.ADD", "plain", "a")
    with refused("BF.COUNTING"):
        call("BF.DEL", "plain", "a")


def test_a_window_by_count_forgets_old_items(call):
    call("BF.WINDOW", "filter", 1e-9, "ITEMS", 100)
    stream = items("item", 1000)
    assert all(call("BF.MADD", "filter", *stream))
    found = call("BF.MEXISTS", "filter", *stream)
    assert all(found[-100:]) and not any(found[:-200])


def test_a_window_by_time_forgets_old_items(call):
    call("BF.WINDOW", "filter", 1e-9, "SECONDS", 3600, "CAPACITY", 10)
    for item, seconds_ago in [(b"old", 7200), (b"recent", 1800)]:
        at = int(time.time() - seconds_ago) * 1000
        call("BF.ADDPACKED", "filter", "bytes", packed([item]), at)
    assert call("BF.MEXISTS", "filter", "old", "recent") == [0, 1]
    assert call("BF.MADD", "filter", "old", "recent") == [1, 0]


@pytest.mark.parametrize(
    "command, error",
    [
        ("BF.WINDOW f 0.01 ITEMS 0", "window"),
        ("BF.WINDOW f 0.01 ITEMS 5 SECONDS 5", "window"),
        ("BF.WINDOW f 0.01 ITEMS -1", "bad value"),
        ("BF.WINDOW f 0.01 SECONDS 99999999999999999", "bad value"),
        ("BF.WINDOW f 0.01 DAYS 5", "unknown option"),
        ("BF.WINDOW f 2 ITEMS 5", "error rate"),
        ("BF.COUNTING f 0.01 0", "capacity"),
        ("BF.COUNTING f 0.01 10 SEED", "wrong number"),
        ("BF.CREATE f KIND frozen", "bad value"),
        ("BF.CREATE f ERROR 0.9", "error_rate"),
        ("BF.DEL f item", "not found"),
        ("BF.REPORT f ABSENT", "not found"),
        ("BF.STATS f", "not found"),
        ("BF.ADDPACKED f bytes x", "not found"),
        ("BF.EXISTSPACKED f bytes x", "not found"),
    ],
)
def test_a_wrong_command_makes_nothing(call, command, error):
    with refused(error):
        call(*command.split())
    assert call("DBSIZE") == 0


def test_packed_items_are_the_same_items(call):
    odd = [b"", b"a\r\nb", b"\0", b" ", b"x" * 1000]
    call("BF.RESERVE", "filter", 1e-9, 100)
    assert call("BF.ADDPACKED", "filter", "bytes", packed(odd[:3] * 2)) == b"\1\1\1\0\0\0"
    assert call("BF.MADD", "filter", *odd[:4]) == [0, 0, 0, 1]
    assert call("BF.EXISTSPACKED", "filter", "bytes", packed(odd)) == b"\1\1\1\1\0"
    for wrong in [packed(odd)[:-1], b"\1", b"\xff\xff\xff\xff", bytes(4 * (2**20 + 1))]:
        with refused("cut short"):
            call("BF.ADDPACKED", "filter", "bytes", wrong)
    assert call("BF.CARD", "filter") == 4


def test_a_filter_of_another_key_type_takes_no_plain_words(call):
    call("BF.CREATE", "numbers", "KEYS", "int64")
    seven = packed([struct.pack("<q", 7)])
    assert call("BF.ADDPACKED", "numbers", "int64", seven) == b"\1"
    for command in [["BF.ADD", 7], ["BF.EXISTS", 7], ["BF.EXISTSPACKED", "bytes", seven]]:
        with refused("keys of type int64"):
            call(command[0], "numbers", *command[1:])


def test_statistics_put_the_three_rates_side_by_side(every_flavour, call):
    present = items("present", 5000)
    call("BF.INSERT", "filter", "NONSCALING", "CAPACITY", 5000, "ITEMS", *present)
    call("BF.MEXISTS", "filter", *present)
    mistakes = sum(call("BF.MEXISTS", "filter", *items("absent", 20000)))
    assert pairs(call("BF.STATS", "filter"))["observed_rate"] is None
    call("BF.REPORT", "filter", "PRESENT", 5000)
    call("BF.REPORT", "filter", "absent")
    call("BF.REPORT", "filter", "ABSENT", mistakes - 1)
    for wrong in [["MAYBE"], ["ABSENT", -1]]:
        with refused("must be"):
            call("BF.REPORT", "filter", *wrong)

    stats = pairs(call("BF.STATS", "filter"))
    counts = dict(
        checks=25000, negatives=20000 - mistakes, true_positives=5000, false_positives=mistakes
    )
    assert counts.items() <= stats.items()
    assert float(stats["promised_rate"]) == 0.01
    assert float(stats["observed_rate"]) == pytest.approx(mistakes / 20000)
    assert float(stats["modelled_rate"]) == pytest.approx(mistakes / 20000, rel=0.3)
    section = info(call, "bf")
    assert all(section["bf_" + name] == str(count) for name, count in counts.items())


def test_statistics_are_a_map_under_resp3(server, call):
    call("BF.ADD", "filter", "item")
    wire = Wire(server.port)
    wire.call("HELLO", 3)
    for options in [[], ["NOFILL"]]:
        size = len(pairs(call("BF.STATS", "filter", *options)))
        assert wire.call("BF.STATS", "filter", *options).startswith(b"%%%d\r\n+kind" % size)
