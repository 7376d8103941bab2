"""What a command costs."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Usage:
    cpu_seconds: float
    wall_seconds: float
    mebibytes: float


def measure(command: list[object]) -> Usage:
    """CPU time includes the children that it waited for; memory is the largest process's."""
    start = time.monotonic()
    words = [str(word) for word in command]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(words)} failed")
    return Usage(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024)


def read_ahead(path: Path) -> None:
    """A virtual machine drops idle pages of its cache, which the next reader would pay for."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        with file.open("rb") as stream:
            while stream.read(1 << 20):
                pass
