"""Calls a compiled plugin in this process, through include/opgauge/plugin.h."""

import ctypes
import threading
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_void_p
from typing import Any

import torch

from opgauge.api.program import OpgaugeError
from opgauge.tensors import DTYPES, Spec, Tensor

TEXT_SIZE = 1024
DLPACK_CODES = {"float8_e4m3": 10, "float8_e5m2": 12, "bfloat16": 4, "bool": 6, "uint8": 1}
DLPACK_DEVICES = {"cpu": 1, "cuda": 2, "hip": 10}


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class Setting(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("value", c_char_p))


class Call(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("op", c_char_p),
        ("inputs", POINTER(DLTensor)),
        ("outputs", POINTER(DLTensor)),
        ("input_count", c_int32),
        ("output_count", c_int32),
        ("threads", c_int32),
        ("stream", c_void_p),
        ("attributes", POINTER(Setting)),
        ("parameters", POINTER(Setting)),
        ("attribute_count", c_int32),
        ("parameter_count", c_int32),
        ("state", c_void_p),
        ("message", POINTER(ctypes.c_char)),
        ("memo", POINTER(ctypes.c_char)),
    )


def described(specs: Sequence[Spec], kind: str, index: int) -> Any:
    def numbers(values: Sequence[int]) -> Any:
        return (c_int64 * len(values))(*values)

    return (DLTensor * len(specs))(
        *(
            DLTensor(
                device_type=DLPACK_DEVICES[kind],
                device_id=index,
                ndim=len(spec.shape),
                code=DLPACK_CODES.get(spec.dtype, 2 if "float" in spec.dtype else 0),
                bits=8 * DTYPES[spec.dtype].size,
                lanes=1,
                shape=numbers(spec.shape),
                strides=numbers(spec.strides),
            )
            for spec in specs
        )
    )


def settings(values: dict[str, str]) -> Any:
    pairs = (Setting(name.encode(), value.encode()) for name, value in values.items())
    return (Setting * len(values))(*pairs)


class Plugin:
    """`resolved` is the JSON of `opgauge resolve`. It is prepared by its first call."""

    def __init__(self, resolved: dict[str, Any], inputs: list[Spec], outputs: list[Spec]) -> None:
        self.name = resolved["impl"]
        self.library = ctypes.CDLL(resolved["library"])
        kind, _, index = resolved["device"].partition(":")
        self.is_on_gpu = kind != "cpu"
        self.message = ctypes.create_string_buffer(TEXT_SIZE)
        self.inputs = described(inputs, kind, int(index or 0))
        self.outputs = described(outputs, kind, int(index or 0))
        self.call = Call(
            size=ctypes.sizeof(Call),
            op=resolved["op"].encode(),
            inputs=self.inputs,
            outputs=self.outputs,
            input_count=len(inputs),
            output_count=len(outputs),
            threads=resolved["threads"],
            attributes=settings(resolved["attributes"]),
            parameters=settings(resolved["parameters"]),
            attribute_count=len(resolved["attributes"]),
            parameter_count=len(resolved["parameters"]),
            message=self.message,
            memo=ctypes.create_string_buffer(TEXT_SIZE),
        )
        self.pointer = ctypes.pointer(self.call)
        self.is_prepared = False
        self.lock = threading.Lock()  # A plugin keeps one call's scratch memory.

    def __call__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> None:
        with self.lock:
            for slots, tensors in ((self.inputs, inputs), (self.outputs, outputs)):
                for slot, tensor in zip(slots, tensors, strict=True):
                    slot.data = tensor.data_ptr()
            if self.is_on_gpu:
                self.call.stream = torch.cuda.current_stream(outputs[0].device).cuda_stream
            if not self.is_prepared:
                self.prepare()
            self.check(self.library.opgauge_run(self.pointer))

    def prepare(self) -> None:
        if hasattr(self.library, "opgauge_prepare"):
            self.check(self.library.opgauge_prepare(self.pointer))
        self.is_prepared = True
        self.message.value = b""
        if hasattr(self.library, "opgauge_release"):
            weakref.finalize(self, self.library.opgauge_release, self.pointer)

    def check(self, status: int) -> None:
        if status != 0:
            cause = self.message.value.decode(errors="replace") or f"it returned {status}"
            raise OpgaugeError(f"{self.name}: {cause}")
