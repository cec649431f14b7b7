"""The Redis module's server time and size, and the command's speed against a cluster."""

import random
import re
import statistics
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from redis_servers import FLAVOURS, Server, Wire, Word, encode, find_program, form_cluster
from timing import BUILD, print_figure, race, scratch_folder

MODULE = [str(BUILD / "lib/bloomery/bloomery_redis.so")]
BATCH = 100
ROUNDS = 7


def item(number: int) -> bytes:
    return b"%016d" % number


def number_in(reply: bytes) -> int:
    return int(reply.split(b":")[-1])


def server_time(wire: Wire, command: list[Word], batches: list[list[bytes]]) -> float:
    """Microseconds a call, as the server counts them, over pipelines of 20."""
    encoded = [encode([*command, *batch]) for batch in batches]
    wire.call("CONFIG", "RESETSTAT")
    for start in range(0, len(encoded), 20):
        replies = wire.send(b"".join(encoded[start:][:20]))
        assert b"-" not in replies, replies
    pattern = rf"cmdstat_{command[0]!s}:calls=(\d+),usec=(\d+)".lower()
    found = re.search(pattern, wire.call("INFO", "commandstats").decode())
    assert found
    return int(found[2]) / int(found[1])


def take(numbers: Iterator[int], batches: int) -> list[list[bytes]]:
    return [[item(next(numbers)) for _ in range(BATCH)] for _ in range(batches)]


def measure_batches(wire: Wire) -> None:
    """Every item is used once, so its line of the 60 MB table is seldom in a cache."""
    wire.call("BF.RESERVE", "large", 0.01, 50_000_000)
    numbers = count(random.randrange(10**15))
    added = [take(numbers, 600) for _ in range(ROUNDS)]
    for batches in added:
        server_time(wire, ["BF.MADD", "large"], batches)
    times: dict[str, list[float]] = {}
    for members in added:
        for label, command, batches in [
            ("SMISMEMBER", "SMISMEMBER missing", take(numbers, 600)),
            ("BF.MADD, new", "BF.MADD large", take(numbers, 600)),
            ("BF.MEXISTS, present", "BF.MEXISTS large", members),
            ("BF.MEXISTS, absent", "BF.MEXISTS large", take(numbers, 600)),
        ]:
            times.setdefault(label, []).append(server_time(wire, [*command.split()], batches))
    baseline = times.pop("SMISMEMBER")
    print_figure("SMISMEMBER of 100 on a missing key", baseline, "us")
    for label, ours in times.items():
        ratios = [our / their for our, their in zip(ours, baseline)]
        print_figure(f"{label}: {statistics.median(ours):.2f} us", ratios, "x", at_most=4.5)


def measure_growth(wire: Wire) -> None:
    numbers = count()
    wire.call("BF.ADD", "grown", "first")
    for _ in range(10):
        wire.call("BF.MADD", "grown", *(item(next(numbers)) for _ in range(100_000)))
    absent = [item(next(numbers)) for _ in range(500_000)]
    rate = wire.call("BF.MEXISTS", "grown", *absent).count(b":1\r\n") / len(absent)
    size = number_in(wire.call("BF.INFO", "grown", "SIZE"))
    usage = number_in(wire.call("MEMORY", "USAGE", "grown"))
    print_figure("grown to 1M items: BF.INFO SIZE", [size * 8 / 1e6], "bits", at_most=40)
    print_figure("grown to 1M items: MEMORY USAGE", [usage * 8 / 1e6], "bits", at_most=40)
    print_figure("grown to 1M items: rate", [100 * rate], "%", at_most=1)


def measure_command(program: str, folder: Path, cleanup: ExitStack) -> None:
    names = count()

    def start(**settings: Word) -> Server:
        server = Server(program, folder / f"node{next(names)}", MODULE, None, **settings)
        cleanup.callback(server.kill)
        return server

    millions = 4
    Path("keys").write_bytes(b"".join(item(i) + b"\n" for i in range(millions * 10**6)))
    urls = {"one server": start().url("f"), "cluster": form_cluster(start, 3, True)[0].url("f")}
    for place, url in urls.items():
        commands = {
            "build": f"bloomery build -o {url} -n {millions}M keys",
            "add": f"bloomery add {url} keys",
            "check": f"bloomery check -c {url} keys > /dev/null",
        }
        for name, timing in race(commands).items():
            print_figure(f"{place}: {name}", [millions / s for s in timing.seconds], "M keys/s")


def main() -> None:
    programs = {flavour: find_program(flavour) for flavour in FLAVOURS}
    with scratch_folder() as folder, ExitStack() as cleanup:
        for flavour, program in programs.items():
            print(f"{flavour}:" if program else f"{flavour}: skipped, as it is not installed")
            if program:
                server = Server(program, folder / flavour, MODULE)
                cleanup.callback(server.kill)
                measure_batches(Wire(server.port))
                if flavour == FLAVOURS[0]:
                    measure_growth(Wire(server.port))
                server.kill()
        if program := programs[FLAVOURS[0]]:
            print("The command, with every server on this machine:")
            measure_command(program, folder, cleanup)


if __name__ == "__main__":
    main()
