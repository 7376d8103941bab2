"""Functions for bench/python_calls.py."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


def matmul(a: Array, b: Array) -> Array:
    return a @ b
