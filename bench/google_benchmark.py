#!/usr/bin/env python3
"""The identical-code trials of verdicts.py, judged by Google Benchmark: all of A, then all of B.

The verdict is that of its compare.py, a Mann-Whitney test at 5% on 9 repetitions a side.
Needs libbenchmark-dev and libbenchmark-tools from Debian, and SciPy.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from runs import PROGRAM, ROOT, print_header, print_row
from verdicts import KERNEL, TRIALS, neighbour, shifted_copy

COMPARE = "/usr/share/benchmark/compare.py"
FLAGS = ["-O3", "-march=native", "-falign-functions=64", "-falign-loops=64"]
ALPHA = 0.05


def build(kernel: Path, folder: Path) -> Path:
    program = folder / kernel.stem
    if not program.exists():
        flags = [*FLAGS, f"-I{PROGRAM.parent}/lib/opgauge/include"]
        main_file = ROOT / "bench" / "plugins" / "google_benchmark_main.cpp"
        subprocess.run(["cc", *flags, "-c", kernel, "-o", f"{program}.o"], check=True)
        link = ["c++", "-std=c++20", *flags, main_file, f"{program}.o", "-lbenchmark"]
        subprocess.run([*map(str, link), "-o", program], check=True)
    return program


def judge(first: Path, second: Path, seconds: float, folder: Path) -> tuple[float, float]:
    """The p-value, and the relative change of the median."""
    dump = folder / "comparison.json"
    settings = ["--benchmark_repetitions=9", f"--benchmark_min_time={seconds}"]
    command = [sys.executable, COMPARE, "--dump_to_json", dump, "benchmarks", first, second]
    subprocess.run([*map(str, command), *settings], check=True, capture_output=True)
    rows = {row["name"]: row for row in json.loads(dump.read_text())}
    return rows["matmul"]["utest"]["time_pvalue"], rows["matmul_median"]["measurements"][0]["time"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.04, help="per repetition")
    options = parser.parse_args()
    print_header(["trial", "runs", "called different", "and by more than 1%"])
    with tempfile.TemporaryDirectory() as folder_name:
        folder = Path(folder_name)
        first = build(KERNEL, folder)
        for name, trial in TRIALS.items():
            if trial.extra_percent:
                continue
            others = [shifted_copy(folder, i) for i in range(5)] if trial.shifted else [KERNEL]
            programs = [build(kernel, folder) for kernel in others]
            with neighbour(trial.busy):
                outcomes = [
                    judge(first, programs[run % len(programs)], options.seconds, folder)
                    for run in range(options.runs)
                ]
            changes = [change for p_value, change in outcomes if p_value < ALPHA]
            print_row([name, options.runs, len(changes), sum(abs(c) > 0.01 for c in changes)])


if __name__ == "__main__":
    main()
