"""Replays requests through a real varnishd on loopback, with and without the module."""

import gzip
import json
import os
import random
import shutil
import socket
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from timing import BUILD, PROJECT, print_figure

MODULES = BUILD / "lib/bloomery"
RECIPE = PROJECT / "integrations/varnish/bloomery.vcl"
WEB07 = PROJECT.parent / "shared/data/trace-web07.txt.gz"
SEARCH_PATH = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
ANY_PORT = "127.0.0.1:0"
OBJECT_BYTES = 4096
PIPELINE = 100

ORIGIN = """
    backend default none;
    sub vcl_recv { return (synth(200)); }
    sub vcl_synth {
        set resp.http.Cache-Control = "max-age=86400";
        set resp.body = "%s";
        return (deliver);
    }
""" % ("x" * OBJECT_BYTES)


@dataclass
class Server:
    folder: Path

    def command(self, *words: str) -> str:
        return subprocess.check_output(["varnishadm", "-n", self.folder, *words], text=True)

    def load(self, name: str, vcl: str) -> None:
        self.command("vcl.load", name, str(write_vcl(self.folder, name, vcl)))
        self.command("vcl.use", name)

    def counters(self) -> dict[str, int]:
        report = json.loads(subprocess.check_output(["varnishstat", "-n", self.folder, "-j"]))
        return {name: counter["value"] for name, counter in report["counters"].items()}

    def port(self) -> int:
        return int(self.command("debug.listen_address").split()[-1])

    def request(self, objects: Sequence[int]) -> list[int]:
        """Asks for the objects in order, on one connection, and returns the status of each."""
        statuses: list[int] = []
        with socket.create_connection(("127.0.0.1", self.port())) as link:
            replies = link.makefile("rb")
            for start in range(0, len(objects), PIPELINE):
                batch = objects[start:start + PIPELINE]
                link.sendall(b"".join(b"HEAD /%d HTTP/1.1\r\nHost: a\r\n\r\n" % n for n in batch))
                for _ in batch:
                    statuses.append(int(replies.readline().split()[1]))
                    while replies.readline().strip():
                        pass
        return statuses


def write_vcl(folder: Path, name: str, vcl: str) -> Path:
    path = folder / f"{name}.vcl"
    path.write_text(f"vcl 4.1;\n{vcl}\n")
    return path


def wait_for_start(log: Iterable[str]) -> None:
    said = ""
    for line in log:
        said += line
        if "Child starts" in line:
            return
    raise RuntimeError(f"varnishd did not start:\n{said}")


@contextmanager
def varnishd(vcl: str, cache_bytes: int = 1 << 20) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="bloomery-varnish-") as name:
        folder = Path(name)
        # A replay packs hours into seconds, so every hit must count for the order of eviction.
        parameters = [f"vmod_path={MODULES}", "lru_interval=0", "thread_pool_min=10"]
        words = ["varnishd", "-F", "-j", "none", "-n", name, "-a", ANY_PORT, "-T", ANY_PORT]
        words += ["-f", str(write_vcl(folder, "boot", vcl)), "-s", f"cache=malloc,{cache_bytes}"]
        words += [f"-p{parameter}" for parameter in parameters]
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
            try:
                wait_for_start(process.stderr or [])
                yield Server(folder)
            finally:
                process.terminate()


@dataclass
class Outcome:
    bytes_written: int
    hits: int


def replay(trace: Sequence[int], cache_objects: int, with_module: bool) -> Outcome:
    with varnishd(ORIGIN) as origin:
        vcl = f'backend default {{ .host = "127.0.0.1:{origin.port()}"; }}\n'
        vcl += "sub vcl_backend_response { set beresp.do_stream = false; }\n"
        vcl += f'include "{RECIPE}";' if with_module else ""
        with varnishd(vcl, cache_objects * OBJECT_BYTES) as cache:
            if set(cache.request(trace)) != {200}:
                raise RuntimeError("Varnish failed a request")
            counters = cache.counters()
    misses = counters["VBE.boot.default.req"]
    return Outcome(counters["SMA.cache.c_bytes"], len(trace) - misses)


def generated_trace(objects: int) -> list[int]:
    """Popularity is the power law P(requests >= n) = 1/n^2, so 75% are requested only once."""
    chance = random.Random(1)
    trace = [n for n in range(objects) for _ in range(int(chance.paretovariate(2)))]
    chance.shuffle(trace)
    return trace


def compare(name: str, trace: Sequence[int], target: float) -> None:
    requests = Counter(trace)
    once = sum(count == 1 for count in requests.values()) / len(requests)
    cache_objects = len(requests) // 20
    print(f"{name}: {len(trace)} requests, {len(requests)} objects, {once:.0%} requested once;"
          f" the cache has room for {cache_objects} bodies", flush=True)
    plain, screened = (replay(trace, cache_objects, choice) for choice in (False, True))
    for label, outcome in ("without the module", plain), ("with the module", screened):
        print(f"  {label:<44} {outcome.bytes_written / 1e6:8.1f} MB written,"
              f" {outcome.hits / len(trace):.1%} hits")
    saved = 100 * (1 - screened.bytes_written / plain.bytes_written)
    print_figure("fewer writes", [saved], "%", at_least=target)


def main() -> None:
    os.environ["PATH"] = SEARCH_PATH
    if not shutil.which("varnishd") or not (MODULES / "libvmod_bloomery.so").exists():
        print("Skipped: needs varnish and libvarnishapi-dev")
        return
    if WEB07.exists():
        compare("web07", [int(line) for line in gzip.open(WEB07)], target=45)
    else:
        print(f"Skipped web07: {WEB07} is absent")
    compare("generated", generated_trace(30_000), target=65)


if __name__ == "__main__":
    main()
