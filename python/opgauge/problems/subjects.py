"""The user's definition of an operator: a function, or a KernelBench or GPU MODE problem."""

import contextlib
import inspect
import random
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from opgauge import sources
from opgauge.arguments import parameters_of, positional_names, typed
from opgauge.errors import InputError, suggestion
from opgauge.loading import find_function, load_module
from opgauge.tensors import NUMPY, Framework, torch_framework
from opgauge.worker.roles import DEFINITIONS, REPLAY, Role


def add_problem_folders(reference: str) -> None:
    """GPU MODE's files import task.py from their problem's folder, and utils.py from above it."""
    file = sources.Target.parse(reference).file if reference else None
    if file is not None and file.with_name("task.py").exists():
        sys.path[:0] = [str(file.parent), str(file.parent.parent)]


def own_tolerance(file: Path) -> list[str]:
    """A problem may mean to allow lower precision, but only the user can declare that."""
    given = dict(re.findall(r"\b([ra]tol)\s*=\s*(\d[\d.e-]*)", file.read_text(errors="replace")))
    options = " ".join(f"--{name} {value}" for name, value in given.items())
    return [f"The problem's own check is that of {options}."] if given else []


def as_function(found: Any, construct: Callable[[Any], Any]) -> Any:
    """A class stands for its `apply` if it is an autograd function, and else for an instance."""
    if isinstance(found, type):
        return getattr(found, "apply", None) if hasattr(found, "backward") else construct(found)
    return found


class Subject:
    """`question` is the probe's, from src/app/exams.cpp."""

    def __init__(self, role: Role, question: dict[str, Any]) -> None:
        self.device = role.device
        self.question = question
        self.is_builtin = role.reference == DEFINITIONS
        self.sizes = typed(question["sizes"])
        self.notes: list[str] = []
        target = sources.Target.parse(role.reference)
        defined = (
            {getattr(node, "name", "") for node in sources.parse(target.file).body}
            if target.file
            else set()
        )
        self.is_gpu_mode = "generate_input" in defined and not question["inputs"]
        self.is_kernelbench = "get_inputs" in defined
        if self.sizes and not (self.is_gpu_mode or self.is_kernelbench):
            raise InputError(
                "--shape NAME=VALUE is for a problem file, or for a size that an --input names, "
                f"as in --input {next(iter(self.sizes))}x64"
            )
        add_problem_folders(role.reference)
        if self.is_gpu_mode and target.file is not None:
            self.notes += own_tolerance(target.file)
        self.module = load_module(target, None if self.is_gpu_mode else self.sizes)
        first_choices = ("Model", "ref_kernel", "reference", "ref_program", "ref")
        self.found = find_function(self.module, target.function, question["op"], first_choices)
        file = sources.Target.parse(getattr(self.module, "__file__", None) or ":")
        takes_torch = (
            target.imports_torch()
            or file.imports_torch()
            or (role.is_discovered and "torch" in sys.modules)
        )
        self.framework: Framework = torch_framework() if takes_torch else NUMPY
        self.replay = None
        if role.reference == REPLAY:
            self.replay = self.found(question["op"], question["call"])
            question |= {"inputs": self.replay.inputs(), "names": self.replay.names()}
            if not question["inputs"]:
                raise InputError("it has no tensor among its arguments")

    def build_function(self) -> Any:
        if self.replay is not None:
            return self.replay.function()
        if self.is_builtin:
            return self.found(self.question["op"], self.question["attributes"])
        return as_function(self.found, self.construct)

    def redirected(self, device: str) -> contextlib.AbstractContextManager[None]:
        if self.framework is NUMPY:
            return contextlib.nullcontext()
        from opgauge.problems.torch_modes import on_device

        return on_device(device)

    def reseed(self, number: int = 0) -> None:
        seed = (self.question["seed"] + number) % 2**32
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed)

    def construct(self, model_class: Any) -> Any:
        """From the same seed for every model, so that their weights match."""
        with self.redirected(self.device):
            self.reseed()
            arguments: list[Any] = getattr(self.module, "get_init_inputs", list)()
            self.reseed()
            model = model_class(*arguments)
        if not hasattr(model, "modules"):
            return model
        # KernelBench leaves a model in training mode, whose batch statistics candidates follow.
        for part in model.modules():
            rate = getattr(part, "p" if "Dropout" in type(part).__name__ else "dropout", 0)
            if isinstance(rate, float) and rate > 0:
                part.training = False
                self.notes = ["Dropout is off, since its output is random."]
        if self.question["dtype"]:
            model = model.to(torch_framework().dtype_named(self.question["dtype"]))
        return model if self.device == "cpu" else model.to(self.device)

    @property
    def generates(self) -> bool:
        return self.is_gpu_mode or (self.is_kernelbench and not self.question["inputs"])

    def generate(self, number: int, device: str) -> tuple[Any, ...]:
        """Other values for each number; for 0, those of the case's own seed."""
        self.reseed(number)
        with self.redirected(device):
            if not self.is_gpu_mode:
                return tuple(self.module.get_inputs())
            return (self.module.generate_input(**self.case(number)),)

    def case(self, number: int) -> dict[str, Any]:
        names = [one.name for one in parameters_of(self.module.generate_input)]
        case = dict(self.sizes)
        if "seed" in names:
            case["seed"] = case.get("seed", self.question["seed"]) + number
        try:
            inspect.signature(self.module.generate_input).bind(**case)
        except TypeError as error:
            stranger = next(iter(case.keys() - names), "")
            raise InputError(
                f"generate_input: {error}{suggestion(stranger, names)}; a case is as in --shape "
                + ",".join(
                    f"{name}=…"
                    for name in positional_names(self.module.generate_input)
                    if name != "seed"
                )
            ) from None
        return case

    def size_hint(self) -> str:
        sizes = [
            f"{name}={value}" for name, value in vars(self.module).items() if type(value) is int
        ]
        return (
            f"; --shape sets its sizes, which are {','.join(sizes)}"
            if self.is_kernelbench and sizes
            else ""
        )
