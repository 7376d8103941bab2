"""What programs rely on, as lines of text. Run as a script, it adds today's to tests/contract."""

import inspect
import json
import re
import sqlite3
import sys
import tempfile
from pathlib import Path

import saved_results
from conftest import ROOT, Opgauge

PINNED = ROOT / "tests/contract"

# Their members' names are data, or depend on the machine.
OPEN = {"libraries", "parameters", "params", "attributes", "values", "counters", "metrics"}
OPEN |= {"metrics_absent", "aggregates", "idle_by_cause_us", "conditions"}
OPTIONAL = re.compile(
    r"\.(cuda|rocm|cann|dropped|trial|roofline_percent|ties_with|warnings|reason)\b"
)

MORE_DOCUMENTS = {
    "list": ["list"],
    "rules": ["rules"],
    "history": ["history", "add"],
    "init": ["init", "--output-dir=new"],
    "export": ["export", ROOT / "examples/profile.json", "--output-dir=tables"],
    "resolve": ["resolve", "matmul", "--shape=8", "--impl=native"],
}


def flags(opgauge):
    commands = re.findall(
        r"^  (\w+)  ", opgauge.run("--help").stdout.partition("Subcommands")[2], re.M
    )
    return {
        f"{command} {flag}{' VALUE' if value else ''}"
        for command in commands
        for flag, value in re.findall(
            r"^  (--[\w-]+)( \S)?", opgauge.run(command, "--help").stdout, re.M
        )
    }


def fields_in(value, path):
    if isinstance(value, list):
        for item in value:
            yield from fields_in(item, path + "[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in OPEN:
        for name, member in value.items():
            yield from fields_in(member, f"{path}.{name}")
    elif value is not None and not OPTIONAL.search(path):
        yield f"{path} {'number' if type(value) in (int, float) else type(value).__name__}"


def documents(opgauge):
    for kind in saved_results.COMMANDS:
        yield kind, json.loads((opgauge.folder / saved_results.save(opgauge, kind)).read_text())
    for kind, words in MORE_DOCUMENTS.items():
        yield kind, json.loads(opgauge.run(*words, "--format=json").stdout)


def fields(opgauge):
    return {line for _, one in documents(opgauge) for line in fields_in(one, one["schema"] + " ")}


def python_api(_):
    sys.path.insert(0, str(ROOT / "python"))
    import opgauge

    named = {name: getattr(opgauge, name) for name in dir(opgauge)}
    for owner in (opgauge.Result, opgauge.Comparison):
        members = {name: one for name, one in vars(owner).items() if not name.startswith("_")}
        named |= {f"{owner.__name__}.{name}": one for name, one in members.items()}
    lines = set(named)
    for name, function in named.items():
        parameters = inspect.signature(function).parameters if inspect.isfunction(function) else {}
        for position, one in enumerate(parameters.values()):
            place = position if one.kind == one.POSITIONAL_OR_KEYWORD else one.kind.name.lower()
            lines.add(
                f"{name} {place} {one.name}"
                + ("" if one.default is one.empty else f"={one.default!r}")
            )
    return lines


def routes(_):
    paths = json.loads((ROOT / "web/openapi.json").read_text())["paths"]
    return {f"{method} {path}" for path, methods in paths.items() for method in methods}


LISTS = {"flags": flags, "fields": fields, "python": python_api, "routes": routes}


def pinned(name):
    file = PINNED / f"{name}.txt"
    return set(file.read_text().splitlines()) if file.exists() else set()


def restore(dump, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    with sqlite3.connect(file) as database:
        database.executescript(dump.read_text())


if __name__ == "__main__":
    for name, make in LISTS.items():
        with tempfile.TemporaryDirectory() as folder:
            lines = pinned(name) | make(Opgauge(Path(folder)))
        (PINNED / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
