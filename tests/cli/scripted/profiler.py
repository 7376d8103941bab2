"""Stands in for the vendor's profiler whose name it is run under.

It refuses what the real one refuses, closes the descriptors that it inherits, runs the command and
leaves a profile of 20 launches. Each run adds its arguments to runs.jsonl.
"""

import json
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from captures import Capture

LAUNCHES = 20
GROUPS = "PipeUtilization|ArithmeticUtilization|Memory|MemoryL0|MemoryUB|L2Cache"
MSPROF = {
    "--output": r"[^\"'\\`%<>|&$;]+",
    "--ai-core": "on|off",
    "--aic-mode": "task-based|sample-based",
    "--aic-metrics": GROUPS,
    "--task-memory": "on|off",
    "--task-time": "on|off|l0|l1",
    "--host-sys": "(cpu|mem)(,(cpu|mem))*",
}


def parse(words, valued, flags=()):
    options = {}
    while words and words[0].startswith("-") and words[0] != "--":
        name, equals, value = words.pop(0).partition("=")
        if name in options or name not in (*valued, *flags):
            sys.exit(f"unrecognized or repeated option '{name}'")
        options[name] = value if equals or name in flags else words.pop(0)
    return options


def launch(command):
    return subprocess.run(command, close_fds=True, check=False).returncode


def msprof(words):
    if any(word.startswith("-") and "=" not in word for word in words[:1]):
        sys.exit("write options as --name=value")
    options = parse(words, MSPROF)
    for name, value in options.items():
        if not re.fullmatch(MSPROF[name], value):
            sys.exit(f"Argument {name}: invalid value: {value}")
    status = launch(" ".join(words).split())
    capture = Capture()
    for task in range(LAUNCHES):
        start = 100 * (task + 1)
        capture.launch("MatMul", start - 5, task)
        capture.run(task, start, start + 10)
        capture.counters(task, start, start + 10, 9000, [0, 7200, 900])
    capture.save(Path(options["--output"]) / "PROF_000001_20260101000000000_STANDIN")
    return status


def rocprofv3(words):
    options = parse(words, ["-d", "-o", "--output-format"], ["--kernel-trace", "--stats"])
    if words.pop(0) != "--" or "--kernel-trace" not in options:
        sys.exit("nothing to trace, or no -- before the application")
    status = launch(words)
    rows = [f"1,gemm,{i}0000,{i}5000\n" for i in range(1, LAUNCHES + 1)]
    file = Path(options["-d"]) / f"{options['-o']}_kernel_trace.{options['--output-format']}"
    file.write_text("Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n" + "".join(rows))
    return status


def nsys(words):
    if words.pop(0) == "profile":
        options = parse(words, ["-t", "-f", "-o"])
        status = launch(words)
        Path(options["-o"] + ".nsys-rep").write_bytes(b"NVIDIA Tegra Profiler Report\0")
        return status
    options = parse(words, ["--report", "--format", "--output"])
    [report] = map(Path, words)
    report.read_bytes()
    table = f"Time (%),Total Time (ns),Instances,Name\n100,{5000 * LAUNCHES},{LAUNCHES},gemm\n"
    Path(f"{options['--output']}_{options['--report']}.csv").write_text(table)
    with sqlite3.connect(report.with_suffix(".sqlite")) as database:
        database.executescript("""
            CREATE TABLE StringIds (id, value); INSERT INTO StringIds VALUES (1, 'gemm');
            CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
                (start, end, deviceId, streamId, demangledName)""")
        rows = [(10_000 * i, 10_000 * i + 5000) for i in range(LAUNCHES)]
        database.executemany("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?, ?, 0, 7, 1)", rows)
    return 0


def ncu(words):
    options = parse(words, ["--set", "--clock-control", "-o", "-i", "--page"], ["-f", "--csv"])
    if "-i" not in options:
        status = launch(words)
        Path(options["-o"] + ".ncu-rep").write_bytes(b"NVR\0")
        return status
    Path(options["-i"]).read_bytes()
    print('"ID","Process ID","Kernel Name","gpu__time_duration.sum"\n"","","","us"')
    print("".join(f'"{i}","9","gemm","5"\n' for i in range(LAUNCHES)), end="")
    return 0


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    with Path("runs.jsonl").open("a") as runs:
        print(json.dumps(arguments), file=runs)
    sys.exit({one.__name__: one for one in (msprof, rocprofv3, nsys, ncu)}[name](arguments))
