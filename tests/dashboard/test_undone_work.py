"""Killed, lost and rejected work is shown wherever it flatters a figure."""

import io
import json
import math

import pandas as pd
import pytest

import schedscope as ss
from schedscope.cli import main
from schedscope.dashboard.app import create_app
from schedscope.dashboard.components.headline import headline
from schedscope.dashboard.downloads import api_address
from schedscope.dashboard.report.comparisons import comparison_report
from schedscope.dashboard.report.runs import run_report
from schedscope.dashboard.report.slides import tiles_of
from schedscope.engine import sharing
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.labs import execute
from schedscope.engine.studies import compare
from schedscope.engine.studies.reporting import notices
from schedscope.engine.traces.load import load_trace
from support import shared
from support.downtime import LOSING

PRICE = "kills 1 more job and loses 50 points more of the work"
KILLED = "1 job was killed at the time limit. In all, 50% of the work was lost."


@pytest.fixture
def log(tmp_path):
    """Job 1 overruns by 100 s of the 200 s of work, and job 2 waits for it."""
    (path := tmp_path / "overrun.csv").write_text(
        "job_id,submit,runtime,size,requested\n1,0,160,2,60\n2,0,40,2,40\n"
    )
    return str(path)


def runs_of(source, **options):
    base = BatchScenario.parse({"source": source, **options})
    return [execute(base.replace(overrun=overrun)) for overrun in ("extend", "kill")]


def tiles(*about):
    return {tile.id: [part.children for part in tile.children[1:]] for tile in headline(*about)}


def command(capsys, *words):
    with pytest.raises(SystemExit):
        main(list(words))
    return capsys.readouterr()


def test_a_shorter_wait_is_given_with_its_price(log):
    whole, cut = runs_of(log, machine="2")
    gain = f"Mean wait falls from 1 min 20 s in A to 30 s in B, but B {PRICE}."
    assert gain in compare.findings(whole, cut)
    loss = f"Mean wait rises from 30 s in A to 1 min 20 s in B, but A {PRICE}."
    assert loss in compare.findings(cut, whole)
    report = comparison_report([whole, cut])
    assert gain in report and f'<div class="notice warning"><span>B: {KILLED}</span>' in report


def test_gaia_with_requests_cut_to_two_days(tmp_path):
    gaia = BatchScenario(source=str(shared("traces/UniLu-Gaia-2014-2.swf.gz")))
    jobs = load_trace(gaia).jobs[["job_id", "submit", "runtime", "size", "requested"]][:8000]
    jobs = jobs.assign(requested=jobs["requested"].clip(upper=2 * 86400))
    jobs.to_csv(path := tmp_path / "gaia.csv", index=False)
    whole, cut = runs_of(str(path), machine="2004")
    killed = (jobs["runtime"] > jobs["requested"]).sum()
    first = compare.findings(whole, cut)[0]
    assert first.startswith("Mean wait falls") and f"but B kills {killed:,} more jobs" in first


def test_a_sweep_gives_the_price_too(log, capsys):
    vary = ("--machine", "2", "--vary", "overrun=extend,kill", "--workers", "1")
    out, err = command(capsys, "sweep", log, *vary)
    assert f"is 50 s (62.5%) below overrun=extend, but overrun=kill {PRICE}." in out
    assert "Work was lost in 1 of 2 runs: up to 50% of it, and up to 1 job killed." in err


def test_setbacks_are_shown_only_when_there_are_some(log):
    whole, cut = runs_of(log, machine="2")
    added = {"metric-killed": ["1"], "metric-lost_work": ["50%"]}
    assert {key: value for key, value in tiles(cut).items() if key not in tiles(whole)} == added
    assert tiles(whole, cut.metrics)["metric-killed"] == ["0", "▼ 1"]
    assert dict(tiles_of([whole, cut]))["Killed"] == "0 → 1"
    for pair, shown in (([whole, whole], []), ([whole, cut], ["Killed", "Lost work"])):
        assert [row.label for row, _ in compare.metric_rows(pair) if row.setback] == shown


def test_reports_and_slides_carry_the_warnings_and_the_audit_s_reach():
    run = execute(LOSING)
    (warning,) = (notice.text for notice in notices([run]))
    assert warning.startswith(f"{run.metrics['killed']} jobs were lost to processor failures.")
    report = run_report(run)
    assert f'<div class="notice warning"><span>{warning}</span>' in report
    assert "110 jobs" in run.audit.checked and f"<li>{run.audit.checked}</li>" in report
    assert headline(run)[-1].title.endswith(run.audit.checked)

    moment = {"runs": ["source=tour", sharing.to_query(LOSING)]}
    answer = create_app().server.test_client().post("/api/moments/headline", json=[moment])
    assert [notice["text"] for notice in answer.json["notices"]] == [f"B: {warning}"]


def test_rejections_are_told_once():
    run = execute(BatchScenario(source="tour", machine="16"))
    (line,) = notices([run])
    assert f"never hold {run.metrics['rejected']} of" in line.text


def test_a_run_in_which_no_job_ran_has_no_figures(log, capsys):
    whole, empty = (execute(BatchScenario(source=log, machine=size)) for size in "21")
    for shown in (tiles(empty, whole.metrics), tiles(empty)):
        assert {tuple(parts) for key, parts in shown.items() if key != "audit"} == {("–",)}
    assert tiles(whole, empty.metrics)["metric-mean_wait"] == ["1 min 20 s"]
    assert dict(tiles_of([whole, empty]))["Mean wait"] == "1 min 20 s → –"
    rows = {metric.label: cells[1][:2] for metric, cells in compare.metric_rows([whole, empty])}
    assert (rows["Mean wait"], rows["Rejected"]) == (("–", ""), ("2", "▲ 2"))
    assert compare.findings(whole, empty) == ["No job ran in B, so there is nothing to compare."]
    for report in (run_report(empty), comparison_report([whole, empty])):
        assert ">0 s<" not in report and "▼ 100%" not in report.partition('id="data"')[0]
    assert math.isnan(ss.simulate(log, machine=1).metrics["mean_wait"])

    out, _ = command(capsys, "run", log, "--machine", "1")
    assert ["Mean", "wait", "–"] in [line.split() for line in out.splitlines()]
    assert empty.audit.checked in out
    printed = json.loads(command(capsys, "run", log, "--machine", "1", "--json").out)
    assert (printed["metrics"]["mean_wait"], printed["metrics"]["rejected"]) == (None, 2)

    vary = ("--vary", "machine=2,1", "--workers", "1")
    out, err = command(capsys, "sweep", log, *vary)
    assert ["1", "–", "–", "–"] in [line.split() for line in out.splitlines()]
    assert "No job ran in 1 run" in err
    out, _ = command(capsys, "search", log, *vary, "--goal", "mean_wait<=1h")
    assert "machine=2 is the smallest" in out


def test_the_attempts_export_adds_up_to_the_lost_work():
    client = create_app().server.test_client()
    requeuing = LOSING.replace(requeues=100)
    answer = client.get(api_address(run := execute(requeuing), "attempts.csv"))
    rows = pd.read_csv(io.BytesIO(answer.data))
    spent = (rows["size"] * (rows["end"] - rows["start"])).groupby(rows["outcome"]).sum()
    assert 0 < spent["requeued"] / spent.sum() == pytest.approx(run.metrics["lost_work"])
    plain = execute(requeuing.replace(mtbf=None, maintenance=None))
    assert b"one attempt" in client.get(api_address(plain, "attempts.csv")).data
