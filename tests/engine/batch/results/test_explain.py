"""Each cause of waiting, and branches, in cases worked by hand."""

import pytest

from schedscope.engine.batch.lab import LAB, causes_of
from support.batch import J, run_jobs, starts

SCATTERED = [J(0, 10, 1), J(0, 100, 1), J(0, 100, 1), J(0, 10, 1), J(4, 5, 2)]


def split(run, row):
    return {cause: seconds for cause, seconds in causes_of(run).iloc[row].items() if seconds}


def test_capacity_then_fragmentation():
    run = run_jobs(SCATTERED, machine=4, topology="mesh", policy="fcfs")
    assert split(run, 4) == {"capacity": 6, "fragmentation": 90}
    assert LAB.explain(run, 4, 5) == "Needs 2 nodes. None are free."
    why = LAB.explain(run, 4, 50)
    assert why == "Needs 2 nodes. 2 are free, but the largest free box holds 1."
    assert (why.cause, why.resources) == ("fragmentation", ((0, 1),))


def test_reconfiguration():
    run = run_jobs(SCATTERED, machine=4, topology="mesh", fso=1)
    assert split(run, 4) == {"capacity": 6, "reconfiguration": 5}
    assert LAB.explain(run, 4, 12).cause == "reconfiguration"


OUTLASTS = [J(0, 100, 3), J(10, 20, 4), J(30, 500, 1)]


def test_reservation():
    run = run_jobs(OUTLASTS, machine="2x2")
    assert split(run, 2) == {"reservation": 70, "capacity": 20}
    why = LAB.explain(run, 2, 40)
    assert "delay job 2, reserved for 00:01:40" in why
    assert why.resources == ((0, 4),)


def test_order():
    run = run_jobs(OUTLASTS, machine=4, policy="fcfs")
    assert split(run, 2) == {"order": 70, "capacity": 20}
    assert LAB.explain(run, 2, 40) == "Needs 1 node. It fits, but may not overtake job 2."


def test_why_a_job_was_allowed_to_overtake():
    run = run_jobs([J(0, 100, 3), J(10, 20, 4), J(30, 60, 1)], machine=4)
    assert LAB.explain(run, 2, 40) == (
        "Job 3 overtakes job 2: it should end by 00:01:30, "
        "in time for that job's reservation at 00:01:40."
    )


def test_the_story_of_a_job_and_its_other_states():
    run = run_jobs([*OUTLASTS, J(31, 1, 9)], machine=4)
    assert LAB.explain(run, 2, None).startswith(
        "It waited 1 min 30 s: 77.8% reservation, 22.2% capacity."
    )
    states = [
        LAB.explain(run, row, at).cause for row, at in ((2, -5), (2, 130), (2, 9999), (3, 40))
    ]
    assert states == ["not submitted", "running", "finished", "rejected"]


def test_a_branch_takes_effect_at_its_time_even_if_nothing_else_happens_then():
    jobs = [J(0, 100, 3), J(10, 20, 4), J(30, 20, 1)]
    assert starts(jobs, machine=4, policy="fcfs", branch="55:policy=easy") == [0, 100, 55]
    assert starts(SCATTERED, machine=4, topology="mesh", branch="50:fso=1")[-1] == 55


def test_a_predictor_that_takes_over_knows_the_past():
    jobs = [J(0, 10, 1, 900), J(0, 30, 1, 900), J(60, 5, 1, 900)]
    run = run_jobs(jobs, machine=2, branch="50:predictor=last-two")
    assert run.jobs["estimate"].tolist() == [900, 900, 20]


def test_a_branch_at_the_very_start_is_among_the_assumptions():
    run = run_jobs(OUTLASTS, machine=4, branch="0:policy=fcfs")
    assert "From 00:00:00 on: policy = fcfs." in LAB.assumptions(run)


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"policy": "fcfs", "order": "shortest"}, "may not overtake job 2."),
        ({}, "could run until 00:09:00 and delay job 2, reserved for 00:01:40."),
    ],
)
def test_a_later_predictor_does_not_rewrite_an_earlier_explanation(options, ending):
    jobs = [J(0, 100, 3), J(10, 200, 4, 200), J(30, 90, 1, 500)]
    branch = "50:predictor=last-two;60:predictor=oracle"
    assert LAB.explain(run_jobs(jobs, machine=4, branch=branch, **options), 2, 40).endswith(ending)
