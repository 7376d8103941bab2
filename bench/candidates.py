#!/usr/bin/env python3
"""Whether 200 small torch kernels, a third of them faulty, are judged right, and how quickly."""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from runs import compare, print_header, print_row

SOURCE = """import os, time
import torch
NUMBER = {number}
def run(x):
    {body}
"""

RIGHT = [
    "return torch.softmax(x, -1)",
    "e = (x - x.amax(-1, keepdim=True)).exp(); return e / e.sum(-1, keepdim=True)",
    "return (x - x.logsumexp(-1, keepdim=True)).exp()",
    "return torch.cat([part.softmax(-1) for part in x.chunk(NUMBER % 7 + 1)])",
]

FAULTY = [
    ("wrong", "return torch.softmax(x, 0)"),
    ("wrong", "y = torch.softmax(x, -1); y[NUMBER % 64, -1] = 0; return y"),
    ("crashed", "import ctypes; ctypes.string_at(0)"),
    ("wrong", "return torch.softmax(x.half(), -1).float()"),
    ("crashed", "os.abort()"),
    ("timeout", "while True: pass"),
    ("failed", "return torch.softmax(x, 5)"),
    ("wrong", "return torch.empty_like(x)"),
    ("timeout", "time.sleep(1000)"),
]


def write_candidates(folder: Path, count: int) -> dict[str, str]:
    """Returns the status that each deserves."""
    deserved = {}
    for number in range(count):
        status, body = "ok", RIGHT[number % len(RIGHT)]
        if number % 3 == 2:
            status, body = FAULTY[number // 3 % len(FAULTY)]
        name = f"kernel{number}.py"
        (folder / name).write_text(SOURCE.format(number=number, body=body))
        deserved[name] = status
    return deserved


def judge(title: str, folder: Path, deserved: dict[str, str], *more: str) -> None:
    start = time.monotonic()
    problem = ("softmax", "--shape=64x1024", f"--candidates={folder}", "--timeout=2")
    judged = compare(*problem, *more, may_fail=True)["candidates"]
    seconds = time.monotonic() - start
    right = sum(one["status"] == deserved[one["impl"]] for one in judged)
    hangs = [one for one in judged if one["status"] == "timeout" and not one["resumed"]]
    each = (seconds - sum(one["took_s"] for one in hangs)) / (len(judged) - len(hangs))
    longest = max(one["took_s"] for one in judged if one["status"] != "timeout")
    times = [f"{seconds:.0f} s", f"{each:.2f} s", f"{longest:.2f} s"]
    print_row([title, f"{right} of {len(deserved)}", *times])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    count = parser.parse_args().count
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        deserved = write_candidates(folder, count)
        print(dict(Counter(deserved.values())))
        print_header(["run", "judged right", "in all", "each, less the time-outs", "longest"])
        judge("timed", folder, deserved, "--fresh")
        judge("resumed", folder, deserved)
        judge("check only", folder, deserved, "--fresh", "--check-only")


if __name__ == "__main__":
    main()
