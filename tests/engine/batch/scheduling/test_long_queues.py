"""The index of a long queue changes no decision, and keeps the work linear."""

import random
import sys

import pandas as pd
import pytest

from schedscope.engine.batch.allocators import timetable
from schedscope.engine.batch.allocators.boxes import allocator, kernels, sieve
from schedscope.engine.batch.kernel import state
from schedscope.engine.batch.model.job import Job
from schedscope.engine.batch.scheduling import backfill, backlog, ranking
from support.batch import J, random_jobs, run_jobs, unaudited


def call_long(monkeypatch, length):
    for module in (state, backfill, backlog, ranking):
        monkeypatch.setattr(module, "LONG_QUEUE", length)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": "lifo", "backfill_order": "shortest"},
        {"order": "shortest", "predictor": "last-two"},
        {"order": "biggest", "policy": "adaptive"},
        {"branch": "100:order=smallest;300:order=wfp;500:order=fifo,predictor=oracle"},
        {"maintenance": "150+40,400+30/20", "predictor": "last-two"},
        {"maintenance": "150+40/9", "mtbf": "1000", "repair": "10"},
        {
            "machine": "4x6",
            "fso": 2,
            "maintenance": "150+40@0-11,300+9",
            "mtbf": "2000",
            "repair": "10",
        },
        {"machine": "4x6", "fso": 2, "fso_delay": 5},
        {"machine": "4x6", "placement": "best-fit", "backfill_order": "shortest"},
        {"machine": "4x6", "fso": 2, "io_nodes": 4, "io_share": 0.6, "io_pinned": 0.5},
    ],
    ids=str,
)
def test_the_index_decides_as_a_scan_does(monkeypatch, options):
    jobs = random_jobs(random.Random(str(options)), 24, 150)
    call_long(monkeypatch, 10**9)
    scanned = unaudited(jobs, **{"machine": 24} | options)
    call_long(monkeypatch, 8)
    indexed = unaudited(jobs, **{"machine": 24} | options)
    assert scanned.series["queue_length"].max() > 16
    pd.testing.assert_frame_equal(indexed.events, scanned.events)
    pd.testing.assert_frame_equal(indexed.intervals, scanned.intervals)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "options",
    [
        {"machine": "2x3x4", "maintenance": "150+40@0-11"},
        {"machine": "4x6", "topology": "mesh", "placement": "best-fit", "guest_dims": 1},
        {"machine": "4x6", "fso": 2, "io_nodes": 4, "io_share": 0.6},
        {"machine": "4x6", "topology": "mesh", "fso": 1, "fso_max_share": 0.5},
    ],
    ids=str,
)
def test_the_sieve_changes_no_decision(monkeypatch, options, compiled):
    jobs, calls = random_jobs(random.Random(str(options)), 24, 150 if compiled else 30), []
    scanned = unaudited(jobs, **options)
    sift, count = sieve._compiled() if compiled else (kernels.sift, kernels.busy_row)
    watched = (lambda *given: calls.append(1) or sift(*given), count)
    monkeypatch.setattr(sieve, "_compiled", lambda: watched)
    monkeypatch.setattr(allocator, "WORTH_COMPILING", 0)
    call_long(monkeypatch, 8)
    sifted = unaudited(jobs, **options)
    assert len(calls) > 20
    pd.testing.assert_frame_equal(sifted.events, scanned.events)
    pd.testing.assert_frame_equal(sifted.intervals, scanned.intervals)


@pytest.mark.parametrize("long", [2, 10**9])
def test_a_refusal_does_not_speak_for_a_job_with_other_io_nodes(monkeypatch, long):
    # The bounded search for stand-ins finds no place for 16 nodes here, unless a pin narrows it.
    call_long(monkeypatch, long)
    free = 0b11100100101111111100110110101101110
    jobs = [J(0, 10 if free >> node & 1 else 900, 1) for node in range(36)]
    jobs += [J(1, 10, 36), J(1, 500, 16), J(1, 500, 16, io_pins="8")]
    run = run_jobs(jobs, machine="6x6", fso=2, fso_max_share=0.5, io_at="8")
    assert run.jobs["taken"].tolist()[-3:] == [900, 910, 10]


def lines_run(count, **options):
    """The lines of the batch engine that run, for jobs that arrive far faster than they finish."""
    rng, lines = random.Random(0), 0
    jobs = [J(n, rng.uniform(100, 900), rng.choice([1, 2, 3, 8, 13])) for n in range(count)]

    def trace(frame, event, _):
        nonlocal lines
        lines += 1
        return trace if "batch" in frame.f_code.co_filename else None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        run = unaudited(jobs, machine=16, **options)
    finally:
        sys.settrace(before)
    assert run.series["queue_length"].max() > 0.9 * count
    return lines


@pytest.mark.parametrize(
    "options",
    [
        {"policy": "fcfs", "order": "smallest"},
        {},
        {"order": "biggest", "backfill_order": "shortest"},
        {"order": "saf", "promote_after": "2h"},
    ],
    ids=str,
)
def test_four_times_the_backlog_is_not_sixteen_times_the_work(monkeypatch, options):
    call_long(monkeypatch, 16)
    monkeypatch.setattr(Job, "__eq__", lambda job, other: job is other)  # so that searches count
    few, many = lines_run(300, **options), lines_run(1200, **options)
    assert many < 5.2 * few


@pytest.mark.parametrize(
    "options",
    [
        {"maintenance": "9000+500"},
        {"maintenance": "9000+500/12"},
        {"mtbf": "30000", "repair": "50"},
    ],
    ids=str,
)
def test_nor_is_it_with_downtime(monkeypatch, options):
    call_long(monkeypatch, 16)
    few, many = lines_run(300, **options), lines_run(1200, **options)
    assert many < 5.2 * few


def array_of(rng, count):
    """Like jobs in bursts, with a few others among them."""
    jobs = []
    for n in range(count):
        other = rng.random() < 0.04
        size, request = (rng.randint(1, 12), rng.randint(60, 300)) if other else (2, 100)
        jobs.append(
            J(n // 40 * 30, rng.uniform(1, min(request, 100)), size, request, rng.choice("ab"))
        )
    return jobs


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": "smallest"},
        {"order": "wfp"},
        {"predictor": "last-two"},
        {"maintenance": "400+60/9"},
        {"mtbf": "3000", "repair": "20"},
        {"branch": "200:predictor=oracle"},
    ],
    ids=str,
)
def test_an_array_that_moves_up_as_one_starts_as_its_jobs_would_singly(monkeypatch, options):
    jobs = array_of(random.Random(str(options)), 160)
    options = options | {"machine": 16, "policy": "conservative"}
    with monkeypatch.context() as patch:
        patch.setattr(timetable.Timetable, "_slides", lambda self, job: False)
        singly = unaudited(jobs, **options)
    monkeypatch.setattr(timetable, "LONG_ARRAY", 4)
    as_one = run_jobs(jobs, **options)
    assert as_one.audit.violations == ()
    assert as_one.tables["promises"]["unlisted"].any()
    pd.testing.assert_series_equal(as_one.jobs["start"], singly.jobs["start"])


@pytest.mark.parametrize("order", ["fair-share", "wfp"])
def test_priorities_for_the_whole_queue_sort_it_as_one_at_a_time_would(monkeypatch, order):
    jobs = random_jobs(random.Random(order), 24, 150)
    options = {"machine": 24, "order": order, "mtbf": "3000", "repair": "20"}
    call_long(monkeypatch, 10**9)
    singly = unaudited(jobs, **options)
    call_long(monkeypatch, 32)
    at_once = unaudited(jobs, **options)
    pd.testing.assert_frame_equal(at_once.events, singly.events)
    pd.testing.assert_frame_equal(at_once.tables["queues"], singly.tables["queues"])
