"""What the coordinator asks a worker to be; see Role in src/app/python.h."""

from dataclasses import dataclass

from opgauge.sources import Target

DEFINITIONS = "opgauge.backends.definitions:function_for"
REPLAY = "opgauge.backends.replay:function_for"


@dataclass(frozen=True)
class Role:
    kind: str
    target: str
    reference: str
    is_discovered: bool
    is_builtin: bool
    is_reference: bool
    goes_by_name: bool
    needs_torch: bool
    compiles: bool
    work_tree: str
    checkout: str
    optional_parameters: list[str]
    device: str
    pin_memory: bool
    threads: int
    cpus: list[int]

    def imports_torch(self) -> bool:
        """As far as parsing shows."""
        text = self.target or self.reference
        if self.needs_torch or text in (DEFINITIONS, REPLAY):
            return True
        return bool(text) and Target.parse(text).imports_torch()
