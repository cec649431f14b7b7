"""Storing, copying and replicating filters, and what happens when memory or chunks are short."""

import random
import resource
import struct
from pathlib import Path

import pytest
import redis

from redis_servers import LOOPBACK, encode, wait_until
from redis_support import (
    catch_up,
    connect,
    digests,
    info,
    items,
    load_pieces,
    recorded_pieces,
    refused,
    rewrite_log,
    scan_dump,
)

PRESENT = items("present", 1000)
WHOLE = ["grown", "fixed", "counting", "by count", "by time", "migrated", "merged"]
MIB = 1 << 20


def make_one_of_each(call):
    call("BF.RESERVE", "fixed", 0.001, 1000, "NONSCALING")
    call("BF.COUNTING", "counting", 0.01, 2000)
    call("BF.WINDOW", "by count", 0.01, "ITEMS", 1100)
    call("BF.WINDOW", "by time", 0.01, "SECONDS", 3600, "CAPACITY", 100)
    load_pieces(call, "migrated", recorded_pieces())
    for key in WHOLE[:-1]:
        call("BF.MADD", key, *PRESENT)
    call("BF.MADD", "fixed", *items("too many", 10))
    call("BF.MADD", "by count", *items("earlier", 2000), *PRESENT)
    call("BF.ADD", "counting", "gone")
    call("BF.DEL", "counting", "gone")
    call("BF.MERGE", "merged", "grown")
    load_pieces(call, "half native", scan_dump(call, "grown")[::2])
    load_pieces(call, "half migrated", scan_dump(call, "migrated")[::2])


def assert_all_there(call):
    for key in WHOLE:
        assert all(call("BF.MEXISTS", key, *PRESENT)), key
    for half, whole in {"half native": "grown", "half migrated": "migrated"}.items():
        assert call("BF.EXISTS", half, "never added") == 1
        load_pieces(call, half, scan_dump(call, whole)[1::2])
        assert scan_dump(call, half) == scan_dump(call, whole)


def restart(server, **options):
    server.kill()
    server.start()
    return connect(server, **options)


def start_replica(start, primary, **settings):
    replica = start(**settings)
    connect(replica)("REPLICAOF", LOOPBACK, primary.port)
    catch_up(connect(primary), connect(replica))
    return replica


def test_a_snapshot(every_flavour, server, call):
    make_one_of_each(call)
    before = digests(call)
    call("SAVE")
    call = restart(server)
    assert digests(call) == before
    assert_all_there(call)


@pytest.mark.parametrize("rewriting", ["none", "with preamble", "as commands"])
def test_the_append_only_file(every_flavour, start, rewriting):
    preamble = "yes" if rewriting == "with preamble" else "no"
    server = start(appendonly="yes", aof_use_rdb_preamble=preamble)
    call = connect(server)
    make_one_of_each(call)
    if rewriting != "none":
        rewrite_log(call)
    before = digests(call)
    server.arguments[2:2] = ["INITIAL_SIZE", "7", "ERROR_RATE", "0.1"]
    call = restart(server)
    assert digests(call) == before
    assert_all_there(call)


@pytest.mark.parametrize("joins", ["before", "after"])
def test_a_replica_with_other_defaults_holds_the_same_bytes(every_flavour, start, joins):
    primary = start()
    call = connect(primary)
    replica = connect(start(arguments=["INITIAL_SIZE", "7", "ERROR_RATE", "0.1"]))
    if joins == "after":
        make_one_of_each(call)
    replica("REPLICAOF", LOOPBACK, primary.port)
    if joins == "before":
        catch_up(call, replica)
        replica("CLIENT", "PAUSE", 30, "WRITE")  # so that its clock differs as it applies them
        make_one_of_each(call)
    catch_up(call, replica)
    assert digests(replica) == digests(call)
    replica("REPLICAOF", "NO", "ONE")
    assert_all_there(replica)


def test_dump_restore_and_copy(every_flavour, call):
    make_one_of_each(call)
    for key, digest in digests(call).items():
        call("RESTORE", "restored", 0, call("DUMP", key), "REPLACE")
        call("COPY", key, "copied", "REPLACE")
        assert call("DEBUG", "DIGEST-VALUE", "restored", "copied") == digest * 2
    call("COPY", "grown", "copied", "REPLACE")
    assert call("BF.ADD", "copied", "only here") == call("BF.ADD", "grown", "only here") == 1


def test_the_digest_follows_the_items(call):
    call("BF.ADD", "a", "one")
    call("BF.ADD", "b", "two")
    before = digests(call)
    assert before[b"a"] != before[b"b"]
    call("BF.EXISTS", "a", "three")
    call("BF.REPORT", "a", "ABSENT")
    assert digests(call) == before


def test_memory_is_accounted_for_and_given_back(every_flavour, call):
    call("BF.RESERVE", "filter", 0.01, 5_000_000)
    call("COPY", "filter", "copy")
    (size,) = call("BF.INFO", "filter", "SIZE")
    for key in ["filter", "copy"]:
        assert size <= call("MEMORY", "USAGE", key) <= 1.3 * size
    assert int(info(call, "bf")["bf_used_memory"]) >= 2 * size
    call("PEXPIRE", "filter", 1)
    call("UNLINK", "copy")
    wait_until(lambda: call("EXISTS", "filter") == 0 and info(call, "bf")["bf_filters"] == "0")
    assert info(call, "bf")["bf_used_memory"] == "0"


def test_a_cache_evicts_to_make_room(every_flavour, start):
    call = connect(start(maxmemory=8 * MIB, maxmemory_policy="allkeys-lru"))
    for i in range(20):
        call("BF.RESERVE", i, 0.01, 1_000_000)
    assert 1 <= call("DBSIZE") < 8
    with refused("Insufficient memory"):
        call("BF.RESERVE", "too large to keep", 0.01, 5_000_000)


def test_growth_stops_at_maxmemory_and_a_roomier_replica_stops_too(every_flavour, start):
    primary = start(maxmemory=16 * MIB)
    call, replica = connect(primary), connect(start_replica(start, primary))
    with refused("Insufficient memory to create filter"):
        call("BF.RESERVE", "large", 0.01, 14_000_000)
    call("BF.RESERVE", "filter", 1e-6, 990, "EXPANSION", 32768)
    replies = call("BF.MADD", "filter", *PRESENT, PRESENT[0])
    assert replies[:990] == [1] * 990 and replies[-1] == 0
    assert {str(reply) for reply in replies[990:-1]} == {"problem inserting into filter"}
    assert int(info(call, "memory")["used_memory_peak"]) < 16 * MIB
    catch_up(call, replica)
    assert digests(replica) == digests(call)
    call("CONFIG", "SET", "maxmemory", 0)
    assert call("BF.ADD", "filter", PRESENT[-1]) == 1


def test_what_is_stored_or_replicated_loads_whatever_the_limit(start):
    primary = start()
    call, replica = connect(primary), start_replica(start, primary, maxmemory=4 * MIB)
    call("BF.INSERT", "filter", "CAPACITY", 5_000_000, "ITEMS", "item")
    catch_up(call, connect(replica))
    connect(replica)("SAVE")
    assert restart(replica)("BF.EXISTS", "filter", "item") == 1


def leave_room(server, size):
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[0])
    most = pages * resource.getpagesize() + size
    resource.prlimit(server.process.pid, resource.RLIMIT_AS, (most, most))


@pytest.mark.parametrize("options", ["CAPACITY 100000000", "CAPACITY 8000 EXPANSION 8000"])
def test_a_replica_without_room_stops(every_flavour, start, server, sanitized, options):
    if sanitized:
        pytest.skip("AddressSanitizer needs unlimited address space")
    replica = start_replica(start, server)
    leave_room(replica, 64 * MIB)
    connect(server)("BF.INSERT", "filter", *options.split(), "ITEMS", *items("present", 9000))
    assert replica.process.wait(60) == 1
    assert "no memory for a filter" in (replica.folder / "log").read_text()


def test_a_client_cannot_stop_a_writable_replica(start, server):
    call = connect(start_replica(start, server, replica_read_only="no"))
    with refused("cannot allocate"):
        call("BF.CREATE", "filter", "CAPACITY", 200 * 10**9)


def test_a_log_that_does_not_fit_the_machine_does_not_load(start, tmp_path):
    reserve = ["BF.CREATE", "filter", "CAPACITY", 200 * 10**9]
    (tmp_path / "appendonly.aof").write_bytes(encode(reserve))
    with pytest.raises(ChildProcessError, match="no memory for a filter"):
        start(tmp_path, appendonly="yes")


def test_sizes_beyond_the_machine_are_refused_without_a_limit(call):
    _, header = recorded_pieces()[0]
    huge = struct.pack("<QIII", 0, 1000, 5, 2) + 1000 * (
        struct.pack("<QQQ", 2**38, 2**41, 0) + header[44:73]
    )
    with refused("Insufficient memory"):
        call("BF.LOADCHUNK", "filter", 1, huge)
    with refused("cannot allocate"):
        call("BF.CREATE", "filter", "CAPACITY", 200 * 10**9)
    with refused("capacity"):
        call("BF.RESERVE", "filter", 0.01, 10**18)
    assert call("DBSIZE") == 0


def test_a_filter_larger_than_a_chunk(call):
    call("BF.INSERT", "large", "CAPACITY", 14_000_000, "ITEMS", *PRESENT)
    pieces = scan_dump(call, "large")
    assert len(pieces) == 3 and max(len(data) for _, data in pieces) == 16 * MIB
    load_pieces(call, "loaded", [pieces[0], pieces[2], pieces[1]])
    assert call("BF.MEXISTS", "loaded", *PRESENT, "absent") == [1] * 1000 + [0]


def test_a_half_loaded_filter_only_says_maybe(call):
    make_one_of_each(call)
    for key in ["half native", "half migrated"]:
        assert call("BF.MEXISTS", key, "a", "b") == [1, 1]
        for command in [["BF.ADD", key, "a"], ["BF.SCANDUMP", key, 0], ["BF.MERGE", "new", key]]:
            with refused("waits for chunks"):
                call(*command)
        for command in ["BF.INFO", "BF.DEBUG", "BF.CARD", "BF.STATS"]:
            assert call(command, key)


def test_chunks_that_do_not_fit(call):
    header, (cursor, data), *rest = recorded_pieces()
    load_pieces(call, "filter", [header])
    for piece, error in [
        (header, "received bad data"),
        ([-5, data], "received bad data"),
        ([cursor, b""], "received bad data"),
        ([cursor + 1, data], "Too big for current filter"),
        ([10**6, data], "no link found"),
        ([2**63 - 1, data], "no link found"),
    ]:
        with refused(error):
            load_pieces(call, "filter", [piece])
    load_pieces(call, "filter", [[cursor, data], *rest, rest[-1]])
    with refused("would overwrite"):
        call("BF.LOADCHUNK", "filter", cursor, bytes(len(data)))
    assert scan_dump(call, "filter") == recorded_pieces()


def test_any_flipped_bit_in_a_native_piece_is_refused(call):
    make_one_of_each(call)
    chance = random.Random(1)
    for key in ["grown", "counting", "by time"]:
        for cursor, data in scan_dump(call, key):
            for _ in range(20):
                damaged = bytearray(data)
                damaged[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
                with refused("received bad data"):
                    call("BF.LOADCHUNK", "loaded " + key, cursor, bytes(damaged))
            call("BF.LOADCHUNK", "loaded " + key, cursor, data)
        assert scan_dump(call, "loaded " + key) == scan_dump(call, key)


def test_damaged_payloads_leave_the_server_up(start):
    call = connect(start(maxmemory=64 * MIB, rdbcompression="no"))
    make_one_of_each(call)
    call("DEBUG", "SET-SKIP-CHECKSUM-VALIDATION", 1)
    chance = random.Random(2)
    refusals = 0
    for key in call("KEYS", "*"):
        payload = call("DUMP", key)
        for _ in range(60):
            damaged = bytearray(payload)
            damaged[chance.randrange(10, min(200, len(payload) - 10))] ^= 1 << chance.randrange(7)
            try:
                call("RESTORE", "damaged", 0, bytes(damaged), "REPLACE")
                call("BF.MEXISTS", "damaged", *PRESENT[:10])
            except redis.ResponseError:
                refusals += 1
    assert refusals > 400 and call("SAVE") == b"OK"
