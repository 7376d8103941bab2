"""profile_script.py FOLDER SCRIPT|-m MODULE|-c CODE ARGUMENT...: runs it under torch's profiler."""

import importlib.util
import os
import runpy
import sys
from pathlib import Path


def run(target: list[str]) -> None:
    """As the interpreter itself would."""
    if target[0] == "-m":
        sys.argv, sys.path[0] = target[1:], str(Path.cwd())
        runpy.run_module(target[1], run_name="__main__", alter_sys=True)
    elif target[0] == "-c":
        sys.argv, sys.path[0] = ["-c", *target[2:]], ""
        exec(target[1], {"__name__": "__main__"})
    else:
        sys.argv, sys.path[0] = target, str(Path(target[0]).resolve().parent)
        runpy.run_path(target[0], run_name="__main__")


def main() -> None:
    folder, *target = sys.argv[1:]
    if target in ([], ["-m"], ["-c"]):
        sys.exit("opgauge: name a script for Python to run")
    if importlib.util.find_spec("torch") is None:
        sys.exit(f"opgauge: {sys.executable} has no torch; name another with --python")
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # It calls a missing GPU an error.
    from opgauge.recording import Recording

    recording = Recording(folder)
    try:
        run(target)
    finally:
        recording.save()


if __name__ == "__main__":
    main()
