"""The shipped rules on made-up rows, and users' own."""

import json

import pytest
from profiles import analyze, findings, keyed, op_summary, report, write


def pipes(mac=0, vec=0, mte2=0, scalar=0, **more):
    ratios = {"aic_mac_ratio": mac, "aiv_vec_ratio": vec, "aic_mte2_ratio": mte2}
    return {**ratios, "aic_scalar_ratio": scalar, **more}


def blocks(count):
    """On 20 cores."""
    return {
        "Block Dim": count,
        "aicore_time(us)": 100 * min(1, 20 / count),
        "cube_utilization(%)": min(100, 5 * count),
    }


def image(kind, shape, dtype="FLOAT16"):
    return {
        "OP Type": kind,
        "Input Shapes": shape,
        "Input Data Types": dtype,
        "Input Formats": "NCHW",
    }


def cpu(**more):
    return {"Task Type": "AI_CPU", **more}


def rules_for(opgauge, rows, *arguments):
    return analyze(opgauge, write(opgauge, "op_summary.csv", op_summary(rows)), *arguments)


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        ([cpu()], "aicpu"),
        ([cpu(**{"Input Data Types": "FLOAT;DT_INT64"})], "aicpu_int64"),
        ([cpu(**{"Input Data Types": "UINT64"})], "aicpu"),
        ([cpu(**{"OP Type": "StridedSliceGrad"})], "aicpu_strided_slice_grad"),
        ([cpu(**{"Op Name": "StridedSliceGrad/Cast"})], "aicpu"),
        ([cpu(), {}], "aicpu aicpu_serial"),
        ([{"OP Type": "TransData"}] * 3, "transdata"),
        ([{"OP Type": "TransData"}] * 2, ""),
        ([pipes(mac=0.9, **blocks(5))], "block_dim_small cube_limited"),
        ([pipes(mac=0.9, **blocks(21))], "block_dim_uneven cube_limited"),
        ([pipes(mac=0.9, **blocks(20)), pipes(mac=0.9, **{"Block Dim": 0})], "cube_limited"),
        ([pipes(mac=0.82, mte2=0.96)], "cube_limited"),
        ([pipes(vec=0.1, mte2=0.95)], "memory_bound_tasks"),
        (
            [pipes(vec=0.1, mte2=0.95), {"Task Type": "HCCL", "Task Duration(us)": 900}],
            "memory_bound_tasks exposed_communication",
        ),
        ([pipes(vec=0.9, mte2=0.3)], "vector_bound_tasks"),
        ([pipes(vec=0.9, mac=0.2)], "vector_in_cube not_cube_limited"),
        ([pipes(vec=0.2, mte2=0.3)], "vector_underused"),
        ([pipes(mac=0.2, mte2=0.3)], "cube_underused not_cube_limited"),
        ([pipes(scalar=0.9, mte2=0.1)], "scalar_bound_tasks"),
        ([pipes()], ""),
        ([{"aiv_vec_bank_cflt_ratio": 0.1}], "bank_conflict"),
        ([{"vec_bankgroup_cflt_ratio": 0.1}], "bank_group_conflict"),
        ([{"Memory Workspace": 4096}], "workspace"),
        ([image("Conv2D", "16,20,8,8")], "conv_channel_alignment"),
        ([image("Conv2D", "16,48,8,8", "INT8")], "conv_channel_alignment"),
        ([image("Conv2D", "16,48,7,7")], "conv_plane_alignment"),
        ([image("MaxPoolV3", "16,20,8,8")], "pool_channel_alignment"),
        ([image("DynamicRNN", "5,16,8,8")], "rnn_alignment"),
        ([image("Add", "5,20,7,7")], ""),
    ],
)
def test_msprofs_rules_without_their_faults(opgauge, rows, wanted):
    assert set(findings(rules_for(opgauge, rows))) == set(wanted.split())


def test_rows_that_share_a_name_are_judged_apart(opgauge):
    rows = [
        {"Task Duration(us)": 1, "memory_bound": 2},
        {"Task Duration(us)": 98, "memory_bound": 0.5},
    ]
    rows.append(cpu(**{"Task Duration(us)": 1, "Input Data Types": "INT64"}))
    found = rules_for(opgauge, rows)
    assert found["devices"][0]["aggregates"]["condition_memory_bound_2"] == pytest.approx(0.01)
    assert "aicpu_int64" not in findings(found)


def test_what_to_collect(opgauge):
    wanted = keyed(rules_for(opgauge, [{}])["rules_not_evaluated"], "rule")
    assert "PipeUtilization" in wanted["scalar_bound_tasks"]["collect"]
    assert "ResourceConflictRatio" in wanted["bank_conflict"]["collect"]


def test_every_rule_of_msprofs_has_an_heir(opgauge):
    rules = report(opgauge, "rules")["rules"]
    assert len({one["msprof"] for one in rules if "msprof" in one}) == 19
    assert all(one["advice"] and one["estimate"] and one["evidence"] for one in rules)
    assert "aicpu_int64 (rule)" in opgauge.run("rules", "rule_aicpu_2").stdout
    assert "did you mean 'transdata'" in opgauge.run("rules", "transdta", status=2).stderr


def test_users_add_and_override(opgauge):
    file = opgauge.write(
        "mine.yaml",
        """
        conditions:
          - {id: condition_task_duration_1, type: normal, left: Task Duration(us),
             cmp: ">", right: 50}
          - {id: hot, type: formula, left: [$my_counter, task_duration], formula: "1+{0}*2-{1}",
             cmp: ">=", right: 0}
          - {id: many, type: count, dependency: hot, cmp: ">", threshold: 1}
        rules:
          - {id: aicpu, enabled: false}
          - id: mine
            when: many && !(op_type == "Cast" || op_name contain "skip")
            recoverable: task_duration / 4
            evidence: counts {$my_counter} in {task_duration:time}
            advice: Look at it.
        """,
    )
    rows = [{"My Counter": 60}, {"My Counter": 60, "OP Type": "Cast"}, {"My Counter": 1}]
    found = rules_for(opgauge, [*rows, cpu(**{"Task Duration(us)": 30})], "--rules", file)
    counts = [found["conditions"][one] for one in ("condition_task_duration_1", "hot", "many")]
    assert counts == [3, 2, 2]
    mine = findings(found)["mine"]
    assert (mine["recoverable_us"], mine["cannot_tell"]) == (25, 1)
    assert mine["evidence"] == "Add counts 60 in 100 µs"
    assert "aicpu" not in findings(found)


def formula(text, left="task_duration"):
    return {"id": "bad", "type": "formula", "left": [left], "formula": text, "cmp": ">", "right": 0}


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (formula("{0} +* 2"), "expected a value"),
        (formula("{1}"), "{1} is none of the 1 fields"),
        (formula("(" * 500 + "1" + ")" * 500), "nested deeper than 64"),
        (formula("{0}", "task_duraton"), "did you mean 'task_duration'"),
        (formula("{0} + 1", "op_type"), "op_type is text"),
        ({**formula("1"), "cmp": "=>"}, "unknown comparison"),
        ({**formula("1"), "type": "sum"}, "unknown type"),
        ({**formula("1"), "rihgt": 1}, "unknown key 'rihgt'"),
        ({"id": "bad", "when": "condition_none", "advice": "x"}, "unknown field or condition"),
        ({"id": "bad", "when": "true"}, "'advice' is missing"),
        (
            {**formula("1"), "id": "condition_transData_1", "dependency": "condition_transData_2"},
            "cycle",
        ),
    ],
)
def test_a_bad_rule_is_an_error_with_its_line(opgauge, entry, words):
    file = write(opgauge, "rules.json", f"[\n\n{json.dumps(entry)}\n]")
    error = opgauge.run("rules", "--rules", file, status=2).stderr
    assert "rules.json: line 3: " in error
    assert words in error
