"""A user's Python function, or a built-in back end, as the timed loop needs it."""

import gc
import inspect
import json
import sys
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from opgauge import sources
from opgauge.arguments import put_together
from opgauge.backends.routes import Problem
from opgauge.errors import UnsupportedError
from opgauge.loading import find_function, function_named_for, load_module
from opgauge.problems.subjects import Subject, add_problem_folders, as_function
from opgauge.tensors import NUMPY, Framework, Memory, Tensor, torch_framework
from opgauge.training import Gradients, parameters_for
from opgauge.worker.accelerator import Accelerator
from opgauge.worker.binding import Binding, bind, count_required
from opgauge.worker.calls import AutogradCalls, Calls, PlainCalls
from opgauge.worker.checkout import CheckoutFinder
from opgauge.worker.results import Collector, Slot
from opgauge.worker.roles import DEFINITIONS, Role
from opgauge.worker.switches import set_up_torch, switched_on
from opgauge.worker.tampering import Seals

KERNEL_LIBRARIES = ("triton", "tilelang", "torch_npu", "numba")


def is_users(module: object) -> bool:
    """Not a part of the libraries that kernels are written with."""
    package = str(getattr(module, "__name__", "")).partition(".")[0]
    return type(module) is ModuleType and package not in (*KERNEL_LIBRARIES, "torch", "numpy")


class Implementation:
    def __init__(self, role: Role) -> None:
        self.role = role
        self.target = sources.Target.parse(role.target)
        self.accelerator: Accelerator | None = None
        self.collector: Collector | None = None
        self.finder = CheckoutFinder(role.work_tree, role.checkout) if role.checkout else None
        self.is_loaded = False

    def load(self) -> None:
        takes_torch = self.role.imports_torch()
        if self.role.device != "cpu":
            self.accelerator = Accelerator(self.role)
        if takes_torch:
            set_up_torch(self.role.device, self.role.threads)
        self.seals = Seals(self.role.device)
        add_problem_folders(self.role.reference)
        before = set(sys.modules)
        self.module = load_module(self.target)
        self.seals.check()
        imported = (one for name, one in sys.modules.items() if name not in before)
        self.modules = [self.module, *filter(is_users, list(imported))]
        takes_torch = takes_torch or self.uses_torch_elsewhere()
        self.framework: Framework = torch_framework() if takes_torch else NUMPY
        if self.accelerator is not None and not takes_torch:
            raise UnsupportedError("takes NumPy's arrays, and so runs only with --device cpu")
        self.is_loaded = True

    def uses_torch_elsewhere(self) -> bool:
        """A module's file is known only now, and a tree's entry point may merely dispatch."""
        function = getattr(self.module, self.target.function, None)
        modules: list[ModuleType | None] = [self.module, inspect.getmodule(function)]
        if self.role.is_discovered:
            modules += self.modules
        files = (str(getattr(one, "__file__", "")) for one in modules)
        return (
            "torch" in sys.modules
            and not self.role.is_builtin
            and any(sources.imports_torch(Path(file)) for file in files if file.endswith(".py"))
        )

    def libraries(self) -> str:
        used = (name for name in KERNEL_LIBRARIES if name in self.imported_packages())
        versions = (f"{name} {getattr(sys.modules.get(name), '__version__', '')}" for name in used)
        return ", ".join([self.framework.version, *versions])

    def imported_packages(self) -> set[str]:
        """By its own code. What another implementation needs may be in this process too."""
        return {
            str(getattr(value, "__name__", "")).partition(".")[0]
            for module in self.modules
            for value in list(vars(module).values())
            if type(value) is ModuleType
        }

    def prepare(self, problem: dict[str, Any], memory: Memory) -> tuple[str, str]:
        """Returns a note, and the memo for the case's later workers."""
        self.load()
        definition = json.loads(problem["definition"] or "{}")
        self.inputs = [Slot.from_json(one) for one in problem["inputs"]]
        self.slides = all(one["source"] < 0 for one in problem["inputs"])
        outputs = [Slot.from_json(one) for one in problem["outputs"]]
        self.memory = memory
        if self.accelerator is not None:
            sources_start = [one["source"] for one in problem["inputs"] if one["source"] >= 0]
            places = [range(one.offset, one.offset + one.spec.nbytes) for one in self.inputs]
            self.memory = self.accelerator.attach(
                memory, min(sources_start, default=len(memory)), places
            )
        out = [self.framework.view(self.memory, one.offset, one.spec) for one in outputs]
        inputs = self.views([one.offset for one in self.inputs])

        if self.role.is_builtin and not self.role.is_reference:
            route = self.module.prepare(Problem.of(problem, self.framework, inputs, out))
            binding = Binding(takes_outputs=True, note=route.note)
            self.calls: Calls = PlainCalls(route.run, binding, "", len(inputs))
            memo = route.name
        else:
            self.calls, memo = self.own_calls(problem, definition, inputs, out), ""
        if self.role.compiles:
            self.compile(problem["parameters"], inputs)
        binding = self.calls.binding
        self.collector = self.make_collector(outputs, memory, definition, binding.takes_outputs)
        # As timeit does. Young garbage is collected between batches.
        gc.collect()
        gc.disable()
        return binding.note, memo

    def own_calls(
        self,
        problem: dict[str, Any],
        definition: dict[str, Any],
        inputs: list[Tensor],
        out: list[Tensor],
    ) -> Calls:
        function = self.own_function(problem, definition)
        gradients = Gradients.of(definition)
        template = definition.get("template", "")
        input_count = gradients.input_count if gradients else len(inputs)
        count = len(put_together(template, inputs[:input_count]))
        count_with_gradients = count + len(inputs) - input_count
        is_builtin = self.role.reference in ("", DEFINITIONS)

        def bound(count: int, outputs: list[Tensor]) -> Binding:
            given = problem | {"parameters": {}} if self.role.compiles else problem
            if self.role.is_builtin:  # It has its attributes already.
                given = given | {"op": "", "attributes": {}}
            return bind(function, given, is_builtin, count, outputs, self.role.optional_parameters)

        if (
            gradients is None
            or count_required(function, problem, is_builtin) >= count_with_gradients
        ):
            return PlainCalls(function, bound(count_with_gradients, out), template, input_count)
        if self.framework is NUMPY:
            raise UnsupportedError(
                "NumPy has no autograd: for a backward pass, take the result's gradient as one "
                "more argument and return the inputs' gradients"
            )
        torch_framework().torch.set_grad_enabled(True)
        parameters = parameters_for(function, gradients.parameters)
        return AutogradCalls(function, bound(count, []), template, gradients, parameters)

    def compile(self, parameters: dict[str, str], inputs: list[Tensor]) -> None:
        from opgauge.backends.compiled import Compiled

        def rehearse() -> None:
            # On zeros: the inputs have no values yet, and the reference may write to them.
            function, keywords, arguments = self.calls.stage([[x.clone().zero_() for x in inputs]])
            self.calls.before_call()
            function(*arguments, **keywords)

        compiled = Compiled(self.calls.function, parameters)
        self.calls.function = compiled.function
        compiled.finish(rehearse)

    def own_function(self, problem: dict[str, Any], definition: dict[str, Any]) -> Any:
        op = problem["op"]
        if self.role.is_builtin:
            dtypes = [problem[side][0]["spec"]["dtype"] for side in ("inputs", "outputs")]
            if dtypes[0] != dtypes[1]:
                raise UnsupportedError("gives a result only in its inputs' type")
            return self.module.function_for(op, problem["attributes"])
        if self.role.is_reference:
            subject = Subject(self.role, definition["question"])
            if self.role.compiles and subject.framework is NUMPY:
                raise UnsupportedError("compiles only a reference that is written with torch")
            return subject.build_function()
        first_choices = ("ModelNew", "custom_kernel", "Model")
        name = self.target.function
        if self.role.goes_by_name and not self.role.is_discovered:
            name = function_named_for(self.module, name, op)
        found = find_function(self.module, name, op.replace("::", "_"), first_choices)

        def construct(model: Any) -> Any:
            if self.role.reference:
                return Subject(self.role, definition["question"]).construct(model)
            return model()

        return as_function(found, construct)

    def make_collector(
        self, outputs: list[Slot], memory: Memory, definition: dict[str, Any], takes_outputs: bool
    ) -> Collector:
        on_host = self.accelerator is None
        base = (
            NUMPY.address_of(np.frombuffer(memory, np.uint8)) if on_host else self.memory.data_ptr()
        )
        input_offsets = {one.offset for one in self.inputs}
        own_places = [one.offset for one in outputs if one.offset not in input_offsets]
        counts = {len(outputs), definition.get("returned", len(outputs))}
        if takes_outputs or not own_places:
            counts.add(0)
        inputs = range(base, base + min(own_places, default=0))
        return Collector(
            outputs, memory, base, inputs, counts, definition.get("has_views", False), on_host
        )

    def views(self, offsets: list[int]) -> list[Tensor]:
        view = self.framework.view
        return [
            view(self.memory, offset, slot.spec)
            for offset, slot in zip(offsets, self.inputs, strict=True)
        ]

    def stage(self, offsets: list[int], calls: int) -> list[Any]:
        """The function, its keywords, and each call's arguments, made before the timing."""
        gc.collect(1)
        if self.accelerator is not None:
            self.accelerator.upload()
        count = len(self.inputs)
        places = (offsets[call * count : (call + 1) * count] for call in range(calls))
        inputs = [self.views(one) for one in islice(places, calls if self.slides else 1)]
        function, keywords, *arguments = self.calls.stage(inputs)
        return [function, keywords, *(arguments if self.slides else arguments * calls)]

    def inputs_rewritten(self) -> None:
        if self.accelerator is not None:
            self.accelerator.upload_inputs()
        self.calls.before_call()

    def collect(self, result: object) -> bool:
        assert self.collector is not None
        if self.accelerator is not None:
            self.accelerator.download()
        copied = self.collector.collect(result)
        self.seals.check()
        return copied or self.accelerator is not None

    def inspect(self, host_bytes: int) -> tuple[str, int]:
        """A note on how it ran, and the most memory that it held besides its inputs and outputs."""
        if self.collector is None:
            return "", 0
        notes = [f"turns on {path}" for path in switched_on(self.role.device)]
        builder = getattr(
            sys.modules.get("triton.runtime.interpreter"), "interpreter_builder", None
        )
        if getattr(builder, "grid_dim", None):  # Set by a launch.
            notes.append("runs in Triton's interpreter, whose time says nothing of a GPU's")
        if self.finder is not None and self.finder.borrowed:
            notes.append(self.finder.note())
        peak = host_bytes if self.accelerator is None else self.accelerator.peak_bytes()
        return "; ".join(notes), peak - self.collector.copied_bytes
