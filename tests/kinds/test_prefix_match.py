"""The longest-prefix example against a plain search."""

import gzip
import random
import socket
import subprocess

import pytest

FAMILIES = {32: socket.AF_INET, 128: socket.AF_INET6}


def show(bits, address):
    return socket.inet_ntop(FAMILIES[bits], address.to_bytes(bits // 8, "big"))


class Script:
    """Writes the program's input, and works out the answers with a dictionary."""

    def __init__(self):
        self.routes, self.lines, self.answers = {}, [], []

    def announce(self, route, next_hop):
        bits, prefix, length = route
        self.routes[route] = next_hop
        self.lines.append(f"{show(bits, prefix)}/{length} {next_hop}")

    def withdraw(self, route):
        bits, prefix, length = route
        self.routes.pop(route, None)
        self.lines.append(f"-{show(bits, prefix)}/{length}")

    def look_up_within(self, route, chance):
        bits, prefix, length = route
        address = prefix | chance.getrandbits(bits - length)
        self.lines.append(show(bits, address))
        self.answers.append(self.search(bits, address))

    def search(self, bits, address):
        for length in range(bits, -1, -1):
            prefix = address >> (bits - length) << (bits - length)
            if (bits, prefix, length) in self.routes:
                return f"{show(bits, prefix)}/{length} {self.routes[bits, prefix, length]}"
        return "no route"


@pytest.fixture
def prefix_match(build):
    def run(text, *options):
        program = [build / "bin/prefix_match", *options]
        return subprocess.run(program, input=text, capture_output=True, text=True)

    return run


def probes_for(prefix_match, script, *options):
    result = prefix_match("\n".join(script.lines), *options)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == script.answers
    return float(result.stderr.split()[0])


def test_random_announcements_and_withdrawals_of_every_length(prefix_match):
    chance, script, routes = random.Random(1), Script(), []
    for bits in FAMILIES:
        trunk = chance.getrandbits(bits)
        for _ in range(2000):
            length = chance.randint(0, bits)
            address = trunk ^ chance.getrandbits(chance.randint(0, bits))
            routes.append((bits, address >> (bits - length) << (bits - length), length))
    for route in chance.choices(routes, k=15_000):
        if chance.random() < 0.6:
            script.announce(route, chance.getrandbits(32))
        else:
            script.withdraw(route)
        script.look_up_within(chance.choice(routes), chance)
    assert probes_for(prefix_match, script) <= 1.05
    assert probes_for(prefix_match, script, "--no-filters") > 5


@pytest.mark.parametrize("bits", FAMILIES)
def test_real_prefixes_before_and_after_withdrawals(prefix_match, shared, bits):
    chance, script = random.Random(2), Script()
    for line in gzip.open(shared / "data/ip-prefixes.tsv.gz", "rt"):
        address, length, next_hop, _ = line.replace("/", " ").split()
        if (":" in address) == (bits == 128):
            prefix = int.from_bytes(socket.inet_pton(FAMILIES[bits], address), "big")
            script.announce((bits, prefix, int(length)), next_hop)
    routes = list(script.routes)
    for withdrawn in [], routes[::2]:
        for route in withdrawn:
            script.withdraw(route)
        for route in chance.choices(routes, k=5000):
            script.look_up_within(route, chance)
    assert probes_for(prefix_match, script) <= 1.05


@pytest.mark.parametrize("line, cause", [
    ("10.0.0", "address"), ("10.0.0.0/33 1", "prefix length"), ("10.0.0.0/ 1", "prefix length"),
    ("-10.0.0.0", "prefix length"), ("::/0", "next hop"), ("::/0 -1", "next hop"),
])
def test_a_bad_line_is_named(prefix_match, line, cause):
    result = prefix_match(f"10.0.0.0/8 1\r\n\n{line}\n")
    assert result.returncode == 2
    assert "line 3" in result.stderr and cause in result.stderr


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end(prefix_match, end):
    assert prefix_match(f"10.0.0.0/8 1{end}10.1.2.3{end}").stdout == "10.0.0.0/8 1\n"
