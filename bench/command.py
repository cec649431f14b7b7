"""The command beside DCSO's bloom, sort -u and awk, on URL-like lines."""

import argparse
import os
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from timing import MIB, latency, print_figure, print_ratio, print_timings, race, run, scratch_folder


def write_urls(path: str, numbers: range, step: int = 1) -> None:
    """Line n is a URL of about 60 bytes that depends only on n."""
    chance = random.Random(1)

    def word(shortest: int, longest: int) -> str:
        return "".join(chance.choices("abcdefghijklmnop", k=chance.randint(shortest, longest)))

    starts = [f"https://{word(3, 14)}.example.com/" for _ in range(4099)]
    middles = [f"{word(2, 12)}/{word(3, 20)}?id=" for _ in range(4093)]
    with open(path, "w") as file:
        for first in range(0, len(numbers), 100_000):
            some = (n * step for n in numbers[first:][:100_000])
            file.write("".join([f"{starts[n % 4099]}{middles[n % 4093]}{n}\n" for n in some]))


def compare(commands: dict[str, str], ratios: list[tuple[str, str, float]], rounds: int) -> None:
    timings = race(commands, rounds)
    print_timings(timings)
    for ours, theirs, target in ratios:
        print_ratio(f"{ours}, speed", timings[ours].seconds, timings[theirs].seconds, target)


def build(lines: int, rounds: int) -> None:
    ours = "bloomery build -o ours.bloom"
    commands = {
        "build -n, file": f"{ours} -n {lines} keys",
        "build -n, pipe": f"cat keys | {ours} -n {lines}",
        "build, file": f"{ours} keys",
        "build, pipe": f"cat keys | {ours}",
    }
    ratios = [(name, "bloom create", 20.0) for name in commands]
    commands["cat keys | wc -c, the floor for a pipe"] = "cat keys | wc -c > /dev/null"
    commands["bloom create"] = f"bloom create -p 0.01 -n {lines} theirs.bloom < keys"
    compare(commands, ratios, rounds)


def check(lines: int, rounds: int) -> None:
    run(f"bloomery build -o ours.bloom -n {lines} keys")
    if not Path("theirs.bloom").exists():
        run(f"bloom create -p 0.01 -n {lines} theirs.bloom < keys")
    commands = {
        "check, file": "bloomery check ours.bloom probes > /dev/null",
        "check, pipe": "cat probes | bloomery check ours.bloom > /dev/null",
    }
    ratios = [(name, "bloom check", 20.0) for name in commands]
    commands["bloom check"] = "bloom check theirs.bloom < probes > /dev/null"
    compare(commands, ratios, rounds)


def beside_dedup(ours: str, theirs: str, rounds: int, targets: bool = True) -> None:
    timings = race({command: f"{command} > /dev/null" for command in (ours, theirs)}, rounds)
    print_timings(timings)
    print_ratio("speed", timings[ours].seconds, timings[theirs].seconds, 4 if targets else None)
    print_ratio("memory", timings[ours].peaks, timings[theirs].peaks, 6 if targets else None)


def dedup(lines: int, rounds: int) -> None:
    beside_dedup("bloomery dedup keys", "LC_ALL=C sort -u keys", rounds)


def dedup_pipe(lines: int, rounds: int) -> None:
    beside_dedup("cat keys | bloomery dedup", "cat keys | LC_ALL=C sort -u", rounds)


def awk(lines: int, rounds: int) -> None:
    beside_dedup("bloomery dedup keys", "awk '!seen[$0]++' keys", rounds, targets=False)


def kinds(lines: int, rounds: int) -> None:
    commands = {}
    for kind in ("growing", "fixed", "counting", "window", "frozen", "classic"):
        size = "--window" if kind == "window" else "-n"
        commands[f"build {kind}"] = f"bloomery build -o {kind} --kind {kind} {size} {lines} keys"
        commands[f"check {kind}"] = f"bloomery check {kind} probes > /dev/null"
    commands["dedup --window 1M"] = "bloomery dedup --window 1M keys > /dev/null"
    commands["dedup --state"] = "rm -f state; bloomery dedup --state state keys > /dev/null"
    print_timings(race(commands, rounds))


def forms(lines: int, rounds: int) -> None:
    """On a tenth of the lines, since packing them takes long."""
    run(f"head -n {lines // 10} keys > plain; gzip -1k plain; zstd -q plain")
    run(f"seq {lines // 10} > ids")
    run("sed 's/^/7,/; s/$/,\"a, b\"/' plain > table; iconv -t UTF-16 plain > utf16")
    inputs = ["plain", "plain.gz", "plain.zst", "utf16", "--column 2 table"]
    inputs += ["--keys casefold plain", "--keys int64 ids"]
    commands = {name: f"bloomery build -o form.bloom -n {lines // 10} {name}" for name in inputs}
    print_timings(race(commands, rounds))


def one_key(lines: int, rounds: int) -> None:
    run("bloomery build -o large.bloom --memory 2GB keys")
    words = ["bloomery", "check", "large.bloom", "-k", "potato"]
    print_figure("check -k on 2 GB", [1000 * each for each in latency(words)], "ms", at_most=10)
    print_figure("its peak memory", [run(" ".join(words))[1] / MIB], "MiB")
    Path("large.bloom").unlink()


def memory(lines: int, rounds: int) -> None:
    """Time must grow in step with the input, and memory must not."""
    for count in (lines, 10 * lines):
        seconds, peak = run(f"seq {count} | bloomery build -o sized.bloom")
        extra = (peak - Path("sized.bloom").stat().st_size) / MIB
        print_figure(f"build of {count:,} without -n, time", [1e9 * seconds / count], "ns a key")
        print_figure("  memory beyond the filter", [extra], "MiB", at_most=512)


USUAL: list[Callable[[int, int], None]] = [build, check, dedup, one_key]
PARTS = {part.__name__: part for part in [*USUAL, dedup_pipe, awk, kinds, forms, memory]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    choices = f"{', '.join(PARTS)}; by default the first {len(USUAL)}"
    parser.add_argument("parts", nargs="*", metavar="PART", help=choices)
    given = parser.parse_args()
    if not set(given.parts) <= set(PARTS):
        parser.error(f"the parts are {choices}")
    with scratch_folder():
        write_urls("keys", range(given.lines))
        write_urls("probes", range(given.lines), step=2)  # half of them are keys
        os.sync()  # or the first save would wait for these files too
        for name in given.parts or [part.__name__ for part in USUAL]:
            print(f"{name}, with {given.lines:,} lines", flush=True)
            if name in ("build", "check") and not shutil.which("bloom"):
                print("  skipped: install golang-github-dcso-bloom-cli")
            else:
                PARTS[name](given.lines, given.rounds)


if __name__ == "__main__":
    main()
