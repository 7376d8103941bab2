"""The compiled half of the worker: src/worker/python/entry.cpp."""

import ctypes
from pathlib import Path

# A PyDLL keeps the interpreter's lock, which the timed loop needs.
_library = ctypes.PyDLL(str(Path(__file__).parents[3] / "python-host.so"))
_library.opgauge_glance.restype = ctypes.c_uint64
_library.opgauge_glance.argtypes = [ctypes.c_void_p, ctypes.c_size_t]

KEPT, POSITIVE, NEGATIVE, MIXED = range(4)


def fork_orphan() -> int:
    return int(_library.opgauge_fork_orphan())


def serve(guest: object, cpus: list[int]) -> None:
    """Follows the coordinator's orders, and then ends the process."""
    _library.opgauge_serve(ctypes.py_object(guest), (ctypes.c_int * len(cpus))(*cpus), len(cpus))


def glance(addresses: range) -> int:
    return int(_library.opgauge_glance(addresses.start, len(addresses)))


def fill(dtype: str, address: int, count: int, seed: int, values: tuple[float, float]) -> None:
    _library.opgauge_fill(
        dtype.encode(),
        ctypes.c_void_p(address),
        ctypes.c_int64(count),
        ctypes.c_uint64(seed),
        *map(ctypes.c_double, values),
    )


def vary(dtype: str, address: int, count: int, factor: float, signs: int) -> None:
    _library.opgauge_vary(
        dtype.encode(),
        ctypes.c_void_p(address),
        ctypes.c_int64(count),
        ctypes.c_float(factor),
        signs,
    )
