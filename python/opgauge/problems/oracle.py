"""The other end of src/measure/oracle.h: the only process that knows the right outputs."""

import copy
import functools
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from opgauge.errors import RefusalError
from opgauge.problems.appeal import Appeal
from opgauge.problems.probe import Probe, open_definition
from opgauge.problems.tolerance import Expectation, Precision
from opgauge.tensors import Memory, Tensor, framework_with, store
from opgauge.training import Gradients
from opgauge.worker.results import Slot
from opgauge.worker.roles import Role
from opgauge.worker.switches import set_up_torch


class Oracle:
    def __init__(self, role: Role) -> None:
        self.role = role
        self.stamp: int | None = None
        self.expected: list[Expectation] = []
        self.usual: list[Expectation] = []
        self.kept: dict[int, list[Expectation]] = {}  # By stamp, for the next implementation.
        if role.device != "cpu":
            from opgauge.worker.accelerator import Accelerator

            Accelerator(role)
        if role.imports_torch():
            set_up_torch(role.device, role.threads)
        np.seterr(all="ignore")

    def probe(self, question: dict[str, Any]) -> dict[str, Any]:
        return Probe(self.role, question).answer()

    def prepare(self, problem: dict[str, Any], memory: Memory) -> tuple[str, str]:
        self.definition = json.loads(problem["definition"])
        self.memory = memory
        self.inputs = [Slot.from_json(one) for one in problem["inputs"]]
        self.sources = [one["source"] for one in problem["inputs"]]
        self.outputs = [Slot.from_json(one) for one in problem["outputs"]]
        self.supply, self.reference = open_definition(self.role, self.definition["question"])
        self.supply.float_values = tuple(self.definition["float_values"])
        if self.reference is not None:
            self.reference.template = self.definition["template"]
            self.reference.gradients = gradients = Gradients.of(self.definition)
            if gradients is not None:
                self.supply.upstream = [one.spec for one in self.inputs[gradients.input_count :]]
            specs = [[one.spec for one in slots] for slots in (self.inputs, self.outputs)]
            self.precision = Precision.of(specs[0], specs[1], self.definition["is_wide"])
        return "", ""

    def draw(self, number: int) -> None:
        template, wishes = self.supply.wishes(number)
        shapes = [[one.spec.shape for one in tensors] for tensors in (wishes, self.inputs)]
        # Only the tensors can change during a race.
        if (template, shapes[0]) != (self.definition["template"], shapes[1]):
            if number == 0:
                raise RefusalError("draws other shapes or numbers each time, from the same seed")
            return self.draw(0)
        for position, (wish, slot) in enumerate(zip(wishes, self.inputs, strict=True)):
            is_given = wish.values is None
            tensor = (
                wish.source if is_given else wish.fill(self.supply.seed(number, position)).view()
            )
            store(tensor, self.memory, self.sources[position], slot.spec)
        return None

    def examine(self, evidence: dict[str, Any]) -> dict[str, Any] | None:
        assert self.reference is not None
        view = self.reference.framework.view
        inputs = [
            view(self.memory, at, one.spec)
            for at, one in zip(evidence["offsets"], self.inputs, strict=True)
        ]
        if evidence["stamp"] != self.stamp or evidence["stamp"] in self.kept:
            self.stamp = evidence["stamp"]
            self.expect(inputs, evidence)
        declared = evidence.get("rtol"), evidence.get("atol")
        for output, (slot, expected) in enumerate(zip(self.outputs, self.expected, strict=True)):
            got = framework_with(slot.spec.dtype).view(self.memory, slot.offset, slot.spec)
            finding = expected.judge(got, expected.limits(*declared))
            if finding and declared == (None, None) and self.definition["runs_wide"]:
                run = functools.partial(self.result, output)
                finding = Appeal(expected, inputs, run).hear(finding, got)
            if finding:
                coordinates = np.unravel_index(finding.index, slot.spec.shape)
                index = sum(
                    int(at) * step for at, step in zip(coordinates, slot.spec.strides, strict=True)
                )
                fields = {
                    name: str(value) if isinstance(value, float) else value
                    for name, value in asdict(finding).items()
                }
                return fields | {"output": output, "index": index}
        return None

    def results(self, inputs: list[Tensor], **options: Any) -> list[Tensor]:
        assert self.reference is not None
        run = self.reference.run(inputs, **options)
        results = run.returned + [run.inputs[i] for i in self.definition["unreturned"]]
        if [tuple(one.shape) for one in results] != [one.spec.shape for one in self.outputs]:
            raise RefusalError("returns other shapes for other values, which opgauge cannot race")
        return [one.reshape(-1) for one in results]

    def result(self, output: int, inputs: list[Tensor], **options: Any) -> Tensor:
        return self.results(inputs, **options)[output]

    def expect(self, inputs: list[Tensor], evidence: dict[str, Any]) -> None:
        for old in self.expected:
            old.wide = old.working = None  # Only their errors are needed again.
        stamp, is_trial = evidence["stamp"], evidence["is_trial"]
        fresh = self.kept.get(stamp) or self.expectations(inputs, is_trial)
        size = sum(8 * one.spec.elements + one.spec.nbytes for one in self.outputs)
        if (len(self.kept) + 1) * size <= evidence["keepable_bytes"]:
            self.kept[stamp] = fresh
        # Copies, since an appeal widens their limits, and that is for one implementation only.
        self.expected = [copy.copy(one) for one in fresh]
        if not is_trial:
            self.usual = self.expected

    def expectations(self, inputs: list[Tensor], is_trial: bool) -> list[Expectation]:
        working = self.results(inputs)
        wide = self.results(inputs, wide=True) if self.definition["runs_wide"] else working
        return [
            Expectation(
                slot.spec, wide[i], working[i], self.precision, self.usual[i] if is_trial else None
            )
            for i, slot in enumerate(self.outputs)
        ]
