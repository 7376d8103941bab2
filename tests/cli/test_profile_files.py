"""Tables and databases of each vendor, folders of them, and how people save them."""

import csv
import gzip
import io
import random
import sqlite3

import pytest
from profiles import analyze, caveats, findings, kernel, keyed, op_summary, trace_text, write

ROWS = [
    {
        "OP Type": "MatMul",
        "Task Duration(us)": 1234.5,
        "Input Shapes": "32,128;128,64",
        "aic_mac_ratio": 0.9,
    },
    {"OP Type": "Cast", "Task Type": "AI_CPU", "Task Duration(us)": 0.125},
    {"OP Type": "MatMul", "Task Duration(us)": 2000, "aic_mac_ratio": 0.25},
]
TABLE = op_summary(ROWS)


def resaved(text, change=str, **options):
    out = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(out, **options).writerows([change(cell) for cell in row] for row in rows)
    return out.getvalue()


def in_german(cell):
    return (
        cell.replace("1234.5", "1'234.5").replace(".", ",").replace("'", ".")
        if cell[0].isdigit()
        else cell
    )


def essence(analysis):
    return [analysis[key] for key in ("operators", "conditions", "breakdown", "shapes", "trust")]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", ",,\n,,,\n\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("(us)", "\uff08us\uff09"),
        lambda text: resaved(
            text, lambda cell: cell if len(cell) > 9 else in_german(cell), delimiter=";"
        ),
        lambda text: "Run 7, after the fix\n\n" + text,
        lambda text: text.splitlines(True)[0].upper() + "".join(text.splitlines(True)[1:]),
        lambda text: text.splitlines(True)[0] + text,
        lambda text: text.replace("1234.5", '"1,234.50"'),
        lambda text: resaved(text, delimiter="\t"),
        lambda text: resaved(text, quoting=csv.QUOTE_ALL),
        lambda text: resaved(text, lambda cell: f" {cell} "),
        lambda text: "sep=;\n" + resaved(text, in_german, delimiter=";"),
    ],
)
def test_a_table_however_it_is_saved(opgauge, save):
    clean = analyze(opgauge, write(opgauge, "clean.csv", TABLE))
    assert clean["total_us"] == 3234.625
    assert essence(analyze(opgauge, write(opgauge, "saved", save(TABLE)))) == essence(clean)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("op,Add,AI_CORE,5", "it has 4 cells, and the header 7"),
        ("op,Add,AI_CORE,soon,1,N/A,N/A", "its Task Duration(us) is 'soon', which is no number"),
        ("op,Add,AI_CORE,-5,1,N/A,N/A", "it ends before it starts"),
        ("op,Add,AI_CORE,1e99,1,N/A,N/A", "its Task Duration(us) is too large"),
        ('"op,Add,AI_CORE,5,1,N/A,N/A', "a quote is never closed"),
        ("Total,,,3234.625,,,", "it is a row of totals"),
    ],
)
def test_a_bad_row_is_counted_and_located(opgauge, line, cause):
    header, *rows = TABLE.splitlines()
    found = analyze(opgauge, write(opgauge, "t.csv", "\n".join([header, line, *rows])))
    assert found["total_us"] == 3234.625
    assert caveats(found)["skipped-records"]["places"] == [f"line 2: {cause}"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Op Name;OP Type;Task Duration(us)\na;b;1,234\n", "line 2: the comma of '1,234'"),
        ("Op Name,Task Duration(us),Task Duration(us)\n", "line 1: two columns"),
        ("Op Name,OP Type,Task Duration(cycles)\n", "is not in ns, us, ms or s"),
        ("Op Name,OP Type,Task Type\n", "lacks the column task_duration"),
        ('{"events": []}', "has no traceEvents"),
        ("SQLite format 3\0" + "x" * 200, "SQLite says"),
        ("a,b,c\n1,2,3\n", "no profile that opgauge knows"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(opgauge, content, words):
    error = opgauge.run("analyze", write(opgauge, "bad", content), status=2).stderr
    assert "'bad'" in error
    assert words in error


def test_damaged_files_never_crash(opgauge):
    chance = random.Random(11)
    for attempt in range(120):
        content = bytearray(
            [TABLE, trace_text([kernel("a", n, 1) for n in range(4)])][attempt % 2].encode()
        )
        for _ in range(3):
            at = chance.randrange(len(content))
            content[at : at + chance.randrange(3)] = chance.choice(
                [b'"', b"\\", b"{", b"]", b"\n", b"\xff", b",", b"9" * 19, b""]
            )
        with opgauge.start(
            "analyze", write(opgauge, "damaged", bytes(content)), "--full"
        ) as process:
            process.communicate(timeout=60)
        assert process.returncode in (0, 2), content


@pytest.mark.parametrize(("scale", "unit"), [(1, "microseconds"), (1000, "nanoseconds")])
def test_starts_without_a_unit(opgauge, scale, unit):
    rows = [{"Task Start Time(us)": scale * (5_000_000 + 150 * n)} for n in range(4)]
    text = op_summary(rows).replace("Start Time(us)", "Start Time")
    found = analyze(opgauge, write(opgauge, "t.csv", text))
    assert found["breakdown"]["idle_us"] == 150
    assert unit in caveats(found)["unit-inferred"]["message"]


def test_counters_that_exceed_their_task_give_no_advice(opgauge):
    row = {
        "aiv_time(us)": 115350428,
        "aiv_vec_ratio": 0.01,
        "aic_mac_ratio": 0,
        "aiv_mte2_ratio": 0.01,
    }
    found = analyze(opgauge, write(opgauge, "t.csv", op_summary([row])))
    assert "counters-exceed-task" in caveats(found)
    assert "vector_underused" in keyed(found["rules_withheld"], "rule")


def test_a_folder_gives_each_run_once_with_its_slices_joined(opgauge):
    for device in range(2):
        folder = f"all/PROF_{device}/mindstudio_profiler_output"
        for part in range(2):
            rows = [{"Device_id": device, "Task Start Time(us)": 500 * part}]
            for exported in ("20260101120000", "20260102120000"):
                write(opgauge, f"{folder}/op_summary_slice_{part}_{exported}.csv", op_summary(rows))
        write(opgauge, f"{folder}/msprof.json", trace_text([kernel("same", 0, 100)]))
    found = analyze(opgauge, "all")
    assert [(one["label"], one["executions"]) for one in found["devices"]] == [
        ("device 0", 2),
        ("device 1", 2),
    ]
    assert caveats(found)["passed-over"]["count"] == 6
    (opgauge.folder / "none").mkdir()
    assert "found no profile" in opgauge.run("analyze", "none", status=2).stderr


def test_rocprof_with_and_without_a_duration_column(opgauge):
    head, row = (
        "Agent_Id,Kernel_Name,{}Start_Timestamp,End_Timestamp\n",
        '"Agent 1","k(a, b)",{}1000,3500\n',
    )
    for extra in [("", ""), ("Duration,", "77,")]:
        text = head.format(extra[0]) + row.format(extra[1])
        [one] = analyze(opgauge, write(opgauge, "t.csv", text))["operators"]
        assert (one["name"], one["total_us"]) == ("k(a, b)", 2.5)


def test_rocprofv3_companions_explain_the_gaps(opgauge):
    stamps = "Correlation_Id,Start_Timestamp,End_Timestamp\n"
    write(
        opgauge,
        "run/7_kernel_trace.csv",
        f"Agent_Id,Kernel_Name,{stamps}1,a,1,0,10000\n1,b,3,90000,99000\n",
    )
    copy = "MEMORY_COPY_HOST_TO_DEVICE,0,1,2,10000,30000\n"
    write(
        opgauge,
        "run/7_memory_copy_trace.csv",
        f"Direction,Source_Agent_Id,Destination_Agent_Id,{stamps}{copy}",
    )
    write(
        opgauge,
        "run/7_hip_api_trace.csv",
        f"Domain,Function,{stamps}HIP,hipLaunchKernel,3,80000,85000\n",
    )
    write(
        opgauge, "run/7_hip_api_stats.csv", "Name,Calls,TotalDurationNs\nhipLaunchKernel,1,5000\n"
    )
    [device] = analyze(opgauge, "run")["devices"]
    assert (device["breakdown"]["copies_us"], device["idle_by_cause_us"]) == (
        20,
        {"late launch": 60},
    )


def test_an_nsys_trace_table_among_other_output(opgauge):
    text = """Processing [report.sqlite] with [cuda_gpu_trace.py]...

Start (ns),Duration (ns),CorrId,GrdX,BlkX,Bytes (MB),Device,Strm,Name
1000,4000,1,,,2.5,NVIDIA H100 PCIe (1),7,[CUDA memcpy Host-to-Device]
6000,2000,2,64,128,,NVIDIA H100 PCIe (1),7,"k(int, int)"
Name,Duration (ns),a,b,c,d,e,f,g
1,9000,1,1,1,1,1,1,cudaMalloc
"""
    found = analyze(opgauge, write(opgauge, "t.csv", text))
    assert (found["executions"], found["breakdown"]["copies_us"], found["skipped_records"]) == (
        1,
        4,
        2,
    )
    assert (found["devices"][0]["id"], found["devices"][0]["roofline"]) == (1, "H100 PCIe")


NCU_LEAD = '"ID","Process ID","Kernel Name",'
NCU_DETAILS = f"""==PROF== Connected to process 9
{NCU_LEAD}"Metric Name","Metric Unit","Metric Value","Rule Name","Estimated Speedup"
"0","9","k(int)","Duration","usecond","1,500.25",
"0","9","k(int)","","","","UncoalescedGlobalAccess","75"
"1","9","k(int)","Duration","ms","0.5",
"""
NCU_RAW = f"""{NCU_LEAD}"gpu__time_duration.sum","memory_l2_theoretical_sectors_global",\
"memory_l2_theoretical_sectors_global_ideal"
"","","","us","sectors","sectors"
"0","9","k(int)","1,500.25","4,000","1,000"
"1","9","k(int)","500","4,000","4,000"
"""


@pytest.mark.parametrize("text", [NCU_DETAILS, NCU_RAW])
def test_both_pages_of_nsight_compute(opgauge, text):
    found = analyze(opgauge, write(opgauge, "t.csv", text))
    assert (found["executions"], found["total_us"], found["breakdown"]) == (2, 2000.25, None)
    assert findings(found)["uncoalesced_access"]["recoverable_us"] == pytest.approx(562.594)
    assert "start times" in keyed(found["rules_not_evaluated"], "rule")["launch_bound"]["collect"]


def database(opgauge, name, **tables):
    """Each table is its columns, then its rows."""
    with sqlite3.connect(opgauge.folder / name) as connection:
        for table, (columns, *rows) in tables.items():
            connection.execute(f"CREATE TABLE {table} ({columns})")
            marks = ",".join("?" * len(columns.split(",")))
            connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
    connection.close()
    return name


def test_a_rocpd_database(opgauge):
    name = database(
        opgauge,
        "results.db",
        rocpd_kernel_dispatch=["id"],
        kernels=[
            "name,pid,agent_abs_index,stack_id,start,end",
            ("a", 5, 2, 1, 0, 4000),
            ("a", 5, 2, 2, 9000, 9500),
            ("b", 5, 2, 3, 7, None),
        ],
        memory_copies=[
            "name,dst_agent_abs_index,start,end",
            ("MEMORY_COPY_HOST_TO_DEVICE", 2, 4000, 5000),
        ],
        regions=["name,pid,stack_id,start,end", ("hipLaunchKernel", 5, 2, 8000, 8500)],
        rocpd_info_agent=["absolute_index,type,product_name", (2, "GPU", "AMD Instinct MI300X")],
    )
    found = analyze(opgauge, name)
    [device] = found["devices"]
    assert (found["total_us"], device["roofline"], device["idle_by_cause_us"]) == (
        4.5,
        "MI300X",
        {"late launch": 4},
    )
    assert caveats(found)["skipped-records"]["places"] == [
        "kernels row 3: it ends before it starts"
    ]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_ascend_database_with_counters_stays_untouched(opgauge, pack):
    name = database(
        opgauge,
        "a?#.db",
        STRING_IDS=["id,value", (1, "mm"), (2, "MatMul"), (3, "AI_CORE"), (4, "aic_mac_ratio")],
        TASK=["startNs,endNs,deviceId,globalTaskId", (0, 50000, 3, 1), (60000, 61000, 3, 2)],
        COMPUTE_TASK_INFO=["globalTaskId,name,opType,taskType,blockNum", (1, 1, 2, 3, 6)],
        TASK_PMU_INFO=["globalTaskId,name,value", (1, 4, 0.5)],
    )
    write(opgauge, name, content := pack((opgauge.folder / name).read_bytes()))
    found = analyze(opgauge, name)
    assert (found["executions"], found["operators"][0]["name"]) == (1, "MatMul")
    assert [found["conditions"][f"condition_{one}"] for one in ("cube_ratio_1", "block_dim_2")] == [
        1,
        1,
    ]
    assert [one.read_bytes() for one in opgauge.folder.iterdir()] == [content]


def test_nsys_keeps_processes_apart_and_their_environment_private(opgauge):
    one, two = 11 << 24, 12 << 24
    name = database(
        opgauge,
        "report.sqlite",
        StringIds=["id,value", (1, "gemm"), (2, "cudaLaunchKernel_v7000"), (3, "TOKEN=secret")],
        CUPTI_ACTIVITY_KIND_KERNEL=[
            "start,end,deviceId,correlationId,globalPid,demangledName",
            (100, 200, 0, 5, one, 1),
            (100, 400, 1, 5, two, 1),
        ],
        CUPTI_ACTIVITY_KIND_RUNTIME=[
            "start,end,correlationId,globalTid,nameId",
            (10, 20, 5, one + 1, 2),
            (10, 20, 5, two + 1, 2),
        ],
        NVTX_EVENTS=[
            "start,end,globalTid,text",
            (5, 30, two + 1, "aten::mm, op_id = 3, sizes = [[8, 4], [4, 2]]"),
        ],
    )
    found = analyze(opgauge, name)
    assert [(one["name"], one["shapes"], one["total_us"]) for one in found["shapes"]] == [
        ("aten::mm", "8x4, 4x2", 0.3)
    ]
    assert "secret" not in str(found)


@pytest.mark.parametrize(
    ("kind", "direction", "recoverable_us"),
    [
        (1, "HtoD", 90),
        (2, "DtoH", 90),
        (8, "DtoD", 50),
        (11, "HtoD", 90),
        (12, "DtoH", 90),
        (13, "DtoD", 50),
    ],
)
def test_nsys_copies_have_a_direction_in_unified_memory_too(
    opgauge, kind, direction, recoverable_us
):
    name = database(
        opgauge,
        "report.sqlite",
        StringIds=["id,value", (1, "gemm")],
        CUPTI_ACTIVITY_KIND_KERNEL=["start,end,deviceId,demangledName", (1000, 50_000, 0, 1)],
        CUPTI_ACTIVITY_KIND_MEMCPY=["start,end,deviceId,copyKind", (50_000, 150_000, 0, kind)],
    )
    found = findings(analyze(opgauge, name))["copies"]
    assert [one["name"] for one in found["operators"]] == [f"Memcpy {direction}"]
    assert found["recoverable_us"] == recoverable_us
