"""Screens generated URLs against a generated blocklist, beside `grep -F -f`.

Takes the number of entries, 5M by default, and checks as many URLs. grep is stopped at twelve
times our time, or 15 s if that is more; the ratio is then a lower bound."""

import random
import statistics
import string
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import Timing, print_figure, print_ratio, print_timings, race, scratch_folder

LISTED_SHARE = 0.01
SUBDOMAINS = ["", "", "www.", "www.", "cdn.", "static.eu.", "a1.img.cache."]
SUFFIXES = ["com", "com", "com", "net", "org", "co.uk", "de", "io", "xyz"]
ENDINGS = ["", "", ".html", ".js", ".png", "?id=48151623", "?q=caf%C3%A9+au+lait&page=2", "#top"]


class Web:
    """Makes up domains, and paths up to four segments deep."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.words = words = [self.word() for _ in range(50_000)]
        self.paths = [
            "/" + "/".join(self.random.choices(words, k=self.random.randint(0, 4))) + ending
            for ending in self.random.choices(ENDINGS, k=200_000)
        ]

    def word(self) -> str:
        return "".join(self.random.choices(string.ascii_lowercase, k=self.random.randint(3, 9)))

    def some(self, *choices: list[str], count: int) -> Iterator[str]:
        return map("".join, zip(*(self.random.choices(each, k=count) for each in choices)))

    def domains(self, count: int) -> list[str]:
        return list(self.some(self.words, self.words, [f".{s}" for s in SUFFIXES], count=count))


def write_inputs(count: int) -> None:
    """Four entries in five are domains. Each is written so that grep can match it too."""
    web = Web(1)
    entries = web.domains(count)
    for i in range(0, count, 5):
        entries[i] += web.random.choice(web.paths).partition("#")[0]
    Path("list").write_text("\n".join(entries) + "\n")

    paths = web.some(web.paths, count=count)
    places = [domain + path for domain, path in zip(web.domains(count), paths)]
    for i in web.random.sample(range(count), int(count * LISTED_SHARE)):
        places[i] = web.random.choice(entries)
    starts = web.some(["https://", "https://", "http://"], SUBDOMAINS, count=count)
    Path("urls").write_text("".join(f"{start}{place}\n" for start, place in zip(starts, places)))


def time_grep(most_seconds: float) -> Timing:
    grep = f"LC_ALL=C timeout {most_seconds:.2f} grep -F -f list urls > theirs"
    return race({"grep": f"{grep} || echo 'grep was stopped before it finished'"}, rounds=1)["grep"]


def main() -> None:
    count = int(float(sys.argv[1])) if len(sys.argv) > 1 else 5_000_000
    with scratch_folder():
        write_inputs(count)
        print(f"{count:,} entries, and URLs of {Path('urls').stat().st_size / count:.0f} bytes")
        ours = race({
            "url build": "bloomery url build -o blocked list 2> /dev/null",
            "url check": "bloomery url check blocked urls > ours",
            "url check on one core": "taskset -c 0 bloomery url check blocked urls > ours",
        })
        checks = ours["url check"].seconds
        both = [build + check for build, check in zip(ours["url build"].seconds, checks)]
        grep = time_grep(max(12 * statistics.median(both), 15))
        print_timings(ours | {"grep -F -f": grep})
        subprocess.run(["bloomery", "url", "check", "-c", "--stats", "blocked", "urls"], check=True)

        for name in ("url check", "url check on one core"):
            rates = [count / 1e6 / seconds for seconds in ours[name].seconds]
            print_figure(name, rates, "M URLs/s", at_least=2)
        print_ratio("check, against grep", checks, grep.seconds * len(checks), target=10)
        print_ratio("build and check, against grep", both, grep.seconds * len(both), target=10)


if __name__ == "__main__":
    main()
