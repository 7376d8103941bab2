"""A worker that is a process of its own, so that a profiler can be put around it."""

import json
import os
from typing import Any

from opgauge.worker import native
from opgauge.worker.guest import Guest
from opgauge.worker.preloading import Preloader
from opgauge.worker.roles import Role

# Set in every such worker. It names a folder if torch's profiler is to write there.
PROFILED = "OPGAUGE_PROFILED"


class RecordedGuest(Guest):
    """Records a batch's calls, and nothing of their preparation."""

    def stage(self, offsets: memoryview, calls: int) -> list[Any]:
        from opgauge.recording import Recording

        staged = super().stage(offsets, calls)
        self.recording = Recording(os.environ[PROFILED])
        return staged

    def collect(self, result: object) -> bool:
        self.recording.save()
        return super().collect(result)


def serve_alone(line: str) -> None:
    role = Role(**json.loads(line))
    preloader = Preloader()
    preloader.prepare_for(role)
    native.serve((RecordedGuest if os.environ[PROFILED] else Guest)(role, preloader), role.cpus)
