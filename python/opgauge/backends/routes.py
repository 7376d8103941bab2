"""A library's ways to do one job, and the choice among them."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from opgauge.errors import RefusalError, UnsupportedError, suggestion
from opgauge.tensors import DTYPES, Framework, Tensor, leaves_of


@dataclass(frozen=True)
class Problem:
    op: str
    attributes: dict[str, str]
    parameters: dict[str, str]
    memo: str
    framework: Framework
    inputs: list[Tensor]
    outputs: list[Tensor]

    @staticmethod
    def of(
        order: dict[str, Any], framework: Framework, inputs: list[Tensor], outputs: list[Tensor]
    ) -> "Problem":
        return Problem(
            order["op"],
            order["attributes"],
            order["parameters"],
            order["memo"],
            framework,
            inputs,
            outputs,
        )

    @property
    def dtype(self) -> str:
        return self.framework.dtype_of(self.inputs[0])

    @property
    def out_dtype(self) -> str:
        return self.framework.dtype_of(self.outputs[0])

    @property
    def wide_dtype(self) -> str:
        """For a route that converts. Sums of int8 products are exact only in float64."""
        is_wide = "float64" in (self.dtype, self.out_dtype, self.attributes.get("compute_type"))
        return "float64" if is_wide or self.dtype == "int8" else "float32"

    @property
    def is_plain(self) -> bool:
        """Whether there is nothing to convert."""
        return self.dtype == self.out_dtype == self.wide_dtype


@dataclass(frozen=True)
class Route:
    name: str
    run: Callable[..., Any]
    note: str = ""


def directly(problem: Problem, compute: Callable[..., Any]) -> Route:
    has_out = problem.op in ("add", "matmul")
    return Route("direct", partial(compute, out=problem.outputs[0]) if has_out else compute)


def converting(problem: Problem, compute: Callable[..., Any]) -> Route:
    """`compute` on wider copies of the inputs."""
    framework, wide = problem.framework, problem.wide_dtype

    def run(*inputs: Tensor) -> None:
        results = leaves_of(compute(*(framework.clone(one, wide) for one in inputs)))
        for output, result in zip(problem.outputs, results, strict=True):
            framework.copy(output, result)

    return Route(wide, run, f"converts to {wide} and back, inside the timing")


def choose(problem: Problem, routes: list[Route]) -> Route:
    """The fastest that runs and agrees with the first, unless one is asked for by name."""
    for name in problem.parameters.keys() - {"route"}:
        raise RefusalError(f"has no parameter '{name}'{suggestion(name, ['route'])}")
    if name := problem.parameters.get("route", problem.memo):
        for route in routes:
            if route.name == name:
                return route
        raise UnsupportedError(
            f"has no route '{name}' here{suggestion(name, (one.name for one in routes))}"
        )
    if len(routes) == 1:
        results_of(routes[0], problem)
        return routes[0]
    right = results_of(routes[0], problem)
    usable = [routes[0]]
    for route in routes[1:]:
        try:
            usable += [route] if agree(results_of(route, problem), right, problem.out_dtype) else []
        except UnsupportedError:
            continue
    return min(usable, key=lambda route: best_time(route, problem))


def results_of(route: Route, problem: Problem) -> Tensor:
    try:
        # An output may take an input's place.
        inputs = [
            problem.framework.clone(one, problem.framework.dtype_of(one)) for one in problem.inputs
        ]
        result = (leaves_of(route.run(*inputs)) or problem.outputs)[0]
    except RuntimeError as error:
        raise UnsupportedError(str(error).strip().splitlines()[0]) from None
    return problem.framework.numbers(result.reshape(-1)[: 1 << 20]).copy()


def agree(first: Tensor, second: Tensor, dtype: str) -> bool:
    """Some of a library's narrow kernels keep their sums in the narrow type."""
    if DTYPES[dtype].roundoff == 0:
        return bool(np.array_equal(first, second))
    floor = 1e-5 * float(np.abs(second).max())
    return bool(np.allclose(first, second, 2.01 * DTYPES[dtype].roundoff, floor))


def best_time(route: Route, problem: Problem) -> float:
    best = math.inf
    end = time.perf_counter() + 0.02
    while time.perf_counter() < end:
        start = time.perf_counter()
        route.run(*problem.inputs)
        # Reading a value waits for an accelerator.
        problem.framework.numbers(problem.outputs[0][(0,) * problem.outputs[0].ndim])
        best = min(best, time.perf_counter() - start)
    return best
