"""Runs only on an Ascend NPU. Anywhere else it is listed, and reported as unsupported."""

import torch
import torch_npu  # noqa: F401


def npu_add(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return torch.add(a, b)
