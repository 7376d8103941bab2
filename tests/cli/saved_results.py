"""A result of every kind, and names that must stay text."""

import json

from conftest import ROOT

HOSTILE = [
    "</script><script>alert(1)</script>",
    "=cmd()",
    'a"b,c\\d',
    "');DROP TABLE runs;--",
    "$x^$",
]
EXAMPLES = ROOT / "examples"
QUICK = ("--max-time=0.01", "--threads=1")


def hostile_profile(opgauge, name="hostile.json", slowdown=1):
    events = [
        {"ph": "X", "cat": "kernel", "name": HOSTILE[i % len(HOSTILE)], "ts": 100 * i}
        | {"dur": slowdown * (2 + i % 5), "pid": 0, "tid": 7, "args": {"device": 0, "stream": 7}}
        for i in range(200)
    ]
    (opgauge.folder / name).write_text(json.dumps({"traceEvents": events}))
    return name


def hostile_race():
    return ["compare", "add", "--shape=64", "--shape=4096", *QUICK] + [
        f"--impl={name}=native" for name in HOSTILE
    ]


def recorded_times(opgauge):
    """`size` decides the time, and `flavour` does nothing."""
    rows = [
        f"{size},{flavour},{size + flavour / 100}" for size in (1, 2, 4, 8) for flavour in range(6)
    ]
    return opgauge.write("times.csv", "size,flavour,time_ms\n" + "\n".join(rows))


def candidates(opgauge):
    opgauge.add_kernel("many/right.c")
    opgauge.add_kernel("many/wrong.c", then="c[0] = 7;")
    return "many"


COMMANDS = {
    "compare": lambda _: hostile_race(),
    "suite": lambda _: ["compare", "--suite", EXAMPLES / "suite.csv", "--impl=native", *QUICK],
    "gate": lambda _: [*hostile_race()[:-3], "--fail-if-slower=900%", "--meters=execution_time_ms"],
    "checked": lambda _: ["compare", "add", "--shape=8", "--impl=native", "--check-only"],
    "contest": lambda o: [
        "compare",
        "add",
        "--shape=64",
        "--impl=native",
        "--candidates",
        candidates(o),
        *QUICK,
    ],
    "analyze": lambda _: ["analyze", EXAMPLES / "profile.json", "--timeline"],
    "hostile": lambda o: ["analyze", hostile_profile(o), "--timeline"],
    "diff": lambda o: ["diff", hostile_profile(o), hostile_profile(o, "after.json", 2)],
    "replay": lambda o: ["tune", "--replay", recorded_times(o), "--strategy=exhaustive"],
    "tune": lambda _: ["tune", "add", "--shape=4096", "--budget=4", *QUICK],
    "tensile": lambda _: ["tensile", EXAMPLES / "tensile_gfx942.yaml", "--explain"],
}


def save(opgauge, kind, *more):
    """Returns the name of its JSON."""
    words = [*COMMANDS[kind](opgauge), "--format=json", "--output=saved.json", *more]
    opgauge.run(*words, status=int(kind == "contest"))
    return "saved.json"
