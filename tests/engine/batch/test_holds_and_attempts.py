"""What a replay takes from its log: eligible times, earlier attempts, and the schedule itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

import schedscope as ss
from schedscope.engine.batch.lab import LAB, causes_of
from schedscope.engine.batch.results.waits.explain import Moment
from schedscope.engine.batch.results.waits.history import History
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.reporting import about_results
from schedscope.engine.tables import Content
from schedscope.engine.traces.options import Reading
from schedscope.engine.traces.readers.detect import read_trace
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
    unaudited,
)

HEADER = "id,submit,eligible,start,runtime,nodes,requested,state\n"
CHAIN = """\
a,0,0,0,100,2,200,COMPLETED
b,0,100,100,100,2,200,COMPLETED
c,0,200,250,100,2,200,COMPLETED
d,10,10,10,240,2,300,COMPLETED
e,20,20,350,50,4,100,COMPLETED
"""
REQUEUED = """\
a,0,0,0,60,4,100,PREEMPTED
b,30,30,60,10,4,100,COMPLETED
a,60,80,90,20,2,100,COMPLETED
"""


def trace_of(rows, header=HEADER):
    return read_trace(Content("log", "text", header + rows), Reading(), Progress())


def log_file(tmp_path, rows):
    (path := tmp_path / "log.csv").write_text(HEADER + rows)
    return path


def random_log(rng, nodes, count=20):
    """Jobs with holds, and with up to three attempts of different sizes."""
    rows = []
    for number, job in enumerate(random_jobs(rng, nodes, count)):
        submit, attempts = job.submit, rng.choice([1, 1, 2, 3])
        for attempt in range(attempts):
            eligible = submit + rng.choice([0, 0, 5, 70])
            start, runtime = eligible + rng.choice([0, 3, 20]), rng.choice([0, 4, 30])
            state = "COMPLETED" if attempt == attempts - 1 else "REQUEUED"
            size = min(nodes, rng.choice([job.size, job.size, 1]))
            rows.append((number, submit, eligible, start, runtime, size, job.requested, state))
            submit = start + runtime
    return rows, trace_of("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_a_chain_is_held_and_not_queued(tmp_path):
    run = ss.simulate(log_file(tmp_path, CHAIN), machine=4, policy="fcfs")
    jobs = run.jobs.set_index("job_id")
    # e joins the queue before b and c do, and waits for d to end at 250.
    assert jobs["start"].to_dict() == {"a": 0, "b": 300, "c": 300, "d": 10, "e": 250}
    assert list(jobs.index) == list("abcde")
    assert jobs["held"].tolist() == [0, 100, 200, 0, 0]
    assert jobs["wait"].tolist() == [0, 200, 100, 0, 230]
    assert (run.metrics["mean_wait"], run.metrics["mean_held"]) == (106, 60)
    assert run.series.set_index("time")["held"][[0, 100, 200]].tolist() == [2, 1, 0]
    assert run.explain("c", at=150).cause == "held"
    assert run.explain("c", at=210).endswith("may not overtake job e.")
    assert run.explain("c").startswith("It was held for 3 min 20 s, and then waited 1 min 40 s")


def test_a_load_factor_keeps_the_length_of_a_hold(tmp_path):
    jobs = ss.simulate(log_file(tmp_path, CHAIN), machine=64, load=2).jobs
    assert jobs["start"].tolist() == [0, 100, 200, 5, 10]


@settings(max_examples=40)
@given(machines(), STRATEGIES, SEEDS)
def test_a_held_job_is_scheduled_as_if_it_were_submitted_when_it_is_eligible(machine, how, rng):
    jobs = random_jobs(rng, nodes_in(machine))
    late = [job._replace(submit=job.submit + rng.choice([0, 0, 7, 40])) for job in jobs]
    order = np.argsort([job.submit for job in late], kind="stable")
    plain = simulation_of([late[at] for at in order], **machine, **how)
    table = plain.workload.jobs.assign(submit=[jobs[at].submit for at in order]).set_axis(order)
    trace = type(trace_of(CHAIN))(table.sort_index(), plain.workload.intake)
    held = run_jobs(trace, **machine, **how)
    assert held.audit.violations == ()
    assert held.jobs["start"].equals(finish(plain).jobs["start"])
    waits = (held.jobs["start"] - held.jobs["eligible"]).fillna(0)
    assert np.allclose(causes_of(held).sum(axis=1), waits)


def test_the_audit_catches_a_start_before_the_job_is_eligible():
    run = unaudited(trace_of(CHAIN), machine=64)
    run.jobs.loc[run.jobs["job_id"] == "c", "eligible"] = 201
    assert LAB.audit(run) == ["Job c started before it was eligible."]


def test_attempts_belong_to_one_job_and_count_as_use(tmp_path):
    run = ss.simulate(log_file(tmp_path, REQUEUED), machine=4)
    # a is held for 20 s after its first attempt, as in the log, but then does not wait.
    assert run.tables["segments"][["job", "attempt", "start", "end", "size"]].values.tolist() == [
        [0, 1, 0, 60, 4],
        [1, 1, 60, 70, 4],
        [0, 2, 80, 100, 2],
    ]
    assert run.jobs[["submit", "start", "end", "attempts"]].values.tolist() == [
        [0, 0, 100, 2],
        [30, 60, 70, 1],
    ]
    assert run.metrics["utilization"] == (240 + 40 + 40) / 400
    assert run.metrics["mean_bounded_slowdown"] == (1 + 4) / 2
    assert (run.metrics["lost_work"], run.metrics["killed"]) == (0, 0)
    assert [run.explain("a", at=time).cause for time in (59, 75, 85)] == [
        "running",
        "held",
        "running",
    ]


@pytest.mark.slow
@settings(max_examples=60)
@given(machines(), STRATEGIES, SEEDS)
def test_every_attempt_runs_once_in_full_after_its_pause(machine, how, rng):
    machine |= {"guest_dims": None}
    rows, trace = random_log(rng, nodes_in(machine))
    outages = downtimes(rng, nodes_in(machine)) if rng.random() < 0.5 else {}
    run = run_jobs(trace, **machine, **how, **outages | {"requeues": 100})
    assert run.audit.violations == ()
    table = run.tables.get("segments", run.jobs.assign(job=run.jobs.index, outcome="finished"))
    for job, own in table.groupby("job"):
        if own["outcome"].isin(("lost", "rejected")).any():
            continue
        logged = [row for row in rows if str(row[0]) == run.jobs["job_id"][job]]
        whole = own[own["outcome"] != "requeued"]
        assert whole[["asked_runtime", "asked_size"]].values.tolist() == [
            list(row[4:6]) for row in logged
        ]
        pauses = (own["eligible"].shift(-1) - own["end"])[own["outcome"] == "interrupted"]
        assert np.allclose(pauses, [row[2] - row[1] for row in logged[1:]])
    history = History(run)
    for step in rng.sample(range(len(run.events)), 5):
        for job in range(len(run.jobs)):
            assert Moment(history, step).explain(job).text


@settings(max_examples=25)
@given(STRATEGIES, SEEDS)
def test_a_fork_between_attempts_carries_on_alike(how, rng):
    parent = simulation_of(random_log(rng, 16)[1], machine=16, **how)
    parent.engine.advance(rounds=rng.randrange(60))
    twin = parent.fork()
    assert finish(twin).events.equals(finish(parent).events)


@pytest.mark.slow
@settings(max_examples=60)
@given(SEEDS)
def test_the_recorded_policy_repeats_every_start_on_the_smallest_machine_that_can(rng):
    rows, trace = random_log(rng, 16)
    run = run_jobs(trace, policy="recorded")
    assert run.audit.violations == () and LAB.warnings(run) == []
    table = run.tables.get("segments", run.jobs.assign(job=run.jobs.index))
    ids = run.jobs["job_id"][table["job"]].astype(int)
    assert sorted(zip(ids, table["start"], table["end"], table["size"], strict=True)) == sorted(
        (job, start, start + runtime, size) for job, _, _, start, runtime, size, *_ in rows
    )


def test_the_recorded_schedule_shows_suspension_and_resizing():
    rows = "a,0,0,0,40,4,99,COMPLETED,10\nb,5,5,20,10,4,99,COMPLETED,0\n"
    rows += "c,0,0,50,10,4,99,RESIZING,0\nc,60,60,60,10,1,99,COMPLETED,0\nd,0,0,60,5,3,99,CD,0\n"
    run = run_jobs(trace_of(rows, HEADER.replace("\n", ",suspended\n")), policy="recorded")
    segments = run.tables["segments"].sort_values(["start", "size"])
    assert run.resources.count == 4 and run.audit.passed
    assert segments[["start", "end", "size", "outcome"]].values.tolist() == [
        [0, 20, 4, "suspended"],
        [20, 30, 4, "finished"],
        [30, 50, 4, "finished"],
        [50, 60, 4, "resized"],
        [60, 70, 1, "finished"],
        [60, 65, 3, "finished"],
    ]
    assert run.jobs["attempts"].tolist() == [1, 1, 1, 1]


def test_a_log_that_overbooks_its_machine_is_measured_against_the_machine(tmp_path):
    (path := tmp_path / "log.swf").write_text(
        "; MaxProcs: 4\n" + "".join(f"{n} 0 {w} 10 4{' -1' * 13}\n" for n, w in ((1, 0), (2, 6)))
    )
    run = ss.simulate(path, policy="recorded")
    assert run.jobs["start"].tolist() == [0, 6]
    assert run.metrics["utilization"] == 80 / (4 * 16)
    tight = ss.simulate(path, policy="recorded", machine=4)
    assert tight.jobs["start"].tolist() == [0, 10]
    assert "1 job could not start in time, and did so up to 4 s" in str(tight.findings())


def test_a_run_can_branch_away_from_the_record(tmp_path):
    recorded = ss.simulate(log_file(tmp_path, CHAIN), machine=6, policy="recorded")
    assert recorded.jobs["start"].tolist() == [0, 100, 250, 10, 350]
    # At 200, b ends and e fits beside d.
    branched = recorded.branch(150, policy="fcfs")
    assert branched.jobs["start"].tolist() == [0, 100, 250, 10, 200]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"load": 2}, "takes no load factor"),
        ({"maintenance": "1h+1h"}, "takes no maintenance"),
        ({"policy": "easy", "branch": "5:policy=recorded"}, "Give the branch another policy"),
    ],
)
def test_the_record_cannot_be_changed(tmp_path, options, message):
    with pytest.raises(ss.InputError, match=message):
        ss.simulate(log_file(tmp_path, CHAIN), **{"policy": "recorded"} | options)


def test_jobs_with_no_recorded_start_are_left_out_with_a_notice():
    run = run_jobs(trace_of(CHAIN + "f,30,30,,10,1,20,COMPLETED\n"), policy="recorded")
    assert run.audit.passed and set(run.jobs["job_id"]) == set("abcde")
    assert "Left out for lack of a recorded start: 1 job." in run.input.notices
    with pytest.raises(ss.InputError, match="records no start times"):
        run_jobs(trace_of("0,10,1\n", "submit,runtime,nodes\n"), policy="recorded")


def test_tables_name_jobs_by_their_rows_although_held_jobs_arrive_out_of_order(tmp_path):
    run = ss.simulate(log_file(tmp_path, CHAIN), machine=4)
    reserved = pd.Series(run.jobs["job_id"].to_numpy()[run.tables["promises"]["job"]])
    assert reserved.iloc[0] == "e"


def test_a_branch_from_the_record_has_only_the_real_machine(tmp_path):
    rows = ((1, 0, 0), (2, 0, 6), (3, 100, 0), (4, 100, 0))
    (path := tmp_path / "log.swf").write_text(
        "; MaxProcs: 4\n" + "".join(f"{n} {s} {w} 10 4{' -1' * 13}\n" for n, s, w in rows)
    )
    run = ss.simulate(path, policy="recorded").branch(50, policy="easy")
    assert run.jobs["start"].tolist()[2:] == [100, 110]


def test_a_late_attempt_is_reported_and_not_blamed_on_the_log():
    rows = "a,0,0,0,10,2,99,REQUEUED\na,10,10,20,10,4,99,COMPLETED\nb,0,0,10,50,2,99,COMPLETED\n"
    run = run_jobs(trace_of(rows + "c,0,0,25,5,1,99,COMPLETED\n"), policy="recorded", machine=4)
    assert "2 jobs could not start in time, and did so up to 45 s later" in LAB.warnings(run)[0]
    assert LAB.explain(run, 2, 22).endswith("does not say why it waited.")
    assert LAB.explain(run, 2, 30).endswith("It is due, but so is a job that finds no place.")


def test_a_hold_between_other_steps_is_a_step():
    run = run_jobs(
        trace_of("a,0,0,0,9000,1,,CD\nb,100,5000,5000,1,1,,CD\nc,200,5000,5000,1,1,,CD\n")
    )
    assert run.series.set_index("time")["held"][[0, 100, 200, 5000]].tolist() == [0, 1, 2, 0]


def test_a_lost_job_loses_the_attempts_that_it_had_still_to_make():
    trace = trace_of("a,0,0,0,1000,1,,REQUEUED\na,1000,1000,1000,8000,1,,CD\nb,0,0,0,0.001,1,,CD\n")
    run = run_jobs(trace, machine=2, mtbf="10", repair="1", requeues=0)
    assert run.tables["segments"]["outcome"].tolist() == ["lost", "finished"]
    assert (1 - run.metrics["lost_work"]) * 9000.001 == pytest.approx(0.001)


def test_only_the_last_attempt_can_be_killed():
    trace = trace_of("a,0,0,0,90,1,60,REQUEUED\na,90,90,90,70,1,60,TIMEOUT\n")
    run = run_jobs(trace, overrun="kill")
    assert run.audit.passed and run.tables["segments"]["end"].tolist() == [90, 150]
    assert (run.metrics["killed"], run.metrics["lost_work"]) == (1, 10 / 160)


def test_a_suspension_among_many_jobs_is_a_few_stretches_of_the_right_length():
    rng = np.random.default_rng(0)
    rows = "".join(
        f"{n},{30 * n},0,{30 * n},{rng.integers(9, 99)},1,,CD,0\n" for n in range(1, 900)
    )
    trace = trace_of("long,0,0,0,20000,1,,CD,7200\n" + rows, HEADER.replace("\n", ",suspended\n"))
    own = trace.segments.query("job == 0")
    assert len(own) <= 5 and (own["end"] - own["start"]).sum() == 20000
    assert (own["start"].min(), own["end"].max()) == (0, 27200)


def test_edits_keep_holds_and_attempts_and_pass_over_rows_that_are_no_longer_jobs(tmp_path):
    log = log_file(tmp_path, REQUEUED + "c,5,5,,0,1,9,CANCELLED\n")
    run = ss.simulate(log, machine=4, edits="a:submit=0.1;b:submit=20.7;a#2:drop;c:size=2")
    assert run.audit.passed and run.metrics["mean_held"] == 0
    assert run.jobs["attempts"].tolist() == [2, 1]
    assert any("a#2 and c are ignored" in notice for notice in run.input["notices"])


def test_the_record_beside_a_simulation_comes_with_a_warning(tmp_path):
    log = log_file(tmp_path, CHAIN)
    runs = [ss.simulate(log, policy=policy)._run for policy in ("recorded", "easy", "fcfs")]
    assert "not what its policy would have won" in about_results(runs[:2], "AB")[0].text
    assert about_results(runs[1:], "BC") == []
