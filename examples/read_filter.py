"""A reader of native files that follows docs/format.md and shares no code with the library.

usage: read_filter.py FILTER < KEYS    prints the keys that are probably present
"""

import struct
import sys
import time
from pathlib import Path
from typing import Iterator, NamedTuple

import xxhash

WORD = 2**64
GOLDEN = 0x9E3779B97F4A7C15
PI = [
    (0x243F6A8885A308D3, 0x13198A2E03707344), (0xA4093822299F31D0, 0x082EFA98EC4E6C89),
    (0x452821E638D01377, 0xBE5466CF34E90C6C), (0xC0AC29B7C97C50DD, 0x3F84D5B5B5470917),
    (0x9216D5D98979FB1B, 0xD1310BA698DFB5AC), (0x2FFD72DBD01ADFB7, 0xB8E1AFED6A267E96),
    (0xBA7C9045F12C7F99, 0x24A19947B3916CF7), (0x0801F2E2858EFC16, 0x636920D871574E69),
]
LINES, COUNTERS, BITS, RIBBON, SHARDED_LINES, SHARDED_COUNTERS = range(1, 7)
CHUNK = 16384


def number(data: bytes, offset: int, size: int = 8) -> int:
    return int.from_bytes(data[offset:offset + size], "little")


def fold(word: int) -> int:
    word %= WORD
    return word ^ word >> 32


def pair(front: int, back: int, index: int, seed: int) -> int:
    product = (front ^ (PI[index][0] + seed) % WORD) * (back ^ (PI[index][1] - seed) % WORD)
    return product % WORD ^ product // WORD


def condense(key: bytes, seed: int) -> int:
    n = len(key)
    if n > 128:
        return int(xxhash.xxh3_64_intdigest(key, seed))
    if n > 8:
        return n + sum(pair(number(key, 8 * i), number(key, n - 8 - 8 * i), i, seed)
                       for i in range((n + 15) // 16))
    if n == 8:
        return fold(number(key, 0)) * 0x5D4E3B97
    if n >= 4:
        return n + pair(number(key, 0, 4), number(key, n - 4, 4), 0, seed)
    return n + pair(key[0] | key[n // 2] << 8 | key[-1] << 16 if key else 0, 0, 0, seed)


def hash_word(key: bytes, seed: int, index: int) -> int:
    seed = (seed + index * GOLDEN) % WORD
    return fold(fold(condense(key, seed) ^ seed) * 0x5BD1E995) * 0x6C8E9CF5 % WORD


def shard_of(key: bytes, seed: int, shards: int) -> int:
    return hash_word(key, seed, 1) * shards // WORD


class Layer(NamedTuple):
    layout: int
    hashes: int
    spread: int
    hash_words: int
    slots: int
    detail: int
    keys: int
    latest_ms: int
    table: bytes

    def has_bit(self, bit: int) -> bool:
        return bool(self.table[bit // 8] >> bit % 8 & 1)


def lines_hold(layer: Layer, low: int, high: int, first_line: int = 0) -> bool:
    planes = 4 if layer.layout in (COUNTERS, SHARDED_COUNTERS) else 1
    for _ in range(layer.spread):
        line = first_line + low * layer.slots // WORD
        shifts = low * 0xC73C9005FFE02F5D % WORD
        for step in range(layer.hashes // layer.spread):
            lane = ((low >> 27) + step) % 8
            cell = 64 * lane + 63 - (shifts >> 8 * lane) % 64
            if not any(layer.has_bit(512 * (planes * line + p) + cell) for p in range(planes)):
                return False
        low = fold((fold(low) ^ high) * 0x4F1BBCDD + 0x3C6EF372) * 0x6C8E9CF5 % WORD
    return True


def layer_holds(layer: Layer, low: int, high: int) -> bool:
    if layer.layout in (SHARDED_LINES, SHARDED_COUNTERS):
        shard = high * (layer.detail % 2**32) // WORD
        return lines_hold(layer, low, high if layer.detail >> 32 == 2 else 0, shard * layer.slots)
    high = high if layer.hash_words == 2 else 0
    if layer.layout == BITS:
        words = ((low + i * GOLDEN) % WORD for i in range(layer.hashes))
        return all(layer.has_bit(pair(w, w ^ high, 0, 0) * layer.slots // WORD) for w in words)
    return lines_hold(layer, low, high)


def level_matches(level: Layer, start: int, low: int, high: int) -> bool:
    upper, lower = divmod(low * GOLDEN, WORD)
    narrow = level.detail >> 8
    block = start // 64
    offsets = [8 * (b * level.hashes - min(b, narrow)) for b in (block, block + 1)]
    for column in range(level.hashes - (block < narrow)):
        first, second = (number(level.table, offset + 8 * column) for offset in offsets)
        rows = (first | second << 64) >> start % 64
        if (rows & (lower ^ upper | 1)).bit_count() % 2 != (upper ^ high) >> column & 1:
            return False
    return True


def ribbon_holds(levels: list[Layer], low: int, high: int) -> bool:
    high = high if levels[0].hash_words == 2 else 0
    for level in levels:
        start = low * level.slots // WORD
        codes = level.table[-((level.slots + 511) // 512):]
        if start % 128 >= (0, 12, 26, 128)[codes[start // 512] >> start // 128 % 4 * 2 & 3]:
            return level_matches(level, start, low, high)
        upper, lower = divmod(low ^ high, 2**32)
        low = (lower << 32 | upper) * 0xBF58476D1CE4E5B9 % WORD
    return False


def padded(size: int) -> int:
    return (size + 63) // 64 * 64


def read_layers(file: bytes) -> Iterator[Layer]:
    count = number(file, 12, 4)
    offset = padded(96 + 80 * count + 8)
    header_checksum = xxhash.xxh3_64_intdigest(file[:offset - 8])
    if header_checksum != number(file, offset - 8):
        raise ValueError("the header is damaged")
    checksums = b""
    for record in range(96, 96 + 80 * count, 80):
        layout, hashes, spread, words, size, slots, detail, keys, latest_ms = struct.unpack_from(
            "<4B4x3Q16xQ16xq", file, record)
        if not LINES <= layout <= SHARDED_COUNTERS:
            raise ValueError("the file needs a newer reader")
        table = file[offset:offset + padded(size)]
        for start in range(0, len(table), CHUNK):
            checksums += struct.pack("<Q", xxhash.xxh3_64_intdigest(table[start:start + CHUNK]))
        offset += padded(size)
        yield Layer(layout, hashes, spread, words, slots, detail, keys, latest_ms, table[:size])
    closing = struct.pack("<Q", xxhash.xxh3_64_intdigest(checksums, header_checksum))
    if file[offset:] != checksums + closing:
        raise ValueError("a table is damaged")


class Filter:
    def __init__(self, file: bytes, now_ms: int) -> None:
        if file[:8] != b"\x89BLOOM\r\n":
            raise ValueError("not a native filter")
        if number(file, 8, 4) != 1 or file[16] > 6 or file[18] != 1 or number(file, 20, 4) > 1:
            raise ValueError("the file needs a newer reader")
        self.seed = number(file, 24)
        self.layers = list(read_layers(file))
        window_ms = number(file, 56)
        while window_ms and self.layers and (
                not self.layers[0].keys or now_ms - self.layers[0].latest_ms > window_ms):
            del self.layers[0]

    def __contains__(self, key: bytes) -> bool:
        low, high = (hash_word(key, self.seed, index) for index in (0, 1))
        if self.layers and self.layers[0].layout == RIBBON:
            return ribbon_holds(self.layers, low, high)
        return any(layer_holds(layer, low, high) for layer in self.layers)


if __name__ == "__main__":
    seen = Filter(Path(sys.argv[1]).read_bytes(), time.time_ns() // 10**6)
    sys.stdout.buffer.writelines(line for line in sys.stdin.buffer if line.rstrip(b"\n") in seen)
