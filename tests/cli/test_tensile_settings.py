"""Every key of a settings file takes effect, and a bad file is told why."""

from math import prod

import pytest
from test_tensile import DEEP, candidates, plan, refusal, report, settings_file, tiles_of, written

PLAIN = [[1000, 900, 1, 512]]
SPLIT = [[128, 128, 1, 65536]]
SMALL_GRID = {"GRID": True, "GRID_DENSITY": 5, "CUs": 4, "MAX_NUM_MI_PER_SIZE": 1}


def sizes_of(result):
    return [one["size"] for one in result["sizes"]]


def test_the_architecture_has_three_sources(opgauge):
    named = opgauge.write("config_GFX950.yaml", "DataType: H\n")
    keyed = opgauge.write("keyed_gfx950.yaml", "ARCH: gfx90a\n")
    assert report(opgauge, named)["architecture"] == "gfx950"
    assert report(opgauge, keyed)["architecture"] == "gfx90a"
    given = report(opgauge, keyed, "--arch=MI300A")
    assert (given["architecture"], given["compute_units"], given["chiplets"]) == ("gfx942", 228, 6)
    for name in ("plain.yaml", "gfx942_to_gfx950.yaml"):
        assert "--arch" in refusal(opgauge, opgauge.write(name, "DataType: H\n"))


def test_a_single_size(opgauge):
    assert sizes_of(plan(opgauge, Sizes=None)) == [[128, 128, 1, 128]]
    assert sizes_of(plan(opgauge, Sizes=None, m_dim=1, n_dim=2, k_dim=3, b_dim=4)) == [[1, 2, 4, 3]]
    assert sizes_of(plan(opgauge, Sizes=[5, 6, 7, 8], m_dim=1)) == [[5, 6, 7, 8]]


def test_the_grid_and_its_keys(opgauge):
    def grid(**more):
        return sizes_of(plan(opgauge, **{**SMALL_GRID, **more}))

    whole = grid()
    assert {size[3] for size in whole} == {256, 1024, 4096, 8192, 16384}
    assert max(size[1] for size in whole) < 1024 <= max(s[1] for s in grid(CUs=7))
    assert len(grid(GRID_DENSITY=3)) > len(whole) > len(grid(GRID_BOUNDARY_MT=[64, 64]))
    assert {tuple(s[2:]) for s in grid(GRID_BOUNDARY_K_LEVELS=[77], b_dim=3)} == {(3, 77)}
    assert grid(K_dim_large_threshold=4096) == [size for size in whole if size[3] <= 4096]
    assert grid(MaxArrayWidthByte=1024) == [size for size in whole if max(size) * 2 <= 1024]
    assert written(opgauge, **SMALL_GRID)[0].values["LibraryType"] == "GridBased"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("H", "H H S true"),
        ("bf16", "B B S true"),
        ("S", "S S S false"),
        ("X", "S S S false"),
        ("D", "D D D false"),
        ("C", "C C C false"),
        ("Z", "Z Z Z false"),
        ("I8", "I8 I I true"),
        ("F8", "F8 F8 S true"),
        ("B8", "B8 B8 S true"),
        ("F8B8", "F8B8 B8 S true"),
    ],
)
def test_every_type(opgauge, given, expected):
    for arch in ("gfx942", "gfx950"):
        values = written(opgauge, ARCH=arch, DataType=given)[0].values
        names = ("DataType", "DestDataType", "ComputeDataType", "HighPrecisionAccumulate")
        assert " ".join(values[name] for name in names) == expected
        assert ("F32XdlMathOp" in values) == (given == "X")


def test_types_transposes_and_epilogues(opgauge):
    values = written(opgauge, DataType="I8", DestDataType="H", ComputeDataType="S")[0].values
    assert (values["DestDataType"], values["ComputeDataType"]) == ("H", "S")
    values = written(opgauge, DataType="Z", ROCBLAS=True, TRANSA="n", TRANSB="C")[0].values
    assert (values["TransposeA"], values["TransposeB"]) == ("false", "true")
    assert values["ComplexConjugateB"] == "true"
    assert "fail to build" in plan(opgauge, DataType="Z")["warnings"][0]
    (file,) = written(opgauge, DataType="F8", DestDataType="B", EPILOGUES=True)
    assert (file.values["UseScaleAB"], file.lists["BiasTypeArgs"]) == ("Scalar", ["B"])
    assert written(opgauge, DataType="H", DataTypeB="F8")[0].values["DataTypeB"] == "F8"
    assert "UseBias" not in written(opgauge, DataType="I8", EPILOGUES=True)[0].text


def test_stream_k(opgauge):
    (file,) = written(opgauge, StreamK=True, Sizes=DEEP)
    assert (file.lists["StreamK"], file.lists["UseSgprForGRO"]) == ([3], [0])
    assert "GlobalSplitU" not in file.text
    assert {prod(entry["MatrixInstruction"][7:]) for entry in file.entries} == {4}
    later = candidates(opgauge, ARCH="gfx950", StreamK=True, Sizes=DEEP)
    assert min(prod(one["mi"][7:]) for one in later) < 4


def test_compute_units_and_chiplets(opgauge):
    few, many = (candidates(opgauge, CUs=count)[0]["macro_tile"] for count in (20, 304))
    assert few[0] * few[1] > many[0] * many[1]
    assert written(opgauge, XCC=4)[0].lists["WorkGroupMappingXCC"] == [4, 1]
    assert written(opgauge, XCC=6, StreamK=True)[0].lists["StreamKXCCMapping"] == [6, 0]
    assert written(opgauge, XCC=1)[0].lists["WorkGroupMappingXCC"] == [1]


def test_heuristics_shorten_the_lists(opgauge):
    short, wide = (written(opgauge, GA=True, USE_HEURISTICS=on)[0] for on in (True, False))
    assert len(wide.entries) > len(short.entries)
    assert len(wide.lists["WorkGroupMapping"]) > len(short.lists["WorkGroupMapping"])
    assert "needs 'GA: True'" in plan(opgauge, USE_HEURISTICS=False)["warnings"][0]


def test_one_kernel_for_all_sizes(opgauge):
    settings = {"GA": True, "MACROTILE_OPT": True, "Sizes": [*DEEP, [4096, 4096, 1, 512]]}
    first, second = plan(opgauge, **settings)["sizes"]
    assert tiles_of(first) == tiles_of(second)
    (file,) = written(opgauge, MT_DU=[128, 64, 32], **settings)
    assert file.values["soo"] == "true"
    assert {entry["DepthU"] for entry in file.entries} == {32}
    fixed = candidates(opgauge, MT_DU=[128, 64, 32])
    assert {tuple(one["macro_tile"]) for one in fixed} == {(128, 64)}
    assert len({tuple(one["mi"]) for one in fixed}) == len(fixed) > 3


@pytest.mark.parametrize(
    ("key", "value", "holds"),
    [
        ("MIN_MT0", 64, lambda one: one["macro_tile"][0] >= 64),
        ("MAX_MT0", 32, lambda one: one["macro_tile"][0] <= 32),
        ("MIN_MT1", 64, lambda one: one["macro_tile"][1] >= 64),
        ("MAX_MT1", 32, lambda one: one["macro_tile"][1] <= 32),
        ("LIST_OF_MT_MAX_SIZE", {"B": 1024, "H": 1}, lambda one: prod(one["macro_tile"]) <= 1024),
        ("LIST_OF_WAVEs_TO_INCLUDE", [[1, 4]], lambda one: one["mi"][7:] == [1, 4]),
        ("ONLY_INCLUDE_MIs", {"B": [[32, 32, 8, 1]]}, lambda one: one["mi"][:3] == [32, 32, 8]),
        ("MaxGSU", 3, lambda one: one["gsu"] <= 3),
        ("MinKGSU", 16384, lambda one: one["gsu"] <= 4),
        ("LSUTHRESHOLD", 0, lambda one: one["lsu"] == 1),
        ("GRANTHRESHOLD", 0.9, lambda one: one["granularity"] >= 0.8),
        ("TILETHRESHOLD", 0.95, lambda one: one["tiles_per_cu"] >= 0.95),
    ],
)
def test_a_limit_holds_only_when_given(opgauge, key, value, holds):
    sizes = {"LSUTHRESHOLD": DEEP, "GRANTHRESHOLD": PLAIN, "TILETHRESHOLD": PLAIN}.get(key, SPLIT)
    assert not all(map(holds, candidates(opgauge, Sizes=sizes)))
    assert all(map(holds, candidates(opgauge, Sizes=sizes, **{key: value})))


def test_the_threshold_for_small_sizes(opgauge):
    sizes = [[256, 64, 1, 64]]
    every = [
        one["tiles_per_cu"] for one in candidates(opgauge, Sizes=sizes, MAX_NUM_MI_PER_SIZE=99)
    ]
    kept = [one["tiles_per_cu"] for one in candidates(opgauge, Sizes=sizes, TILETHRESHOLDSMALL=0.4)]
    assert kept == [fill for fill in every if fill >= 0.4 * max(every)] != every


def test_limits_reach_every_written_kernel(opgauge):
    (file,) = written(opgauge, Sizes=DEEP, GA=True, MaxGSU=5, LSUTHRESHOLD=0, MAX_NUM_MI_PER_SIZE=3)
    assert max(entry.get("GlobalSplitU", 1) for entry in file.entries) == 5
    assert "WorkGroup:" not in file.text
    assert len({tuple(entry["MatrixInstruction"]) for entry in file.entries}) == 3


def test_missing_instructions_are_dropped(opgauge):
    result = plan(opgauge, ONLY_INCLUDE_MIs={"B": [[16, 16, 32, 1], [32, 32, 8, 1]]})
    assert result["warnings"] == [
        "ONLY_INCLUDE_MIs: dropped [16, 16, 32, 1], which gfx942 lacks for B"
    ]
    assert {one["mi"][0] for one in result["sizes"][0]["candidates"]} == {32}
    result = plan(opgauge, ONLY_INCLUDE_MIs={"B": [[4, 4, 4, 16], [16, 16, 32, 1]]})
    assert "using its [16, 16, 16, 1] and [32, 32, 8, 1]" in result["warnings"][0]
    assert result["sizes"][0]["candidates"][0]["mi"][:4] == [16, 16, 16, 1]


CLEAN = "ARCH: gfx942\nDataType: B\nCUs: 80\nSizes:\n  - [100, 200, 1, 300]\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.lower().encode(),
        CLEAN.replace("80", "80.0").replace("200", "2e2").replace("300", "3_00").encode(),
        ("---\n# A title\n\n" + CLEAN.replace("- [", "- !!python/tuple [")).encode(),
        (CLEAN + "CUs : 80 # again\nSizes: [[100, 200, 1, 300]]\nMaxGSU:\n").encode(),
        "".join(f"  {line}\n" for line in [*CLEAN.splitlines(), "CUs: 80"]).encode(),
        (CLEAN + '"CUs": 80\n').encode(),
        b"{ARCH: gfx942, DataType: B, CUs: 80, CUs: 80, Sizes: [[100, 200, 1, 300]]}",
    ],
)
def test_files_as_people_save_them(opgauge, data):
    (opgauge.folder / "saved.yaml").write_bytes(data)
    assert report(opgauge, "saved.yaml") == report(opgauge, opgauge.write("clean.yaml", CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "CUs: 81\n", "line 6: CUs: it is repeated, and has another value at line 3"),
        (CLEAN + "cus: 81\n", "line 6: cus: it is repeated"),
        (CLEAN + "LIST_OF_MT_MAX_SIZE: {H: 1, H: 1}\n", "line 6: 'H' is given twice"),
        (CLEAN + "Sizes:\n  - [100, 200, 1, 301]\n", "line 6: Sizes: it is repeated"),
        (CLEAN + "  - [1, 2, 3]\n", "line 6: expected a size of 4 numbers, [M, N, batch, K]"),
        (CLEAN + "  - [1, 2, 3, 4, 5]\n", "line 6: expected only 4 numbers"),
        (CLEAN + "  - [1, 0, 3, 4]\n", "line 6: expected a whole number from 1"),
        (CLEAN + "GRANTHRESHOLD: 0,7\n", "line 6: GRANTHRESHOLD: expected a number from 0 to 1"),
        (CLEAN + "Stream_K: True\n", "line 6: Stream_K: unknown key; did you mean 'StreamK'?"),
        (CLEAN + "TRANSA: X\n", "line 6: TRANSA: expected N, T or C"),
        (CLEAN + "DestDataType: Q\n", "line 6: DestDataType: unknown type"),
        (CLEAN + "LIST_OF_MT_MAX_SIZE:\nH: 65536\n", "line 7: the file has lost its indentation"),
        (CLEAN + "LIST_OF_WAVEs_TO_INCLUDE: [[3, 1]]\n", "line 6: a count of waves"),
        (CLEAN + "LIST_OF_MT_MAX_SIZE:\n\tH: 1\n", "line 7: illegal map value; indent with spaces"),
        (CLEAN + "MinKGSU: 1.000\n", "line 6: MinKGSU: expected a whole number"),
        ("", "it has no settings"),
        ("Sizes: " + "[" * 5000, "line 1: nested deeper"),
        ("GlobalParameters:\n  Device: 0\n", "this is a tuning file"),
        ("- {MinimumRequiredVersion: 4.33.0}\n- aquavanjaram\n", "this is a library logic file"),
        ("hipblaslt-bench -m 1 -n 1 -k 1\n", "this is a log of GEMM calls"),
    ],
)
def test_a_bad_file(opgauge, text, message):
    assert f"bad.yaml: {message}" in refusal(opgauge, opgauge.write("bad.yaml", text))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"MACROTILE_OPT": True}, "MACROTILE_OPT needs 'GA: True'"),
        ({"MACROTILE_OPT": True, "GA": True, "GRID": True}, "not GRID"),
        ({"MIN_MT0": 64, "MAX_MT0": 32}, "MIN_MT0 is over MAX_MT0"),
        ({"GRID": True, "GRID_DENSITY": 1, "MAX_NUM_MI_PER_SIZE": 999}, "4 million candidates"),
        ({"MAX_MT1": 8}, "MAX_MT1 removes"),
        ({"GRID": True, "K_dim_large_threshold": 1}, "leave no size"),
        ({"ARCH": "gfx90a", "DataType": "F8"}, "gfx90a has no matrix instruction for F8"),
        ({"DestDataType": "D"}, "no GEMM with DataType B, DestDataType D"),
        ({"ARCH": "gfx950", "ROCBLAS": True}, "tensile-4.44 does not know gfx950"),
        ({"ROCBLAS": True, "EPILOGUES": True}, "has no epilogues"),
    ],
)
def test_settings_that_cannot_be_met(opgauge, settings, message):
    error = refusal(opgauge, settings_file(opgauge, **settings))
    assert error.startswith("opgauge: settings.yaml: ")
    assert message in error


def test_another_generators_key_is_only_warned_of(opgauge):
    assert "'EVALUATOR_BACKEND' has no effect" in plan(opgauge, EVALUATOR_BACKEND=2)["warnings"][0]
