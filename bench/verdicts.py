#!/usr/bin/env python3
"""How often `compare` is right about two C kernels, how soon, and at what cost per call."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from runs import ROOT, compare, print_header, print_row

KERNEL = ROOT / "bench" / "plugins" / "trial.c"
SHAPE = "100x128x128"

# Works and rests at random, through more memory than a core's own caches hold.
NEIGHBOUR = """
import random, time
block = bytearray(8 << 20)
while True:
    until = time.monotonic() + random.uniform(0.005, 0.2)
    while time.monotonic() < until:
        bytes(block)
    time.sleep(random.uniform(0, 0.05))
"""


@dataclass
class Trial:
    busy: bool = False
    shifted: bool = False
    extra_percent: int = 0


TRIALS = {
    "identical": Trial(),
    "identical-busy": Trial(busy=True),
    "identical-shifted": Trial(shifted=True),
    "3-percent": Trial(extra_percent=3),
    "3-percent-busy": Trial(busy=True, extra_percent=3),
}


@contextmanager
def neighbour(busy: bool) -> Iterator[None]:
    if not busy:
        yield
        return
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) as process:
        try:
            yield
        finally:
            process.kill()


def shifted_copy(folder: Path, number: int) -> Path:
    source = folder / f"shifted{number}.c"
    source.write_text(f'#define SHIFT {16 + 208 * number}\n#include "{KERNEL}"\n')
    return source


def run_trial(name: str, runs: int, folder: Path) -> None:
    trial = TRIALS[name]
    verdicts: Counter[str] = Counter()
    seconds, speedups = [], []
    with neighbour(trial.busy):
        for seed in range(runs):
            other = shifted_copy(folder, seed % 20) if trial.shifted else KERNEL
            start = time.monotonic()
            report = compare(
                *("matmul", "--shape", SHAPE, "--seed", seed, f"--impl=a={KERNEL}"),
                *(f"--impl=b={other}", f"--param=b:extra={trial.extra_percent}"),
            )
            seconds.append(time.monotonic() - start)
            result = report["cases"][0]["results"][1]
            verdicts[result["verdict"]] += 1
            speedups.append(result["speedup"])
    counts = [verdicts[verdict] for verdict in ("faster", "slower", "same", "unclear")]
    times = [f"{median(seconds):.2f} s", f"{max(seconds):.2f} s"]
    print_row([name, runs, *counts, f"{median(speedups):.3f}", *times])


def report_costs() -> None:
    report = compare("add", "--shape", 1, "--impl", ROOT / "bench" / "plugins" / "one_add.c")
    nanoseconds = report["cases"][0]["results"][0]["time_ms"] * 1e6
    print(f"\nA call that adds one pair of numbers, harness included: {nanoseconds:.1f} ns")
    start = time.monotonic()
    report = compare("matmul")
    print(f"compare matmul, from start to end: {time.monotonic() - start:.1f} s")
    shares = [
        case["effort"]["checks_s"] / case["effort"]["calls_s"]
        for case in report["cases"] + compare("add")["cases"]
    ]
    print(f"Checks over timed calls, the most of any default case: {max(shares):.2f}")
    print(report["environment"]["cpu"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trial", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--runs", type=int, default=200)
    options = parser.parse_args()
    titles = ["trial", "runs", "faster", "slower", "same", "unclear", "median speed-up"]
    print_header([*titles, "median time", "longest"])
    with tempfile.TemporaryDirectory() as folder:
        for name in options.trial:
            run_trial(name, options.runs, Path(folder))
    report_costs()


if __name__ == "__main__":
    main()
