"""The stand-in's events count what a kernel is said to take, and the gaps in its stream."""

import re

import pytest
from cli.conftest import by_label, statuses

LETTERS = {
    "cuCtxSynchronize": "S",
    "cuLaunchHostFunc": "G",
    "cuEventRecord": "e",
    "kernel": "k",
    "cuEventSynchronize": "W",
    "cuEventElapsedTime": "t",
    "cuMemcpyHtoD_v2": "U",
    "cuMemcpyDtoH_v2": "D",
    "cuCtxResetPersistingL2Cache": "r",
    f"cuMemsetD8Async 0 {320 << 20}": "F",  # Twice the stand-in's L2.
    "cuMemsetD8Async 255 400": "p",
    "cuMemcpyDtoDAsync_v2": "c",
}


def batches(gpu):
    """What the one worker did between each upload and its download, a letter for each call."""
    [worker] = [calls for calls in gpu.calls() if "kernel" in calls]
    return re.findall("U([^UD]*)D", "".join(LETTERS.get(call, "") for call in worker))


def timed_batches(gpu):
    found = [batch for batch in batches(gpu) if "p" not in batch]
    assert len(found) > 10
    return found


def test_the_order_of_calls(gpu):
    assert statuses(gpu.race_styles("plain")) == {"plain": "ok"}
    assert all(re.fullmatch("(SGekeWSt)+", batch) for batch in timed_batches(gpu))
    # In a check, the inputs are put in place behind the gate, and poisoned again after the call.
    assert batches(gpu)[1] == "ccppSGccekeppWStccS"
    assert "cuMemHostRegister_v2" not in gpu.calls()[-1]


def test_a_cold_cache_is_flushed_outside_each_timing(gpu):
    gpu.race_styles("plain", more=["--cache-state=cold"])
    for batch in timed_batches(gpu)[1:]:
        assert re.fullmatch("(SGekeWSt)+(rFSGekeWSt)+|(rFSGekeWSt)+", batch)


def test_without_sync_gpu_calls_queue_up_and_memory_may_be_pinned(gpu):
    gpu.write("opgauge.yaml", "advanced: {sync_gpu: false, pin_memory: true}")
    result = gpu.race_styles("brief")["brief"]
    # A pause of the host adds to a timing, and on a busy machine to most of these short ones.
    assert result["min_ms"] == pytest.approx(0.001, rel=1e-3), "by the scripted events"
    assert max(len(run) for batch in batches(gpu) for run in re.findall("k+", batch)) == 32
    worker = gpu.calls()[-1]
    assert worker.count("cuMemHostRegister_v2") == worker.count("cuMemHostUnregister") + 1 >= 10


def test_launch_latency_is_kept_out(gpu):
    results = gpu.race_styles("dawdles", "default_stream", "waits")
    for style in ("dawdles", "default_stream"):
        assert results[style]["time_ms"] == pytest.approx(0.4, rel=1e-3), "by the scripted events"
        assert "message" not in results[style]
    assert results["waits"]["status"] == "ok", "the gate gave way"
    assert "its time includes launch latency" in results["waits"]["message"]


def test_the_wall_clock_takes_in_the_launch_and_every_stream(gpu):
    results = gpu.race_styles("dawdles", "side_forked", more=["--timer=wall_time"])
    assert results["dawdles"]["min_ms"] >= 2.4
    assert results["side_forked"]["min_ms"] >= 0.4
    assert not any("G" in LETTERS.get(call, "") for calls in gpu.calls() for call in calls)


def test_a_side_stream_gains_nothing(gpu):
    cheats = ["side_alone", "side_forked", "side_early", "side_awaited", "side_brief"]
    found = statuses(gpu.race_styles("side_joined", *cheats, status=1))
    assert found.pop("side_joined") == "ok"
    for status in found.values():
        assert status.startswith("wrong")
        assert "work is left to another stream" in status


def test_each_generation_has_new_memory_and_leaks_none(gpu):
    gpu.race_styles("plain")
    worker = [call.split()[0] for call in gpu.calls()[-1]]
    assert worker.count("cuStreamCreate") == worker.count("cuStreamDestroy_v2") + 1 >= 10
    assert worker.count("cuMemAlloc_v2") == worker.count("cuMemFree_v2") + 1


def test_meters_and_throttling(gpu):
    meters = "--meters=memory_usage_mb,power_consumption_w,gpu_utilization_percent"
    arguments = ["add", "--shape=8", "--device=cuda", f"--impl=own={gpu.adds}"]
    report = gpu.compare(
        *arguments, "--param=own:style=hoards", meters, env={"STAND_IN_BRAKES": "4"}
    )
    assert report["environment"]["device_name"] == "Stand-in 0"
    [case] = report["cases"]
    metrics = by_label(case)["own"]["metrics"]
    assert metrics["memory_usage_mb"] == pytest.approx(50, abs=0.01)
    assert metrics["power_consumption_w"] == pytest.approx(300, rel=0.1), "from the energy"
    assert metrics["gpu_utilization_percent"] == 97
    assert "nvmlDeviceGetMemoryInfo" in gpu.calls()[-1]
    assert case["warnings"] == [
        "The GPU was throttled by its power cap in 100% of the batches, down to 80% of its top "
        "clock."
    ]
    assert not gpu.compare(*arguments)["cases"][0].get("warnings")
