"""PyTorch's traces: what users of other tools reported, and the timeline."""

import gzip
import json
import random

import pytest
from profiles import (
    analyze,
    call,
    caveats,
    event,
    findings,
    kernel,
    keyed,
    operator,
    step,
    trace_text,
    write,
    write_trace,
)

TWO = [kernel("first", 0, 10), kernel("second", 20, 10)]


def causes(analysis):
    return analysis["devices"][0]["idle_by_cause_us"]


def test_a_trace_without_a_rank_or_copies(opgauge):
    found = analyze(opgauge, write_trace(opgauge, [kernel("only", 5, 10)]))
    assert [(one["rank"], one["executions"]) for one in found["devices"]] == [(None, 1)]
    assert (found["copies"], found["breakdown"]["copies_us"], found["trust"]) == ([], 0, [])


def test_the_last_step_counts(opgauge):
    events = [step(1, 0, 100), kernel("a", 10, 5), step(2, 100, 100), kernel("a", 110, 7)]
    [device] = analyze(opgauge, write_trace(opgauge, events))["devices"]
    assert [(one["id"], one["total_us"]) for one in device["steps"]] == [(1, 5), (2, 7)]


def test_bare_backslashes_stay_text(opgauge):
    text = trace_text([*TWO, kernel("PATH", 40, 1)]).replace("PATH", r"torch\nn\cuda\x.py")
    found = analyze(opgauge, write(opgauge, "t.json", text))
    assert r"torch\nn\cuda\x.py" in keyed(found["operators"], "name")
    assert caveats(found)["mended-json"]["places"][0].startswith("line 4,")


@pytest.mark.parametrize(
    "name", ['say "hi"\nthere', 'say "hi" there', 'one " quote', 'f(["a", "b"], {"k": 1})']
)
@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("padding", [0, 3000])
def test_an_unescaped_name_costs_only_its_event(opgauge, name, position, padding):
    events = [*TWO]
    events.insert(
        position, json.dumps(event("python_function", "NAME", 12, 1)).replace("NAME", name)
    )
    filler = [event("python_function", "frame", 0, 1)] * padding
    found = analyze(opgauge, write_trace(opgauge, filler + events + filler, traceName="x"))
    assert (found["executions"], found["skipped_records"]) == (2, 1)
    [place] = caveats(found)["skipped-records"]["places"]
    assert place.startswith(f"line {2 + padding + position},")


def test_bytes_that_are_not_utf8(opgauge):
    text = trace_text(TWO).encode().replace(b"first", b"fi\xffrst")
    found = analyze(opgauge, write(opgauge, "t.json", text))
    assert set(keyed(found["operators"], "name")) == {"fi\ufffdrst", "second"}


def test_infinite_arguments_and_a_missing_duration(opgauge):
    lacking = {key: value for key, value in kernel("c", 50, 1).items() if key != "dur"}
    text = trace_text([kernel("a", 0, 1, bytes="RATE"), lacking, *TWO]).replace('"RATE"', "inf")
    found = analyze(opgauge, write(opgauge, "t.json", text))
    assert found["executions"] == 3
    assert caveats(found)["skipped-records"]["places"][0].startswith("line 3,")


def test_a_kernel_that_runs_past_its_successors_is_suspect(opgauge):
    name = write_trace(opgauge, [kernel("giant", 0, 1e6), kernel("b", 10, 5), kernel("c", 20, 5)])
    found = analyze(opgauge, name)
    assert caveats(found)["impossible-overlap"]["count"] == 1
    assert found["operators"][0]["suspect"]
    text = opgauge.run("analyze", name).stdout
    assert text.index("Warning") < text.index("giant  ")


def test_empty_steps_and_one_giant_kernel(opgauge):
    events = [step(n, 1000 * n, 1000) for n in range(3)] + [kernel("volta_sgemm", 10, 900)]
    found = analyze(opgauge, write_trace(opgauge, events))
    assert caveats(found)["empty-steps"]["message"].startswith("The capture looks broken")
    assert found["findings"] == []
    assert "float32_gemm" in keyed(found["rules_withheld"], "rule")


def test_idle_time_under_graph_replay_is_qualified(opgauge):
    kernels = [kernel("k", 100 + 60 * n, 40, correlation=9) for n in range(30)]
    found = analyze(opgauge, write_trace(opgauge, [call(0, 9, "cudaGraphLaunch"), *kernels]))
    assert causes(found) == {"graph": 29 * 20}
    assert "graph replay" in findings(found)["idle_gaps"]["qualifications"][0]


def test_copying_is_not_idle(opgauge):
    copy = event("gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 10, 80, 7, device=0)
    found = analyze(opgauge, write_trace(opgauge, [kernel("a", 0, 10), copy, kernel("a", 90, 10)]))
    assert [found["breakdown"][f"{one}_us"] for one in ("idle", "copies", "compute")] == [0, 80, 20]
    assert findings(found)["copies"]["recoverable_us"] == 72


def test_calls_that_launch_no_kernel_or_two(opgauge):
    shapes = [[1000, 1000], [1000, 1000]]
    events = [operator("aten::view", 0, 5, shapes), operator("aten::mm", 10, 20, shapes)]
    events += [call(12, 1), call(20, 2)]
    events += [
        kernel("gemm", 50, 750, correlation=1),
        kernel("sum_splits", 800, 250, correlation=2),
    ]
    [shape] = analyze(opgauge, write_trace(opgauge, events))["shapes"]
    assert (shape["name"], shape["count"], shape["tflops"]) == ("aten::mm", 1, 2)


def test_no_kernel_ran_is_not_profiling_failed(opgauge):
    ran_nothing = [operator("aten::view", 0, 5, [[4]])]
    assert list(caveats(analyze(opgauge, write_trace(opgauge, ran_nothing)))) == ["no-kernels"]
    lost = analyze(opgauge, write_trace(opgauge, [*ran_nothing, call(1, 1)]))
    assert list(caveats(lost)) == ["profiling-failed"]
    assert "profiler failed" in opgauge.run("analyze", write(opgauge, "e.csv", ""), status=2).stderr


def test_ranks_are_matched_without_their_ids_or_clocks(opgauge):
    for rank, (compute, wait) in enumerate([(100, 400), (500, 0), (100, 400)]):
        clock, own_id = 10_000 * rank, {"External id": 17 * rank}
        reduce = kernel("ncclDevKernel_AllReduce", clock + compute, wait + 50, **own_id)
        events = [kernel("work", clock, compute), reduce]
        write_trace(opgauge, events, f"run/worker{rank}.json", distributedInfo={"rank": rank})
    write(opgauge, "run/notes.txt", "no profile")
    found = analyze(opgauge, "run")
    assert found["executions"] == 6
    assert [(one["label"], one["peer_wait_us"], one["straggler"]) for one in found["devices"]] == [
        ("rank 0", 400, False),
        ("rank 1", 0, True),
        ("rank 2", 400, False),
    ]
    assert "Straggler: rank 1" in opgauge.run("analyze", "run").stdout


def test_each_gap_has_its_cause(opgauge):
    events = [call(0, 1), kernel("a", 5, 100, correlation=1)]
    events += [
        call(10, 2, "cudaStreamSynchronize", 97),
        call(130, 3),
        kernel("b", 135, 10, correlation=3),
    ]
    events += [call(300, 4), call(303, 5), kernel("c", 305, 50, correlation=4)]
    events += [kernel("d", 358, 10, correlation=5), call(370, 6, "cudaMalloc", 500), call(875, 7)]
    events += [
        kernel("e", 880, 10, correlation=7),
        call(2000, 8),
        kernel("f", 2005, 1, correlation=8),
    ]
    events += [event("user_annotation", "enumerate(DataLoader)#__next__", 900, 1000)]
    found = analyze(opgauge, write_trace(opgauge, events))
    assert causes(found) == {
        "sync": 30,
        "late launch": 160,
        "queued": 3,
        "allocation": 512,
        "data loading": 1115,
    }
    assert list(findings(found)) == ["data_loading", "allocation", "launch_bound", "host_sync"]


def test_the_breakdown_agrees_with_a_count_of_microseconds(opgauge):
    chance = random.Random(5)
    kinds = [("kernel", "k"), ("kernel", "ncclKernel"), ("gpu_memcpy", "Memcpy DtoD")]
    busy, events = [set(), set(), set()], []
    for stream in range(60):
        kind, start, length = chance.randrange(3), chance.randrange(2000), chance.randrange(1, 80)
        events.append(event(*kinds[kind], start, length, stream, device=0))
        busy[kind] |= set(range(start, start + length))
    compute, communication, copies = busy
    everything = compute | communication | copies
    span = max(everything) + 1 - min(everything)
    assert analyze(opgauge, write_trace(opgauge, events))["breakdown"] == {
        "span_us": span,
        "compute_us": len(compute),
        "communication_exposed_us": len(communication - compute),
        "communication_hidden_us": len(communication & compute),
        "copies_us": len(copies - compute - communication),
        "copies_hidden_us": len(copies & (compute | communication)),
        "idle_us": span - len(everything),
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True).encode(),
        lambda text: json.dumps(json.loads(text), separators=(",", ":")).encode(),
        lambda text: json.dumps(json.loads(text)["traceEvents"]).encode(),
        lambda text: text.replace("\n]", ",\n]").encode(),
    ],
)
def test_a_long_trace_however_it_is_saved(opgauge, save):
    events = [kernel('a},{"ph"', 2 * n, 1.001, nested=[{"x": 1}, {"x": 2}]) for n in range(5000)]
    text = trace_text(events, deviceProperties=[{"id": 0, "name": "a"}, {"id": 1, "name": "b"}])
    found = analyze(opgauge, write(opgauge, "saved", save(text)))
    assert (found["executions"], found["total_us"], found["trust"]) == (5000, 5005, [])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_trace_that_breaks_off_gives_its_start(opgauge, pack):
    whole = pack(trace_text([kernel(f"k{n}", 2 * n, 1) for n in range(3000)]).encode())
    found = analyze(opgauge, write(opgauge, "t.json", whole[: len(whole) // 2]))
    assert 1000 < found["executions"] < 2000
    assert "cut-short" in caveats(found)
    write(opgauge, "whole.json", whole)
    done = opgauge.run("diff", "whole.json", "t.json", "--fail-if-slower", status=2)
    assert "cannot gate on 't.json'" in done.stderr


def test_a_known_chip_gives_the_roofline(opgauge):
    events = [operator("aten::mm", 0, 9, [[4096, 4096]] * 2, "c10::BFloat16"), call(1, 1)]
    events += [kernel("gemm", 10, 2 * 4096**3 / 78e6, correlation=1)]
    chips = [{"id": 0, "name": "NVIDIA A100-SXM4-80GB"}]
    name = write_trace(opgauge, events, deviceProperties=chips)
    found = analyze(opgauge, name)
    assert found["shapes"][0]["roofline_share"] == pytest.approx(0.25)
    assert "A100 80GB peaks at 312 TFLOP/s" in findings(found)["low_flops"]["evidence"]
    given = analyze(opgauge, name, "--chip=float16=100,gbs=1000")
    assert given["shapes"][0]["roofline_share"] == pytest.approx(0.78)
    assert "did you mean 'H100'" in opgauge.run("analyze", name, "--chip=H10", status=2).stderr


@pytest.mark.parametrize(
    ("rule", "name", "launch"),
    [
        ("unaligned_gemm", "cutlass_80_tensorop_s1688gemm_64x64_nn_align1", {}),
        (None, "cutlass_80_tensorop_i16832gemm_64x64_nn_align16", {}),
        ("float32_gemm", "ampere_sgemm_128x64_nn", {}),
        ("low_occupancy", "mine", {"grid": [4000, 1, 1], "est. achieved occupancy %": 12}),
        ("small_grid", "mine", {"grid": [2, 2, 1]}),
        ("partial_wave", "mine", {"grid": [220], "block": [1024], "registers per thread": 32}),
    ],
)
def test_rules_about_one_kernel(opgauge, rule, name, launch):
    chip = {"name": "NVIDIA X", "numSms": 100, "maxThreadsPerMultiprocessor": 2048}
    path = write_trace(opgauge, [kernel(name, 0, 100, **launch)], deviceProperties=[chip])
    assert list(findings(analyze(opgauge, path))) == ([rule] if rule else [])


def test_a_cpu_trace_is_reported_by_self_time(opgauge):
    events = []
    for start in range(0, 1000, 100):
        events += [
            operator("aten::contiguous", start, 40, [[64]]),
            operator("aten::copy_", start + 5, 30, [[64]]),
        ]
        events += [
            operator("aten::add", start + 40, 25, [[64]]),
            operator("aten::relu", start + 70, 20, [[64]]),
        ]
    found = analyze(opgauge, write_trace(opgauge, events))
    assert (found["executions"], found["source"]["vendor"]) == (0, "cpu")
    assert [one["total_us"] for one in found["host_operators"]] == [300, 250, 200, 100]
    assert list(findings(found)) == ["layout_conversion", "fusible_sequence"]


@pytest.mark.parametrize(
    ("name", "rule"), [("aten::mm", "low_flops"), ("aten::add", "low_bandwidth")]
)
def test_the_slowest_of_its_size_is_not_its_own_roof(opgauge, name, rule):
    events = [
        operator(name, 0, 9000, [[1024, 1024]] * 2),
        operator(name, 9000, 900, [[1, 1024, 1024]] * 2),
    ]
    found = analyze(opgauge, write_trace(opgauge, events))
    assert [one["roofline_share"] for one in found["shapes"]] == pytest.approx([0.1, 1])
    assert list(findings(found)) == [rule]
