"""Finds and runs the opgauge program."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

Progress = Callable[[float, str], None]

WARNING = "opgauge: WARNING: "


class OpgaugeError(Exception):
    """Bad input, or a run that left no result. A wrong kernel is a result."""


def find_program() -> str:
    if chosen := os.environ.get("OPGAUGE_PROGRAM"):
        return chosen
    package = Path(__file__).resolve().parent.parent
    # In a wheel, a checkout, a build and an installation.
    places = ("native/bin", "../../build", "../../../..", "../../../../bin")
    for file in (package / place / "opgauge" for place in places):
        if file.is_file():
            return str(file.resolve())
    if found := shutil.which("opgauge"):
        return found
    raise OpgaugeError("found no opgauge program; OPGAUGE_PROGRAM names one")


def messages_in(lines: Iterable[str], progress: Progress | None) -> list[str]:
    messages = []
    for line in lines:
        if not line.startswith("progress "):
            messages.append(line.rstrip("\n"))
        elif progress is not None:
            _, share, activity = line.split(" ", 2)
            progress(float(share), activity.strip())
    return messages


def run(words: Sequence[str], progress: Progress | None = None) -> tuple[str, bool]:
    """Its output, and whether nothing was wrong and no gate tripped."""
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as output,
        subprocess.Popen(
            [find_program(), *words],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env={**os.environ, "OPGAUGE_CALLER": str(os.getpid())},
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            messages = messages_in(process.stderr or (), progress)
        except BaseException:
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
        status = process.wait()
        output.seek(0)
        report = output.read()
    if status not in (0, 1) or (status == 1 and not report):
        errors = [one.removeprefix("opgauge: ") for one in messages if "opgauge: INFO" not in one]
        raise OpgaugeError("\n".join(errors) or f"opgauge ended with status {status}")
    for message in messages:
        if message.startswith(WARNING):
            warnings.warn(message.removeprefix(WARNING), stacklevel=4)
        else:
            print(message, file=sys.stderr)
    return report, status == 0
