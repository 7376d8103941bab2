"""What src/worker/python/guest.h calls. Its replies are those of src/worker/protocol.h."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from opgauge import errors
from opgauge.worker.preloading import Preloader
from opgauge.worker.roles import Role


def reply(**fields: Any) -> str:
    text = json.dumps({"outcome": "ok", **fields}, ensure_ascii=False)
    return text.encode(errors="replace").decode()


class Guest:
    def __init__(self, role: Role, preloader: Preloader) -> None:
        self.role = role
        self.preloader = preloader
        self.actor: Any = None
        self.read_files: set[str] = set()

    def load(self) -> None:
        if self.role.kind == "survey":
            from opgauge.worker.survey import Survey

            self.actor = Survey(self.role)
        elif self.role.kind == "oracle":
            from opgauge.problems.oracle import Oracle

            self.actor = Oracle(self.role)
        else:
            from opgauge.worker.implementation import Implementation

            self.actor = Implementation(self.role)

    def describe(self) -> str:
        self.watch_reads()
        self.actor.load()
        python = f"{sys.version.split()[0]}, {sys.executable}"
        return reply(message=self.actor.libraries(), memo=self.actor.framework.name, data=python)

    def answer(self, query: str) -> str:
        [(topic, details)] = json.loads(query).items()
        if topic == "probe":
            self.watch_reads()
        return reply(data=json.dumps(getattr(self.actor, topic)(details)))

    def is_on_accelerator(self) -> bool:
        return self.role.device != "cpu" and self.role.kind == "implementation"

    def prepare(self, order: str, memory: memoryview) -> str:
        note, memo = self.actor.prepare(json.loads(order)["prepare"], memory)
        return reply(message=note, memo=memo)

    def stage(self, offsets: memoryview, calls: int) -> list[Any]:
        return list(self.actor.stage(offsets.cast("q").tolist(), calls))

    def inputs_rewritten(self) -> None:
        self.actor.inputs_rewritten()

    def collect(self, result: object) -> bool:
        return bool(self.actor.collect(result))

    def __getattr__(self, name: str) -> Any:
        """The accelerator's timer and copies."""
        return getattr(self.actor.accelerator, name)

    def inspect(self, host_bytes: int) -> str:
        self.preloader.report_imports()
        files = {
            str(vars(one).get("__file__"))
            for one in list(sys.modules.values())
            if hasattr(one, "__dict__")
        }
        # A folder of packages changes when one is installed, which may be the one that was missing.
        folders = {one for one in sys.path if one.endswith("-packages")}
        paths = [one for one in files | folders | self.read_files if one.startswith("/")]
        note, memory_bytes = "", host_bytes
        if self.role.kind == "implementation" and self.actor is not None:
            note, memory_bytes = self.actor.inspect(host_bytes)
        return reply(files=[*paths, sys.executable], memory_bytes=memory_bytes, message=note)

    def explain(self, error: BaseException) -> str:
        may_be_absent = self.role.is_discovered or self.role.is_builtin
        outcome = errors.outcome_of(error, may_be_absent)
        if may_be_absent and outcome == "failed" and not getattr(self.actor, "is_loaded", False):
            outcome = "unsupported"
        if self.role.kind == "oracle" and not isinstance(error, errors.InputError):
            outcome = "failed"
        return reply(outcome=outcome, message=errors.describe(error))

    def watch_reads(self) -> None:
        """Notes the data and sources that the user's code reads. Never in a worker that times."""

        def note(event: str, arguments: tuple[Any, ...]) -> None:
            if event != "open" or not isinstance(arguments[0], str | Path):
                return
            path = str(Path(arguments[0]).absolute())
            is_read = arguments[2] & os.O_ACCMODE == os.O_RDONLY and not Path(path).is_dir()
            if (
                is_read
                and not path.startswith(("/proc/", "/sys/", "/dev/"))
                and not path.endswith(".pyc")
            ):
                self.read_files.add(path)

        sys.addaudithook(note)
