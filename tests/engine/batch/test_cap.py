"""A walltime cap splits or kills the jobs that need longer."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

import schedscope as ss
from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.results.explaining import history_of, moment_of
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.batch.scheduling import backfill, ranking
from schedscope.engine.core.errors import InputError
from schedscope.engine.studies import compare
from schedscope.engine.studies.reporting import headline_metrics
from schedscope.engine.traces.groups import queued_of
from support.batch import (
    SEEDS,
    STRATEGIES,
    J,
    downtimes,
    finish,
    machines,
    nodes_in,
    random_jobs,
    run_jobs,
    simulation_of,
    unaudited,
)

JOBS = [J(0, 250, 4, 500, "ann"), J(50, 30, 4, 400, "bob"), J(150, 20, 4, 20, "bob")]
CAP = {"machine": 4, "max_time": 100, "checkpoint": 10}


def pieces(run, job):
    table = run.tables["segments"]
    return table.loc[table["job"] == job, ["eligible", "start", "end"]].values.tolist()


def test_a_case_worked_by_hand():
    # Job 1 does 90 + 90 + 70 s of work, and lets one of the others in at each cut.
    run = run_jobs(JOBS, **CAP)
    assert run.audit.violations == ()
    assert pieces(run, 0) == [[0, 0, 100], [100, 130, 230], [230, 250, 320]]
    table = LAB.job_table(run)
    assert table[["start", "end", "runtime", "requested", "attempts"]].values.tolist() == [
        [0, 320, 250, 100, 3],
        [100, 130, 30, 100, 1],
        [230, 250, 20, 20, 1],
    ]
    assert table["checkpoint_time"].tolist() == [20, 0, 0]
    assert queued_of(run).tolist() == [50, 50, 80]
    expected = {
        **{"mean_wait": 130 / 3, "mean_queued": 60, "killed": 0, "lost_work": 0, "split": 1},
        **{"utilization": 300 / 320, "checkpoint_time": 20 / 320},
        "mean_bounded_slowdown": (320 / 250 + 80 / 30 + 100 / 20) / 3,
    }
    assert {name: run.metrics[name] for name in expected} == pytest.approx(expected)
    said = " ".join(LAB.findings(run))
    assert "split 1 job into 3 pieces" in said and "By user: ann (1 job)." in said
    assert "cut it 2 times. After its first start it queued for another 50 s" in LAB.explain(
        run, 0, None
    )
    assert LAB.explain(run, 0, 110).cause == "capacity"


def test_killing_by_hand():
    run = run_jobs(JOBS, **CAP, over_max_time="kill")
    assert run.audit.violations == ()
    assert run.jobs["end"].tolist() == [100, 130, 170]
    assert (run.metrics["killed"], run.metrics["lost_work"]) == (1, 150 / 300)
    assert "The walltime cap killed 1 job. By user: ann (1 job)." in LAB.findings(run)


def test_time_queued_is_shown_only_where_it_differs_from_the_wait():
    plain, capped = run_jobs(JOBS, machine=4).metrics, run_jobs(JOBS, **CAP).metrics
    assert plain["mean_queued"] == plain["mean_wait"] == (200 + 130) / 3
    assert "mean_queued" not in headline_metrics("batch", plain)
    assert "mean_queued" in headline_metrics("batch", plain, capped)


def test_a_comparison_counts_the_waits_of_later_pieces():
    runs = run_jobs(JOBS, machine=4), run_jobs(JOBS, **CAP)
    runs = [replace(run, scenario=run.scenario.replace(source="tour")) for run in runs]
    assert compare.job_changes(*runs)["change"].tolist() == [50, -150, -50]


def test_a_job_that_only_asks_for_more_asks_for_the_cap_and_may_then_backfill():
    jobs = [J(0, 100, 2, 100), J(0, 10, 4, 10), J(0, 20, 2, 900)]
    assert run_jobs(jobs, machine=4).jobs["start"].tolist() == [0, 100, 110]
    assert run_jobs(jobs, **CAP).jobs["start"].tolist() == [0, 100, 0]


def first_come_first_served(jobs, nodes, cap, cost):
    """Each job's end, second by second."""
    left, queue, running, ends = [job.runtime for job in jobs], [], {}, {}
    now = 0
    while len(ends) < len(jobs):
        for index in sorted(index for index, end in running.items() if end == now):
            del running[index]
            if left[index]:
                queue.append(index)
            else:
                ends[index] = now
        queue += [index for index, job in enumerate(jobs) if job.submit == now]
        while queue and sum(jobs[index].size for index in [*running, queue[0]]) <= nodes:
            index = queue.pop(0)
            running[index] = now + min(cap, left[index])
            left[index] = left[index] - (cap - cost) if left[index] > cap else 0
        now += 1
    return [ends[index] for index in range(len(jobs))]


@pytest.mark.parametrize("seed", range(5))
def test_pieces_go_to_the_back_of_the_queue(seed):
    rng = Random(seed)
    submits = sorted(rng.randrange(150) for _ in range(25))
    jobs = [J(submit, rng.randint(1, 70), rng.randint(1, 6)) for submit in submits]
    run = run_jobs(jobs, machine=8, policy="fcfs", max_time=20, checkpoint=seed)
    assert run.jobs["end"].tolist() == first_come_first_served(jobs, 8, 20, seed)
    # The page lists the queue in the order in which it then started.
    history = history_of(run)
    for step in rng.sample(range(len(run.events)), 5):
        taken = history.column("taken_step")[history.queue(step)]
        assert (np.diff(taken) > 0).all()


@pytest.mark.parametrize("order", ["fifo", "wfp"])
def test_the_indexes_of_a_long_queue_keep_the_order_of_pieces(order, monkeypatch):
    jobs = [job._replace(submit=job.submit // 40) for job in random_jobs(Random(2), 16, 340)]
    options = {"machine": 16, "order": order, "max_time": 20, "checkpoint": 1}
    indexed = unaudited(jobs, **options)
    assert indexed.series["queue_length"].max() > ranking.LONG_QUEUE
    for module in (backfill, ranking):
        monkeypatch.setattr(module, "LONG_QUEUE", 10**6)
    assert unaudited(jobs, **options).jobs["end"].equals(indexed.jobs["end"])


@settings(max_examples=20)
@given(machines(), STRATEGIES.filter(lambda how: how["policy"] != "adaptive"), SEEDS)
def test_splitting_conserves_work_apart_from_the_checkpoints(machine, how, rng):
    jobs, cost = random_jobs(rng, nodes_in(machine), 15), rng.choice([0, 2, 7.5])
    options = machine | how | downtimes(rng, nodes_in(machine))
    run = run_jobs(jobs, **options, max_time=rng.choice([10, 25]), checkpoint=cost)
    assert run.audit.violations == ()
    table = run.tables.get("segments", run.jobs.assign(job=run.jobs.index, outcome="finished"))
    useful = 0
    for index, own in table[table["start"].notna()].groupby("job"):
        kept = own[own["outcome"].isin(("split", "finished"))]
        done = (kept["end"] - kept["start"]).sum() - cost * (own["outcome"] == "split").sum()
        useful += done * jobs[index].size
        if "lost" not in own["outcome"].values:
            assert done == pytest.approx(jobs[index].runtime)
    span = run.jobs["end"].max() - run.jobs["start"].min()
    if span > 0:
        assert run.metrics["utilization"] == pytest.approx(useful / nodes_in(machine) / span)
    moment = moment_of(history_of(run), rng.randrange(len(run.events)))
    assert all(moment.explain(job).text for job in range(len(jobs)))


def test_a_job_that_is_lost_keeps_the_work_of_its_earlier_pieces():
    options = {"machine": 1, "max_time": 100, "checkpoint": 10, "mtbf": 400, "requeues": 0}
    runs = (run_jobs([J(0, 9000, 1)], **options, seed=seed) for seed in range(20))
    run = next(run for run in runs if run.jobs["attempts"].iat[0] > 2)
    saved = 90 * (run.jobs["attempts"].iat[0] - 1)
    assert run.metrics["lost_work"] == pytest.approx(1 - saved / 9000)


def test_attempts_in_the_log_are_capped_one_by_one(tmp_path):
    (log := tmp_path / "log.csv").write_text(
        "id,submit,start,runtime,nodes,state\na,0,0,150,4,REQUEUED\na,150,150,120,2,COMPLETED\n"
    )
    split, killed = (ss.simulate(log, **CAP, over_max_time=how) for how in ("split", "kill"))
    assert split.tables["segments"][["end", "size", "outcome"]].values.tolist() == [
        [100, 4, "split"],
        [160, 4, "interrupted"],
        [260, 2, "split"],
        [290, 2, "finished"],
    ]
    assert split.audit.passed and killed.audit.passed
    assert killed.metrics["lost_work"] == pytest.approx(1 - 400 / (600 + 240))


def test_a_fork_between_pieces_carries_on_alike():
    parent = simulation_of(random_jobs(Random(1), 8), machine=8, max_time=10, checkpoint=1)
    parent.engine.advance(rounds=40)
    twin = parent.fork()
    assert finish(twin).events.equals(finish(parent).events)


@pytest.mark.parametrize(
    ("other", "complaint"),
    [
        ({"max_time": 90}, "ran for longer than the cap"),
        ({"max_time": 110}, "was split before it reached the cap"),
        ({"checkpoint": 5}, "did more or less work than it had"),
        ({"over_max_time": "kill"}, "was split, though the cap kills"),
        ({"max_time": None}, "though the run has no cap"),
    ],
)
def test_the_audit_holds_a_run_to_its_cap(other, complaint):
    run = run_jobs(JOBS, **CAP)
    assert complaint in " ".join(LAB.audit(replace(run, scenario=run.scenario.replace(**other))))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_time": "10min"}, "leaves no time for work"),
        ({"max_time": "0"}, "cannot be '0'"),
        ({"max_time": "soon"}, "cannot be 'soon'"),
        ({"max_time": "12:00"}, "hours or minutes"),
        ({"max_time": "gpu:12h"}, "needs a site"),
        ({"max_time": "gpu:12h 2d", "site": "busy-site"}, "for all partitions first"),
        ({"max_time": "2d", "checkpoint": "-1"}, "checkpoint cost cannot be"),
        ({"max_time": "2d", "policy": "adaptive"}, "another policy"),
        ({"max_time": "2d", "policy": "recorded"}, "takes no walltime cap"),
        ({"max_time": "1", "checkpoint": "0.999"}, "the limit is 500,000"),
    ],
)
def test_a_cap_that_cannot_work_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        ss.simulate("tour", **options)


def test_caps_are_read_by_partition():
    typed = "1 d 12 h, gpu: 2-00:00:00 2big:90min long:none"
    scenario = BatchScenario.parse({"source": "tour", "site": "busy-site", "max_time": typed})
    assert scenario.caps == {"": 129600, "gpu": 172800, "2big": 5400, "long": math.inf}
