"""What a command costs."""

import os
import subprocess
import time
from dataclasses import dataclass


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
