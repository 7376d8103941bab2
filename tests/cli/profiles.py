"""Writes small profiles, and reads what opgauge says of them."""

import json
import os
from pathlib import Path

import pytest
from conftest import refuse_constant

DATA = Path(os.environ.get("OPGAUGE_TEST_DATA", "/nonexistent"))
PUBLIC = DATA / "profiles"
needs_data = pytest.mark.skipif(not PUBLIC.is_dir(), reason="OPGAUGE_TEST_DATA has no profiles")


def report(opgauge, *arguments, **options):
    done = opgauge.run(*map(str, arguments), "--format=json", **options)
    return json.loads(done.stdout, parse_constant=refuse_constant)


def analyze(opgauge, path, *arguments):
    return report(opgauge, "analyze", path, *arguments)


def keyed(items, key):
    return {item[key]: item for item in items}


def findings(analysis):
    return keyed(analysis["findings"], "rule")


def caveats(analysis):
    return keyed(analysis["trust"], "kind")


def event(category, name, start, duration, thread=1, **arguments):
    timing = {"pid": 1, "tid": thread, "ts": start, "dur": duration}
    return {"ph": "X", "cat": category, "name": name, **timing, "args": arguments}


def kernel(name, start, duration, stream=7, **arguments):
    return event("kernel", name, start, duration, stream, device=0, stream=stream, **arguments)


def call(start, correlation, name="cudaLaunchKernel", duration=2):
    return event("cuda_runtime", name, start, duration, correlation=correlation)


def operator(name, start, duration, shapes, dtype="float"):
    inputs = {"Input Dims": shapes, "Input type": [dtype] * len(shapes)}
    return event("cpu_op", name, start, duration, **inputs)


def step(number, start, duration):
    return event("user_annotation", f"ProfilerStep#{number}", start, duration)


def trace_text(events, **members):
    """An event that is text already goes in as it is."""
    lines = ",\n".join(one if isinstance(one, str) else json.dumps(one) for one in events)
    rest = "".join(f', "{key}": {json.dumps(value)}' for key, value in members.items())
    return f'{{"traceEvents": [\n{lines}\n]{rest}}}\n'


def write(opgauge, name, content):
    path = opgauge.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def write_trace(opgauge, events, name="trace.json", **members):
    return write(opgauge, name, trace_text(events, **members))


def op_summary(rows):
    """Each row is a dict of the cells that matter; the tasks run back to back."""
    usual = {"Op Name": "op", "OP Type": "Add", "Task Type": "AI_CORE", "Task Duration(us)": 100}
    start, full = 1_700_000_000_000_000, []
    for row in rows:
        full.append({**usual, "Task Start Time(us)": f"{start}.123", **row})
        start += int(float(full[-1]["Task Duration(us)"])) + 1
    titles = list(dict.fromkeys(title for row in full for title in row))

    def cell(title, value):
        return f'"""{value}"""' if title.endswith("Shapes") else str(value)

    lines = [[cell(one, row[one]) if one in row else "N/A" for one in titles] for row in full]
    return "".join(",".join(line) + "\n" for line in [titles, *lines])
