"""The audit finds each kind of fault that is planted in a sound run."""

from copy import deepcopy
from dataclasses import replace

import pytest

from schedscope.engine.feedback.lab import LAB
from support.feedback import audited


@pytest.fixture(scope="module")
def sound():
    return audited(tasks=20, times="10,10", mode="single", events="5:pause:P1;100:revive:P1")


# Row 0 of the copies is the late duplicate, and row 1 counts. Message 2 is the first batch.
@pytest.mark.parametrize(
    ("table", "row", "column", "value", "complaint"),
    [
        ("copies", 0, "fate", "counted", "counts 2 times"),
        ("copies", 1, "fate", "duplicate", "counts 0 times"),
        ("copies", 0, "received", 20.0, "not the first"),
        ("copies", 1, "end", 11.0, "does not get the time"),
        ("copies", 1, "delivered", 3.0, "in that order"),
        ("copies", 0, "returned", 20.0, "without a timeout"),
        ("copies", 0, "returned", float("nan"), "still trusted"),
        ("copies", 1, "processor", 0, "table of tasks disagrees"),
        ("copies", 0, "job", 5, "not handed out in order"),
        ("spells", 2, "state", 3, "survives a failure"),
        ("messages", 0, "arrives", 0.5, "latency"),
        ("messages", 2, "sent", 0.5, "before any request"),
        ("messages", 2, "tasks", 2, "mode is single"),
    ],
)
def test_a_planted_fault_is_found(sound, table, row, column, value, complaint):
    run = deepcopy(sound)
    run.tables[table].loc[row, column] = value
    assert complaint in " ".join(LAB.audit(run))


def test_false_figures_are_found(sound):
    run = deepcopy(sound)
    run.metrics |= {"makespan": 1, "lower_bound": 1e6, "unfinished": 1}
    assert len(LAB.audit(run)) == 3


def test_a_scheduler_quicker_than_its_options_allow_is_found(sound):
    run = replace(sound, scenario=sound.scenario.replace(scheduler_time=1))
    assert "answers two requests" in " ".join(LAB.audit(run))


def test_two_tasks_at_once_are_found(sound):
    run = replace(sound, intervals=sound.intervals.assign(lo=0, hi=1))
    assert "held twice" in " ".join(LAB.audit(run))
