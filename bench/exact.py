"""What an exact index and --metrics cost the command, beside awk, which is exact too."""

from pathlib import Path

from timing import latency, print_figure, print_ratio, print_timings, race, run, scratch_folder

KEYS = 2_000_000


def write_urls(name: str, first: int) -> None:
    run(f"seq {first} {first + KEYS - 1} | sed 's|.*|https://example.org/item/&|' > {name}")


def main() -> None:
    write_urls("present", 1)
    write_urls("absent", KEYS + 1)
    print(f"Building from {KEYS:,} URLs")
    builds = {
        "build": "bloomery build -o plain present",
        "build --exact": "bloomery build --exact -o exact present",
        "add one key, exact": "bloomery add exact -k one",
        "rebuild from the index": "bloomery rebuild exact",
    }
    print_timings(race(builds))
    print_figure("index", [Path("exact.index").stat().st_size / KEYS], "bytes a key")

    for keys in "absent", "present":
        print(f"Checking {KEYS:,} {keys} URLs")
        awk = f"awk 'NR == FNR {{ seen[$0]; next }} $0 in seen' present {keys}"
        timings = race(
            {
                "check": f"bloomery check plain {keys} > /dev/null",
                "check, exact": f"bloomery check exact {keys} > /dev/null",
                "with --metrics": f"bloomery check --metrics m.prom exact {keys} > /dev/null",
            },
            rounds=7,
        )
        timings |= race({"awk": f"{awk} > /dev/null"}, rounds=1)
        print_timings(timings)
        ours = timings["check, exact"].seconds
        print_ratio("exact over awk", ours, timings["awk"].seconds * len(ours))

    seconds = latency(["bloomery", "check", "exact", "-k", "one"])
    print_figure("check one key, exact", [1000 * each for each in seconds], "ms")


if __name__ == "__main__":
    with scratch_folder():
        main()
