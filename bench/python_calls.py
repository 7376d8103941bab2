#!/usr/bin/env python3
"""How often `compare` is right about two Python functions, and what its harness costs them."""

import argparse
import os
import subprocess
import tempfile
import time
from collections import Counter
from statistics import median

from runs import PROGRAM, ROOT, compare, print_header, print_row

FILES = {"NumPy": ROOT / "bench/plugins/trial.py", "torch": ROOT / "bench/plugins/trial_torch.py"}
TORCH = FILES["torch"]


def identical(library: str, runs: int, cases: int) -> None:
    """Each run has a server of its own, and each of its cases is a race from the start."""
    results, seconds = [], []
    for seed in range(runs):
        report = compare(
            *("matmul", "--seed", seed, f"--shape={100 + seed}..{99 + seed + cases}x128x128"),
            *(f"--impl={label}={FILES[library]}:matmul" for label in "ab"),
        )
        results += [case["results"][1] for case in report["cases"]]
        seconds += [case["effort"]["total_s"] for case in report["cases"]]
    verdicts = Counter(one["verdict"] for one in results)
    counts = [verdicts[verdict] for verdict in ("faster", "slower", "same", "unclear")]
    speedup = median(one["speedup"] for one in results)
    print_row([library, len(results), *counts, f"{speedup:.3f}", f"{median(seconds):.1f} s"])


def report_overhead() -> None:
    for name, more in {"sliding": [], "rewritten": ["--in-place=0"]}.items():
        report = compare(f"--reference={TORCH}:identity", "--input=1", *more)
        nanoseconds = report["cases"][0]["results"][0]["time_ms"] * 1e6
        print(f"A function that returns its {name} input, harness included: {nanoseconds:.0f} ns")


def report_returning() -> None:
    entries = [f"--impl={name}={TORCH}:{name}" for name in ("given", "returned")]
    for threads in (1, 2):
        report = compare(
            "add", "--shape=1024x1024", "--precision=high", "--threads", threads, *entries
        )
        speedup = report["cases"][0]["results"][1]["speedup"]
        print(
            f"A 4 MB add that returns its result, over one with out=, {threads} thr.: {speedup:.2f}"
        )


def report_cached() -> None:
    command = [
        str(PROGRAM),
        "compare",
        "add",
        "matmul",
        "--cache",
        "--max-time=0.01",
        "--impl=native",
        "--impl=torch",
    ]
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(21):
            start = time.monotonic()
            env = {**os.environ, "OPGAUGE_CACHE_DIR": folder}
            subprocess.run(command, env=env, check=True, capture_output=True)
            seconds.append(time.monotonic() - start)
    usual, most = median(seconds[1:]) * 1e3, max(seconds[1:]) * 1e3
    print(f"Six cached cases of native and torch: {usual:.0f} ms, at most {most:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="for each library")
    parser.add_argument("--cases", type=int, default=5, help="in each run")
    parser.add_argument("--library", nargs="*", choices=FILES, default=list(FILES))
    options = parser.parse_args()
    print_header(
        [
            "library",
            "races",
            "faster",
            "slower",
            "same",
            "unclear",
            "median speed-up",
            "median time",
        ]
    )
    for library in options.library:
        identical(library, options.runs, options.cases)
    print()
    report_overhead()
    report_returning()
    report_cached()


if __name__ == "__main__":
    main()
