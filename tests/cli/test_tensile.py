"""The candidates and the files of `opgauge tensile`. The other tensile tests borrow its helpers."""

import csv
import io
import json
import math
import os
import re
import subprocess

import pytest
from conftest import ROOT, refuse_constant

BASE = {"ARCH": "gfx942", "DataType": "B", "TRANSA": "T", "Sizes": [[1000, 900, 1, 4096]]}
DEEP = [[64, 64, 1, 65536]]


def report(opgauge, *arguments):
    done = opgauge.run("tensile", "--format=json", *arguments)
    result = json.loads(done.stdout, parse_constant=refuse_constant)
    assert len(done.stderr.splitlines()) == len(result.get("warnings", []))
    return result


def settings_file(opgauge, **settings):
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in {**BASE, **settings}.items()]
    return opgauge.write("settings.yaml", "".join(lines))


def plan(opgauge, *options, **settings):
    return report(opgauge, settings_file(opgauge, **settings), *options)


def refusal(opgauge, *arguments):
    done = opgauge.run("tensile", *arguments, status=2)
    assert done.stdout == ""
    return done.stderr


def candidates(opgauge, **settings):
    return plan(opgauge, **settings)["sizes"][0]["candidates"]


def tiles_of(size):
    return [tuple(one["macro_tile"]) for one in size["candidates"]]


class TuningFile:
    """The parts of a file that we wrote, which has one line for each list and each entry."""

    def __init__(self, path):
        self.text = path.read_text()

        def loaded(text):
            return json.loads(re.sub(r"(?<![\w.])(\d?[A-Z]\w*)", r'"\1"', text))

        pairs = re.findall(r"^    - (\w+): (\[[^\[]*\])$", self.text, re.M)
        self.lists = {name: loaded(values) for name, values in pairs if name != "group_0"}
        self.weights = json.loads(dict(pairs).get("group_0", "[]"))
        self.entries = [loaded(one) for one in re.findall(r"- (\{.*\})$", self.text, re.M)]
        self.sizes = [loaded(one) for one in re.findall(r"- Exact: (.*)", self.text)]
        self.values = dict(re.findall(r"^ +(\w+): (.+)$", self.text, re.M))
        self.kernels = len(self.entries) * math.prod(map(len, self.lists.values()))


def files_of(opgauge, result):
    return [TuningFile(opgauge.folder / f) for f in result["files"] if f.endswith(".yaml")]


def written(opgauge, *options, **settings):
    return files_of(opgauge, plan(opgauge, "--output-dir=run", *options, **settings))


def test_the_contract(opgauge):
    sizes = [[864, 448, 1, 928], [16, 16, 1, 8192], [864, 448, 1, 928], [300, 70, 12, 64]]
    result = plan(opgauge, "--output-dir=run", Sizes=sizes)
    assert result["schema"] == "opgauge.tensile/1"
    assert [one["size"] for one in result["sizes"]] == [sizes[0], sizes[1], sizes[3]]
    assert sorted(result["files"]) == sorted(f"run/{f.name}" for f in opgauge.folder.glob("run/*"))
    assert len(result["sizes"][0]["candidates"]) == 16
    for size in result["sizes"]:
        assert len(set(tiles_of(size))) == len(size["candidates"])
        scores = [one["score"] for one in size["candidates"]]
        assert scores == sorted(scores, reverse=True)
        file = TuningFile(opgauge.folder / "run" / size["config"])
        assert size["size"] in file.sizes
        for one in size["candidates"]:
            m, n, _, blocks, along_m, tile_m, tile_n, waves_m, waves_n = one["mi"]
            sides = [m * along_m * tile_m * waves_m, n * blocks // along_m * tile_n * waves_n]
            assert one["macro_tile"] == sides
            assert one["mi"] in [entry["MatrixInstruction"] for entry in file.entries]
    files = files_of(opgauge, result)
    assert result["summary"]["kernels"] == sum(file.kernels for file in files)
    assert result["summary"]["timings"] == sum(file.kernels * len(file.sizes) for file in files)
    assert 0.9 < result["summary"]["saving_share"] < 1


def test_nothing_is_written_without_a_folder(opgauge):
    assert plan(opgauge)["files"] == []
    assert [file.name for file in opgauge.folder.iterdir()] == ["settings.yaml"]


def test_the_example_in_every_format(opgauge):
    example = ROOT / "examples" / "tensile_gfx942.yaml"
    text = opgauge.run("tensile", example, "--explain").stdout
    for words in ("4 sizes for gfx942", "tiles per CU", "granularity", "modelled", "by oversize"):
        assert words in text
    assert "| best tiles |" in opgauge.run("tensile", example, "--format=table").stdout
    rows = csv.DictReader(io.StringIO(opgauge.run("tensile", example, "--format=csv").stdout))
    assert [(int(row["mt0"]), int(row["mt1"])) for row in rows] == [
        tile for size in report(opgauge, example)["sizes"] for tile in tiles_of(size)
    ]


def test_the_explanation_accounts_for_every_tile(opgauge):
    result = plan(opgauge, "--explain", GRANTHRESHOLD=0.9, TILETHRESHOLD=0.9, MAX_MT0=128)
    size, problem_type = result["sizes"][0], result["problem_types"][0]
    removed = {one["cause"]: one["count"] for one in size["removed"]}
    assert set(removed) == {"GRANTHRESHOLD", "TILETHRESHOLD", "MAX_NUM_MI_PER_SIZE"}
    assert sum(removed.values()) + len(size["candidates"]) == problem_type["tiles"]
    assert "MAX_MT0" in [one["cause"] for one in problem_type["removed"]]
    for one in size["candidates"]:
        m, n = one["macro_tile"]
        fill = math.ceil(1000 / m) * math.ceil(900 / n) * one["gsu"] / 304
        used = 1000 * 900 / (math.ceil(1000 / m) * m * math.ceil(900 / n) * n)
        assert one["tiles_per_cu"] == pytest.approx(fill, rel=1e-3)
        assert one["granularity"] == pytest.approx(used * fill / math.ceil(fill), rel=1e-3)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"StreamK": True},
        {"ROCBLAS": True, "DataType": "I8", "TRANSA": "N", "TRANSB": "T"},
        {"ARCH": "gfx90a", "DataType": "D", "CUs": 1},
        {"ARCH": "gfx950", "DataType": "F8", "StreamK": True, "GA": True},
        {"ONLY_INCLUDE_MIs": {"B": [[4, 4, 4, 16]]}, "TRANSB": "T"},
        {"GRANTHRESHOLD": 1, "TILETHRESHOLD": 1, "TILETHRESHOLDSMALL": 1, "MIN_MT1": 256},
    ],
)
def test_no_size_comes_back_empty(opgauge, more):
    sides = (1, 3, 17, 5120, 2**31 - 1)
    sizes = [[m, n, b, k] for m in sides for n in sides for b, k in ((1, 1), (1, 5120), (m, n))]
    result = plan(opgauge, Sizes=sizes, **more)
    assert all(size["candidates"] for size in result["sizes"])
    assert all(one["kernels"] > 0 for size in result["sizes"] for one in size["candidates"])


def test_the_ranking_follows_the_size(opgauge):
    sizes = [[8192, 1, 1, 4096], [1, 8192, 1, 4096], [16384, 16384, 1, 8192], *DEEP]
    token, row, large, deep = (s["candidates"][0] for s in plan(opgauge, Sizes=sizes)["sizes"])
    assert token["macro_tile"][1] == row["macro_tile"][0] == 16
    assert min(large["macro_tile"]) >= 192
    assert large["gsu"] == 1 < deep["gsu"]


@pytest.mark.parametrize(("arch", "lds"), [("gfx942", 65536), ("gfx950", 163840)])
def test_no_written_kernel_overflows(opgauge, arch, lds):
    """By bounds that need no model. Too many accumulators used to fail only in testing."""
    sizes = [[8192, 8192, 1, 8192], *DEEP]
    files = written(opgauge, ARCH=arch, GA=True, Sizes=sizes, MAX_NUM_MI_PER_SIZE=700)
    entries = [entry for file in files for entry in file.entries]
    assert len(entries) > 1000
    for entry in entries:
        m, n, k, _, _, tile_m, tile_n, waves_m, waves_n = entry["MatrixInstruction"]
        depth, lsu = entry["DepthU"], entry.get("WorkGroup", [1, 1, 1])[2]
        buffer = (m * tile_m * waves_m + n * tile_n * waves_n) * depth * 2
        assert buffer * (2 - entry["1LDSBuffer"]) <= lds
        assert m * n * tile_m * tile_n / 64 < (256 if entry.get("MIArchVgpr") else 512)
        assert k * lsu <= depth <= entry.get("StaggerUStride", 256) / 2
        assert max(tile_m, tile_n) <= 32


@pytest.mark.parametrize("cap", [1, 5, 100, 3000])
@pytest.mark.parametrize("genetic", [False, True])
def test_files_stay_under_the_cap(opgauge, cap, genetic):
    sizes = [[m, 700, 1, 2048] for m in range(200, 6000, 400)]
    files = written(opgauge, Sizes=sizes, MAX_NUM_KERNELS_PER_CONFIG=cap, GA=genetic, CLUSTER="all")
    assert sorted(size for file in files for size in file.sizes) == sizes
    assert cap / 4 < max(file.kernels for file in files) <= cap


def test_a_tight_cap_keeps_the_tiles_and_says_so(opgauge):
    result = plan(opgauge, "--output-dir=run", MAX_NUM_KERNELS_PER_CONFIG=16)
    (file,) = files_of(opgauge, result)
    listed = [one["mi"] for one in result["sizes"][0]["candidates"]]
    assert [entry["MatrixInstruction"] for entry in file.entries] == listed
    assert "MAX_NUM_KERNELS_PER_CONFIG" in result["warnings"][0]


def test_like_sizes_share_a_file(opgauge):
    sizes = [[4096, 4096, 1, 4096], [16, 16, 1, 64], [4096, 4096, 1, 4160]]
    assert [file.sizes for file in written(opgauge, Sizes=sizes)] == [sizes[::2], sizes[1:2]]
    assert len(written(opgauge, Sizes=sizes, CLUSTER="size")) == 3
    result = plan(opgauge, "--output-dir=run", Sizes=sizes, CLUSTER="all")
    assert len(result["configs"]) == 1
    assert "2 tuning files of an earlier run" in result["warnings"][0]


def test_ductile_has_a_cost_for_each_entry(opgauge):
    (file,) = written(opgauge, GA=True)
    assert (file.values["Name"], file.values["soo"]) == ("Ductile", "false")
    assert len(file.weights) == len(file.entries)
    assert file.weights[0] == min(file.weights) == 1 < file.weights[-1]
    assert file.kernels >= 512
    (small,) = written(opgauge, GA=True, MAX_NUM_KERNELS_PER_CONFIG=100)
    assert int(small.values["pop_size"]) == small.kernels


def test_each_target_has_its_own_names(opgauge):
    (lite,) = written(opgauge)
    (classic,) = written(opgauge, ROCBLAS=True)
    for name in ("WorkGroupMappingXCC", "RotatingBufferSize", "LibraryType"):
        assert name in lite.text
        assert name not in classic.text
    assert classic.lists["EdgeType"] == ["ShiftPtr"]
    assert {"VectorWidth", "GlobalLoadVectorWidthA"} <= set(classic.entries[0])
    assert {entry["1LDSBuffer"] for entry in classic.entries} == {0}
    for target, name in (("hipblaslt-0.12", "F8"), ("tensilelite-2025", "F8N")):
        assert written(opgauge, "--target", target, DataType="F8")[0].values["DataType"] == name
    assert written(opgauge, ARCH="gfx950", DataType="F8")[0].values["DataType"] == "F8"


def test_the_default_target_is_the_oldest_that_will_do(opgauge):
    assert plan(opgauge, StreamK=True)["target"] == "hipblaslt-0.12"
    assert plan(opgauge, StreamK=True, DataType="F8")["target"] == "tensilelite-2025"
    assert plan(opgauge, StreamK=True, EPILOGUES=True)["target"] == "tensilelite-2025"
    assert plan(opgauge, GA=True)["target"] == "tensilelite-ductile"
    old = plan(opgauge, "--target=hipblaslt-0.12", StreamK=True, GA=True, DataType="F8")
    assert [warning.split(":")[0] for warning in old["warnings"]] == ["GA", "StreamK"]
    assert not old["genetic"]
    assert old["sizes"][0]["candidates"][0]["stream_k"] == 0


def test_device_memory_is_estimated_and_warned_of(opgauge):
    result = plan(opgauge, Sizes=[[60000, 50000, 1, 100]], DEVICE_MEMORY_GIB=12)
    tensors = 2 * (60000 * 100 + 50000 * 100 + 2 * 60000 * 50000)
    assert result["sizes"][0]["device_memory_bytes"] == tensors + (128 + 1024) * 2**20
    assert "[60000, 50000, 1, 100] needs 12.3 GiB" in result["warnings"][0]
    assert plan(opgauge, Sizes=[[40000, 50000, 1, 100]], DEVICE_MEMORY_GIB=12)["warnings"] == []


def test_validation_is_offered_for_two_billion_results(opgauge):
    sizes = [[8192, 8192, 32, 128]]
    assert "--validate" in plan(opgauge, Sizes=sizes)["warnings"][0]
    assert plan(opgauge, "--validate", Sizes=sizes)["warnings"] == []
    counts = [
        files[0].values["NumElementsToValidate"]
        for files in (
            written(opgauge),
            written(opgauge, "--validate"),
            written(opgauge, NumElementsToValidate=-1),
        )
    ]
    assert counts == ["0", "1024", "-1"]


def test_the_scripts_run_resume_and_keep_text_as_text(opgauge):
    build = "my 'build' $(touch x) `touch y`"
    folder = opgauge.folder / "a run"
    sizes = [[16, 16, 1, 64], [4096, 4096, 1, 4096]]
    plan(opgauge, "--output-dir", folder, BUILD_DIR=build, Sizes=sizes)
    fake = """\
        #!/bin/sh
        echo "${1##*/} $3" >> "$CALLS"
        case $3 in --client-build-path=*) mkdir "${3#*=}"; touch "${3#*=}/tensile_client" ;; esac
        [ "${1##*/}" != "$FAILING" ]
    """
    (opgauge.folder / opgauge.write("lite/Tensile/bin/Tensile", fake)).chmod(0o755)
    calls = opgauge.folder / "calls"
    for failing, status in (("BBS_TN_0.yaml", 1), ("", 0)):
        env = {**os.environ, "TENSILE_DIR": "lite", "CALLS": str(calls), "FAILING": failing}
        env.pop("BUILD_DIR", None)
        done = subprocess.run([folder / "run_all.sh"], cwd=opgauge.folder, env=env, check=False)
        assert done.returncode == status
    built = opgauge.folder / "lite" / build
    assert calls.read_text().splitlines() == [
        f"BBS_TN_0.yaml --client-build-path={built}",
        f"BBS_TN_1.yaml --prebuilt-client={built}/tensile_client",
        f"BBS_TN_0.yaml --prebuilt-client={built}/tensile_client",
    ]
    assert not list(opgauge.folder.rglob("[xy]"))


def test_files_are_written_all_or_none(opgauge):
    (opgauge.folder / "run/run.sh").mkdir(parents=True)
    assert "run/run.sh" in refusal(opgauge, settings_file(opgauge), "--output-dir=run")
    assert [file.name for file in (opgauge.folder / "run").iterdir()] == ["run.sh"]
    own = opgauge.write("HHS_NN_0.yaml", "ARCH: gfx942\n")
    assert "would be overwritten" in refusal(opgauge, own, "--output-dir=.")
    assert (opgauge.folder / own).read_text() == "ARCH: gfx942\n"


def test_a_prior_of_ones_own(opgauge):
    prior = opgauge.write("prior.yaml", "terms: {slowdown: -1}\ntiles: {48: {80: 50}}\n")
    first, *rest = plan(opgauge, "--prior", prior)["sizes"][0]["candidates"]
    assert first["macro_tile"] == [48, 80]
    assert [one["modelled_us"] for one in rest] == sorted(one["modelled_us"] for one in rest)
    opgauge.write(prior, "terms:\n  slowdwn: 1\n")
    assert "prior.yaml: line 2" in refusal(opgauge, "settings.yaml", "--prior", prior)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage"),
        (["results"], "usage"),
        (["check"], "usage"),
        (["settings.yaml", "more.yaml"], "'more.yaml' is one too many"),
        (["settings.yaml", "--top=3"], "--top needs --from"),
        (["settings.yaml", "--arch=gfx943"], "did you mean 'gfx942'"),
        (["settings.yaml", "--target=tensile"], "unknown target"),
        (["results", "settings.yaml", "--explain"], "--explain does not go with"),
        (["absent.yaml"], "cannot read 'absent.yaml'"),
    ],
)
def test_bad_usage(opgauge, arguments, message):
    settings_file(opgauge)
    assert message in refusal(opgauge, *arguments)
