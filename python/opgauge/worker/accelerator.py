"""A CUDA, ROCm or Ascend device, by way of torch."""

import importlib
import os
from time import perf_counter
from typing import Any

from opgauge.errors import UnsupportedError, WrongError
from opgauge.tensors import Memory, torch_framework
from opgauge.worker.roles import Role

FLUSH_BYTES = 256 << 20
VISIBLE_DEVICES = {
    "nvidia": ("CUDA_VISIBLE_DEVICES",),
    "amd": ("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"),
    "ascend": ("ASCEND_RT_VISIBLE_DEVICES",),
}


class Accelerator:
    """Works on a mirror of the coordinator's memory, which goes back whole to be checked."""

    def __init__(self, role: Role) -> None:
        self.torch = torch_framework().torch
        self.name = role.device
        self.kind, _, number = role.device.partition(":")
        self.index = int(number or 0)
        self.pins = role.pin_memory
        if self.kind == "npu":
            importlib.import_module("torch_npu")
        self.api: Any = getattr(self.torch, self.kind, None)
        if self.api is None or not self.api.is_available():
            raise UnsupportedError(f"torch {self.torch.__version__} finds no such device")
        try:
            if number:
                self.api.set_device(self.index)
            self.synchronize = self.api.synchronize
            self.synchronize()
            self.started = self.api.Event(enable_timing=True)
            self.stopped = self.api.Event(enable_timing=True)
        except (AttributeError, NotImplementedError, TypeError) as error:
            raise UnsupportedError(
                f"it cannot be synchronised, so only its launches could be timed ({error})"
            ) from None
        self.idle_wait = min(self.time_to_drain() for _ in range(5))
        self.leftover = 0.0
        self.strikes = 0
        self.flush_buffer: Any = None

    def facts(self) -> dict[str, Any]:
        vendor = "ascend" if self.kind == "npu" else "amd" if self.torch.version.hip else "nvidia"
        # Meters count all of the machine's devices, and torch only the visible ones.
        index = self.index
        visible = next(filter(None, map(os.environ.get, VISIBLE_DEVICES[vendor])), "").split(",")
        if index < len(visible) and visible[index].strip().isdigit():
            index = int(visible[index])
        read = getattr(self.api, "get_device_properties", lambda _: None)
        properties = read(self.index)
        name = getattr(properties, "name", self.kind)
        return {
            "name": name,
            "vendor": vendor,
            "index": index,
            "uuid": str(getattr(properties, "uuid", "")),
        }

    def driver_name(self) -> str:
        """The device as src/device/gpu/driver.h takes it, or nothing if it is no such GPU."""
        platform = "hip" if self.torch.version.hip else "cuda"
        return f"{platform}:{self.index}" if self.kind == "cuda" else ""

    def stream_address(self) -> int:
        return int(self.api.current_stream().cuda_stream)

    def mirror_address(self) -> int:
        return int(self.mirror.data_ptr())

    def attach(self, memory: Memory, size: int, inputs: list[range]) -> Any:
        self.host = self.torch.frombuffer(memory, dtype=self.torch.uint8, count=size)
        self.staging = self.host.pin_memory() if self.pins else self.host
        self.mirror = self.staging.to(self.name)
        self.inputs = [slice(one.start, one.stop) for one in inputs]
        return self.mirror

    def upload(self, part: slice = slice(None)) -> None:
        if self.pins:
            self.staging[part].copy_(self.host[part])
        self.mirror[part].copy_(self.staging[part])

    def upload_inputs(self) -> None:
        for part in self.inputs:
            self.upload(part)

    def download(self) -> None:
        self.staging.copy_(self.mirror)
        if self.pins:
            self.host.copy_(self.staging)

    def peak_bytes(self) -> int:
        """Besides opgauge's own buffers."""
        peak = getattr(self.api, "max_memory_allocated", lambda: 0)()
        return int(peak - self.mirror.numel() - (0 if self.flush_buffer is None else FLUSH_BYTES))

    def start_timer(self, flushes: bool) -> None:
        if flushes:
            if self.flush_buffer is None:
                self.flush_buffer = self.mirror.new_empty(FLUSH_BYTES)
            self.flush_buffer.zero_()
        self.synchronize()
        self.started.record()

    def stop_timer(self) -> None:
        self.stopped.record()
        self.stopped.synchronize()
        self.leftover = max(0.0, self.time_to_drain() - 2 * self.idle_wait)

    def read_events(self) -> float:
        """Events cover one stream, so what the others still had to do is added."""
        seconds = float(self.started.elapsed_time(self.stopped)) / 1e3
        # Once or twice, it may be the host that was held up.
        self.strikes = self.strikes + 1 if self.leftover > max(30e-6, seconds / 5) else 0
        if self.strikes == 5:
            raise WrongError(
                f"the device was busy for {self.leftover * 1e6:.0f} µs after the call's own stream "
                "had finished: work is left to another stream"
            )
        return seconds + self.leftover

    def time_to_drain(self) -> float:
        start = perf_counter()
        self.synchronize()
        return perf_counter() - start
