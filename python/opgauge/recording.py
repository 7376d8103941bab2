"""torch's profiler, on the CPU and on whatever accelerator torch has."""

import os
from pathlib import Path

import torch


class Recording:
    def __init__(self, folder: str) -> None:
        self.file = Path(folder) / "trace.json"
        self.process = os.getpid()
        self.profile = torch.profiler.profile(record_shapes=True, acc_events=True)
        self.profile.start()

    def save(self) -> None:
        if os.getpid() != self.process:
            return  # A forked child that ends must not write its parent's trace.
        self.profile.stop()
        self.profile.export_chrome_trace(str(self.file))
