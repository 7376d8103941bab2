"""The command line, for an opgauge that pip installed."""

import os
import signal
import sys

from opgauge.api.program import find_program


def main() -> None:
    is_active = "VIRTUAL_ENV" in os.environ or "CONDA_PREFIX" in os.environ
    if not is_active and sys.prefix != sys.base_prefix:
        os.environ["VIRTUAL_ENV"] = sys.prefix
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    program = find_program()
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
