"""Started by opgauge under the user's interpreter, to fork its Python workers or be one."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit(f"opgauge needs Python 3.10 or later, and {sys.executable} is {sys.version}")

from opgauge.worker.forks import serve
from opgauge.worker.profiled import serve_alone

if len(sys.argv) > 1:
    serve_alone(sys.argv[1])
serve()
