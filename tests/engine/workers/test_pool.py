import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from contextvars import copy_context
from functools import partial

import pytest

from schedscope.engine.batch.scheduling.orders import Order
from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.ownership import acting
from schedscope.engine.core.progress import Progress
from schedscope.engine.plugins import register
from schedscope.engine.workers import places
from schedscope.engine.workers import pool as pools
from schedscope.engine.workers.places import WAITING, Lane
from schedscope.engine.workers.plugin_copy import PluginCopy
from schedscope.engine.workers.pool import OverLimit, Pool
from schedscope.engine.workers.process import Failed
from support import tasks
from support.servers import is_running, until


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(1)) as made:
        yield made


@pytest.fixture
def begin(pool):
    started = []

    def begin(work, *arguments):
        started.append(progress := Progress())
        return threads.submit(pool.perform, partial(work, *arguments), progress), progress

    with ThreadPoolExecutor() as threads:
        yield begin
        for progress in started:
            progress.cancelled = True


def ids_in(marker):
    return until(lambda: marker.exists() and [int(word) for word in marker.read_text().split()])


def test_progress_and_stop_cross_the_pipe_and_a_polite_cancel_spares_the_worker(begin, tmp_path):
    future, progress = begin(tasks.until_told, tmp_path / "cancelled")
    until(lambda: progress.text == "Working")
    progress.cancelled = True
    assert isinstance(future.exception(), Cancelled)

    future, progress = begin(tasks.until_told, tmp_path / "stopped")
    until(lambda: len(progress.curve) > 20)
    progress.stopping = True
    assert future.result() > 20
    assert progress.curve == list(range(len(progress.curve)))
    assert is_running(*ids_in(tmp_path / "cancelled"))


def test_errors_arrive_with_what_explains_them(pool):
    def error_from(cause):
        with pytest.raises((InputError, Failed)) as caught:
            pool.perform(partial(tasks.raising, cause), Progress())
        return caught.value

    assert error_from(InputError("Too big.", "machine")).option == "machine"
    assert "more memory" in str(error_from(MemoryError()))
    assert "in raising" in error_from(SystemExit(3)).__notes__[0]


def test_a_plug_in_that_cannot_travel_keeps_only_its_own_work_here(pool, caplog):
    register(type("Locked", (Order,), {"lock": threading.Lock()}))
    assert pool.perform(tasks.own_id, Progress(), plugins=PluginCopy()) == os.getpid()
    assert pool.perform(tasks.own_id, Progress()) != os.getpid()
    assert "plug-in cannot be sent" in caplog.text


def test_if_no_process_can_start_the_work_is_done_here(monkeypatch, caplog):
    monkeypatch.setattr(pools, "Worker", partial(tasks.raising, OSError("no memory"), None))
    with closing(Pool(2)) as starved:
        assert starved.perform(tasks.own_id, Progress()) == os.getpid()
    assert "did not start" in caplog.text


def test_a_start_that_failed_is_tried_again_later_but_not_after_closing(monkeypatch):
    tries = []
    monkeypatch.setattr(pools, "Worker", lambda: tasks.raising(OSError(), tries.append(1)))
    patient, eager = Pool(1), Pool(1)
    patient.warm()
    patient.warm()
    assert len(tries) == 1
    monkeypatch.setattr(pools, "RETRY_AFTER", 0)
    eager.warm()
    eager.warm()
    assert len(tries) == 3
    eager.close()
    eager.warm()
    assert len(tries) == 3


def test_long_work_is_paused_for_its_turn_and_goes_on_where_it_was(begin, tmp_path, monkeypatch):
    monkeypatch.setattr(places, "HEAD_START", 0.05)
    monkeypatch.setattr(places, "SHORT", 0.05)
    first, progress = begin(tasks.until_told, tmp_path / "first")
    until(lambda: progress.curve)
    second, progress = begin(tasks.until_told, tmp_path / "second")
    until(lambda: progress.curve and progress.text == WAITING)
    paused_at = len(progress.curve)
    assert begin(tasks.own_id)[0].result(60) not in ids_in(tmp_path / "first")
    assert len(progress.curve) == paused_at

    (tmp_path / "first").unlink()
    assert first.result()
    until(lambda: len(progress.curve) > paused_at)
    assert len(ids_in(tmp_path / "second")) == 1  # it began only once
    assert progress.curve == list(range(len(progress.curve)))

    for told in ("stopping", "cancelled"):
        third, paused = begin(tasks.until_told, tmp_path / told)
        until(lambda: paused.curve and paused.text == WAITING)  # noqa: B023
        setattr(paused, told, True)
        assert isinstance(third.exception(60), Cancelled) == (told == "cancelled")
    assert not second.done()


def test_a_run_without_a_place_leaves_the_last_ready_worker_for_samples(
    pool, begin, tmp_path, monkeypatch
):

    begin(tasks.until_told, tmp_path / "first")
    ids_in(tmp_path / "first")
    pool.warm()
    until(lambda: pool._idle and not pool._starting)
    pool._retire()  # which leaves one
    monkeypatch.setattr(pool, "_grow", lambda wanted: None)
    _, progress = begin(tasks.until_told, tmp_path / "second")
    until(lambda: pool._wanting or progress.curve)
    assert not progress.curve
    assert pool.perform(tasks.own_id, Progress(), Lane.BOUNDED) not in ids_in(tmp_path / "first")


def test_the_limit_ends_a_run_but_spares_bounded_work(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "limit", 0.05)
    with pytest.raises(OverLimit, match="server's limit"):
        pool.perform(partial(tasks.until_told, tmp_path / "run"), Progress())

    def listen(fraction, text):
        progress.stopping = len(progress.curve) > 40  # which takes 0.2 s at least

    progress = Progress(listen)
    assert pool.perform(partial(tasks.until_told, tmp_path / "upload"), progress, Lane.BOUNDED) > 40


def test_a_worker_acts_for_whoever_asks(pool):
    def as_visitor():
        acting.set("ann")
        return pool.perform(tasks.user, Progress())

    assert (copy_context().run(as_visitor), pool.perform(tasks.user, Progress())) == ("ann", "")


@pytest.mark.parametrize("work", [tasks.stuck_in_c, tasks.stuck_in_highs])
def test_cancelling_ends_work_that_never_looks(begin, tmp_path, monkeypatch, work):
    monkeypatch.setattr(pools, "GRACE", 0.1)
    future, progress = begin(work, tmp_path / "id")
    (worker,) = ids_in(tmp_path / "id")
    progress.cancelled = True
    assert isinstance(future.exception(), Cancelled)
    until(lambda: not is_running(worker))
