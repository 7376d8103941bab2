"""opgauge compare add --impl native --impl examples/add.py

The file imports torch, so its function gets torch's tensors. Without that it would get NumPy's.
"""

import torch


def add(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return a + b
