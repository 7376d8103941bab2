"""--device, on a scripted asynchronous accelerator and stand-ins for the vendors' meters."""

import os
import subprocess

import pytest
from conftest import ROOT, functions, needs_python, statuses

pytestmark = needs_python

KERNELS = """
    import torch
    from torch_npu import launch

    def queued(a, b, out, stream="own"):
        launch(1e-3, lambda: torch.add(a, b, out=out), stream)

    def aside(a, b, out):
        queued(a, b, out, "side")

    def spoils(a, b, out):
        launch(1e-3, lambda: out.copy_(a.add_(b)))

    def brief(a, b, out):
        launch(1e-5, lambda: torch.add(a, b, out=out))
    """


@pytest.fixture
def scripted(opgauge):
    opgauge.env["PYTHONPATH"] = f"{ROOT}/tests/cli/scripted:{opgauge.folder}/site"
    opgauge.write("kernels.py", KERNELS)
    return opgauge


def race(opgauge, *names, more=(), **options):
    return opgauge.race_add(
        more=["--device=npu", *functions("kernels.py", *names), *more], **options
    )


def test_the_work_is_timed_and_not_its_launch(scripted):
    results = race(scripted, "queued", "aside", "spoils", more=["--impl=native"], status=1)
    assert results["queued"]["time_ms"] == pytest.approx(1, rel=0.05), "by the scripted events"
    found = statuses(results)
    assert "work is left to another stream" in found["aside"]
    assert found["spoils"] == "wrong: changed its input a"
    assert found["native"] == "unsupported: runs only with --device cpu"
    assert race(scripted, "queued", more=["--timer=wall_time"])["queued"]["min_ms"] >= 1


@pytest.mark.parametrize("on", [True, False])
def test_sync_gpu_and_pin_memory(scripted, on):
    scripted.write("opgauge.yaml", f"advanced: {{sync_gpu: {on}, pin_memory: {on}}}")
    assert statuses(race(scripted, "brief")) == {"brief": "ok"}
    assert (scripted.folder / "pinned").exists() == on
    assert (scripted.folder / "queued").exists() != on


def test_an_own_operator_on_given_values(scripted):
    import numpy as np

    np.save(scripted.folder / "x.npy", np.linspace(-1, 1, 50, dtype=np.float32))
    arguments = [
        "--reference=torch:add",
        "--input=x.npy",
        "--input=50",
        "--device=npu",
        "--cache-state=cold",
    ]
    assert set(
        statuses(scripted.race(*arguments, "--impl=kernels.py:queued", "--impl=torch:add")).values()
    ) == {"ok"}


def test_a_device_that_is_absent_or_cannot_be_synchronised_is_refused(scripted):
    def refusal(device, **env):
        arguments = ["compare", "add", "--impl=torch", f"--device={device}"]
        return scripted.run(*arguments, env=env, status=2).stderr

    assert "it cannot be synchronised" in refusal("npu", SCRIPTED_NO_SYNC="1")
    assert "finds no such device" in refusal(
        "cuda", CUDA_VISIBLE_DEVICES="", HIP_VISIBLE_DEVICES=""
    )
    assert "unknown device 'mps'" in refusal("mps")


DCMI = """
int dcmi_init(void) { return 0; }
int dcmi_get_card_list(int* count, int* cards, int room) {
  *count = 2, cards[0] = 4, cards[1] = 6;
  return 0;
}
int dcmi_get_device_num_in_card(int card, int* chips) { *chips = 2; return 0; }
int dcmi_get_device_power_info(int card, int chip, int* tenths) {
  *tenths = 1000 * card + 5 * chip;
  return 0;
}
int dcmi_get_device_utilization_rate(int card, int chip, int unit, unsigned* rate) { return -8255; }
"""
NVML = """
#include <string.h>
int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetHandleByUUID(const char* uuid, void** card) { return strcmp(uuid, "GPU-abc"); }
int nvmlDeviceGetPowerUsage(void* card, unsigned* milliwatts) { *milliwatts = 250000; return 0; }
int nvmlDeviceGetUtilizationRates(void* card, unsigned* rates) { *rates = 93; return 0; }
"""
AMD_SMI = """#!/bin/sh
echo '{"gpu_data": [{"usage": {"gfx_activity": {"value": 87}},
  "power": {"socket_power": "N/A", "average_socket_power": 410}}]}'
"""


@pytest.mark.parametrize(
    ("device", "env", "watts", "percent"),
    [
        ("npu", {"ASCEND_RT_VISIBLE_DEVICES": "3"}, 600.5, None),
        ("cuda", {}, 250, 93),
        ("cuda", {"SCRIPTED_HIP": "7.0"}, 410, 87),
    ],
)
def test_each_vendors_meters(scripted, device, env, watts, percent):
    folder = scripted.folder
    for library, source in {"libdcmi.so": DCMI, "libnvidia-ml.so.1": NVML}.items():
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / library],
            input=source,
            text=True,
            check=True,
        )
    (folder / scripted.write("amd-smi", AMD_SMI)).chmod(0o755)
    scripted.write("site/sitecustomize.py", "import torch_npu")
    env = env | {
        "SCRIPTED_KIND": device,
        "LD_LIBRARY_PATH": str(folder),
        "PATH": f"{folder}:{os.environ['PATH']}",
    }
    more = [f"--device={device}", "--meters=power_consumption_w,npu_utilization_percent"]
    result = race(scripted, "queued", more=more, env=env)["queued"]
    assert result["metrics"]["power_consumption_w"] == pytest.approx(watts)
    assert result["metrics"].get("npu_utilization_percent") == percent
    if percent is None:
        assert "returned -8255" in result["metrics_absent"]["npu_utilization_percent"]
