"""Reads tensors from .npy, .npz, safetensors and .pt files. None of them gets to run code."""

import json
import math
import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from opgauge.errors import InputError, RefusalError, suggestion
from opgauge.tensors import DTYPES, Spec, Tensor, framework_of, framework_with, torch_framework

SAFETENSORS_TYPES = {
    "F64": "float64",
    "F32": "float32",
    "F16": "float16",
    "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3",
    "F8_E5M2": "float8_e5m2",
    "I64": "int64",
    "I32": "int32",
    "I16": "int16",
    "I8": "int8",
    "U8": "uint8",
    "BOOL": "bool",
}
MOST_HEADER_BYTES = 100 << 20


def read_tensors(file: str, key: str, parameters: list[str], most_bytes: int) -> list[Tensor]:
    """The one called `key`, or else all: in the order of `parameters` if they have those names."""
    try:
        tensors, is_ordered = read_file(Path(file), key, most_bytes)
    except RefusalError as error:
        raise InputError(f"input '{file}': {error}") from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise InputError(f"input '{file}': it is damaged, or of another kind: {cause}") from None
    if key and key not in tensors:
        raise InputError(f"input '{file}' has no '{key}'{suggestion(key, tensors)}")
    names = [key] if key else list(tensors)
    if set(names) <= set(parameters):
        names.sort(key=parameters.index)
    elif len(names) > 1 and not is_ordered:
        raise InputError(
            f"input '{file}' holds {', '.join(names[:8])} in no order, and they are not the "
            f"parameters' names; give each in turn, as in --input {file}:{names[0]}"
        )
    if not names:
        raise InputError(f"input '{file}' holds no tensor")
    for name in names:
        framework = framework_of(tensors[name])
        where = f"input '{file}'" + (f", '{name}'" if name else "")
        if framework is None or 0 in tensors[name].shape:
            raise InputError(f"{where}: it is empty, or no tensor")
        if (dtype := framework.dtype_of(tensors[name])) not in DTYPES:
            raise InputError(f"{where}: its type is {dtype}, and opgauge takes {', '.join(DTYPES)}")
    return [tensors[name] for name in names]


def read_file(path: Path, key: str, most_bytes: int) -> tuple[dict[str, Any], bool]:
    """The contents by name, and whether their order is the one they were saved in."""
    ending = path.suffix.lower()
    if ending == ".safetensors":
        return read_safetensors(path), False
    if zipfile.is_zipfile(path) and ending != ".npy":
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > most_bytes and not (key and ending == ".npz"):
            raise InputError(f"it unpacks to {size >> 20} MiB, more than the memory that is free")
    if ending in (".pt", ".pth"):
        return read_torch(path), True
    with path.open("rb") as stream:
        if not stream.read(6).startswith((b"\x93NUMPY", b"PK")):
            raise InputError("NumPy did not write it")
    loaded = np.load(path, mmap_mode="r", allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"": np.asarray(loaded)}, True
    with loaded:
        return {name: loaded[name] if key in ("", name) else None for name in loaded.files}, True


def read_torch(path: Path) -> dict[str, Any]:
    try:
        loaded = torch_framework().torch.load(path, map_location="cpu", weights_only=True)
    except ImportError:
        raise InputError("reading it needs torch") from None
    except pickle.UnpicklingError:
        raise InputError(
            "it is damaged or holds more than tensors, and only weights are loaded"
        ) from None
    if isinstance(loaded, dict):
        return {str(name): value for name, value in loaded.items()}
    if isinstance(loaded, list | tuple):
        return {str(position): value for position, value in enumerate(loaded)}
    return {"": loaded}


def read_safetensors(path: Path) -> dict[str, Any]:
    """By hand, since the format is this small and the user's Python may lack the library."""
    content = np.memmap(path, np.uint8, "c")
    header_size = int.from_bytes(content[:8].tobytes(), "little")
    if header_size > min(MOST_HEADER_BYTES, len(content) - 8):
        raise InputError(f"its header claims {header_size} bytes, and the file has {len(content)}")
    header = json.loads(content[8 : 8 + header_size].tobytes())
    header.pop("__metadata__", None)
    data = content[8 + header_size :]
    tensors: dict[str, Any] = {}
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        shape = tuple(entry["shape"])
        if entry["dtype"] not in SAFETENSORS_TYPES or math.prod(shape) == 0:
            tensors[name] = None
            continue
        spec = Spec.row_major(name, SAFETENSORS_TYPES[entry["dtype"]], shape)
        if not 0 <= start <= end <= len(data) or end - start != spec.nbytes:
            raise InputError(
                f"'{name}' needs {spec.nbytes} bytes, and lies at {start} to {end} of {len(data)}"
            )
        tensors[name] = framework_with(spec.dtype).view(data, start, spec)
    return tensors
