import pandas as pd
import pytest

import schedscope as ss
from schedscope.engine import sharing
from schedscope.engine.buffer.programme import load_programme
from schedscope.engine.buffer.samples import SAMPLES, ska_plan
from schedscope.engine.buffer.scenario import BufferScenario
from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.sources import sample_path
from schedscope.engine.fingerprint import run_key
from schedscope.engine.workers.admission import admit_all
from support.buffers import noise, plan_file, series_file

HEADER = "name,start,duration,rate,work"
PIPED = "name,start,duration,rate,workflow"


def scenario_of(source, **options):
    return BufferScenario.parse({"source": source, "speeds": "1"} | options)


def rows_of(source, **options):
    rows = load_programme(scenario_of(source, **options)).rows
    return rows.assign(rate=(rows["rate"] * 1000).round(12))[HEADER.split(",")].to_numpy().tolist()


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "a,0,3600,1.5 TB/s,60", "b,86400,7200,500GB/s,90"],
        [HEADER, "a,0,3600,1.5 TB/s,60", "b,86400,7200,0.5 TB/s,90", "Total,86400,10800,2,150"],
        [HEADER, "b,1d,2h,4 Tb/s,1min 30s", "a,0,1h,5.4 PB/h,1 min"],
        [HEADER, "a,00:00:00,01:00:00,1500 GB/s,60", "b,day 1 00:00,02:00:00,0.5 TB/s,90"],
        [HEADER, "a,2029-03-05 08:00,1h,1.5 TB/s,60", "b,2029-03-06T09:00+01:00,2h,.5 TB/s,90"],
        ["Name,Start (h),Duration (min),Rate (GB/s),Work (s)", "a,0,60,1500,60", "b,24,120,500,90"],
        ["name,start,duration (h),rate,work", "a,0,1,1.5 TB/s,60", "b,1d,120min,.5 TB/s,90"],
        ["target,start_days,duration_h,rate_TB_per_s,work_min", "a,0,1,1.5,1", "b,1,2,0.5,1.5"],
        [
            "work;rate;end;start;name",
            "60;1,5 TB/s;28.02.2029 01:00;28.02.2029 00:00;a",
            "90;0,5 TB/s;01.03.2029 02:00;01.03.2029 00:00;b",
        ],
    ],
)
def test_one_plan_in_many_spellings(tmp_path, lines):
    plan = plan_file(tmp_path, lines[1:], lines[0])
    assert rows_of(plan) == [["a", 0, 3600, 1.5, 60], ["b", 86400, 7200, 0.5, 90]]


def test_the_sample_is_its_generator_and_reads_from_a_workbook_or_a_frame(tmp_path):
    table = ska_plan()
    assert sample_path(SAMPLES["ska-plan"]).read_text() == table.to_csv(index=False)
    table["start"] = pd.to_datetime(table["start"])
    table.to_excel(tmp_path / "plan.xlsx", index=False)
    assert rows_of(tmp_path / "plan.xlsx") == rows_of("ska-plan")
    run = ss.simulate(table, lab="buffer")
    assert set(run.jobs["job_id"]) == set(table["name"])


@pytest.mark.parametrize(
    ("header", "row", "said"),
    [
        (HEADER, "b,1h,-5,1 TB/s,60", "line 3: the duration cannot be '-5'"),
        (HEADER, "b,1h,7,1 TB/s,60", "line 3, column 'duration': '7' has no unit"),
        (HEADER, "b,1h,1h,1 TB/s,2h", "line 2, column 'work': '60' has no unit"),
        (HEADER, "b,7,1h,1 TB/s,60\nc,9h,1h,1 TB/s,60", "line 3, column 'start': '7' has no unit"),
        ("name,start,end,rate,work", "b,0,7,1 TB/s,60", "line 3, column 'end': '7' has no unit"),
        (HEADER, "b,1h,,1 TB/s,60", "line 3 has no duration"),
        (HEADER, "b,soon,1h,1 TB/s,60", "line 3, column 'start': 'soon'"),
        (HEADER, "b,1h,1h,-1 TB/s,60", "line 3: the rate cannot be '-1 TB/s'"),
        (HEADER, "b,1h,1h,fast,60", "line 3, column 'rate': 'fast'"),
        (HEADER, "b,1h,1h,1 TB,60", "line 3, the rate '1 TB' is in no known unit"),
        (HEADER, "b,1h,1h,12,60", "line 3, the rate '12' has no unit"),
        (HEADER, "b,1h,1h,1 TB/s,", "line 3 has neither work nor a workflow"),
        (HEADER, "b,1h,1h,1 TB/s,1e17", "pipeline of 'b' would take over 300 years"),
        (PIPED, "b,1h,1h,1 TB/s,60", "Line 2 of the plan: The workflow '60' is not built in"),
        ("name,start,end,rate,work", "b,2h,1h,1 TB/s,60", "line 3 does not end soon after"),
        ("name,start,duration,rate,x", "b,1h,1h,1 TB/s,60", "Add a column 'work'"),
        ("name,start,x,rate,work", "b,1h,1h,1 TB/s,60", "no 'duration' column"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, header, row, said):
    with pytest.raises(InputError, match=said):
        rows_of(plan_file(tmp_path, ["a,0,1h,1 TB/s,60", row], header))


def test_a_plan_is_told_from_a_series_by_its_columns(tmp_path):
    rows = [f"eth0,{n},{n + 1},{value}" for n, value in enumerate(noise(64))]
    assert not scenario_of(series_file(tmp_path, rows, "name,start,end,rate")).planned
    scenario = scenario_of(plan_file(tmp_path, ["a,0,1,2,3"]), unit="Gb/s")
    assert rows_of(scenario.source, unit="Gb/s") == [["a", 0, 1, 0.00025, 3]]
    shown = set(filter(scenario.applies, scenario.options()))
    assert shown >= {"islands", "speeds", "rate_error", "surprises"}
    assert not shown & {"drain_ratio", "policy", "horizon", "estimator", "step", "gaps"}
    assert not scenario.replace(column="rate").planned


def test_repeated_names_are_numbered_and_accounted_for(tmp_path):
    rows = [f"{name},{n},1,1 TB/s,1" for n, name in enumerate(["a", "a", "a (2)", "", "a"])]
    programme = load_programme(scenario_of(plan_file(tmp_path, rows)))
    assert programme.rows["name"].tolist() == ["a", "a (3)", "a (2)", "4", "a (4)"]
    assert programme.intake.lines == {"repeated name numbered": [3, 6]}


def test_edits_change_add_rename_and_drop(tmp_path):
    rows = ["a;1,2029-03-05 08:00,1h,1 TB/s,60", "b,2029-03-05 09:00,1h,1 TB/s,60"]
    plan = plan_file(tmp_path, rows)
    edits = "a%3B1:rate=2,048 GB/s,name=x;x:work=1h;b:drop"
    edits += ";c:start=2029-03-05 07:00,duration=5min,rate=1,work=0"
    assert rows_of(plan, edits=edits) == [["c", 0, 300, 1, 0], ["x", 3600, 3600, 2.048, 3600]]
    for edit, said in (
        ("z:rate=1", "no observation 'z'"),
        ("b:duration=0", "The duration of 'b' cannot be '0'"),
        ("b:start=03/04/2029", "year-month-day"),
        ("b:work=", "needs work or a workflow"),
        ("b:name=a%3B1", "no other observation has"),
        ("b:workflow=nothing", "not built in"),
        ("b:drop;a%3B1:drop", "needs from 1"),
    ):
        with pytest.raises(InputError, match=said) as refused:
            rows_of(plan, edits=edit)
        assert refused.value.option == "edits"


def workflow_file(folder, cost):
    return series_file(folder, [f"first,{cost},", "second,5,first"], "task,cost,parents", "wf.csv")


def test_a_workflow_beside_a_plan_counts_in_its_key_and_travels_with_it(tmp_path):
    workflow_file(tmp_path, 10)
    scenario = scenario_of(plan_file(tmp_path, ["a,0,1,1 TB/s,wf.csv"], PIPED))
    key, link = run_key(scenario), sharing.to_query(sharing.shareable(scenario))
    library.add(workflow_file(tmp_path, 200), "wf.csv", "workflow")
    assert run_key(scenario) != key
    assert rows_of(scenario.source)[0][-1] == 205
    assert tmp_path.name not in link
    assert rows_of(sharing.shareable(scenario).source)[0][-1] == 205
    linked = dict(pair.split("=") for pair in link.split("&"))
    assert rows_of(sharing.from_query("buffer", linked).source)[0][-1] == 15


def test_an_uploaded_plan_names_uploads_and_never_a_path(tmp_path, monkeypatch):
    workflow = workflow_file(tmp_path, 11).rename(tmp_path / "own.csv")
    monkeypatch.chdir(tmp_path)
    for cell in (workflow, f"../{tmp_path.name}/own.csv", "own.csv"):
        plan = plan_file(tmp_path, [f"a,0,1,1 TB/s,{cell}"], PIPED)
        stored = library.add(plan, "plan.csv", "buffer").reference
        with pytest.raises(InputError, match="neither uploaded nor found"):
            rows_of(stored)
    spare = series_file(tmp_path, [1])
    admitted = admit_all(
        {each.name: each for each in (workflow, plan, spare)}, "buffer", Progress()
    )
    assert admitted.unused == ("series.csv",)
    assert rows_of(admitted.source.reference)[0][-1] == rows_of(stored)[0][-1] == 16
