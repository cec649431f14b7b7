"""Builds a filter from generated Pwned Passwords rows, and times a check in one of 2 GB.

Takes the number of rows, 20M by default; each needs 45 bytes in the temporary folder."""

import random
import subprocess
import sys
import time
from pathlib import Path

from timing import MIB, latency, print_figure, run, scratch_folder

ROWS_A_RANGE = 2000  # as in the real download
RANGES = 4096


def random_rows(generator: random.Random, count: int) -> bytes:
    """HASH:COUNT and CRLF, where a count has one to three digits."""
    hashes = generator.randbytes(20 * count).hex("\n", 20).upper() + "\n"
    rows = bytearray(hashes.replace("\n", ":1__\r\n"), "ascii")
    digit_or_nothing = b"0123456789".ljust(32, b"_") * 8
    for column in (42, 43):
        rows[column::46] = generator.randbytes(count).translate(digit_or_nothing)
    return bytes(rows.translate(None, b"_"))


def write_one_file(path: Path, rows: int) -> None:
    generator = random.Random(1)
    with path.open("wb") as file:
        for start in range(0, rows, 100_000):
            file.write(random_rows(generator, min(100_000, rows - start)))


def write_range_files(folder: Path) -> None:
    generator = random.Random(2)
    folder.mkdir()
    for prefix in range(RANGES):
        rows = random_rows(generator, ROWS_A_RANGE).split()
        (folder / f"{prefix:05X}.txt").write_bytes(b"\r\n".join(row[5:] for row in rows))


def time_build(source: str) -> tuple[float, float, int]:
    """Seconds of reading, which ends with the first report; seconds in all; and peak bytes."""
    command = ["/usr/bin/time", "-f", "%M", "bloomery", "password", "build", "-o", "pwned", source]
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE) as build:
        assert build.stderr is not None
        report = build.stderr.readline()
        reading = time.perf_counter() - start
        report += build.stderr.read()
    if build.returncode != 0:
        sys.exit(report.decode())
    return reading, time.perf_counter() - start, int(report.split()[-1]) * 1024


def report_build(source: str, rows: int, rounds: int) -> None:
    reading, whole, peaks = zip(*(time_build(source) for _ in range(rounds)))
    size = Path("pwned").stat().st_size
    print(f"{rows:,} rows from {source}: {size / MIB:.1f} MiB, {8 * size / rows:.2f} bits a row")
    print_figure("reading", [rows / 1e6 / each for each in reading], "M rows/s", at_least=10)
    print_figure("from start to finish", [rows / 1e6 / each for each in whole], "M rows/s")
    beyond = [(peak - size) / MIB for peak in peaks]
    print_figure("memory beyond the filter", beyond, "MiB", at_most=512)


def report_check(path: str) -> None:
    seconds = latency(["bloomery", "password", "check", path], b"quince jelly on a tuesday\n")
    label = f"a check in {Path(path).stat().st_size / 1e9:.2f} GB, start to exit"
    print_figure(label, [1000 * each for each in seconds], "ms", at_most=10)


def main() -> None:
    rows = int(float(sys.argv[1])) if len(sys.argv) > 1 else 20_000_000
    with scratch_folder():
        write_range_files(Path("ranges"))
        report_build("ranges", RANGES * ROWS_A_RANGE, rounds=3)
        write_one_file(Path("pwned.txt"), rows)
        report_build("pwned.txt", rows, rounds=3 if rows <= 20_000_000 else 1)
        report_check("pwned")
        run("echo hunter2 | bloomery password build -o large --memory 2GB 2> /dev/null")
        report_check("large")


if __name__ == "__main__":
    main()
