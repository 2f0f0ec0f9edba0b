"""Processors that slow down, pause, fail, join and come back."""

import math
import random

import numpy as np
import pandas as pd
import pytest

from schedscope.engine.feedback.explain import explain_processor
from schedscope.engine.feedback.lab import LAB
from support.feedback import audited, batches, steps_of


def stormy(seed):
    """Random options and events. Whole times make ties, and a short timeout false alarms."""
    dice = random.Random(seed)
    times = [dice.choice([0.3, 1, 2, 5, 10]) for _ in range(dice.randint(1, 5))]
    names, events = [f"P{row + 1}" for row in range(len(times))], []
    for time in sorted(dice.randint(0, 60) for _ in range(dice.randint(1, 12))):
        action = dice.choice(["fail", "pause", "pause", "revive", "revive", "slow", "join"])
        if action == "join":
            names.append(f"N{len(names)}")
        name = names[-1] if action == "join" else dice.choice(names)
        value = f"={dice.choice([0.5, 3, 8])}" if action in ("slow", "join") else ""
        events.append(f"{time}:{action}:{name}{value}")
    return {
        "seed": seed,
        "tasks": dice.randint(1, 90),
        "times": times,
        "spread": dice.choice([0, 0, 1]),
        "mode": dice.choice(["single", "batch", "lookahead"]),
        "latency": dice.choice([0, 1, 4]),
        "jitter": dice.choice([0, 2]),
        "scheduler_time": dice.choice([0, 1]),
        "sort": dice.random() < 0.5,
        "first_batch": dice.choice([1, 3]),
        "keep_alive": 3,
        "timeout": dice.choice([4, 9]),
        "events": ";".join([*events, f"70:revive:{dice.choice(names)}"]),
    }


def test_under_random_failures_every_task_completes_exactly_once():
    totals = pd.Series(0.0, ["reassigned", "duplicates", "wasted_time"])
    for seed in range(16):
        options = stormy(seed)
        run = audited(**options)
        counted = [step for step in steps_of(run, "feedback")["job"] if step >= 0]
        assert sorted(counted) == list(range(options["tasks"])), seed
        # Every second of every processor is accounted for.
        uses = ["useful", "wasted", "in_flight", "scheduler", "no_tasks", "away"]
        spent = run.tables["processors"][uses].sum(axis=1)
        assert np.allclose(spent, run.metrics["makespan"]), seed
        totals += pd.Series(run.metrics)[totals.index]
    assert (totals > 0).all()  # the storms do reach the rare paths


@pytest.mark.parametrize("seed", range(4))
def test_an_event_leaves_the_past_as_it_was(seed):
    options = stormy(seed) | {"tasks": 150}
    at = 7 + 4 * seed
    change = ["fail:P1", "slow:P1=5", "pause:P1", "join:LATE=1"][seed]
    before, after = (
        audited(**options),
        audited(**options | {"events": f"{options['events']};{at}:{change}"}),
    )
    past = before.step_at(at) + 1
    pd.testing.assert_frame_equal(before.events[:past], after.events[:past])
    assert after.events["time"].iat[past] == at
    assert len(before.events) != len(after.events)


def test_a_failure_is_noticed_only_when_the_timeout_ends():
    # P1's last message leaves at 20 and arrives at 21. Task 3 left for it before 24.
    run = audited(tasks=30, times="8,8", mode="single", events="24:fail:P1")
    (timeout,) = steps_of(run, "timeout").itertuples()
    assert (timeout.time, timeout.b) == (21 + 30, 1)
    (lost,) = run.tables["copies"].query("fate == 'lost'").itertuples()
    assert batches(run, 1).query("sent >= 51")["job"].iat[0] == lost.job  # the head of the queue
    assert run.metrics["reassigned"] == 1
    assert run.metrics["wasted_time"] == 2
    assert "does not know" in LAB.explain(run, lost.job, 40)
    assert "notices 27 s later" in " ".join(LAB.findings(run))


def test_a_restart_is_noticed_before_the_timeout():
    run = audited(tasks=30, times="8,8", mode="single", events="24:fail:P1;27:revive:P1")
    assert steps_of(run, "timeout")["time"].tolist() == [28]


@pytest.mark.parametrize(
    ("events", "told"),
    [
        ("5:pause:P1;6:revive:P1", ["pauses at 5 s, and the scheduler never notices"]),
        (
            "5:pause:P1;6:fail:P1;8:revive:P1",
            ["pauses at 5 s and fails at 6 s. The scheduler notices 4 s after the pause"],
        ),
        (
            "5:pause:P1;6:revive:P1;6.5:fail:P1",
            ["never notices", "fails at 6.5 s. The scheduler notices 30.5 s later"],
        ),
    ],
)
def test_each_outage_is_told_once_with_its_own_timeout_or_restart(events, told):
    found = LAB.findings(audited(tasks=12, times="10,10", events=events))
    about = [sentence for sentence in found if sentence.startswith("P1 ")]
    assert all(words in sentence for words, sentence in zip(told, about, strict=True))
    assert "false alarm" not in " ".join(found)


def test_a_brief_pause_is_not_blamed_for_what_late_keep_alives_did():
    links = {"latency": 4, "jitter": 4, "timeout": 11}
    run = audited(tasks=20, times="10,10", events="5:pause:P1;6:revive:P1", **links)
    timeouts, found = steps_of(run, "timeout"), " ".join(LAB.findings(run))
    assert set(timeouts["a"]) == {0, 1}
    assert "never notices" in found and f"raise {len(timeouts)} false alarms" in found


def test_a_late_duplicate_is_ignored():
    # P1 pauses in task 1, which P2 then does again. P1 ends it at 100 + 7.
    run = audited(tasks=20, times="10,10", mode="single", events="5:pause:P1;100:revive:P1")
    first, second = run.tables["copies"].query("job == 0").itertuples()
    assert (first.fate, first.end, second.fate) == ("duplicate", 107, "counted")
    assert (run.metrics["duplicates"], run.metrics["completed"]) == (1, 20)
    assert run.metrics["wasted_time"] == 10
    assert explain_processor(run, 0, 50).cause == "paused"


def test_batches_follow_a_slowdown_and_the_death_of_the_slowest():
    slowed = audited(tasks=200, events="60:slow:P1=2.5")
    assert set(batches(slowed, 0).query("20 < sent <= 60")["tasks"]) == {5}
    assert set(batches(slowed, 0).query("100 < sent < 300")["tasks"]) == {2}
    # P3 still counts as live until the timeout.
    bereft = audited(tasks=200, events="60:fail:P3")
    assert set(batches(bereft, 0).query("60 < sent < 80")["tasks"]) == {5}
    assert set(batches(bereft, 0).query("95 < sent < 250")["tasks"]) == {2}


def test_a_newcomer_lowers_the_bound():
    # 10 tasks by time 10, and the other 30 at 1 + 2 a second.
    run = audited(tasks=40, times="1", events="10:join:N1=0.5")
    assert run.resources.names == ("P1", "N1")
    assert run.metrics["lower_bound"] == 20
    assert explain_processor(run, 1, 5).cause == "absent"


@pytest.mark.parametrize("action", ["fail", "pause"])
def test_if_all_processors_die_the_run_ends_and_says_what_is_left(action):
    run = audited(tasks=20, events=f"5:{action}:P1;5:fail:P2;5:fail:P3")
    assert (run.metrics["completed"], run.metrics["unfinished"]) == (1, 19)
    assert math.isnan(run.metrics["makespan"])
    assert "19 tasks undone" in run.describe(len(run.events) - 1)
    assert "19 of 20 tasks undone: 2, 3, 4" in LAB.warnings(run)[0]
    assert LAB.explain(run, 1, None).cause == "unfinished"
    assert LAB.job_table(run)["nodes"].tolist() == ["0"] + [""] * 19
