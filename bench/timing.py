"""Times shell commands against each other: interleaved, repeated, and reported as ratios."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BLOOMERY_BUILD", PROJECT / "build/release")).resolve()
MIB = 1 << 20


@dataclass
class Timing:
    """One entry a round. The peak is that of the largest process in the command, in bytes."""

    seconds: list[float] = field(default_factory=list)
    peaks: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def peak(self) -> float:
        return max(self.peaks)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Works in a temporary folder, with the built `bloomery` first on the path."""
    os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory(prefix="bloomery-bench-") as folder:
        os.chdir(folder)
        try:
            yield Path(folder)
        finally:
            os.chdir(PROJECT)


def run(command: str) -> tuple[float, int]:
    """Runs a shell command, and returns its seconds and peak bytes. Exit status 1 is grep's "no".

    GNU time takes the peak, because a child of this process would start from Python's own."""
    with tempfile.NamedTemporaryFile("r") as peak:
        timed = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name]
        start = time.perf_counter()
        status = subprocess.call([*timed, "bash", "-o", "pipefail", "-c", command])
        seconds = time.perf_counter() - start
        if status not in (0, 1):
            sys.exit(f"exit status {status} from: {command}")
        return seconds, int(peak.read()) * 1024


def latency(words: Sequence[str], stdin: bytes = b"", rounds: int = 30) -> list[float]:
    """Seconds from start to exit of a program too quick to be timed through a shell."""
    seconds = []
    for _ in range(rounds):
        start = time.perf_counter()
        status = subprocess.run(words, input=stdin, stdout=subprocess.DEVNULL).returncode
        seconds.append(time.perf_counter() - start)
        if status not in (0, 1):
            sys.exit(f"exit status {status} from: {' '.join(words)}")
    return seconds


def race(commands: Mapping[str, str], rounds: int = 3) -> dict[str, Timing]:
    """Runs each named command once a round, so that a slow spell of the machine hits them all."""
    timings = {name: Timing() for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            seconds, peak = run(command)
            timings[name].seconds.append(seconds)
            timings[name].peaks.append(peak)
    return timings


def print_timings(timings: Mapping[str, Timing]) -> None:
    for name, timing in timings.items():
        print(f"  {name:<44} {timing.median:8.3f} s {timing.peak / MIB:8.1f} MiB", flush=True)


def print_figure(
    label: str,
    values: Sequence[float],
    unit: str,
    at_least: float | None = None,
    at_most: float | None = None,
) -> None:
    """Prints the median and the range of `values`, beside the target if there is one."""
    median = statistics.median(values)
    line = f"  {label:<44} {median:8.2f} {unit} ({min(values):.2f} to {max(values):.2f})"
    if at_least is not None:
        line += f"  target at least {at_least:g}: {'met' if median >= at_least else 'MISSED'}"
    if at_most is not None:
        line += f"  target at most {at_most:g}: {'met' if median <= at_most else 'MISSED'}"
    print(line, flush=True)


def print_ratio(
    label: str, ours: Sequence[float], theirs: Sequence[float], target: float | None = None
) -> None:
    """Prints how many times smaller our seconds or bytes are, round by round."""
    ratios = [their / our for our, their in zip(ours, theirs, strict=True)]
    print_figure(label, ratios, "x", at_least=target)
