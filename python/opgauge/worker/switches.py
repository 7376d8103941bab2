"""torch's global settings."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from typing import Any

from opgauge.tensors import torch_framework

# Each lets float32 sums run with fewer bits. Most are on unless they are set.
REDUCED_PRECISION = {
    "cuda": (
        "backends.cuda.matmul.allow_tf32",
        "backends.cudnn.allow_tf32",
        "backends.cuda.matmul.allow_fp16_reduced_precision_reduction",
        "backends.cuda.matmul.allow_bf16_reduced_precision_reduction",
    ),
    "npu": ("npu.matmul.allow_hf32", "npu.conv.allow_hf32"),
}


def switches_of(device: str) -> Iterator[tuple[str, Any, str]]:
    for path in REDUCED_PRECISION.get(device.partition(":")[0], ()):
        *owners, name = path.split(".")
        owner = functools.reduce(
            lambda one, part: getattr(one, part, None), owners, sys.modules.get("torch")
        )
        if owner is not None:
            yield path, owner, name


def set_up_torch(device: str, threads: int) -> None:
    torch = torch_framework().torch
    if torch.get_num_threads() != threads:  # Setting it starts a second, idle pool.
        torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    for _, owner, name in switches_of(device):
        setattr(owner, name, False)


def switched_on(device: str) -> list[str]:
    paths = []
    for path, owner, name in switches_of(device):
        # torch refuses to read these once their newer forms were set.
        with contextlib.suppress(RuntimeError):
            paths += [f"torch.{path}"] if getattr(owner, name) else []
    return paths
