"""Times batch add and check on Guava's and Go's formats, beside the real libraries.

Both sides get the same keys, already in memory, and must give the same bytes and answers."""

import ctypes
import os
import random
import subprocess
import sys
import time
from array import array
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path

from timing import BUILD, PROJECT, print_ratio, scratch_folder

TARGET = 5
WARM_UP_KEYS = 600_000  # for Java's compiler
LIBRARY = ctypes.CDLL(str(BUILD / "lib/libbloomery.so"))


def address(items: "array[int]") -> ctypes.c_void_p:
    return ctypes.c_void_p(items.buffer_info()[0])


class Keys:
    """The same keys in a file for the peers, and in an array for the library."""

    def __init__(self, name: str, key_type: str, values: Sequence[int]) -> None:
        self.path = Path(name).resolve()
        self.count = ctypes.c_size_t(len(values))
        if key_type == "int64":
            self.suffix = "_many_u64"
            self.items = array("q", values)
            lines = [b"%d" % value for value in values]
        else:
            self.suffix = "_many"
            lines = [((b"%016x" % value) * 3)[: 8 + value % 33] for value in values]
            self.text = array("B", b"".join(lines))
            starts = accumulate(map(len, lines), initial=self.text.buffer_info()[0])
            self.items = array("q", (n for at, key in zip(starts, lines) for n in (at, len(key))))
        self.path.write_bytes(b"\n".join(lines))


class Peer:
    def __init__(self, name: str, key_type: str) -> None:
        words = [str(PROJECT / "tests/formats/peers/start"), name, key_type]
        self.process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout
        self.is_ready = bool(self.process.stdout.readline())

    def ask(self, command: str) -> list[bytes]:
        assert self.process.stdin and self.process.stdout
        os.write(self.process.stdin.fileno(), f"{command}\n".encode())
        return self.process.stdout.readline().split()


def call(function: str, *arguments: object) -> int:
    """Calls the library, and returns the nanoseconds taken."""
    start = time.perf_counter_ns()
    if getattr(LIBRARY, f"bloomery_{function}")(*arguments) < 0:
        sys.exit(f"bloomery_{function} failed")
    return time.perf_counter_ns() - start


def race(label: str, keys: Keys, ours: Callable[[], int], theirs: Callable[[], int]) -> None:
    count = keys.count.value
    for _ in range(WARM_UP_KEYS // count + 1):
        ours(), theirs()
    rounds = [(ours() / count, theirs() / count) for _ in range(15 if count < 10**6 else 3)]
    our_times, their_times = zip(*rounds)
    times = f"{min(our_times):.1f} ns against {min(their_times):.1f}"
    print_ratio(f"{label}: {times}", our_times, their_times, TARGET)


def compare(peer: Peer, name: str, members: Keys, asked: Keys) -> None:
    create = f"create {members.count.value} 0.01"
    handle = ctypes.c_void_p()
    found = array("B", bytes(asked.count.value))
    peer.ask(create)
    peer.ask("write theirs")
    call("open", ctypes.byref(handle), b"theirs")

    def we_add() -> int:
        call("clear", handle)
        return call(f"add{members.suffix}", handle, address(members.items), members.count)

    def they_add() -> int:
        peer.ask(create)
        return int(peer.ask("add")[0])

    def we_check() -> int:
        keys = (address(asked.items), asked.count)
        return call(f"contains{asked.suffix}", handle, *keys, address(found))

    peer.ask(f"keys {members.path}")
    race(f"{name} add", members, we_add, they_add)
    peer.ask(f"keys {asked.path}")
    race(f"{name} check", asked, we_check, lambda: int(peer.ask("check")[0]))

    peer.ask("write theirs")
    call("save", handle, b"ours")
    LIBRARY.bloomery_free(handle)
    answers = peer.ask("check")[1].translate(bytes.maketrans(b"01", b"\0\1"))
    if Path("ours").read_bytes() != Path("theirs").read_bytes() or answers != found.tobytes():
        sys.exit(f"our bytes or answers differ from those of {name}")


def measure(key_type: str, count: int) -> None:
    chance = random.Random(count)
    values = [chance.getrandbits(63) for _ in range(count)]
    members = Keys("members", key_type, values)
    mixed = [value if chance.random() < 0.5 else chance.getrandbits(63) for value in values]
    asked = Keys("asked", key_type, mixed)
    kind = "64-bit integers" if key_type == "int64" else "strings of 8 to 40 bytes"
    print(f"{count:,} {kind} at 1%; half of those checked are present", flush=True)
    for name in ["guava", "go"]:
        peer = Peer(name, key_type)
        with peer.process:
            if peer.is_ready:
                compare(peer, name, members, asked)
            else:
                print(f"  skipped: {name} is not installed")


def main() -> None:
    counts = [int(float(word)) for word in sys.argv[1:]] or [100_000, 1_000_000]
    with scratch_folder():
        for count in counts:
            for key_type in ["bytes", "int64"]:
                measure(key_type, count)


if __name__ == "__main__":
    main()
