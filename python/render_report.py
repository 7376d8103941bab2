"""Started by opgauge to fill a template or draw charts; see src/app/python_reports.cpp."""

import json
import os
from typing import Any

from opgauge.errors import RefusalError

QUESTION, REPLY = 3, 4


def main() -> None:
    job = json.loads(os.pread(QUESTION, os.fstat(QUESTION).st_size, 0))
    if job["task"] == "template":
        from opgauge.render.templates import perform
    else:
        from opgauge.render.charts import perform
    os.write(REPLY, b"\n")
    try:
        reply: dict[str, Any] = perform(job)
    except RefusalError as error:
        reply = {"error": str(error)}
    with os.fdopen(REPLY, "w", encoding="utf-8", errors="replace") as stream:
        json.dump(reply, stream, ensure_ascii=False)


if __name__ == "__main__":
    main()
