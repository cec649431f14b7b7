"""Table probes and speed of the longest-prefix example, with and without its filters."""

import gzip
import ipaddress
import random
import subprocess
from collections.abc import Sequence

from timing import BUILD, PROJECT, print_figure, print_ratio

PREFIXES = PROJECT.parent / "shared/data/ip-prefixes.tsv.gz"
LOOK_UPS = 200_000
ROUNDS = 5


def addresses_within(routes: Sequence[str], by_size: bool) -> list[str]:
    """Each lies at random in a random route: any route alike, or by its number of addresses."""
    chance = random.Random(1)
    networks = [ipaddress.ip_network(route.split()[0]) for route in routes]
    weights = [network.num_addresses for network in networks] if by_size else None
    chosen = chance.choices(networks, weights, k=LOOK_UPS)
    return [str(network[chance.randrange(network.num_addresses)]) for network in chosen]


def run(text: bytes, *options: str) -> tuple[float, float]:
    """Probes a look-up and look-ups a second, as the program reports them."""
    words = subprocess.run(
        [BUILD / "bin/prefix_match", *options],
        input=text, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True,
    ).stderr.split()
    return float(words[0]), float(words[4])


def compare(name: str, routes: Sequence[str], by_size: bool) -> None:
    spread = "addresses" if by_size else "routes"
    print(f"{name}: {len(routes)} routes, look-ups spread evenly over the {spread}", flush=True)
    text = "\n".join([*routes, *addresses_within(routes, by_size)]).encode()
    screened, plain = zip(*((run(text), run(text, "--no-filters")) for _ in range(ROUNDS)))
    for label, runs, target in ("without filters", plain, None), ("with filters", screened, 1.05):
        print_figure(f"{label}, probes", [probes for probes, _ in runs], "each", at_most=target)
        print_figure(f"{label}, look-ups", [speed / 1e6 for _, speed in runs], "M/s")
    print_ratio("speed with filters", [1 / s for _, s in screened], [1 / s for _, s in plain])


def main() -> None:
    if not PREFIXES.exists():
        print(f"Skipped: {PREFIXES} is absent")
        return
    routes = gzip.decompress(PREFIXES.read_bytes()).decode().splitlines()
    for by_size in False, True:
        compare("IPv4", [route for route in routes if ":" not in route], by_size)
        compare("IPv6", [route for route in routes if ":" in route], by_size)


if __name__ == "__main__":
    main()
