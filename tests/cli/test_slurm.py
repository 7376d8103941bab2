import json
import signal

import pytest
import slurm_cluster
from conftest import ROOT
from slurm_cluster import wait_until

pytestmark = pytest.mark.skipif(bool(slurm_cluster.obstacle()), reason=slurm_cluster.obstacle())

# It holds its node for as long as a file called hold-NODE is there.
HOLDING = """char name[64];
    snprintf(name, sizeof name, "hold-%s", getenv("SLURMD_NODENAME"));
    while (calls == 1 && access(name, F_OK) == 0) usleep(20000);"""


@pytest.fixture(scope="module")
def started():
    cluster = slurm_cluster.Cluster()
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(started, opgauge):
    started.revive()
    opgauge.env |= started.env
    return started


def adds(opgauge, *more, count=4):
    kernel = (
        "add.c" if (opgauge.folder / "add.c").exists() else opgauge.add_kernel("add.c", HOLDING)
    )
    shapes = f"--shape=1..{count}x100"
    quick = ["--threads=1", "--max-time=0.01", "--format=json"]
    return ["compare", "add", shapes, "--impl=native", f"--impl={kernel}", "--slurm", *quick, *more]


def hold(opgauge, *nodes):
    for node in nodes:
        opgauge.write(f"hold-{node}", "")


def release(opgauge):
    for file in opgauge.folder.glob("hold-*"):
        file.unlink()


def shard_files(opgauge):
    return sorted(opgauge.folder.glob("opgauge-shards/*/shard-*.json"))


def finish(process, status=0):
    out, err = process.communicate(timeout=120)
    assert process.returncode == status, err
    return out, err


def test_each_case_runs_on_a_node_of_its_own_and_all_merge(cluster, opgauge):
    hold(opgauge, "n1", "n2")
    with opgauge.start(*adds(opgauge, "--sbatch=--time=5 --comment='a b'")) as process:
        wait_until(lambda: sorted(cluster.running_on()) == ["n1", "n2"])
        jobs = cluster.ask("squeue", "-h", "-t", "running", "-o", "%C %D %l %k")
        release(opgauge)
        result = json.loads(finish(process)[0])
    assert jobs == ["2 1 5:00 a b"] * 2
    assert [case["shape"] for case in result["cases"]] == [f"{n}x100" for n in range(1, 5)]
    assert {case["node"] for case in result["cases"]} == {"n1", "n2"}
    assert all(one["status"] == "ok" for case in result["cases"] for one in case["results"])
    assert "shard" not in result
    assert len(json.loads(opgauge.run("history", "--format=json").stdout)["runs"]) == 1

    merged = opgauge.run("merge", *shard_files(opgauge), "--format=json")
    assert json.loads(merged.stdout)["cases"] == result["cases"]


@pytest.mark.parametrize(("option", "node"), [("--partition=second", "n2"), ("--gpus=1", "n1")])
def test_options_choose_the_nodes(cluster, opgauge, option, node):
    result = json.loads(opgauge.run(*adds(opgauge, option, count=2)).stdout)
    assert [one["name"] for one in result["nodes"]] == [node]


def test_the_shard_of_a_killed_node_is_submitted_again(cluster, opgauge):
    hold(opgauge, "n2")
    with opgauge.start(*adds(opgauge)) as process:
        wait_until(lambda: "n2" in cluster.running_on())
        wait_until(lambda: len(list(opgauge.folder.glob("opgauge-shards/*/*.draft"))) > 1)
        cluster.kill("n2")
        out, err = finish(process)
    assert "was lost, and is submitted again" in err
    assert [case["node"] for case in json.loads(out)["cases"]] == ["n1"] * 4


def test_ctrl_c_cancels_the_jobs_and_the_same_command_resumes(cluster, opgauge):
    with opgauge.start(*adds(opgauge, "--partition=second")) as process:
        wait_until(lambda: shard_files(opgauge))
        hold(opgauge, "n2")
        process.send_signal(signal.SIGINT)
        assert "the jobs are cancelled" in finish(process, 130)[1]
    wait_until(lambda: not cluster.ask("squeue", "-h"), 20)
    kept = {file: file.stat().st_mtime_ns for file in shard_files(opgauge)}
    assert 1 <= len(kept) < 4
    release(opgauge)
    again = opgauge.run(*adds(opgauge, "--partition=second"))
    assert f"resuming with {len(kept)} of 4 shards" in again.stderr
    assert len(json.loads(again.stdout)["cases"]) == 4
    assert all(file.stat().st_mtime_ns == time for file, time in kept.items())


def test_the_jobs_of_a_killed_command_are_taken_up_and_not_doubled(cluster, opgauge):
    hold(opgauge, "n1", "n2")
    words = adds(opgauge, count=2)
    with opgauge.start(*words) as first:
        wait_until(lambda: len(cluster.running_on()) == 2)
        assert "another opgauge process" in opgauge.run(*words, status=2).stderr
        first.kill()
    job = cluster.ask("squeue", "-h", "-o", "%F")[0]
    with opgauge.start(*words) as second:
        release(opgauge)
        assert len(json.loads(finish(second)[0])["cases"]) == 2
    assert max(map(int, cluster.ask("squeue", "-h", "-t", "all", "-o", "%F"))) == int(job)


def test_a_wrong_kernel_is_a_result_and_bad_input_is_refused(cluster, opgauge):
    opgauge.add_kernel("add.c", "c[7] += 1;")
    result = json.loads(opgauge.run(*adds(opgauge, count=2), status=1).stdout)
    assert [case["results"][1]["status"] for case in result["cases"]] == ["wrong"] * 2
    for option, complaint in {
        "--impl=absent.c": "no such file",
        "--partition=none": "invalid partition",
        "--sbatch=--oversubscribe": "is opgauge's to set",
        "--device=cuda": "shard-1.log ends:\nopgauge: --device cuda",
    }.items():
        assert complaint in opgauge.run(*adds(opgauge, option, count=1), status=2).stderr


def test_a_tuning_shares_its_budget_and_races_its_finalists_on_one_node(cluster, opgauge):
    words = ["matmul", "--shape=32", "--budget=13", "--threads=1", "--max-time=0.01"]
    done = opgauge.run("tune", *words, "--slurm", "--jobs=2", "--format=json")
    result = json.loads(done.stdout)
    [run] = result["runs"]
    assert len({json.dumps(trial["params"]) for trial in run["trials"]}) == len(run["trials"]) == 13
    assert run["finalists"][0]["label"] == "default"
    assert "speedup" in run["best"]
    assert result["warnings"] == []
    assert {node["name"] for node in result["nodes"]} == {"n1", "n2"}


def test_tensile_runs_each_file_on_a_node(cluster, opgauge):
    script = opgauge.write(
        "tensile/Tensile/bin/Tensile",
        """\
        #!/bin/sh
        mkdir "$2/3_LibraryLogic" && echo "$SLURMD_NODENAME" >"$2/3_LibraryLogic/logic.yaml"
        """,
    )
    (opgauge.folder / script).chmod(0o755)
    words = ["tensile", ROOT / "examples/tensile_gfx942.yaml", "--output-dir=a run", "--slurm"]
    assert "set TENSILE_DIR" in opgauge.run(*words, status=2).stderr
    done = opgauge.run(
        *words, "--format=json", env={"TENSILE_DIR": str(opgauge.folder / "tensile")}
    )
    plan = json.loads(done.stdout)
    assert [run["config"] for run in plan["runs"]] == [one["name"] for one in plan["configs"]]
    for run in plan["runs"]:
        assert (opgauge.folder / run["logic_files"][0]).read_text().strip() == run["node"]
