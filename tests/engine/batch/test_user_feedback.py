"""Users who wait for one job's result before they submit the next."""

from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import schedscope as ss
from schedscope.engine.batch.lab import LAB, causes_of
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.intake import Intake
from schedscope.engine.traces.trace import Trace, completed
from support.batch import (
    SEEDS,
    STRATEGIES,
    downtimes,
    finish,
    machines,
    nodes_in,
    random_jobs,
    run_jobs,
    simulation_of,
)

DAY = 86400


def log_of(*rows, held=0):
    """Each row is a user, and the submission, recorded start, runtime and size of a job."""
    columns = ["user", "submit", "recorded_start", "runtime", "size"]
    table = pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[1:4], float))
    table = table.assign(job_id=(table.index + 1).astype(str), eligible=table["submit"] + held)
    return Trace(completed(table), Intake(len(rows), len(rows)))


def submits(log, **options):
    run = run_jobs(log, feedback=True, **{"machine": 1, "policy": "fcfs"} | options)
    assert run.audit.violations == ()
    return run.jobs.sort_values("job_id")["submit"].tolist()


BY_HAND = log_of(
    ("bob", 0, 0, 1000, 1),
    ("ann", 10, 10, 100, 1),
    ("ann", 400, 400, 50, 1),  # 290 s after her first ended
    ("ann", 405, 405, 50, 1),  # with it
    ("bob", 1200, 1200, 200, 1),  # 200 s after his first ended
    ("ann", DAY, DAY, 10, 1),  # the next morning
)


def test_a_case_worked_by_hand():
    # On one node, Ann's first job ends at 1,100 s, so Bob's second now comes before hers.
    run = run_jobs(BY_HAND, feedback=True, machine=1)
    assert run.audit.violations == ()
    table = LAB.job_table(run)
    assert table["submit"].tolist() == [0, 10, 1390, 1395, 1200, DAY]
    assert table["wait"].tolist() == [0, 990, 10, 55, 0, 0]
    assert table["held"].tolist() == [0] * 6
    assert table["logged_submit"].tolist() == BY_HAND.jobs["submit"].tolist()
    assert causes_of(run).sum(axis=1).tolist() == table["wait"].tolist()
    assert LAB.explain(run, 2, 500).endswith("when its user's job 2 ends.")
    assert "submitted it 16 min 30 s later than in the log" in LAB.explain(run, 2, None)
    steps = map(run.describe, range(len(run.events)))
    assert "The user of job 3 waited for job 2, which ended 4 min 50 s ago." in steps
    assert "2 jobs came later than in the log, by 16 min 30 s" in " ".join(LAB.findings(run))


def test_a_quicker_result_brings_the_next_job_forward_but_not_the_next_morning():
    log = log_of(("ann", 0, 5000, 100, 1), ("ann", 5400, 5400, 10, 1), ("ann", DAY, DAY, 10, 1))
    assert submits(log) == [0, 400, DAY]


def test_after_a_break_a_user_still_waits_for_the_result_but_for_a_week_at_most():
    rows = [("ann", 1, 1, 10, 1), ("ann", DAY, DAY, 10, 1)]
    assert submits(log_of(("bob", 0, 0, 2 * DAY, 1), *rows))[2] == 2 * DAY + 10
    assert submits(log_of(("bob", 0, 0, 30 * DAY, 1), *rows))[2] == 8 * DAY


def test_a_batch_stays_together_though_another_job_ends_meanwhile():
    rows = [("ann", 0, 500, 100, 1), ("ann", 590, 590, 99, 1), ("ann", 610, 610, 99, 1)]
    assert submits(log_of(*rows), machine=3) == [0, 590, 610]


def test_a_rejection_is_a_result_and_a_hold_keeps_its_length():
    log = log_of(("ann", 0, 20, 500, 9), ("ann", 620, 640, 10, 1), held=20)
    jobs = run_jobs(log, feedback=True, machine=1).jobs
    assert jobs.loc[1, ["submit", "eligible", "start"]].tolist() == [120, 140, 140]


def test_a_job_that_is_lost_to_a_failure_is_a_result():
    log = log_of(("ann", 0, 0, 9000, 1), ("ann", 9005, 9005, 0, 1))
    run = run_jobs(log, feedback=True, machine=1, mtbf=100, repair=1, requeues=0)
    assert run.jobs["submit"].iat[1] == run.jobs["end"].iat[0] + 5 < 9000


@pytest.mark.parametrize("options", [{"resample": 1}, {"demand": "+100%"}])
def test_copies_keep_their_think_times(options, tmp_path):
    # Each job queued for 100 s and ran for 200 s, and its user then thought for 500 s.
    starts = [day * DAY + 9000 * (user + 1) for day in range(6) for user in range(4)]
    rows = [
        f"{at}{n},u{at % 4},{start + 800 * n},{start + 800 * n + 100},200,1\n"
        for at, start in enumerate(starts)
        for n in range(2)
    ]
    (log := tmp_path / "log.csv").write_text("id,user,submit,start,runtime,nodes\n" + "".join(rows))
    run = ss.simulate(log, machine=64, feedback=True, **options)
    assert run.audit.passed
    jobs = run.jobs.set_index("job_id")
    seconds = [name for name in jobs.index if name[-1] == "1" and name[:-1] + "0" in jobs.index]
    firsts = jobs.loc[[name[:-1] + "0" for name in seconds]]
    assert len(seconds) > 20
    assert set(jobs.loc[seconds, "submit"] - firsts["end"].to_numpy()) == {500}


def test_jobs_with_no_user_keep_their_times():
    log = log_of(("", 0, 500, 100, 1), ("", 700, 700, 10, 1), ("ann", 800, 800, 10, 1))
    assert submits(log) == [0, 700, 800]


def random_log(rng, nodes):
    jobs = random_jobs(rng, nodes, 20)
    submit = np.cumsum([rng.choice([0, 0, 5, 30, 70, 30000][: rng.choice([5, 6])]) for _ in jobs])
    rows = [
        (job.user, at, at + 9, job.runtime or 1, job.size)
        for job, at in zip(jobs, submit - submit[0], strict=True)
    ]
    return log_of(*rows, held=np.array([rng.choice([0, 0, 0, 9]) for _ in jobs]))


@settings(max_examples=12)
@given(machines(), STRATEGIES.filter(lambda how: how["policy"] != "adaptive"), SEEDS)
def test_a_run_that_reproduces_the_log_keeps_its_submissions(machine, how, rng):
    log = random_log(rng, nodes_in(machine))
    plain = run_jobs(log, **machine, **how).jobs
    starts = log.jobs["job_id"].map(plain.set_index("job_id")["start"])
    log = replace(log, jobs=log.jobs.assign(recorded_start=starts))
    if starts.notna().any():
        run = run_jobs(log, **machine, **how, feedback=True)
        assert run.audit.violations == ()
        times = ["submit", "eligible", "start"]
        assert run.jobs[times].equals(plain[times])


@settings(max_examples=12)
@given(machines(), STRATEGIES, SEEDS)
def test_random_runs_pass_the_audit_and_fork_alike(machine, how, rng):
    options = machine | how | downtimes(rng, nodes_in(machine))
    options.pop("mtbf", None) if rng.random() < 0.8 else options.update(mtbf="3d")
    if how["policy"] != "adaptive" and rng.random() < 0.5:
        options |= {"max_time": 20, "checkpoint": 2}
    parent = simulation_of(random_log(rng, nodes_in(machine)), **options, feedback=True)
    parent.engine.advance(rounds=rng.randrange(60))
    twin, run = parent.fork(), finish(parent)
    assert LAB.audit(run) == [] and finish(twin).events.equals(run.events)
    waits = (run.jobs["start"] - run.jobs["eligible"]).fillna(0)
    assert np.allclose(causes_of(run).sum(axis=1), waits)


def test_the_recorded_schedule_is_unchanged():
    log = random_log(Random(3), 16)
    run = run_jobs(log, policy="recorded", feedback=True)
    assert (run.tables["think_times"]["awaits"] >= 0).any()
    assert run.jobs["submit"].equals(run.jobs["logged_submit"])


def test_the_audit_catches_a_submission_at_another_time():
    run = run_jobs(BY_HAND, feedback=True, machine=1)
    run.jobs.loc[2, "submit"] = 400
    assert "Job 3 was not submitted when its user would have." in LAB.audit(run)


def test_a_log_that_cannot_show_who_waited_is_refused():
    with pytest.raises(InputError, match="no start times"):
        ss.simulate("tour", feedback=True)
    with pytest.raises(InputError, match="no users"):
        submits(log_of(("", 0, 0, 10, 1)))
    with pytest.raises(InputError, match="load factor"):
        submits(BY_HAND, load=2)
