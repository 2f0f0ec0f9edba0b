import logging
import socket
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import schedscope as ss
from schedscope.engine.core.errors import Cancelled, InputError
from schedscope.engine.core.progress import Progress
from schedscope.engine.sharing import open_scenario
from schedscope.engine.studies.sweep.runner import Runner
from support.site_files import sample, written
from support.sweeps import busy_log, finished, odd_orders, planned

distributed = pytest.importorskip("distributed")

from schedscope.engine.studies.sweep import cluster as backend  # noqa: E402

VARY = ("policy=fcfs,easy", "order=fifo,dies-once")


def start(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def cluster():
    """With one worker, only its replacement can finish a sweep that kills it."""
    with start(1) as cluster:
        yield cluster


def parcels(cluster):
    return [name for name in cluster.scheduler.worker_plugins if name.startswith("schedscope")]


def test_a_cluster_gives_a_plan_the_same_runs(cluster, tmp_path):
    option = [{"name": "More", "machine": 24}]
    plan = {"workloads": 3, "baseline": busy_log(tmp_path).settings(), "option": option}
    here = ss.plan(plan, workers=1)
    there = ss.plan(plan, scheduler=cluster.scheduler_address, fresh=True)
    assert_frame_equal(here.runs, there.runs)
    assert_frame_equal(here.groups, there.groups)


def test_a_cluster_gives_the_serial_rows_though_a_worker_is_killed(cluster, tmp_path):
    base = busy_log(tmp_path)
    with odd_orders(tmp_path) as marker:
        serial = finished(planned(base, *VARY, windows=3)).table()
        remote = planned(base, *VARY, windows=3)
        finished(remote, scheduler=cluster.scheduler_address, fresh=True)
    assert marker.exists()
    assert_frame_equal(remote.table(), serial, check_exact=True)
    assert not parcels(cluster)


def test_the_trace_is_sent_once_and_workers_need_no_copy_of_it(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers' folder is another, so this name means nothing there
    base = busy_log(Path())
    sent = set()

    def listen(fraction, text):
        sent.update(parcels(cluster))

    with Runner(scheduler=cluster.scheduler_address) as runner:
        for vary in ("policy=fcfs,easy", "load=2,3"):
            sweep = planned(base, vary, windows=2)
            sweep.run(runner, Progress(listen))
            assert sweep.complete and not sweep.failures
    assert len(sent) == 1


def test_a_sites_folder_is_sent_too(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(Path("ours"), sample())
    base = open_scenario("busy-site", None, {"site": "ours", "first": 40})
    serial, remote = (
        finished(planned(base, "add_nodes=default,cpu:2")),
        planned(base, "add_nodes=default,cpu:2"),
    )
    finished(remote, scheduler=cluster.scheduler_address, fresh=True)
    assert not remote.failures
    assert_frame_equal(remote.table(), serial.table(), check_exact=True)


def test_a_sweep_cancelled_on_a_cluster_resumes_there(cluster, tmp_path):
    def listen(fraction, text):
        progress.cancelled = fraction >= 0.25

    progress, base, address = Progress(listen), busy_log(tmp_path), cluster.scheduler_address
    stopped, resumed, serial = (planned(base, "load=1..4", windows=3) for _ in range(3))
    with pytest.raises(Cancelled):
        finished(stopped, progress, scheduler=address)
    with Runner(scheduler=address) as runner:
        resumed.run(runner)
    assert 3 <= runner.reused == stopped.done < 12
    finished(serial, workers=1, fresh=True)
    assert_frame_equal(resumed.table(), serial.table(), check_exact=True)


def test_a_worker_with_another_engine_is_not_believed(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(backend, "engine_digest", lambda: "another")
    sweep = finished(planned(busy_log(tmp_path), "load=1"), scheduler=cluster.scheduler_address)
    assert "another version" in sweep.failures[0][1]


def test_a_sweep_waits_for_workers_and_notices_that_the_scheduler_is_gone(tmp_path):
    with start(0) as empty:

        def listen(fraction, text):
            if "waiting for the cluster's workers" in text:
                empty.close()

        with pytest.raises(InputError, match="went away"):
            sweep = planned(busy_log(tmp_path), "load=1")
            finished(sweep, Progress(listen), scheduler=empty.scheduler_address)


def test_an_address_with_no_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(backend, "CONNECT_TIMEOUT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at '{address}'"):
            finished(planned(busy_log(tmp_path), "load=1"), scheduler=address)
