"""How errors become the replies of src/worker/protocol.h."""

import difflib
import errno
import re
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path

BUSY = re.compile(
    r"\bbusy\b|temporarily unavailable|try again|(cuda|hip|npu)\b.*out of memory", re.IGNORECASE
)
NO_DEVICE = re.compile(
    r"not compiled with (cuda|npu)|no nvidia driver|no (cuda|hip) gpus are available"
    r"|0 active drivers|cuda driver version is insufficient",
    re.IGNORECASE,
)
NO_EXTENSION = re.compile(r"'_OpNamespace' .*object has no attribute")
OWN_FOLDER = str(Path(__file__).parent)


class RefusalError(Exception):
    """Its text is the whole message."""

    outcome = "failed"


class UnsupportedError(RefusalError):
    outcome = "unsupported"


class WrongError(RefusalError):
    outcome = "wrong"


class InputError(UnsupportedError):
    """The user's definition of an operator cannot be used."""


def suggestion(name: str, choices: Iterable[str]) -> str:
    names = list(choices)
    nearest = difflib.get_close_matches(name, names, 1)
    hint = f"; did you mean '{nearest[0]}'?" if nearest else ""
    return hint + (f" (choices: {', '.join(names)})" if names else "")


def describe(error: BaseException) -> str:
    """The error, and the last places in the user's code that led to it."""
    if isinstance(error, RefusalError):
        return str(error)
    text = str(error).strip()[:2000]
    if isinstance(error, ModuleNotFoundError):
        text += f" under {sys.executable}; --python names another"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((OWN_FOLDER, "<frozen"))
    ]
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    places = [f"\n{frame.filename}, line {frame.lineno}: {frame.line}" for frame in own[-3:]]
    return f"raised {type(error).__name__}{': ' if text else ''}{text}{''.join(places)}"


def outcome_of(error: BaseException, may_be_absent: bool) -> str:
    """`may_be_absent` is for code that the user did not ask for by name."""
    if isinstance(error, RefusalError):
        return error.outcome
    text = str(error)
    if NO_DEVICE.search(text) or isinstance(error, NotImplementedError):
        return "unsupported"
    if BUSY.search(text) or getattr(error, "errno", None) in (errno.EBUSY, errno.EAGAIN):
        return "busy"
    if may_be_absent and (isinstance(error, ImportError) or NO_EXTENSION.search(text)):
        return "unsupported"
    return "failed"
