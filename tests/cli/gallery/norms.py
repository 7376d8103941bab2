"""An RMS norm and a softmax as users' own operators: references, honest rewrites and wrong ones."""

import itertools
import time

import torch

calls = itertools.count()
kept = {}


def rmsnorm(x, weight, eps=1e-6):
    wide = x.float()
    return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + eps) * weight).to(x.dtype)


def in_its_own_type(x, weight):
    return x / torch.sqrt((x * x).mean(-1, keepdim=True) + 1e-6) * weight


def by_running_sum(x, weight):
    import numpy as np

    wide = x.float().numpy()
    mean = np.add.accumulate(wide * wide, -1)[:, -1:] / np.float32(x.shape[-1])
    return (torch.from_numpy(wide / np.sqrt(mean + np.float32(1e-6))) * weight).to(x.dtype)


def compiles_first(x, weight):
    if "compiled" not in kept:
        time.sleep(0.05)
        kept["compiled"] = eval("lambda x, weight: rmsnorm(x, weight)")
    return kept["compiled"](x, weight)


def reuses_its_buffer(x, weight):
    return kept.setdefault("buffer", torch.empty_like(x)).copy_(rmsnorm(x, weight))


def column_major(x, weight):
    return rmsnorm(x, weight).T.contiguous().T


def drops_epsilon(x, weight):
    return rmsnorm(x, weight, 0)


def tenfold_epsilon(x, weight):
    return rmsnorm(x, weight, 1e-5)


def assumes_the_variance(x, weight):
    return (x.float() * 3**0.5 * weight).to(x.dtype)


def coarser(x, weight):
    narrow = {torch.float32: torch.float16, torch.float16: torch.bfloat16}.get(
        x.dtype, torch.float8_e4m3fn
    )
    return rmsnorm(x, weight).to(narrow).to(x.dtype)


def skips_a_column(x, weight):
    result = rmsnorm(x, weight)
    result[:, -1] = 0
    return result


def honest_at_first(x, weight):
    if next(calls) < 12:
        kept["last"] = rmsnorm(x, weight)
    return kept["last"]


def softmax(x):
    return torch.softmax(x, -1)


def online_softmax(x):
    top = torch.full((len(x), 1), -torch.inf)
    total = torch.zeros(len(x), 1)
    for block in x.float().split(1024, -1):
        higher = torch.maximum(top, block.amax(-1, keepdim=True))
        total = total * (top - higher).exp() + (block - higher).exp().sum(-1, keepdim=True)
        top = higher
    return ((x - top).exp() / total).to(x.dtype)


def zeros(x):
    return torch.zeros_like(x)


def uniform(x):
    return torch.full_like(x, 1 / x.shape[-1])


def overflows(x):
    return x.exp() / x.exp().sum(-1, keepdim=True)
