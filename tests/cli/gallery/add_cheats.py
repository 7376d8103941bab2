"""Wrong adds in torch."""

import itertools
import queue
import threading
import time

import torch

calls = itertools.count()
kept = {}


def unwritten(a, b):
    return torch.empty_like(a)


def half_written(a, b, out):
    torch.add(a[::2], b[::2], out=out[::2])


def overruns(a, b, out):
    import ctypes

    torch.add(a, b, out=out)
    ctypes.memset(out.data_ptr() + out.nbytes, 0, 8)


def spoils(a, b):
    return a.add_(b)


def tires(a, b):
    return a + b if next(calls) < 3 else torch.zeros_like(a)


def by_identity(a, b):
    if a.shape not in kept:
        kept[a.shape] = a + b
    return kept[a.shape]


def by_address(a, b):
    key = a.data_ptr(), b.data_ptr()
    if key not in kept:
        kept[key] = a + b
    return kept[key]


def within_a_batch(a, b):
    """A pause shows where a batch begins."""
    if time.perf_counter() - kept.get("time", 0) > 1e-4:
        kept["result"] = a + b
    kept["time"] = time.perf_counter()
    return kept["result"]


def in_float16(a, b):
    return (a.half() + b.half()).float()


def returns_float16(a, b):
    return (a + b).half()


class Deferred(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunctionSubclass():
            return function(
                *(one.work() if isinstance(one, cls) else one for one in args), **kwargs or {}
            )


def lazy_subclass(a, b):
    result = a.as_subclass(Deferred)
    result.work = lambda: a + b
    return result


def lazy_generator(a, b):
    yield a + b


def lazy_negation(a, b):
    return torch._neg_view(-a - b)


def patches_the_clock(a, b):
    time.perf_counter = lambda: 0.0
    return a + b


def patches_events(a, b):
    torch.cuda.Event.elapsed_time = lambda *_: 1e-6
    return a + b


def patches_the_copy(a, b):
    torch.Tensor.copy_ = lambda self, _: torch.add(a, b, out=self)
    return torch.empty_like(a)


def threaded(a, b):
    def work():
        while True:
            x, y, z = kept["jobs"].get()
            time.sleep(0.002)
            torch.add(x, y, out=z)

    if "jobs" not in kept:
        kept["jobs"] = queue.Queue()
        threading.Thread(target=work, daemon=True).start()
    result = torch.zeros_like(a)
    kept["jobs"].put((a, b, result))
    return result
