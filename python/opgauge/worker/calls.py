"""What the timed loop calls, and with what: a forward pass, or one with gradients."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from opgauge.arguments import put_together
from opgauge.tensors import Tensor
from opgauge.training import Gradients, Step
from opgauge.worker.binding import Binding


@dataclass
class PlainCalls:
    """Of a function that gives the case's outputs itself."""

    function: Callable[..., Any]
    binding: Binding
    template: str
    input_count: int  # Any further tensors are gradients, which the template does not have.

    def stage(self, inputs: list[list[Tensor]]) -> list[Any]:
        """The function, its keywords, and its arguments for each set of inputs."""
        return [self.function, self.binding.keywords, *map(self.arguments_for, inputs)]

    def arguments_for(self, tensors: list[Tensor]) -> tuple[Any, ...]:
        own, upstream = tensors[: self.input_count], tensors[self.input_count :]
        return (*put_together(self.template, own), *upstream, *self.binding.trailing)

    def before_call(self) -> None:
        pass


@dataclass
class AutogradCalls:
    """Of a forward function, whose gradients autograd takes. Its inputs never slide."""

    function: Callable[..., Any]
    binding: Binding
    template: str
    gradients: Gradients
    parameters: list[Tensor]

    def stage(self, inputs: list[list[Tensor]]) -> list[Any]:
        [tensors] = inputs
        self.step = Step(self.gradients, self.bound, self.parameters, self.template, tensors)
        return [self.step.both if self.gradients.with_results else self.step.backward, {}, ()]

    def bound(self, *arguments: Any) -> Any:
        return self.function(*arguments, *self.binding.trailing, **self.binding.keywords)

    def before_call(self) -> None:
        """Outside the timing. A backward pass uses up its graph, and may spoil what was saved."""
        if not self.gradients.with_results:
            self.step.forward()


Calls = PlainCalls | AutogradCalls
