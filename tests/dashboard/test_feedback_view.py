import base64

import numpy as np
import pytest

from schedscope.dashboard import replay
from schedscope.dashboard.figures import feedback as figures
from support.feedback import audited


@pytest.fixture(scope="module")
def run():
    return audited(tasks=200, events="20:slow:P1=2;30:fail:P2")


def unpacked(packed):
    return np.frombuffer(base64.b64decode(packed["base64"]), packed["packed"])


def test_a_window_holds_the_head_of_the_queue_and_what_was_learned_before_it(run, monkeypatch):
    monkeypatch.setattr(replay, "WINDOW_WEIGHT", 300)
    packed = replay.pack_replay(run, 300)
    extra, first = packed["extra"], packed["windows"][packed["window"]]["first"]
    queue = run.tables["task_queue"].query("born <= @first < died")
    assert first > 0 and unpacked(extra["queued"])[0] == len(queue)
    assert set(queue["job"][:60]) <= set(unpacked(extra["tasks"]["job"]))
    assert set(unpacked(extra["beliefs"]["processor"])) == {0, 1, 2}


def test_the_figures_show_all_of_the_time_and_the_slowdown(run):
    stacks = np.sum([bar.y for bar in figures.time_figure(run).data], axis=0)
    assert stacks * 60 == pytest.approx(run.metrics["makespan"])
    truth, measured = figures.belief_figure(run).data[:2]
    assert (truth.y[0], truth.y[-1], measured.y[-1]) == (2, 4, 4)
