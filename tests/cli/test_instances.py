"""The ranked table of instances, and Composable Kernel's formats."""

import csv
import json

import pytest

POOL = ["pool3d", "--shape=n=2,c=32,d=6,h=6,w=8,window=2x2x3,stride=2,pad_right=0x0x1,index=tensor"]
POOL[1] += ",nan=0,layout=nhwc"
POOL_BYTES = 2 * 2 * 32 * (6 * 6 * 8 + 3 * 3 * 4)
POOL_FLOPS = 2 * 32 * 3 * 3 * 4 * 12


def report_in(opgauge, form, *arguments, **options):
    return opgauge.run("compare", "--max-time=0.01", f"--format={form}", *arguments, **options)


@pytest.mark.parametrize(
    ("op", "shape"),
    [
        ("add", "33x65"),
        ("matmul", "5x40x33,trans=NT"),
        ("conv2d", "c=5,h=9,w=9,k=7,window=3"),
        ("pool2d", "c=9,h=8,w=40,window=2"),
    ],
)
def test_every_instance_is_checked_and_ranked(opgauge, op, shape):
    report = opgauge.compare(op, "--shape", shape, "--instances", "--metric=bandwidth")
    assert report["settings"]["metric"] == "bandwidth"
    results = report["cases"][0]["results"]
    assert len({one["block_shape"] for one in results}) >= 3
    assert [one["default"] for one in results] == [True] + [False] * (len(results) - 1)
    ranks = [one["rank"] for one in sorted(results, key=lambda one: -one["bandwidth_gbs"])]
    assert ranks == sorted(ranks)
    for one in results:
        assert one["tied"] == (ranks.count(one["rank"]) > 1)
        assert ranks.index(one["rank"]) + 1 == one["rank"]


def test_an_instance_can_be_named_and_raced_among_others(opgauge):
    results = opgauge.race_add("native", more=["--instances"])
    assert next(iter(results)) == "native"
    assert "block_shape" not in results["native"]
    name = list(results)[-1]
    named = opgauge.race_add("native", more=[f"--param=native:instance={name},threads=1"])
    assert "stream=1,threads=1,vectors=8" in named["native"]["message"]


def test_the_table_is_in_the_order_of_the_ranks(opgauge):
    lines = report_in(opgauge, "text", *POOL, "--instances", "--metric=tflops").stdout.splitlines()
    assert "first by tflops" in lines[0]
    ranks = [int(line.split()[0]) for line in lines if "%" in line]
    assert len(ranks) == 3
    assert ranks == sorted(ranks)
    assert sum("(default)" in line for line in lines) == 1


def test_ck_json_is_the_record_and_counts_no_index(opgauge):
    records = json.loads(report_in(opgauge, "ck-json", *POOL, "--dtype=fp16", "--instances").stdout)
    latencies = [record["perf_result"]["latency(ms)"] for record in records]
    assert latencies == sorted(latencies)
    for record, latency in zip(records, latencies, strict=True):
        block = record["problem"]["blockShape"]
        assert record == {
            "name": f"pool_fp16_3d_max_idx_nonan_channels_{block}",
            "problem": {
                "inDType": "fp16",
                "outDType": "fp16",
                "computeDType": "fp32",
                "indexDType": "int32",
                "blockShape": block,
                "reduceOp": "max",
                "outputIndex": True,
                "propagateNan": False,
            },
            "perf_result": {
                "latency(ms)": latency,
                "tflops(TFlops)": pytest.approx(POOL_FLOPS / 1e9 / latency),
                "bandwidth(GB/s)": pytest.approx(POOL_BYTES / 1e6 / latency),
            },
        }


def test_ck_csv_has_its_columns(opgauge):
    (opgauge.folder / "rocm/.info").mkdir(parents=True)
    opgauge.write("rocm/.info/version", "6.4.1-76\n")
    done = report_in(opgauge, "ck-csv", *POOL, "--impl=native", env={"ROCM_PATH": "rocm"})
    header, row = csv.reader(done.stdout.splitlines())
    settings = ("window", "stride", "dilation", "left_pad", "right_pad")
    assert header == [
        *("rocm_version", "device_name", "in_dtype", "out_dtype", "compute_dtype", "index_dtype"),
        *("block_shape", "reduce_op", "pool_dim", "N", "D", "H", "W", "C"),
        *(f"{setting}_{axis}" for setting in settings for axis in "zyx"),
        *("output_index", "propagate_nan", "name"),
        *("latency(ms)", "tflops(TFlops)", "bandwidth(GB/s)", "metric"),
    ]
    assert row[0] == "6.4.1-76"
    assert ",".join(row[7:31]) == "max,3,2,6,6,8,32,2,2,3,2,2,2,1,1,1,0,0,0,0,0,1,1,0"


def test_a_fault_is_left_out_of_the_record_but_not_unsaid(opgauge):
    wrong = opgauge.add_kernel(then="c[0] += 1;")
    arguments = ["add", "--shape=8", "--impl=native", f"--impl={wrong}"]
    done = report_in(opgauge, "ck-csv", *arguments, status=1)
    (row,) = csv.DictReader(done.stdout.splitlines())
    assert (row["name"], row["pool_dim"]) == ("add_fp32_native", "")
    assert row["rocm_version"] == opgauge.compare(*arguments[:3])["environment"].get(
        "rocm", "Unknown"
    )
    assert "left out (wrong)" in done.stderr
