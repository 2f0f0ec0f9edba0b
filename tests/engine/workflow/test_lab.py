import json

import numpy as np
import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.core.run import Run
from schedscope.engine.workflow.lab import LAB
from schedscope.engine.workflow.scenario import ALGORITHMS
from support.workflows import plan

QUICK = {"generations": 5, "population": 10, "budget": 30, "noise": 0.1, "trials": 3}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("source", LAB.samples)
def test_every_sample_passes_its_audit_and_survives_storage(source, algorithm):
    run = plan(source, algorithm=algorithm, islands=2, **QUICK)
    assert run.audit.passed and run.metrics.keys() == LAB.metrics.keys()
    stored = Run.from_plain(run.to_plain(), LAB.scenario_type)
    assert json.loads(json.dumps(run.facts, allow_nan=False)) == stored.facts
    sentences = [*map(stored.describe, range(len(run.events))), *LAB.findings(stored)]
    assert not any("{" in text or "–" in text for text in sentences + LAB.assumptions(stored))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("rows", ["a,0,\nb,0,a", "a,5,"])
@pytest.mark.parametrize("speeds", ["1", "1,2"])
def test_degenerate_workflows_have_finite_figures(tmp_path, algorithm, rows, speeds):
    (tmp_path / "tiny.csv").write_text(f"task,cost,parents\n{rows}\n")
    run = plan(tmp_path / "tiny.csv", algorithm=algorithm, speeds=speeds, **QUICK)
    assert run.audit.passed and np.isfinite(list(run.metrics.values())).all()
    assert LAB.findings(run) and LAB.explain(run, len(run.jobs) - 1, None).cause == "none"


@pytest.fixture(scope="module")
def run():
    return plan()


def test_the_figures_of_the_ten_task_example_match_a_count_by_hand(run):
    busy = np.array([13 + 5, 8 + 16 + 12 + 7, 9 + 19 + 10 + 11])
    assert run.metrics["lower_bound"] == 9 + 13 + 12 + 7
    assert run.metrics["utilization"] == pytest.approx(busy.sum() / 240)
    assert run.metrics["imbalance"] == pytest.approx((busy / 80).std())
    assert run.metrics["speedup"] == 127 / 80
    series = run.series
    assert (series["busy"].to_numpy()[:-1] * np.diff(series["time"])).sum() == busy.sum()
    moving = (series["moving"].to_numpy()[:-1] * np.diff(series["time"])).sum()
    assert moving == run.metrics["transfer_time"] == 18 + 9 + 14 + 16 + 27 + 13 + 15 + 17 + 11


def test_a_step_places_one_task_and_says_why_its_processor_won(run):
    assert [len(run.live(step)) for step in range(-1, 10)] == list(range(11))
    assert "P3 and ends at 9 s, 5 s sooner" in run.describe(0)
    assert run.describe(0).endswith("it runs faster there.")
    assert run.describe(1).endswith("its data is there sooner.")
    assert run.describe(5).endswith("that processor is free sooner.")
    finishes = (run.tables["offers"]["start"] + run.tables["times"]["time"]).to_numpy()
    assert finishes.reshape(10, 3)[2].tolist() == [32, 34, 28]
    assert "lower number wins" in plan("independent", speeds="2x1").describe(0)
    assert "another processor would be 5 s sooner" in plan(algorithm="round-robin").describe(0)


@pytest.mark.parametrize(
    ("task", "at", "cause", "words"),
    [
        ("T9", 5, "parent", "its parent T2 and 2 more, until 40 s"),
        ("T9", 45, "transfer", "data from T2, which reaches P2 at 56 s"),
        ("T5", 10, "processor", "P3 is running T3"),
        ("T9", 56, "running", "on P2"),
        ("T9", 68, "done", "from 56 s"),
        ("T9", None, "transfer", "after 16 s in transit from P1"),
        ("T5", None, "processor", "19 s sooner, but the processor runs T3 first"),
        ("T3", None, "parent", "as soon as its parent T1 ends"),
        ("T10", None, "transfer", "sets the makespan"),
    ],
)
def test_a_task_is_explained_at_any_time(run, task, at, cause, words):
    explanation = LAB.explain(run, run.job_row(task), at)
    assert explanation.cause == cause and words in explanation.text


def shift(run, task, by):
    run.jobs.loc[task, ["start", "end"]] += by
    run.intervals.loc[run.intervals["job"] == task, ["start", "end"]] += by


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda run: shift(run, 8, -1), "T9 starts at 55 s, but its data from T2 arrives at 56 s"),
        (lambda run: shift(run, 4, -1), "held twice"),
        (lambda run: shift(run, 0, -1), "before time 0"),
        (lambda run: setattr(run, "intervals", run.intervals[:9]), "T10 runs 0 times"),
        (lambda run: run.tables["times"].replace(9, 10, inplace=True), "given 9 s but needs 10 s"),
        (lambda run: run.jobs.replace({"end": {80: 79}}, inplace=True), "disagree about task T10"),
        (lambda run: run.metrics.update(makespan=70), "work ends at 80 s"),
        (lambda run: run.metrics.update(lower_bound=81), "before the lower bound"),
    ],
)
def test_the_audit_catches_a_damaged_plan(damage, message):
    run = plan()
    damage(run)
    assert message in " ".join(LAB.audit(run))


def test_speeds_can_be_repeated_and_links_given_one_by_one():
    assert plan("layered", speeds="2x1, 3").facts["speeds"] == [1, 1, 3]
    assert plan("layered", speeds=[1, 2], processors=5).facts["speeds"] == [1, 2, 1, 2, 1]
    assert plan(speeds="2,2,2", bandwidth=2).metrics["makespan"] == 40
    links = plan(links="0,5,1; 4,0,1; 2,3,0").tables["links"]["bandwidth"]
    assert links.tolist() == [np.inf, 5, 1, 4, np.inf, 1, 2, 3, np.inf]


@pytest.mark.parametrize(
    ("options", "blamed", "message"),
    [
        ({"speeds": "1,0"}, "speeds", "speed cannot be '0'"),
        ({"speeds": "fast"}, "speeds", "speed cannot be 'fast'"),
        ({"speeds": "999999999x1"}, "speeds", "at most 1,024"),
        ({"speeds": "1,2"}, "speeds", "time on 3 processors, but 2"),
        ({"bandwidth": "inf"}, "bandwidth", "--no-transfers"),
        ({"islands": 4}, "islands", "3 processors cannot make 4 islands"),
        ({"links": "1,2,3"}, "links", "not a square"),
        ({"links": "0,-1;1,0"}, "links", "row 1, column 2"),
        ({"links": "0,1;1,0"}, "links", "2 rows, but there are 3"),
        ({"algorithm": "hefty"}, "algorithm", "Did you mean 'heft'"),
        ({"source": "layered", "tasks": 9000, "processors": 1000}, "processors", "at most 888"),
        (
            {"source": "layered", "algorithm": "genetic", "population": 100_000},
            "population",
            "too much memory",
        ),
    ],
)
def test_a_bad_option_is_named(options, blamed, message):
    with pytest.raises(InputError, match=message) as caught:
        plan(**options)
    assert caught.value.option == blamed


def test_the_job_table_names_processors_and_tasks():
    table = LAB.job_table(plan()).set_index("job_id")
    columns = ["start", "end", "nodes", "processor", "waited_for", "critical"]
    assert table.loc["T9", columns].tolist() == [56, 68, "1", "P2", "T2", True]
    assert table.loc["T1", "waited_for"] == ""
