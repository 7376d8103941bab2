"""Find, prove and tune fast tensor operators. docs/package.md is the manual of these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opgauge.api.commands import analyze, compare, diff, history, load, merge, tensile, tune
    from opgauge.api.kernels import kernel as kernel
    from opgauge.api.program import OpgaugeError
    from opgauge.api.results import Comparison, Result
    from opgauge.api.winners import apply as apply
    from opgauge.recording import profile_from_here as profile_from_here

__all__ = [
    "Comparison",
    "OpgaugeError",
    "Result",
    "analyze",
    "compare",
    "diff",
    "history",
    "load",
    "merge",
    "tensile",
    "tune",
]

# All but the first need torch, and so are not in __all__.
_MODULES = {
    "OpgaugeError": "api.program",
    "apply": "api.winners",
    "kernel": "api.kernels",
    "profile_from_here": "recording",
}


def __getattr__(name: str) -> Any:
    # Every worker imports this package too, and needs none of these.
    if name not in __dir__():
        raise AttributeError(f"module 'opgauge' has no attribute '{name}'")
    return getattr(importlib.import_module(f"opgauge.{_MODULES.get(name, 'api.commands')}"), name)


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES})
