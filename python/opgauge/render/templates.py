"""A user's Jinja2 template, in Jinja's sandbox. Every value is escaped for the report's format."""

import json
import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup, escape

from opgauge.errors import RefusalError
from opgauge.render.units import duration

MOST_CHARACTERS = 256 << 20


def visible(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", lambda found: f"\\x{ord(found[0]):02x}", text)


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#@]", r"\\\g<0>", visible(text).replace("\n", " "))


def for_csv(text: str) -> str:
    guarded = "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
    return '"' + guarded.replace('"', '""') + '"' if re.search(r'[",\r\n]', text) else guarded


def for_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


ESCAPES: dict[str, Callable[[str], str]] = {
    "html": escape,
    "junit": escape,
    "table": for_markdown,
    "markdown": for_markdown,
    "csv": for_csv,
    "json": for_json,
    "jsonl": for_json,
}


class Absent(jinja2.StrictUndefined):
    """Many fields are optional, so one may be tested or looped over; printing it is a mistake."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False

    def __iter__(self) -> Any:
        return iter(())


def environment_for(file: Path, format_name: str) -> jinja2.Environment:
    def finalize(value: Any) -> Any:
        if format_name.startswith("json") and (value is None or isinstance(value, bool)):
            return json.dumps(value)
        is_final = isinstance(value, Markup | int | float)
        return value if is_final else ESCAPES.get(format_name, visible)(str(value))

    environment = ImmutableSandboxedEnvironment(
        loader=jinja2.FileSystemLoader(file.parent, encoding="utf-8-sig"),
        autoescape=format_name in ("html", "junit"),
        undefined=Absent,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["duration"] = lambda milliseconds: duration(milliseconds / 1000)
    environment.policies["json.dumps_kwargs"] = {}
    return environment


def place_of(error: Exception, file: Path) -> str:
    if isinstance(error, jinja2.TemplateSyntaxError):
        return f"{error.filename or file}, line {error.lineno}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.endswith((".py", ">"))]
    return f"{own[-1].filename}, line {own[-1].lineno}" if own else str(file)


def perform(job: dict[str, Any]) -> dict[str, Any]:
    file, result = Path(job["file"]), json.loads(job["document"])
    pieces, length = [], 0
    try:
        template = environment_for(file, job["format"]).get_template(file.name)
        for piece in template.generate(result, result=result, answer=job["answer"]):
            pieces.append(piece)
            length += len(piece)
            if length > MOST_CHARACTERS:
                raise OverflowError(f"it writes more than {MOST_CHARACTERS >> 20} MiB")
    except Exception as error:  # A template can raise whatever its expressions do.
        cause = getattr(error, "message", None) or str(error) or type(error).__name__
        missing = "found no template " if isinstance(error, jinja2.TemplateNotFound) else ""
        raise RefusalError(f"{place_of(error, file)}: {missing}{cause}") from None
    text = "".join(pieces)
    if job["format"] == "json":
        try:
            json.loads(text)
        except ValueError as error:
            raise RefusalError(f"{file}: what it writes is not JSON: {error}") from None
    return {"text": text}
