"""Runs the user's reference, in the working type and in float64."""

import contextlib
import copy
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgauge.arguments import put_together, typed
from opgauge.errors import InputError
from opgauge.problems.subjects import Subject
from opgauge.tensors import (
    DTYPES,
    NUMPY,
    Tensor,
    framework_of,
    is_float,
    leaves_of,
    nudge,
    torch_framework,
)
from opgauge.training import Gradients, Step, parameters_for, result_names


@dataclass
class Run:
    returned: list[Tensor]
    inputs: list[Tensor]  # As the reference left them.


def require_checkable(result: Any) -> None:
    framework = framework_of(result)
    if framework is None or 0 in result.shape:
        kind = "an empty tensor" if framework else f"a {type(result).__name__}"
        raise InputError(f"the reference returns {kind}, which cannot be checked")
    if (dtype := framework.dtype_of(result)) not in DTYPES:
        raise InputError(f"the reference returns {dtype}, and opgauge takes {', '.join(DTYPES)}")


class Reference:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.framework = subject.framework
        self.function = subject.build_function()
        self.keywords = typed(subject.question["arguments"])
        self.template = ""
        self.gradients: Gradients | None = None

    @functools.cached_property
    def wide_function(self) -> Any:
        if not hasattr(self.function, "double"):
            return self.function
        return copy.deepcopy(self.function).to(self.device_for(wide=True)).double()

    def device_for(self, wide: bool) -> str:
        """An NPU has no float64."""
        is_host = self.framework is NUMPY or (wide and self.subject.device.startswith("npu"))
        return "cpu" if is_host else self.subject.device

    def run(
        self, inputs: list[Tensor], wide: bool = False, noise: list[float] | None = None
    ) -> Run:
        """On copies. `noise` moves each input's values at random by up to that share of them."""
        copies = []
        for position, tensor in enumerate(inputs):
            dtype = self.framework.dtype_of(tensor)
            one = self.framework.clone(tensor, "float64" if wide and is_float(dtype) else dtype)
            if noise:
                nudge(one, noise[position])
            copies.append(one if self.device_for(wide) == "cpu" else one.to(self.device_for(wide)))
        function = self.wide_function if wide else self.function
        with contextlib.ExitStack() as stack:
            stack.enter_context(np.errstate(all="ignore"))
            stack.enter_context(self.subject.redirected(self.device_for(wide)))
            if wide and self.framework is not NUMPY:
                from opgauge.problems.torch_modes import in_float64

                stack.enter_context(in_float64())
            returned = self.call(function, copies)
        for leaf in returned:
            require_checkable(leaf)
        return Run(returned, copies)

    def call(self, function: Any, inputs: list[Tensor]) -> list[Tensor]:
        bound = functools.partial(function, **self.keywords)
        if self.gradients is None:
            return leaves_of(bound(*put_together(self.template, inputs)))
        parameters = parameters_for(function, self.gradients.parameters)
        with torch_framework().torch.enable_grad():
            found = Step(self.gradients, bound, parameters, self.template, inputs).both()
        return [one.detach() if hasattr(one, "detach") else one for one in found]

    def output_names(self, count: int) -> list[str]:
        return self.gradients.output_names() if self.gradients else result_names(count)
