#!/usr/bin/env python3
"""Times `opgauge export` on raw Ascend captures, beside msprof's own analysis if it is given."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from runs import PROGRAM, ROOT, print_header, print_row
from usage import Usage, measure, read_ahead


def generated(data: Path, work: Path, operators: int) -> Path:
    folder = work / f"chip5-{operators}"
    if not folder.exists():
        draft = folder.with_suffix(".part")
        options = ["5", f"--ops={operators}", "--with=mix,aicpu"]
        subprocess.run(
            [sys.executable, data / "synthetic/generate.py", draft, *options], check=True
        )
        draft.rename(folder)
    return next(folder.glob("PROF_*"))


def measure_msprof(script: Path, capture: Path, work: Path) -> Usage:
    """On a copy, since it writes its databases into the capture."""
    copy = work / "copy" / capture.name
    shutil.rmtree(copy.parent, ignore_errors=True)
    shutil.copytree(capture, copy)
    subprocess.run(["chmod", "-R", "u+w,go-w", copy], check=True)
    usage = measure([sys.executable, script, "export", "summary", "-dir", copy])
    if not any(copy.glob("mindstudio_profiler_output/op_summary*")):
        raise SystemExit(f"msprof wrote no op_summary for {capture}")
    return usage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public Ascend captures")
    parser.add_argument("--msprof", type=Path, help="analysis/msprof/msprof.py of its source")
    parser.add_argument("--work", type=Path, default=ROOT / "build" / "bench-captures")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    captures = {
        "one operator": next(options.data.glob("captures/910b-eye-l1/PROF_*")),
        "20,000 operators": generated(options.data, options.work, 20_000),
        "200,000 operators": generated(options.data, options.work, 200_000),
    }
    export: list[object] = [PROGRAM, "export", "--output-dir", options.work / "out"]
    trials = {name: [*export, "--no-timeline", capture] for name, capture in captures.items()}
    trials["the same, with the timeline"] = [*export, captures["200,000 operators"]]
    usages: dict[str, list[Usage]] = {name: [] for name in trials}
    for _ in range(options.runs):
        for name, command in trials.items():
            shutil.rmtree(options.work / "out", ignore_errors=True)
            read_ahead(Path(str(command[-1])))
            usages[name].append(measure(command))
    print_header(["capture", "CPU s", "wall s", "peak MiB", "msprof CPU s", "its MiB", "ratio"])
    for name, runs in usages.items():
        cpu = median(one.cpu_seconds for one in runs)
        wall = median(one.wall_seconds for one in runs)
        row = [name, f"{cpu:.3f}", f"{wall:.3f}", f"{max(one.mebibytes for one in runs):.0f}"]
        if options.msprof and name in captures:
            peer = measure_msprof(options.msprof, captures[name], options.work)
            row += [
                f"{peer.cpu_seconds:.1f}",
                f"{peer.mebibytes:.0f}",
                f"{peer.cpu_seconds / cpu:.0f}",
            ]
        print_row(row + [""] * (7 - len(row)))


if __name__ == "__main__":
    main()
