"""Kernels that both opgauge and Triton's do_bench can time. As a script, it takes their operands'
shapes by name and prints do_bench's milliseconds for each, both in JSON."""

import json
import sys
from functools import partial
from typing import Any

import torch
import triton
import triton.language as tl
import triton.testing

BLOCK = 1024


@triton.jit  # type: ignore[untyped-decorator]
def add_kernel(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, count: tl.int32, block: tl.constexpr
) -> None:
    places = tl.program_id(0) * block + tl.arange(0, block)
    inside = places < count
    tl.store(c + places, tl.load(a + places, inside) + tl.load(b + places, inside), inside)


def add(a: Any, b: Any, out: Any) -> None:
    add_kernel[(triton.cdiv(out.numel(), BLOCK),)](a, b, out, out.numel(), BLOCK)


def matmul(a: Any, b: Any, out: Any) -> None:
    torch.matmul(a, b, out=out)


def copy(a: Any, _: Any, out: Any) -> None:
    out.copy_(a)


def milliseconds(name: str, shape: list[int]) -> float:
    a, b, out = (torch.empty(shape, device="cuda").uniform_(-1, 1) for _ in range(3))
    call = partial({"add": add, "matmul": matmul, "copy": copy}[name], a, b, out)
    return float(triton.testing.do_bench(call, warmup=200, rep=500, return_mode="median"))


if __name__ == "__main__":
    torch.backends.cuda.matmul.allow_tf32 = False
    shapes = json.loads(sys.argv[1])
    print(json.dumps({name: milliseconds(name, shape) for name, shape in shapes.items()}))
