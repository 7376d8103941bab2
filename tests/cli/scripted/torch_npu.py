"""A scripted accelerator. A launch returns at once, and its work is done when it is waited for.

Its memory is the CPU's, but apart from the host's. SCRIPTED_KIND makes it torch.cuda instead.
"""

import os
import time
from pathlib import Path
from types import SimpleNamespace

import torch

KIND = os.environ.get("SCRIPTED_KIND", "npu")
streams = {"own": [], "side": []}
clock = SimpleNamespace(seconds=0.0)


def launch(seconds, work, stream="own"):
    streams[stream].append((seconds, work))


def drain(stream):
    if len(streams[stream]) > 1:
        Path("queued").touch()
    while streams[stream]:
        seconds, work = streams[stream].pop(0)
        work()
        time.sleep(seconds)
        clock.seconds += seconds * (stream == "own")


class Event:
    def __init__(self, enable_timing):
        assert enable_timing

    def record(self):
        self.at = clock.seconds + sum(seconds for seconds, _ in streams["own"])

    def synchronize(self):
        drain("own")

    def elapsed_time(self, later):
        return (later.at - self.at) * 1e3


def pin_memory(tensor):
    Path("pinned").touch()
    return tensor.clone()


def to(tensor, *arguments, convert=torch.Tensor.to, **keywords):
    return tensor.clone() if arguments[:1] == (KIND,) else convert(tensor, *arguments, **keywords)


torch.Tensor.to = to
torch.Tensor.pin_memory = pin_memory
torch.version.hip = os.environ.get("SCRIPTED_HIP")
device = SimpleNamespace(
    Event=Event,
    current_stream=lambda: SimpleNamespace(cuda_stream=0),
    is_available=lambda: True,
    synchronize=lambda: [drain(one) for one in streams],
    get_device_properties=lambda _: SimpleNamespace(name="Scripted 910", uuid="abc"),
)
if os.environ.get("SCRIPTED_NO_SYNC"):
    del device.synchronize
if KIND == "npu":
    torch.npu = device
else:
    vars(torch.cuda).update(vars(device))
