"""Functions for bench/python_calls.py."""

import torch


def matmul(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return a @ b


def returned(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return a + b


def given(a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> None:
    torch.add(a, b, out=out)


def identity(x: torch.Tensor) -> torch.Tensor:
    return x
