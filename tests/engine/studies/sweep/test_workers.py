import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from pandas.testing import assert_frame_equal

from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.store import BLOCK, Files, Store
from schedscope.engine.studies.sweep import local, outcomes
from schedscope.engine.studies.sweep.runner import Runner
from schedscope.engine.workers.pool import Pool
from support.sweeps import busy_log, finished, odd_orders, planned, write_log

VARY = ("policy=fcfs,easy", "order=fifo,dies-once")


@pytest.fixture
def marker(tmp_path):
    with odd_orders(tmp_path) as marker:
        yield marker


def stopping_after(count):
    def listen(fraction, text):
        progress.cancelled = int(text.split()[0]) >= count

    progress = Progress(listen)
    return progress


def test_workers_take_over_a_long_sweep_and_give_the_serial_rows_though_one_is_killed(
    tmp_path, marker, monkeypatch
):
    base = busy_log(tmp_path)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(local, "HEAD_START", threading.TIMEOUT_MAX)
    serial = finished(planned(base, *VARY, windows=3), fresh=True).table()
    assert not marker.exists()
    monkeypatch.setattr(local, "HEAD_START", 0)
    with ThreadPoolExecutor() as server:  # as from a request's thread
        job = server.submit(finished, planned(base, *VARY, windows=3), fresh=True)
        assert_frame_equal(job.result().table(), serial, check_exact=True)
    assert marker.exists()
    assert not serial["error"].any()


def test_workers_join_in_without_repeating_the_run_under_way(tmp_path, monkeypatch):
    def slow_at_first(scenario, progress):
        begun.append(scenario.seed)
        while len(begun) == 1:  # until a worker has begun the next
            progress.report(0, "Working")
            backend._deadline = 0
            time.sleep(0.001)
        return outcomes.run_cell(scenario)

    begun = []
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(local, "run_cell", slow_at_first)
    backend = local.Automatic()
    monkeypatch.setattr(backend.pool, "perform", lambda work, progress, *_: work(progress))
    assert finished(planned(busy_log(tmp_path), "seed=1..3"), backend=backend).complete
    assert sorted(begun) == [1, 2, 3]


def test_a_cell_over_the_limit_fails_alone(tmp_path, marker):
    sweep = planned(busy_log(tmp_path), "order=hangs,fifo")
    pool = Pool(1)

    def listen(fraction, text):
        stuck = marker.exists() and text.startswith("0 of")
        pool.limit = 1e-9 if stuck else None

    finished(sweep, Progress(listen), backend=local.Processes(pool))
    assert ["server's limit" in error for error in sweep.table()["error"]] == [True, False]


def test_a_cell_that_kills_its_worker_fails_alone(tmp_path, marker, monkeypatch):
    monkeypatch.setattr(local, "ATTEMPTS", 1)
    sweep = planned(busy_log(tmp_path), "order=fifo,dies,lifo")
    finished(sweep, backend=local.Processes(Pool(1)))
    assert sweep.table()["error"].tolist() == ["", local.DIED, ""]


def test_cancelling_ends_a_worker_that_is_stuck(tmp_path, marker):
    def listen(fraction, text):
        progress.cancelled = marker.exists() and bool(marker.read_text())

    progress = Progress(listen)
    with pytest.raises(Cancelled):
        finished(planned(busy_log(tmp_path), "order=hangs"), progress, workers=2)
    assert not psutil.pid_exists(int(marker.read_text()))


def test_an_interrupted_sweep_resumes_where_it_stopped(tmp_path):
    base = busy_log(tmp_path)
    stopped = planned(base, "policy=fcfs,easy", windows=4)
    with pytest.raises(Cancelled):
        finished(stopped, stopping_after(4))
    assert stopped.table()["mean_wait"].notna().tolist() == [True, True, False, False] * 2

    resumed = planned(base, "policy=fcfs,easy", windows=4)
    with Runner(workers=1) as runner:
        resumed.run(runner)
    assert runner.reused == 4
    whole = finished(planned(base, "policy=fcfs,easy", windows=4), workers=1, fresh=True)
    assert_frame_equal(resumed.table(), whole.table(), check_exact=True)


def test_a_changed_input_or_a_damaged_entry_is_run_again(tmp_path, home):
    base = busy_log(tmp_path)
    first = finished(planned(base, "policy=fcfs,easy")).table()
    for path, damage in zip(home.glob("sweeps/*/*"), ("{", "[]"), strict=True):
        path.write_text(damage)
    assert_frame_equal(finished(planned(base, "policy=fcfs,easy")).table(), first)
    write_log(tmp_path / "busy.csv", [(0, 10, 1)])
    assert finished(planned(base, "policy=fcfs,easy")).table()["jobs"].tolist() == [1, 1]


def test_the_store_is_bounded(tmp_path, home, monkeypatch):
    monkeypatch.setattr(outcomes, "_store", Store(Files("sweeps", int(3.5 * BLOCK))))
    finished(planned(busy_log(tmp_path), "seed=1..5"))
    assert len(list(home.glob("sweeps/*/*"))) == 3


@pytest.mark.parametrize("where", [{"workers": 0}, {"workers": 2, "scheduler": "tcp://x:1"}])
def test_impossible_workers_are_refused(where):
    with pytest.raises(InputError):
        Runner(**where)
