"""What is right for inputs a rounding away is no mistake: a tie, or a threshold."""

import time
from collections.abc import Callable

import numpy as np

from opgauge.problems.tolerance import Errors, Expectation, Finding
from opgauge.tensors import DTYPES, NUMPY, Tensor, framework_of, is_float, nudge

# Runs of the reference on nudged inputs, before an output is called wrong.
FIRST_NEIGHBOURS = 4
MOST_NEIGHBOURS = 1024
PATIENCE = 16
# A neighbour breaks a tie of n values the same way once in n runs, so a few elements that are
# still unexplained get more runs, for as long as those are cheap.
FEW_ELEMENTS = 8
TIE_PATIENCE = 512
TIE_SECONDS = 1.0


class Appeal:
    """A second look at an output that is outside its limits, which may widen them."""

    def __init__(
        self, expected: Expectation, inputs: list[Tensor], run: Callable[..., Tensor]
    ) -> None:
        """`run` gives that output of the reference, and takes the options of Reference.run."""
        self.expected, self.inputs, self.run = expected, inputs, run
        self.framework = framework_of(inputs[0]) or NUMPY
        self.dtypes = [self.framework.dtype_of(one) for one in inputs]
        self.reach = 2 if expected.precision.is_narrow else 16
        self.noise = [min(2.0**-7, self.reach * DTYPES[one].roundoff) for one in self.dtypes]

    def hear(self, finding: Finding, got: Tensor) -> Finding | None:
        if not any(self.noise):
            return finding
        expected = self.expected
        if expected.is_exact and expected.has_few_samples and is_float(expected.spec.dtype):
            # A sum may be exact by chance; a maximum always is.
            expected.is_exact = all(self.is_exact_nearby() for _ in range(PATIENCE))
        excused = np.zeros(expected.spec.elements, bool)
        last: Finding | None = finding
        progress_at = 0
        deadline = time.monotonic() + TIE_SECONDS
        for tries in range(MOST_NEIGHBOURS):
            if last is None:
                break
            is_few = last.count <= FEW_ELEMENTS
            is_hopeless = last.count == 0 or not (is_few or last.count <= len(excused) // 2)
            may_be_tied = is_few and not is_float(expected.spec.dtype)
            patience = TIE_PATIENCE if may_be_tied and time.monotonic() < deadline else PATIENCE
            if tries >= FIRST_NEIGHBOURS and (is_hopeless or tries - progress_at > patience):
                break
            neighbour = self.run(self.inputs, wide=True, noise=self.noise)
            if tries < (PATIENCE if expected.has_few_samples else FIRST_NEIGHBOURS):
                expected.allow_for(neighbour, self.reach)
            limits = expected.limits(None, None)
            # Only what is wrong as it stands: the others' errors still count towards the mean.
            excused |= expected.matches(got, neighbour, limits) & ~expected.matches(
                got, expected.wide, limits
            )
            before, last = last.count, expected.judge(got, limits, excused)
            if last is not None and last.count < before:
                progress_at = tries
        return last

    def is_exact_nearby(self) -> bool:
        clone = self.framework.clone
        nearby = [
            clone(nudge(clone(one, "float64"), share), dtype) if share else one
            for one, dtype, share in zip(self.inputs, self.dtypes, self.noise, strict=True)
        ]
        return Errors.between(self.run(nearby, wide=True), self.run(nearby)).largest == 0
