"""Runs commands for bench/gpu, each within the time that its stage has left."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field

from runs import PROGRAM, Json

# For a command to write what it has, once it is interrupted.
GRACE = 3


class StageError(Exception):
    """Ends a stage, and goes into the report."""


@dataclass
class Run:
    status: int | None  # None if time ran out.
    output: str
    errors: str

    def last_words(self, lines: int = 6) -> str:
        return " / ".join((self.output + self.errors).strip().splitlines()[-lines:])[-600:]


@dataclass
class Stage:
    """The stage that is running, and what all have found so far."""

    is_rehearsal: bool
    deadline: float = 0
    rows: list[list[str]] = field(default_factory=list)
    environment: Json = field(default_factory=dict)
    peer_times: dict[str, float] | None = None
    notes: set[str] = field(default_factory=set)

    def left(self) -> float:
        return self.deadline - time.monotonic()

    def record(self, what: str, found: str, is_met: bool | None) -> None:
        """None stands for what could not be measured."""
        outcome = {True: "met", False: "MISSED", None: "not measured"}[is_met]
        self.rows.append([what, found, outcome])
        print(f"  {what}: {found} ({outcome})", file=sys.stderr, flush=True)

    def run(self, *command: object) -> Run:
        if self.left() <= GRACE:
            return Run(None, "", "")
        with subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    output, errors = process.communicate(timeout=self.left() - GRACE)
                    return Run(process.returncode, output, errors)
                os.killpg(process.pid, signal.SIGINT)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return Run(None, *process.communicate(timeout=GRACE))
                return Run(None, "", "")
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def opgauge(self, name: str, *arguments: object, max_time: float = 1) -> Json:
        """The command's report, which is partial or empty if time ran out."""
        common = ["--format=json", "--device=cuda", f"--python={sys.executable}", "--no-cache"]
        limit = f"--max-time={0.01 if self.is_rehearsal else max_time}"
        done = self.run(PROGRAM, name, *common, limit, *arguments)
        if not done.output.startswith("{"):
            if done.status is None:
                return {}
            raise StageError(done.last_words())
        report: Json = json.loads(done.output)
        environment = report.get("environment", {})
        libraries = self.environment.get("libraries", {}) | environment.get("libraries", {})
        self.environment |= environment | {"libraries": libraries}
        return report

    def compare(self, *arguments: object, max_time: float = 1) -> list[Json]:
        """The cases that were finished."""
        report = self.opgauge("compare", "--continue-on-error", *arguments, max_time=max_time)
        cases: list[Json] = report.get("cases", [])
        for case in cases:
            title = f"{case['op']} {case['shape']}"
            self.notes.update(f"- {title}: {warning}" for warning in case.get("warnings", []))
        return cases
