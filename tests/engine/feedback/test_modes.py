"""The three modes, the processor queue, and what is measured."""

import pytest

from schedscope.engine.feedback.explain import explain_processor
from schedscope.engine.feedback.lab import LAB
from support.feedback import audited, batches, by_the_rules


@pytest.fixture(scope="module")
def paper():
    return {mode: audited(mode=mode) for mode in ("single", "batch", "lookahead")}


@pytest.mark.parametrize("mode", ["batch", "lookahead"])
def test_times_2_5_10_give_batches_of_5_2_1(paper, mode):
    for processor, size in enumerate((5, 2, 1)):
        sent = batches(paper[mode], processor)
        assert sent["tasks"].iat[0] == 1
        assert set(sent.query("13 < sent < 950")["tasks"]) == {size}


def test_look_ahead_ends_within_2_percent_of_the_bound_and_the_modes_rank(paper):
    single, batch, ahead = (run.metrics["makespan"] for run in paper.values())
    assert {run.metrics["lower_bound"] for run in paper.values()} == {1000}
    assert 1000 <= ahead <= 1020 < batch < single
    # Without look-ahead, every batch costs a round trip of 2 s.
    assert single == pytest.approx(800 / (1 / 4 + 1 / 7 + 1 / 12), rel=0.01)
    assert batch == pytest.approx(800 / (8 / 12), rel=0.015)
    assert paper["lookahead"].metrics["efficiency"] == pytest.approx(1000 / ahead)


def test_the_scheduler_cannot_use_a_speed_that_it_has_not_been_told(paper):
    # P2's first result arrives at 8, and P3's at 13.
    assert batches(paper["batch"], 0)[["sent", "tasks"]][:4].to_numpy().tolist() == [
        [1, 1],
        [5, 1],
        [9, 2],
        [15, 5],
    ]


def test_shares_and_inexact_ratios_give_whole_batches():
    run = audited(tasks=60, times="0.1,0.15", shares="100,50", latency=0.01)
    assert batches(run, 0)["tasks"].mode().tolist() == [3]


def test_a_case_worked_by_hand():
    # P1 runs task 1 over 2-12. P2 runs task 2 over 2-4, 3 over 6-8 and 4 over 10-12.
    run = audited(tasks=4, times="10,2", mode="single")
    assert run.jobs[["start", "end"]].to_numpy().tolist() == [[2, 12], [2, 4], [6, 8], [10, 12]]
    assert run.jobs["resequencing_delay"].tolist() == [0, 8, 4, 0]
    expected = {"makespan": 12, "idle_time": 8, "resequencing_delay": 3, "requests": 6}
    assert {name: run.metrics[name] for name in expected} == expected
    assert run.metrics["messages"] == 6 + 4 + 4 + 2  # with batches, results and keep-alives
    assert run.metrics["efficiency"] == pytest.approx(4 / (12 / 10 + 12 / 2))

    causes = [LAB.explain(run, 2, at).cause for at in (3, 5.5, 7, 8.5, 10, 13)]
    assert causes == ["queue", "link", "running", "link", "resequencing", "done"]
    assert "behind 1 task" in LAB.explain(run, 3, 3)
    assert "waits for that of task 1" in LAB.explain(run, 2, 10)
    assert "request is on the link" in explain_processor(run, 1, 4.5)
    assert "batch is on the link" in explain_processor(run, 1, 5.5)
    assert "running task 3" in explain_processor(run, 1, 7)


@pytest.mark.parametrize(
    ("mode", "think", "sort"),
    [("single", 0.93, True), ("batch", 0, True), ("batch", 1.93, True), ("batch", 1.93, False)],
)
def test_varied_tasks_start_where_and_when_the_rules_say(mode, think, sort):
    times, latencies = [7.1, 1.3, 2.9, 0.7], [0.31, 1.7, 0.05, 0.83]
    options = {"times": times, "latencies": latencies, "scheduler_time": think, "memory": 1}
    jobs = audited(tasks=120, spread=0.5, mode=mode, sort=sort, **options).jobs
    processors, starts = zip(
        *by_the_rules(jobs["work"].tolist(), times, latencies, think, mode, sort), strict=True
    )
    assert tuple(jobs["processor"]) == processors
    assert tuple(jobs["start"]) == pytest.approx(starts)


def test_a_request_leaves_a_round_trip_early_but_not_before_its_batch_begins():
    hidden = audited(tasks=6, times="10", latencies="3", scheduler_time=1)
    assert hidden.jobs["start"].tolist() == [7, 24, 34, 44, 54, 64]
    # A round trip of 6 outlasts a batch of 2, so each batch sets off the next request.
    exposed = audited(tasks=5, times="2", latency=3)
    assert exposed.jobs["start"].tolist() == [6, 14, 20, 26, 32]


@pytest.mark.parametrize(("sort", "order"), [(True, [1, 0]), (False, [0, 1])])
def test_waiting_requests_are_served_fastest_first_unless_that_is_switched_off(sort, order):
    # First tasks run over 3-9 and 6-9.5, so both ask again while the scheduler thinks until 12.
    run = audited(tasks=4, times="6,3.5", latency=0, scheduler_time=3, mode="single", sort=sort)
    assert run.jobs["processor"].tolist() == [0, 1, *order]
    assert explain_processor(run, order[1], 13).cause == "scheduler"
    assert run.tables["processors"]["in_flight"].sum() == 0


def test_sorting_changes_nothing_while_the_scheduler_takes_no_time():
    ranked, plain = (audited(tasks=80, times="10,5,2", sort=sort) for sort in (True, False))
    assert ranked.jobs.equals(plain.jobs)


def test_the_seed_fixes_sizes_and_latencies():
    first, again, other = (audited(tasks=30, spread=0.5, jitter=0.5, seed=n) for n in (1, 1, 2))
    assert first.events.equals(again.events)
    assert not (first.jobs["work"] == other.jobs["work"]).any()
    messages = first.tables["messages"]
    assert (messages["arrives"] - messages["sent"]).std() > 0.2
