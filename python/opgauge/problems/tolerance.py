"""How far an output may lie from the reference's in float64; docs/checking.md has the reasons."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from opgauge.problems.pieces import Numbers, distance, pieces
from opgauge.tensors import DTYPES, NUMPY, Spec, Tensor, framework_of, is_float

# As in Discrepancy::Kind.
ELEMENTS, AVERAGE, FLAT = range(3)

# The largest of fewer errors than this may be small by chance.
ENOUGH_SAMPLES = 32


@dataclass(frozen=True)
class Errors:
    largest: float = 0
    mean: float = 0

    @staticmethod
    def between(first: Tensor, second: Tensor | None) -> "Errors":
        """Over the elements that are finite in both. With no second, the first's own sizes."""
        largest = total = 0.0
        count = 0
        for _, both in pieces(*([first] if second is None else [first, second])):
            error = np.abs(both[0]) if second is None else distance(*both)
            if not math.isfinite(error.sum()):
                error = error[np.isfinite(error)]
            largest = max(largest, float(error.max(initial=0)))
            total += float(error.sum())
            count += error.size
        return Errors(largest, total / max(1, count))

    def at_least(self, other: "Errors", factor: float = 1) -> "Errors":
        return Errors(
            max(self.largest, factor * other.largest), max(self.mean, factor * other.mean)
        )


@dataclass(frozen=True)
class Precision:
    """What a whole operator is computed in."""

    roundoff: float  # Of its coarsest type.
    longest_sum: int
    is_wide: bool  # Whether its reference really computes in float64.

    @staticmethod
    def of(inputs: list[Spec], outputs: list[Spec], is_wide: bool) -> "Precision":
        roundoff = (
            max(DTYPES[one.dtype].roundoff for one in inputs + outputs)
            or DTYPES["float32"].roundoff
        )
        reduction = max(one.elements for one in inputs) // min(one.elements for one in outputs)
        return Precision(
            roundoff, max([reduction, *(n for one in inputs for n in one.shape)]), is_wide
        )

    @property
    def is_narrow(self) -> bool:
        return self.roundoff > DTYPES["float32"].roundoff

    def multiples(self, dtype: str) -> tuple[float, float]:
        """Of the reference's largest error, and of its mean one."""
        if dtype.startswith("float8"):
            return 2, 2
        if self.is_narrow:
            return 8, 5
        # A library sums in a tree, and a plain loop errs about √length times as much.
        multiple = min(256, max(32, math.sqrt(self.longest_sum)))
        return multiple, multiple


@dataclass(frozen=True)
class Limits:
    absolute: float
    relative: float
    mean: float = math.inf


@dataclass
class Finding:
    kind: int
    index: int
    value: float
    tolerance: float
    count: int
    relative_error: float
    allowed_error: float


class Expectation:
    """One output's right values."""

    def __init__(
        self,
        spec: Spec,
        wide: Tensor,
        working: Tensor,
        precision: Precision,
        usual: "Expectation | None",
    ) -> None:
        """For a trial, `usual` is the same output on the usual values."""
        self.spec, self.wide, self.working, self.precision = spec, wide, working, precision
        self.sizes = Errors.between(wide, None)
        self.errors = Errors.between(wide, working)
        self.is_trial = usual is not None
        self.has_few_samples = spec.elements < ENOUGH_SAMPLES
        self.is_exact: bool = self.errors.largest == 0 and (
            not is_float(spec.dtype)
            or (precision.is_wide and spec.dtype != "float64" and (usual is None or usual.is_exact))
        )
        self.floor = usual.own_limits() if usual else Limits(0, 0, 0)
        self.growth = (
            max(1, self.sizes.mean / usual.sizes.mean) if usual and usual.sizes.mean else 1
        )

    def least_roundings(self) -> float:
        """Of the reference's error: it may be lucky, or be its own float64 run."""
        if self.precision.is_narrow:
            return 0.4
        if self.errors.largest == 0:
            return 2
        return 1.2 if self.has_few_samples else 0.4

    def own_limits(self) -> Limits:
        dtype = DTYPES[self.spec.dtype]
        if not is_float(self.spec.dtype):
            # Quantised values may round the other way; an index may not.
            return Limits(min(1, self.errors.largest) * (dtype.size == 1), 0, 5 * self.errors.mean)
        if self.is_exact:
            return Limits(dtype.smallest, 2 * dtype.roundoff)
        roundoff = max(dtype.roundoff, min(self.precision.roundoff, DTYPES["float32"].roundoff))
        errors = self.errors.at_least(self.sizes, self.least_roundings() * roundoff)
        of_largest, of_mean = self.precision.multiples(self.spec.dtype)
        # An error that is large already comes from narrow steps, and not from the order of a sum.
        absolute = min(
            of_largest * errors.largest, max(8 * errors.largest, 1e-3 * self.sizes.largest)
        )
        mean = min(of_mean * errors.mean, max(8 * errors.mean, 1e-3 * self.sizes.mean))
        # Small results need be no more exact than usual ones: exp(x) - 1 is honest.
        return Limits(
            max(absolute, self.floor.absolute) + dtype.smallest,
            2 * dtype.roundoff,
            max(mean, self.floor.mean) + dtype.smallest,
        )

    def limits(self, rtol: float | None, atol: float | None) -> Limits:
        limits = self.own_limits()
        if rtol is not None and is_float(self.spec.dtype):
            limits = replace(limits, relative=rtol, mean=math.inf)
        if atol is not None:
            limits = replace(
                limits,
                absolute=atol * (self.growth if is_float(self.spec.dtype) else 1),
                mean=math.inf,
            )
        return limits

    def allow_for(self, neighbour: Tensor, reach: float) -> None:
        """Where `reach` roundings of the inputs move the result this far, one moves it too."""
        if not is_float(self.spec.dtype) or self.is_exact:
            return
        moved = Errors.between(self.wide, neighbour)
        self.errors = self.errors.at_least(moved, 0.3 / reach)
        if self.has_few_samples and not self.precision.is_narrow:
            # Many elements would show a sum in a tree to err as much as two roundings of its terms.
            of_largest, _ = self.precision.multiples(self.spec.dtype)
            room = of_largest * moved.largest * 2 / reach
            # Bounded, since a tie that falls the other way is no rounding error.
            room = min(room, self.sizes.largest / 16)
            self.floor = Limits(max(self.floor.absolute, room), 0, max(self.floor.mean, room))

    def matches(self, got: Tensor, other: Tensor, limits: Limits) -> NDArray[np.bool_]:
        return np.concatenate(
            [
                distance(one, right) <= limits.absolute + limits.relative * np.abs(right)
                for _, (one, right) in pieces(got, other)
            ]
        )

    def judge(
        self, got: Tensor, limits: Limits, excused: NDArray[np.bool_] | None = None
    ) -> Finding | None:
        total = worst_excess = 0.0
        count = 0
        worst = (0, 0.0, 0.0)
        for part, (one, right) in pieces(got, self.wide):
            error = distance(one, right)
            allowed = limits.absolute + limits.relative * np.abs(right)
            if excused is not None:
                error[excused[part]] = 0
            if not is_float(self.spec.dtype) or not math.isfinite(error.sum()):
                self.excuse_alike(error, one, right, part)
                allowed = np.nan_to_num(allowed, nan=0, posinf=0)
            total += float(error.sum())
            wrong = int((error > allowed).sum())
            if wrong or part.start == 0:
                excess = np.where(error > allowed, error / np.maximum(allowed, 1e-300), 0)
                at = int(excess.argmax())
                if excess[at] > worst_excess or part.start == 0:
                    worst_excess, worst = (
                        excess[at],
                        (part.start + at, float(right[at]), float(allowed[at])),
                    )
            count += wrong
        mean = total / self.spec.elements
        size = max(self.sizes.mean, 1e-300)
        finding = Finding(ELEMENTS, *worst, count, mean / size, limits.mean / size)
        if count > 0:
            return finding
        # A few elements may be as far off as any one is allowed to be.
        if (
            total
            > limits.mean * self.spec.elements
            + 4 * limits.absolute
            + limits.relative * self.sizes.largest
        ):
            return replace(finding, kind=AVERAGE)
        return replace(finding, kind=FLAT) if self.is_no_answer(got, mean) else None

    def excuse_alike(self, error: Numbers, got: Numbers, right: Numbers, part: slice) -> None:
        """An integer, an infinity or a NaN is right if either run of the reference has it."""
        working = (framework_of(self.working) or NUMPY).numbers(self.working.reshape(-1)[part])
        same_nan = np.isnan(got) & (np.isnan(right) | np.isnan(working))
        is_special = ~np.isfinite(got) if is_float(self.spec.dtype) else True
        error[same_nan | (got == right) | ((got == working) & is_special)] = 0
        error[np.isnan(error)] = np.inf

    def is_no_answer(self, got: Tensor, mean_error: float) -> bool:
        """Whether it is zeros or a constant, which only a loose tolerance let through."""
        own = self.own_limits()
        is_loose = mean_error > own.absolute + own.relative * self.sizes.largest
        has_signal = self.spec.elements >= 64 and 4 * self.errors.mean < min(
            mean_error, self.sizes.mean
        )
        if self.is_trial or not (is_loose or (has_signal and mean_error >= 0.9 * self.sizes.mean)):
            return False
        _, (one, right) = next(pieces(got, self.wide))
        return mean_error >= 0.9 * self.sizes.mean or bool(np.ptp(one) < np.ptp(right) / 20)
