"""AMD's own settings, logs, winners and verdicts, from $OPGAUGE_TEST_DATA/tensile."""

import os
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from test_tensile import files_of, refusal, report, tiles_of

sys.path.append(str(ROOT / "scripts"))
import tensile_winners as winners

DATA = Path(os.environ.get("OPGAUGE_TEST_DATA", "absent")) / "tensile"
SETTINGS = DATA / "config_gfx950.yaml"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="OPGAUGE_TEST_DATA has no tensile/")


def test_amds_settings_load_unchanged(opgauge):
    result = report(opgauge, SETTINGS, "--output-dir=run")
    assert result["warnings"] == [
        "ONLY_INCLUDE_MIs: dropped [4, 4, 4, 16], which gfx950 lacks for F8"
    ]
    assert len(result["sizes"]) == 7
    assert result["sizes"][4]["size"] == [864, 448, 1, 928]
    assert all(1 <= len(set(tiles_of(s))) == len(tiles_of(s)) <= 6 for s in result["sizes"])
    for file in files_of(opgauge, result):
        assert file.kernels <= 180000
        assert len(file.weights) == len(file.entries)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("settings_pasted_from_a_web_page.txt", "lost its indentation"),
        ("tuning_template.yaml", "a tuning file"),
        ("tensilelite_fp8.yaml", "a tuning file"),
        ("aquavanjaram_Cijk_Alik_Bljk_F8HS_BH_UserArgs.yaml", "a library logic file"),
        ("workload.yaml", "a log"),
    ],
)
def test_other_files_are_named(opgauge, name, message):
    assert message in refusal(opgauge, DATA / "samples" / name, "--arch=gfx950")


@pytest.mark.parametrize(
    ("name", "problems", "calls"),
    [
        ("Qwen3-32B_hipblaslt.log", 13, 65),
        ("hipblaslt_gemm_log_example.txt", 14, 14),
        ("qwen3-32b-aiter-on.yaml", 3, 192),
        ("workload.yaml", 2, 2),
    ],
)
def test_real_logs(opgauge, name, problems, calls):
    result = report(opgauge, "--from", DATA / "samples" / name, "--arch=gfx942")
    assert (len(result["sizes"]), sum(s["calls"] for s in result["sizes"])) == (problems, calls)
    assert result["warnings"] == []


def test_real_logic(opgauge):
    (library,) = report(opgauge, "results", *DATA.glob("samples/aquavanjaram_*"))["libraries"]
    assert library["problem_type"] == "F8HS_TN"
    tiles = [one["macro_tile"] for one in library["winners"]]
    assert tiles == [[192, 224], [256, 112], [32, 16], [32, 16]]
    assert all(one["rank"] for one in library["winners"])


def verdicts(opgauge, table):
    return zip(winners.read_table(table), report(opgauge, "check", table)["kernels"], strict=True)


@pytest.mark.parametrize(("arch", "stream_k"), [("gfx942", 0), ("gfx950", 3)])
def test_tensilelites_verdicts(opgauge, arch, stream_k):
    header, *lines = (DATA / f"validity_{arch}.csv").read_text().splitlines()
    text = "\n".join([f"StreamK,{header}", *(f"{stream_k},{line}" for line in lines)])
    for row, verdict in verdicts(opgauge, opgauge.folder / opgauge.write(f"{arch}.csv", text)):
        assert verdict["accepted"] == (row["accepted"] == "1"), row
        assert verdict["lds_bytes"] == int(row["lds_bytes"] or verdict["lds_bytes"]), row
        if row["reason"] or row["codegen"]:
            fault = row["reason"] or {"ok": None, "fail": "registers"}[row["codegen"]]
            assert verdict["fault"] == fault, row


@pytest.mark.parametrize("arch", ["gfx90a", "gfx942", "gfx950"])
def test_shipped_winners_are_accepted(opgauge, arch):
    for row, verdict in verdicts(opgauge, DATA / f"winners_{arch}.csv"):
        if not verdict["writable"]:
            assert not winners.is_expressible(row), row


def test_the_built_in_prior_still_suits_the_model():
    """On the rows that it was fitted to. bench/tensile.py measures it on others."""
    pairs = winners.candidates_of(winners.read_winners(DATA / "winners_gfx942.csv"))
    for places, share in ((6, 0.82), (16, 0.94)):
        hits = [
            list(winners.tile_of(row)) in [one["macro_tile"] for one in found[:places]]
            for row, found in pairs
        ]
        assert sum(hits) >= share * len(hits)
