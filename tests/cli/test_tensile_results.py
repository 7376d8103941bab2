"""`opgauge tensile results` and `opgauge tensile check`."""

import pytest
from test_tensile import plan, refusal, report, settings_file, tiles_of

PROBLEM = """\
  DataType: {type}
  DestDataType: 7
  ComputeDataType: 0
  TransposeA: true
  TransposeB: false
  UseBias: 0
  IndexAssignmentsA: [3, 0, 2]
"""

SOLUTION = """\
  - 1LDSBuffer: 1
    DepthU: 64
    GlobalSplitU: 2
    InternalSupportParams: {{KernArgsVersion: 1, SupportCustomWGM: true,
      SupportUserGSU: true}}
    KernelNameMin: Cijk_MT{m}x{n}
    LocalSplitU: 1
    MIWaveGroup: [2, 2]
    MIWaveTile: [{tile_m}, {tile_n}]
    MacroTile0: {m}
    MacroTile1: {n}
    MatrixInstBM: 1
    MatrixInstruction: [16, 16, 16, 1]
    SolutionIndex: 0
"""

TILES = [(128, 128), (32, 32), (1024, 32)]
SOLUTIONS = "".join(SOLUTION.format(m=m, n=n, tile_m=m // 32, tile_n=n // 32) for m, n in TILES)
LARGE, SMALL, TINY = [2048, 2048, 1, 1024], [200, 200, 1, 512], [16, 16, 1, 16]


def table(rows):
    return "".join(f"  - - {size}\n    - {[*choice]}\n" for size, *choice in rows)


def logic(rows, architecture="gfx942", data_type=7):
    return (
        f"- {{MinimumRequiredVersion: 4.33.0}}\n- aquavanjaram\n- {architecture}\n- [Device 0049]\n"
        f"-{PROBLEM.format(type=data_type)[1:]}-{SOLUTIONS[1:]}- [2, 3, 0, 1]\n-{table(rows)[1:]}"
        "- null\n- null\n- DeviceEfficiency\n- Equality\n"
    )


def results(opgauge, *texts, options=()):
    files = [opgauge.write(f"logic{i}.yaml", text) for i, text in enumerate(texts)]
    return report(opgauge, "results", *files, *options)


def test_winners_stand_where_the_generator_puts_them(opgauge):
    rows = [(LARGE, 0, 5.5), ([*SMALL, 200, 200, 512, 512], 1, 0.0), (TINY, 0, 0), (LARGE, 2, 0)]
    (library,) = results(opgauge, logic(rows))["libraries"]
    large, small, oversize, wide = library["winners"]
    assert (library["problem_type"], library["library_type"]) == ("BBS_TN", "Equality")
    assert (large["mi"], large["gsu"]) == ([16, 16, 16, 1, 1, 4, 4, 2, 2], 2)
    assert (large["gflops"], small["gflops"], small["size"]) == (5.5, None, SMALL)
    proposed = plan(opgauge, Sizes=[LARGE, SMALL], MAX_NUM_MI_PER_SIZE=300)["sizes"]
    for winner, size in zip((large, small), proposed, strict=True):
        assert tiles_of(size)[winner["rank"] - 1] == tuple(winner["macro_tile"])
    assert (oversize["rank"], oversize["unranked_because"]) == (None, "oversize")
    assert wide["unranked_because"] == "MAX_MT0"
    assert "128x128x64 GSU 2" in opgauge.run("tensile", "results", "logic0.yaml").stdout
    assert len(opgauge.run("tensile", "results", "logic0.yaml", "--format=csv").stdout.split()) == 5


def test_settings_can_remove_a_winner(opgauge):
    options = ["--settings", settings_file(opgauge, MAX_MT1=64)]
    (library,) = results(opgauge, logic([(LARGE, 0, 0)]), options=options)["libraries"]
    assert library["winners"][0]["unranked_because"] == "MAX_MT1"


def test_every_way_to_name_the_gpu(opgauge):
    rows = [(LARGE, 0, 1.0)]
    mapped = "{Architecture: gfx942, CUCount: 80}"
    as_map = (
        "ScheduleName: aquavanjaram\nArchitectureName: gfx942\nCUCount: 80\n"
        f"ProblemType:\n{PROBLEM.format(type=7)}DefaultSolution:\n  DepthU: 64\n"
        f"Solutions:\n{SOLUTIONS.replace('    DepthU: 64', '')}ExactLogic:\n{table(rows)}"
    )
    texts = [logic(rows, mapped), logic(rows, f"'{mapped}'"), as_map, logic(rows, "gfx1100")]
    *known, other = results(opgauge, *texts)["libraries"]
    assert [library["compute_units"] for library in known] == [80] * 3
    assert known[0]["winners"] == known[1]["winners"] == known[2]["winners"]
    assert other["winners"][0]["unranked_because"] == "unknown architecture"


def test_two_files_are_compared(opgauge):
    before = logic([(LARGE, 0, 100.0), (SMALL, 0, 10.0), (TINY, 1, 1.0)])
    after = logic([(SMALL, 1, 40.0), (LARGE, 0, 100.0), ([1, 2, 3, 4], 1, 1.0)])
    comparison = results(opgauge, before, after)["comparison"]
    assert [(one["size"], one["speedup"]) for one in comparison["sizes"]] == [
        (LARGE, 1),
        (SMALL, 4),
    ]
    assert comparison["speedup"] == pytest.approx(2)
    assert [comparison[name] for name in ("same_tile", "only_before", "only_after")] == [1, 1, 1]
    text = opgauge.run("tensile", "results", "logic0.yaml", "logic1.yaml").stdout
    assert "geometric mean of the speed-ups is 2.0" in text


def test_different_problems_are_not_compared(opgauge):
    result = results(opgauge, logic([(LARGE, 0, 1)]), logic([(LARGE, 0, 2)], data_type=15))
    assert result["comparison"] is None
    assert "BBS_TN and F8BS_TN" in result["warnings"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (logic([(LARGE, 3, 0)]), "line 56: there is no solution 3; the file has 3"),
        (logic([(LARGE, 0, 0)]).replace("MacroTile1", "Other"), "line 12: MacroTile1 is missing"),
        (logic([(LARGE, 0, 0)], data_type=99), "line 5: DataType: expected a whole number"),
        (logic([(LARGE, 0, 0)]).partition("- null")[0], "this is not a whole library logic file"),
        ("BenchmarkProblems: []\n", "this is a tuning file"),
        ("DataType: H\n", "this is a settings file"),
    ],
    ids=["solution", "member", "type", "cut", "tuning", "settings"],
)
def test_a_bad_logic_file(opgauge, text, message):
    file = opgauge.write("a name that is long enough for the heap.yaml", text)
    assert f"{file}: {message}" in refusal(opgauge, "results", file)


def test_a_table_of_kernels_is_checked(opgauge):
    text = """\
        Kernels to try

        Type;transA;transB;mi_m;mi_n;mi_k;wave_tile_m;wave_tile_n;waves_m;waves_n;DepthU
        B;T;N;16;16;16;2;2;2;2;64
        B;T;N;16;16;16;8;8;2;2;64
        B;T;N;16;16;16;8;8;2;2;128
        B;T;N;16;16;32;2;2;2;2;64
    """
    kernels = report(opgauge, "check", opgauge.write("gfx942.csv", text))["kernels"]
    assert [(one["line"], one["fault"], one["adjustments"]) for one in kernels] == [
        (4, None, None),
        (5, "lds", "no padding"),
        (6, "lds", None),
        (7, "instruction", None),
    ]
    assert "1 fit as they are and 1 more" in opgauge.run("tensile", "check", "gfx942.csv").stdout
    opgauge.write("gfx942.csv", text.replace("128", "deep"))
    assert "gfx942.csv: line 6: DepthU: expected" in refusal(opgauge, "check", "gfx942.csv")
