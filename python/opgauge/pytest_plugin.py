"""The `assert_kernel` fixture: right, and not slower than another."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from opgauge.api.results import Comparison
    from opgauge.api.words import Implementation


def check_kernel(
    kernel: "Implementation",
    op: str | None = None,
    *,
    not_slower_than: "Implementation | None" = None,
    by: str = "2%",
    **options: Any,
) -> "Comparison":
    """The other keywords are those of `opgauge.compare`."""
    __tracebackhide__ = True
    from opgauge.api.commands import compare

    if not_slower_than is None:
        result = compare(op, impl={"kernel": kernel}, check_only=True, **options)
    else:
        entrants = {"baseline": not_slower_than, "kernel": kernel}
        result = compare(op, impl=entrants, fail_if_slower=by, **options)
    # To be unsupported is no fault, but it proves nothing either.
    if not result.ok or any(
        one["status"] != "ok" for case in result.cases for one in case["results"]
    ):
        pytest.fail(repr(result))
    if result.data.get("gate", {}).get("outcome") == "unclear":
        warnings.warn(repr(result), stacklevel=2)
    return result


@pytest.fixture
def assert_kernel() -> Callable[..., "Comparison"]:
    """assert_kernel(mine, "matmul", shape=256, not_slower_than="native", by="5%")"""
    return check_kernel
