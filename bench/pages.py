#!/usr/bin/env python3
"""The size of the page for a million events, and how long Chromium takes to show it."""

import argparse
import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from browser import Browser
from runs import PROGRAM, print_header, print_row


def write_trace(file: Path, events: int) -> None:
    """Kernels of 3,000 long names on eight streams, each with its launch and its operator."""
    chance, clock = random.Random(0), 0.0
    with file.open("w") as stream:
        stream.write('{"traceEvents": [')
        for number in range(events // 3):
            kind, duration = chance.randrange(3000), round(chance.lognormvariate(2.5, 1.2), 3)
            lane = {"correlation": number, "device": 0, "stream": kind % 8}
            for category, name, start, length, args in (
                ("cpu_op", f"aten::op{kind % 200}", 0, 2, {}),
                ("cuda_runtime", "cudaLaunchKernel", 0.5, 1, {"correlation": number}),
                ("kernel", f"kernel_{kind}_{'gemm_tile_' * 12}", 5, duration, lane),
            ):
                event = {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "args": args}
                stream.write(
                    json.dumps(event | {"ts": round(clock + start, 3), "dur": length}) + ","
                )
            clock += duration + 2 + chance.expovariate(0.2)
        stream.write("{}]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_002)
    events = parser.parse_args().events
    with tempfile.TemporaryDirectory() as folder:
        trace, page = Path(folder, "trace.json"), Path(folder, "page.html")
        write_trace(trace, events)
        subprocess.run([PROGRAM, "analyze", trace, "--format=html", "--output", page], check=True)
        seconds = []
        for _ in range(5):
            browser = Browser()
            start = time.monotonic()
            browser.open(page.as_uri())
            seconds.append(time.monotonic() - start)
            assert browser.ask("document.querySelector('canvas').width") > 0
            assert not browser.errors()
            browser.close()
        print_header(["events", "page", "median time to open", "longest"])
        size = f"{page.stat().st_size / 1e6:.1f} MB"
        print_row([f"{events:,}", size, f"{median(seconds):.2f} s", f"{max(seconds):.2f} s"])


if __name__ == "__main__":
    main()
