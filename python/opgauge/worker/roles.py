"""What the coordinator asks a worker to be; see Role in src/app/python.h."""

from dataclasses import dataclass

from opgauge.sources import Target


@dataclass(frozen=True)
class Role:
    kind: str
    target: str
    reference: str
    is_discovered: bool
    is_builtin: bool
    is_reference: bool
    needs_torch: bool
    optional_parameters: list[str]
    device: str
    pin_memory: bool
    threads: int
    cpus: list[int]

    def imports_torch(self) -> bool:
        """As far as parsing shows."""
        text = self.target or self.reference
        return self.needs_torch or (bool(text) and Target.parse(text).imports_torch())
