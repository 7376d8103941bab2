"""The stages of bench/gpu. A rehearsal takes tiny sizes, for a stand-in driver."""

import json
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from gpu_runs import Run, Stage, StageError
from runs import PROGRAM, ROOT, Json
from windows import LARGE

from kernels import SHAPES

PEERS = ROOT / "bench/plugins/gpu_peers.py"
OUT_OF_TIME = "ran out of time"

# In seconds. Less would all go to the final race.
SHORTEST_TUNING = 2


def faults_in(case: Json) -> str:
    return "; ".join(
        f"{one['impl']} is {one['status']}: {one['message']}"
        for one in case["results"]
        if one["status"] != "ok"
    )


def race(stage: Stage, title: str, *arguments: object) -> list[Json]:
    """The results of one case. If there are none, the report says why."""
    try:
        cases = stage.compare(*arguments)
    except StageError as error:
        stage.record(title, str(error), False)
        return []
    if not cases:
        stage.record(title, OUT_OF_TIME, None)
    elif faults := faults_in(cases[0]):
        stage.record(title, faults, False)
    else:
        return list(cases[0]["results"])
    return []


def check_command(stage: Stage) -> list[object]:
    command = [PROGRAM.parent / "gpu-check", PROGRAM.parent / "lib/opgauge/native_cuda.so"]
    return [*command, "add"] if stage.is_rehearsal else [*command]


def record_check(stage: Stage, title: str, done: Run) -> None:
    if done.status is None:
        stage.record(title, OUT_OF_TIME, None)
    else:
        is_right = done.status == 0 and ", 0 wrong" in done.output
        stage.record(title, done.last_words() or "said nothing", is_right)


def check_kernels(stage: Stage) -> None:
    record_check(stage, "every instance against the reference", stage.run(*check_command(stage)))
    image = "n=1,c=8,h=5,w=5,window=3,pad=1"
    for impl, op, shape, dtype in [
        ("cublas", "matmul", "16x24x8,trans=TN,batch=2,bias=1", "float32"),
        ("cudnn", "conv2d", f"{image},k=8,layout=nhwc,bias=1", "float16"),
        ("cudnn", "pool2d", image, "float32"),
        (str(ROOT / "examples/add.cu"), "add", "1000", "float32"),
    ]:
        title = f"{Path(impl).name}, {op}"
        if impl.endswith(".cu") and stage.is_rehearsal:
            stage.record(title, "NVIDIA's runtime takes no stand-in", None)
        elif race(stage, title, op, f"--shape={shape}", f"--dtype={dtype}", f"--impl={impl}"):
            stage.record(title, "right", True)


def sanitize(stage: Stage) -> None:
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    folders = f"{os.environ.get('PATH', os.defpath)}:{toolkit}/bin"
    program = shutil.which("compute-sanitizer", path=folders)
    if program is None:
        stage.record("compute-sanitizer", "is not installed", None)
        return
    tools = ["memcheck", "racecheck", "synccheck", "initcheck"]

    def under(tool: str) -> Run:
        return stage.run(program, f"--tool={tool}", "--error-exitcode=3", *check_command(stage))

    with ThreadPoolExecutor(len(tools)) as pool:
        for tool, done in zip(tools, pool.map(under, tools), strict=True):
            if "Device not supported" in done.output + done.errors:
                stage.record(tool, "refuses this device", None)
            else:
                record_check(stage, tool, done)


def race_identical_code(stage: Stage) -> None:
    """Starting a process costs more than its race, so each race has several verdicts."""
    sizes, labels = ([8], "abc") if stage.is_rehearsal else (list(range(256, 1536, 64)), "abcdef")
    cases = stage.compare(
        *("matmul", "--dtype=bfloat16", *(f"--shape={size}x{size}x{sizes[0]}" for size in sizes)),
        *(f"--impl={label}=native" for label in labels),
        max_time=0.5,
    )
    for faults in filter(None, map(faults_in, cases)):
        stage.record("identical code", faults, False)
    verdicts = Counter(one.get("verdict") for case in cases for one in case["results"][1:])
    count = verdicts.total() - verdicts[None]
    different = verdicts["faster"] + verdicts["slower"]
    is_complete = count == len(sizes) * (len(labels) - 1)
    stage.record(
        "identical code is called different at most 1 time in 100",
        f"{different} of {count} verdicts, and {verdicts['unclear']} unclear",
        False if different > 1 else True if is_complete else None,
    )


def peer_shapes(stage: Stage) -> dict[str, tuple[int, int]]:
    """Of float32. On an H100, each call takes over 100 µs."""
    shapes = {"matmul": (1536, 1536), "add": (8192, 4096), "copy": (16384, 16384)}
    return dict.fromkeys(shapes, (8, 8)) if stage.is_rehearsal else shapes


def by_do_bench(stage: Stage) -> dict[str, float]:
    """The milliseconds of each of `peer_shapes`, or nothing. They are measured once."""
    if stage.peer_times is None:
        stage.peer_times = {}
        done = stage.run(sys.executable, PEERS, json.dumps(peer_shapes(stage)))
        if done.status == 0:
            stage.peer_times = json.loads(done.output.splitlines()[-1])
        else:
            stage.record("do_bench", done.last_words(1) if done.status else OUT_OF_TIME, None)
    return stage.peer_times


def against_triton(stage: Stage) -> None:
    for op, theirs in by_do_bench(stage).items():
        if op == "copy":
            continue
        rows, columns = peer_shapes(stage)[op]
        shape = f"{rows}x{columns}" + (f"x{columns}" if op == "matmul" else "")
        title = f"{op} {shape} is within 2% of do_bench"
        impl = f"--impl={op}={PEERS}:{op}"
        for ours in race(stage, title, op, f"--shape={shape}", impl, "--cache-state=cold"):
            found = f"{ours['time_ms'] * 1e3:.1f} µs against {theirs * 1e3:.1f} µs"
            stage.record(title, found, abs(ours["time_ms"] / theirs - 1) <= 0.02)


def race_memory(stage: Stage) -> None:
    problems = [("add", "8192x4096"), ("pool2d", LARGE[0]), ("pool2d", f"{LARGE[2]},layout=nhwc")]
    if stage.is_rehearsal:
        problems = [("add", "8x8"), ("pool2d", "n=1,c=2,h=4,w=4,window=2")]
    rows, columns = peer_shapes(stage)["copy"]
    copy_ms = by_do_bench(stage).get("copy")
    copy = 2 * 4 * rows * columns / copy_ms / 1e6 if copy_ms else None
    for op, shape in problems:
        title = f"{op} {shape} reaches 85% of a copy's bandwidth"
        for ours in race(stage, title, op, f"--shape={shape}", "--impl=native"):
            rate = ours["bandwidth_gbs"]
            found = f"{rate:.4g} GB/s" + (f", {rate / copy:.0%} of {copy:.4g}" if copy else "")
            stage.record(title, found, rate >= 0.85 * copy if copy else None)


def tuned_ratio(stage: Stage, shape: str, tuning_seconds: float) -> tuple[float, str] | None:
    problem = ["matmul", "--dtype=bfloat16", f"--shape={shape}"]
    trials = 0
    if tuning_seconds >= SHORTEST_TUNING:
        budget = "2" if stage.is_rehearsal else f"{tuning_seconds:.0f}s"
        report = stage.opgauge("tune", *problem, f"--budget={budget}", max_time=1)
        trials = sum(len(run["trials"]) for run in report.get("runs", []))
    results = race(stage, f"matmul {shape}", *problem, "--impl=cublas", "--impl=native")
    if not results:
        return None
    ratio = results[1].get("speedup")
    if ratio is None:
        stage.record(f"matmul {shape}", "is too fast to measure", None)
        return None
    return ratio, f"{ratio:.2f}, at {results[1]['tflops']:.3g} TFLOP/s after {trials} trials"


def race_matmul(stage: Stage) -> None:
    """Each size is tuned for the time that the races of the later ones leave."""
    large, shapes = "4096x4096x4096", SHAPES["matmul"]
    if stage.is_rehearsal:
        large, shapes = "8x8x8", ["8x8x8"]
    if found := tuned_ratio(stage, large, stage.left() / 6):
        stage.record(f"tuned bfloat16 {large} reaches 0.9 of cuBLASLt", found[1], found[0] >= 0.9)
    overhead = 5.0  # A size's seconds besides its tuning budget. The first is a guess.
    ratios = []
    for done, shape in enumerate(shapes):
        left = stage.left()
        budget = left / (len(shapes) - done) - overhead
        if found := tuned_ratio(stage, shape, budget):
            ratios.append(found[0])
            stage.rows.append([f"matmul {shape}", found[1], ""])
        overhead = max(0, left - stage.left() - (budget if budget >= SHORTEST_TUNING else 0))
    found_mean = f"{geometric_mean(ratios):.2f}" if ratios else "nothing"
    stage.record(
        "those sizes reach 1.0 of cuBLASLt in geometric mean",
        f"{found_mean} over {len(ratios)} of {len(shapes)} sizes",
        geometric_mean(ratios) >= 1 if len(ratios) == len(shapes) else None,
    )


# With each one's share of the time. What one does not use goes to the later ones.
STAGES = {
    "check": (check_kernels, 55),
    "sanitize": (sanitize, 45),
    "triton": (against_triton, 65),
    "memory": (race_memory, 35),
    "identical": (race_identical_code, 85),
    "matmul": (race_matmul, 175),
}
