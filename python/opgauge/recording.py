"""torch's profiler, on the CPU and on whatever accelerator torch has."""

import os
from pathlib import Path
from typing import ClassVar

import torch


class Recording:
    current: ClassVar["Recording | None"] = None

    def __init__(self, folder: str) -> None:
        self.file = Path(folder) / "trace.json"
        self.process = os.getpid()
        self.start()
        Recording.current = self

    def start(self) -> None:
        self.profile = torch.profiler.profile(record_shapes=True, acc_events=True)
        self.profile.start()

    def save(self) -> None:
        if os.getpid() != self.process:
            return  # A forked child that ends must not write its parent's trace.
        self.profile.stop()
        self.profile.export_chrome_trace(str(self.file))


def profile_from_here() -> None:
    """Under `opgauge profile` with torch's profiler, drops what came before. Else does nothing."""
    if Recording.current is not None:
        Recording.current.profile.stop()
        Recording.current.start()
