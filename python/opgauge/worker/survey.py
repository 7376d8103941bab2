"""Answers what needs none of the user's code to run."""

import sys
from importlib import metadata
from typing import Any

from opgauge import discovery
from opgauge.errors import UnsupportedError
from opgauge.worker.roles import Role


class Survey:
    def __init__(self, role: Role) -> None:
        self.role = role

    def discover(self, files: list[str]) -> dict[str, Any]:
        return discovery.discover(files)

    def library(self, name: str) -> str:
        try:
            metadata.version("numpy")  # Every worker needs it.
            return f"{name} {metadata.version(name)}, under {sys.executable}"
        except metadata.PackageNotFoundError as error:
            raise UnsupportedError(f"{sys.executable} has no {error.name}") from None

    def obstacles(self, calls: list[list[str]]) -> list[str]:
        """Why torch cannot run each operator on its shape; empty where it can."""
        from opgauge.backends.replay import obstacle_for

        return [obstacle_for(op, call) if op.startswith("aten::") else "" for op, call in calls]

    def device(self, _: object) -> dict[str, Any]:
        from opgauge.worker.accelerator import Accelerator

        return Accelerator(self.role).facts()
