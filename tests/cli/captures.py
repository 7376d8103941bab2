"""Writes small raw Ascend captures. Times are microseconds since the collection began."""

import collections
import csv
import json
import struct
import zlib

NONE = 0xFFFFFFFF
BEGIN = 1_700_000_000_000_000
MHZ, CUBES, VECTORS = 1000, 10, 20
ACL, MODEL, NODE, COMMUNICATION, RUNTIME = 20000, 15000, 10000, 5500, 5000
CORES = {"AI_CORE": 0, "AI_CPU": 1, "AI_VECTOR_CORE": 2, "MIX_AIC": 4, "HCCL": 9}
KERNELS = {"AI_CORE": "KERNEL_AICORE", "AI_CPU": "KERNEL_AICPU", "AI_VECTOR_CORE": "KERNEL_AIVEC"}
PIPES = "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55"


def packed(size, *fields):
    """Each field is its offset, its struct code and its values."""
    record = bytearray(size)
    for offset, code, *values in fields:
        struct.pack_into("<" + code, record, offset, *values)
    return record


def count(micros):
    """Both counters run at 100 MHz, and stand at a million when the collection begins."""
    return 1_000_000 + round(100 * micros)


class Capture:
    def __init__(self, chip=5, level="l1", devices=(0,), **settings):
        self.chip, self.devices, self.thread = chip, devices, 77
        self.settings = {"profLevel": level}
        for side in ("ai_core", "aiv"):
            self.settings[f"{side}_metrics"] = "PipeUtilization"
            self.settings[f"{side}_profiling_events"] = PIPES
        self.settings |= settings
        self.files = collections.defaultdict(bytearray)
        self.hashes, self.types = {}, {}

    def hash(self, text):
        return self.hashes.setdefault(text, zlib.crc32(text.encode()) + 1)

    def type(self, level, name):
        # Not the usual numbers: only the dictionary may give them a meaning.
        return self.types.setdefault((level, name), 300 + len(self.types))

    def call(self, level, name, start, end, item=0):
        header = (0, "HHII", 0x5A5A, level, self.type(level, name), self.thread)
        record = packed(40, header, (16, "QQQ", count(start), count(end), item))
        self.files["host/data/aging.api_event.data"] += record

    def note(self, name, level, time, *fields):
        header = (0, "HHIIIQ", 0x5A5A, level, 0, self.thread, 0, count(time))
        size = 64 if name.startswith("compact") else 256
        self.files[f"host/data/aging.{name}"] += packed(size, header, *fields)

    def write_on(self, device, name, size, *fields):
        self.files[f"device_{device}/data/{name}.{device}"] += packed(size, *fields)

    def submit(self, kind, time, task, stream=1, device=0, kernel=""):
        ids = (24, "HHH", device, stream, task)
        names = (32, "QQ", self.type(RUNTIME, kind), self.hash(kernel) if kernel else 0)
        self.note("compact.task_track", RUNTIME, time, ids, names)

    def describe(self, name, time, core, blocks=1, mix=0, tensors=()):
        op = (24, "Q", self.hash(name))
        details = (32, "IQHH", CORES[core], self.hash(name.split("/")[-1]), blocks, mix)
        self.note("compact.node_basic_info", NODE, time, op, details)
        for first in range(0, len(tensors), 5):
            part = tensors[first : first + 5]
            entries = [(36 + 44 * i, f"{len(one)}I", *one) for i, one in enumerate(part)]
            self.note("additional.tensor_info", NODE, time, op, (32, "I", len(part)), *entries)

    def launch(self, name, time, task, core="AI_CORE", stream=1, device=0, kind=None, **details):
        self.call(NODE, "launch", time, time + 0.9, self.hash(name))
        self.submit(kind or KERNELS[core], time + 0.5, task, stream, device, name + "_kernel")
        if self.settings["profLevel"] != "l0":
            self.describe(name, time + 0.6, core, **details)

    def run(self, task, start, end, stream=1, device=0, context=None):
        for is_end, time in enumerate((start, end)):
            if self.chip in (1, 2, 3, 4):
                rolling = len(self.files[f"device_{device}/data/hwts.data.{device}"]) // 64 % 16
                fields = (0, "B", is_end | rolling << 4), (6, "HQI", task, count(time), stream)
                self.write_on(device, "hwts.data", 64, *fields)
            elif self.chip == 0:
                fields = (1, "BH", 3, 32), (10, "HHHQ", 2 + is_end, stream, task, count(time))
                self.write_on(device, "ts_track.data", 32, *fields)
            elif self.chip in (15, 16):
                self.write_on(
                    device, "stars_soc.data", 32, (0, "HHIQ", is_end, 0x6BD3, task, count(time))
                )
            else:
                kind = is_end if context is None else 34 + is_end
                head = (0, "HHHHQ", kind, 0x6BD3, stream, task, count(time))
                self.write_on(device, "stars_soc.data", 64, head, (16, "HH", 6, context or 0))

    def counters(
        self, task, start, end, cycles, counts, stream=1, device=0, mode=0, kind=40, core=0
    ):
        """Mode 0 is the cube's, 1 the vector core's and 4 that of a mixed kernel's sub-task 0."""
        head = (0, "HHHH", kind, 0x6BD3, stream, task)
        place = (16, "HHH", 6 if mode == 4 else 0, 0, mode << 13 | core)
        values = (32, "Q", cycles), (48, f"{len(counts)}Q", *counts)
        times = (112, "QQ", count(start), count(end))
        self.write_on(device, "ffts_profile.data", 128, head, place, *values, times)

    def track(self, tag, time, *fields, device=0):
        self.write_on(
            device, "ts_track.data", 40, (1, "BH", tag, 40), (8, "Q", count(time)), *fields
        )

    def mark(self, kind, time, number, model=NONE):
        self.track(10, time, (16, "QQ", number, model), (36, "H", kind))

    def operators(self, number, device=0):
        """Task i is `layer<i>/Add`; it starts at 100 (i + 1) and takes 10 + i."""
        for task in range(number):
            start = 100 * (task + 1)
            self.launch(f"layer{task}/Add", start - 20 + device, task, device=device)
            self.run(task, start, start + 10 + task, device=device)
        return self

    def side_files(self, device):
        """Those of the host for None."""
        suffix = "" if device is None else f".{device}"
        chip = {
            "hwts_frequency": "100",
            "aic_frequency": str(MHZ),
            "ai_core_num": CUBES,
            "aiv_num": VECTORS,
        }
        info = {"platform_version": str(self.chip), "pid": "9", "drvVersion": 470000}
        info |= {"CPU": [{"Frequency": "100"}], "DeviceInfo": [chip]}
        start = {"collectionTimeBegin": str(BEGIN), "clockMonotonicRaw": "5000000000"}
        files = {
            "info.json" + suffix: json.dumps(info),
            "sample.json": json.dumps(self.settings),
            "start_info" + suffix: json.dumps(start),
            "end_info" + suffix: json.dumps({"collectionTimeEnd": str(BEGIN + 5000)}),
            "host_start.log"
            + suffix: f"[Host]\nclock_monotonic_raw: 5000000000\ncntvct: {count(0)}\n",
        }
        if device is not None:
            files["dev_start.log" + suffix] = f"cntvct: {count(0)}\n"
        return files

    def save(self, folder, slice_size=1 << 21):
        files = dict(self.files)
        for name, lines in {
            "hash_dic": (f"{number}:{text}\n" for text, number in self.hashes.items()),
            "type_info_dic": (
                f"{key[0]}_{number}:{key[1]}\n" for key, number in self.types.items()
            ),
        }.items():
            files[f"host/data/unaging.additional.{name}"] = "".join(lines).encode()
        for device in (None, *self.devices):
            part = folder / ("host" if device is None else f"device_{device}")
            (part / "data").mkdir(parents=True)
            for name, text in self.side_files(device).items():
                (part / name).write_text(text)
        for name, data in files.items():
            for number, first in enumerate(range(0, len(data), slice_size)):
                (folder / f"{name}.slice_{number}").write_bytes(data[first : first + slice_size])
        return folder


def with_collective(capture, start=1000):
    """An all-reduce on stream 9: 30 us of waiting, then a megabyte in 50 us."""
    name, group = capture.hash("hcom_allReduce_"), 5042
    capture.call(NODE, "launch", start - 50, start - 10, name)
    for task, (step, size, first, last) in enumerate(
        [("Notify_Wait", 0, 0, 30), ("Memcpy", 10**6, 30, 80)]
    ):
        time = start - 40 + 10 * task
        capture.call(COMMUNICATION, "master", time, time + 5, name)
        capture.submit("STEP", time + 1, task, stream=9)
        fields = (24, "QQQ", capture.hash(step), 0, group), (68, "I", NONE), (112, "Q", size)
        capture.note("additional.hccl_info", COMMUNICATION, time + 2, *fields)
        capture.run(task, start + first, start + last, stream=9)
    capture.describe("hcom_allReduce_", start - 11, "HCCL")
    return capture


def with_mixed_kernel(capture, task=50):
    """Two cube blocks and four vector blocks, in a sub-task from 802 to 828."""
    capture.launch("Attention", 780, task, "MIX_AIC", kind="KERNEL_MIX_AIC", blocks=2, mix=2)
    capture.run(task, 800, 830)
    capture.run(task, 802, 828, context=0)
    for _ in range(4):
        capture.counters(task, 803, 826, 20_000, [5000], mode=4, kind=41, core=1)
    capture.counters(task, 802, 827, 48_000, [0, 36_000], mode=4)
    return capture


def read_tables(folder):
    tables = {}
    for file in folder.glob("*.csv"):
        with file.open() as text:
            tables[file.stem] = list(csv.DictReader(text))
    return tables
