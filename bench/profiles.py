#!/usr/bin/env python3
"""Times `opgauge analyze` on large profiles, beside Holistic Trace Analysis.

The inputs are real profiles, repeated. HTA is installed from PyPI into the work folder.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from statistics import median

from runs import PROGRAM, ROOT, print_header, print_row
from usage import Usage, measure, read_ahead

HTA_PACKAGES = ["HolisticTraceAnalysis==0.5.0", "pandas==2.2.3"]
HTA_WORK = """
import sys
from hta.trace_analysis import TraceAnalysis

analysis = TraceAnalysis(trace_dir=sys.argv[1])
analysis.get_temporal_breakdown(visualize=False)
analysis.get_gpu_kernel_breakdown(visualize=False)
"""


def repeat_trace(source: Path, copies: int, target: Path) -> None:
    """Each copy follows the last by a millisecond, with ids and steps of its own."""
    trace = json.loads(gzip.decompress(source.read_bytes()))
    events = trace.pop("traceEvents")
    once = [one for one in events if one["ph"] == "M" or one.get("cat") == "Trace"]
    repeated = [one for one in events if one["ph"] != "M" and one.get("cat") != "Trace"]
    ends = [one["ts"] + one.get("dur", 0) for one in repeated]
    period = max(ends) - min(one["ts"] for one in repeated) + 1000
    with target.open("w") as file:
        file.write(json.dumps(trace)[:-1] + ', "traceEvents": [\n')
        file.write(",\n".join(json.dumps(one) for one in once))
        for _ in range(copies):
            for event in repeated:
                file.write(",\n" + json.dumps(event))
                event["ts"] += period
                for owner, key in [(event, "id")] + [
                    (event.get("args", {}), name) for name in ("correlation", "External id")
                ]:
                    if key in owner:
                        owner[key] += 10_000_000
                if event["name"].startswith("ProfilerStep#"):
                    event["name"] = f"ProfilerStep#{int(event['name'][13:]) + 100}"
        file.write("\n]}\n")


def repeat_table(source: Path, rows: int, target: Path) -> None:
    """kernel_details' rows, under op_summary's titles."""
    header, *lines = source.read_text().splitlines()
    start = header.split(",").index("Start Time(us)")
    for old, new in [
        (",Name,Type,", ",Op Name,OP Type,"),
        ("Accelerator Core", "Task Type"),
        (",Start Time(us),Duration(us),", ",Task Start Time(us),Task Duration(us),Task "),
    ]:
        header = header.replace(old, new)
    cells = [line.split(",", start + 1) for line in lines]
    period = Decimal(cells[-1][start]) - Decimal(cells[0][start]) + 10_000
    with target.open("w") as file:
        print(header, file=file)
        for row in range(rows):
            *before, stamp, after = cells[row % len(cells)]
            moved = Decimal(stamp) + period * (row // len(cells))
            print(*before, f"{moved}\t", after, sep=",", file=file)


def made(target: Path, make: Callable[[Path, int, Path], None], source: Path, size: int) -> Path:
    """In a process of its own: a child's peak memory starts from its parent's."""
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        if os.fork() == 0:
            make(source, size, target.with_suffix(".part"))
            target.with_suffix(".part").rename(target)
            os._exit(0)
        os.wait()
    return target


def hta_python(work: Path) -> Path:
    python = work / "hta" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", work / "hta"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *HTA_PACKAGES], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public profiles")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "bench-profiles")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    trace = options.data / "kineto_nvidia_train.json.gz"
    small = made(options.work / "small" / "trace.json", repeat_trace, trace, 9)
    large = made(options.work / "large" / "trace.json", repeat_trace, trace, 90)
    details = options.data / "kernel_details_2025_llm.csv"
    table = made(options.work / "op_summary.csv", repeat_table, details, 1_000_000)
    trials: dict[str, tuple[Path, list[object]]] = {
        "HTA, trace": (small, [hta_python(options.work), "-c", HTA_WORK, small.parent]),
        "opgauge, trace": (small, [PROGRAM, "analyze", small]),
        "opgauge, ten times the trace": (large, [PROGRAM, "analyze", large]),
        "opgauge, a million rows": (table, [PROGRAM, "analyze", table]),
    }
    usages: dict[str, list[Usage]] = {name: [] for name in trials}
    for _ in range(options.runs):
        for name, (file, command) in trials.items():
            read_ahead(file)
            usages[name].append(measure(command))
    cpu = {name: median(one.cpu_seconds for one in runs) for name, runs in usages.items()}
    print_header(["run", "MB", "CPU s", "wall s", "peak MiB", "CPU against opgauge's trace"])
    for name, runs in usages.items():
        print_row(
            [
                name,
                f"{trials[name][0].stat().st_size / 1e6:.0f}",
                f"{cpu[name]:.2f}",
                f"{median(one.wall_seconds for one in runs):.2f}",
                f"{max(one.mebibytes for one in runs):.0f}",
                f"{cpu[name] / cpu['opgauge, trace']:.1f}",
            ]
        )


if __name__ == "__main__":
    main()
