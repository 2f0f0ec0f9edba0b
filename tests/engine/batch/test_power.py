"""Powering idle nodes down on a flat machine."""

from random import Random

import numpy as np
import pytest

from schedscope.engine.batch.lab import LAB, causes_of
from schedscope.engine.batch.results.node_time import NodeTime, node_time
from schedscope.engine.core.errors import InputError
from support.batch import (
    SIMULATED,
    J,
    downtimes,
    finish,
    random_jobs,
    run_jobs,
    simulation_of,
    starts,
)

SAVING = {"power_down": 100, "wake_time": 30}
# Nodes 2 and 3 go off at 100. Job 2 takes node 1, which is on. Job 3 needs node 2 as well.
JOBS = [J(0, 500, 1), J(0, 50, 1), J(120, 10, 1), J(200, 100, 2)]


def test_a_case_by_hand():
    run = run_jobs(JOBS, machine="4", **SAVING)
    assert run.audit.passed and run.jobs["start"].tolist() == [0, 0, 120, 230]
    assert sorted(run.tables["off"][["lo", "hi", "start", "end"]].to_numpy().tolist()) == [
        [1, 3, 430, np.inf],
        [2, 3, 100, 200],
        [3, 4, 100, np.inf],
    ]
    off = 2 * 70 + 100 + 400
    assert node_time(run) == [NodeTime(4, 0, 0, 0, 760, 2000 - 760 - off, off)]
    assert run.metrics["off_time"] == pytest.approx(off / 2000)
    assert run.metrics["mean_wait"] == 30 / 4
    assert causes_of(run).iloc[3].pipe(lambda own: own[own > 0].to_dict()) == {"waking": 30}


def test_the_run_says_what_happened():
    run = run_jobs(JOBS, machine="4", **SAVING)
    said = [run.describe(step) for step in run.steps_of("off", "waking")]
    assert said[:2] == [
        "Switched off, after 1 min 40 s without a job: 2 nodes.",
        "Job 4 holds its nodes, but must wait 30 s for 1 node to power up.",
    ]
    assert LAB.explain(run, 3, 210) == "Holds its nodes until all are powered up, at 00:03:50."
    assert LAB.explain(run, 3, None).startswith("It waited 30 s: 100% waking.")
    assert any("off for 32%" in each and "1 job waited" in each for each in LAB.findings(run))
    assert any("takes 30 s to power up, and" in each for each in LAB.assumptions(run))


@pytest.mark.parametrize("policy", ["easy", "conservative"])
def test_a_job_whose_waking_would_delay_a_reservation_does_not_overtake(policy):
    # Job 2 is due when job 1 ends, at 500. Job 3 would end by then only if its node were on.
    jobs = [J(0, 500, 1), J(200, 10, 2), J(200, 301, 1), J(200, 250, 1)]
    assert starts(jobs, machine="2", policy=policy, **SAVING) == [0, 500, 510, 230]


def test_a_job_wakes_its_node_only_if_it_then_ends_before_the_maintenance():
    jobs = [J(0, 1, 1), J(200, 71, 1), J(200, 70, 1)]
    assert starts(jobs, machine="2", maintenance="300+50", **SAVING) == [0, 350, 230]


@pytest.mark.parametrize("policy", SIMULATED)
def test_nodes_that_wake_at_once_change_no_start(policy):
    jobs, options = random_jobs(Random(policy), 12, 60), {"machine": "12", "policy": policy}
    run = run_jobs(jobs, power_down=3, wake_time=0, **options)
    assert run.audit.passed and run.metrics["off_time"] > 0
    assert run.jobs["start"].equals(run_jobs(jobs, **options).jobs["start"])


@pytest.mark.parametrize("seed", range(16))
def test_random_runs_pass_the_audit_and_their_waits_add_up(seed):
    rng = Random(seed)
    jobs = [job._replace(submit=job.submit * 5) for job in random_jobs(rng, 9)]
    options = downtimes(rng, 9) | {
        **{"machine": "9", "policy": SIMULATED[seed % len(SIMULATED)]},
        **{
            "order": rng.choice(["fifo", "shortest"]),
            "predictor": rng.choice(["requested", "last-two"]),
        },
        **{"power_down": rng.choice([1, 5, 20]), "wake_time": rng.choice([0.3, 5, 40])},
    }
    run = run_jobs(jobs, **options)
    assert run.audit.violations == ()
    waits = (run.jobs["start"] - run.jobs["eligible"]).fillna(0)
    assert np.allclose(causes_of(run).sum(axis=1), waits)
    (kind,) = node_time(run)
    assert kind.off == pytest.approx(run.metrics["off_time"] * sum(kind[4:]))


def test_a_fork_carries_on_alike():
    simulation = simulation_of(JOBS, machine="4", **SAVING)
    simulation.engine.advance(210)
    fork = simulation.fork()
    assert finish(fork).events.equals(finish(simulation).events)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"wake_time": 31}, "did not wait exactly until its nodes were up"),
        ({"wake_time": 29}, "did not wait exactly until its nodes were up"),
        ({"power_down": 60}, "not off exactly when"),
        ({"power_down": 110}, "not off exactly when"),
    ],
)
def test_the_audit_knows_other_times(changes, complaint):
    run = run_jobs(JOBS, machine="4", **SAVING)
    run.scenario = run.scenario.replace(**changes)
    assert any(complaint in each for each in LAB.audit(run))


def test_the_audit_finds_a_node_woken_in_vain():
    run = run_jobs(JOBS, machine="4", **SAVING)
    run.intervals.loc[run.intervals["job"] == 2, ["lo", "hi"]] += 2
    assert "Job 3 woke a node, though one that was on was free." in LAB.audit(run)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"machine": "2x2"}, "not on a mesh or torus"),
        ({"policy": "recorded"}, "no node powers down in it"),
        ({"power_down": "0"}, "idle time cannot be '0'"),
        ({"power_down": "1:30"}, "hours or minutes"),
        ({"wake_time": "-1"}, "wake time cannot be '-1'"),
    ],
)
def test_what_cannot_be_simulated_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        run_jobs(JOBS, **(SAVING | options))
