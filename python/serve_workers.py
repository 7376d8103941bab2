"""Started by opgauge under the user's interpreter, to fork its Python workers."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit(f"opgauge needs Python 3.10 or later, and {sys.executable} is {sys.version}")

from opgauge.worker.forks import serve

serve()
