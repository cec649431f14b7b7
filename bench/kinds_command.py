"""The counting and window kinds and merging through the command, beside the default kind."""

from command import write_urls
from timing import print_ratio, print_timings, race, run, scratch_folder

PLAIN = "growing"


def compare(title: str, commands: dict[str, str]) -> None:
    print(title, flush=True)
    timings = race({name: f"{command} > /dev/null" for name, command in commands.items()})
    print_timings(timings)
    for name in list(commands)[1:]:
        print_ratio(f"{name}, speed over {PLAIN}", timings[name].seconds, timings[PLAIN].seconds)


def compare_kinds(lines: int) -> None:
    write_urls("keys", range(lines))
    kinds = {
        PLAIN: f"-n {lines}",
        "counting": f"-n {lines} --kind counting",
        "window-by-count": f"--window {lines // 3}",
        "window-by-time": f"-n {lines} --window 1h",
    }
    compare(f"build, {lines:,} lines", {
        name: f"bloomery build -o {name} {options} keys" for name, options in kinds.items()
    })
    compare(f"check, {lines:,} lines", {name: f"bloomery check -c {name} keys" for name in kinds})
    compare(f"dedup, {lines:,} lines", {
        name: f"bloomery dedup {options} keys"
        for name, options in kinds.items() if name != "counting"
    })
    print(f"remove and merge, {lines:,} keys", flush=True)
    run("cp counting full")
    print_timings(race({
        "remove": "cp full counting && bloomery remove counting keys",
        "merge, growing": f"bloomery merge -o union {PLAIN} {PLAIN}",
        "merge, counting": "bloomery merge -o union full full",
        "merge --intersect, growing": f"bloomery merge --intersect -o union {PLAIN} {PLAIN}",
    }))


def main() -> None:
    with scratch_folder():
        for lines in 30_000, 3_000_000:
            compare_kinds(lines)


if __name__ == "__main__":
    main()
