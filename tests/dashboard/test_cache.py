"""Whatever happens to the cache costs a recomputation, and never changes a result."""

import os
import pickle
import shutil
import socket
import struct
import subprocess
from contextlib import contextmanager, suppress

import pytest
import redis
from pandas.testing import assert_frame_equal

from schedscope.dashboard import cache, store
from schedscope.dashboard.app import create_app
from schedscope.dashboard.cache import RunCache
from schedscope.dashboard.downloads import api_address
from schedscope.dashboard.services import run_for, services, ticket_of
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import InputError
from schedscope.engine.labs import execute, get_lab
from schedscope.engine.sharing import from_query
from schedscope.engine.studies.reporting import notices
from schedscope.engine.workers import tasks
from schedscope.engine.workers.pool import Pool
from support.clients import LocalTab
from support.disks import full_disk, read_only
from support.servers import until

SMALL = BatchScenario(source="teaching", machine="4x4", fso=2)
OTHER = BatchScenario(source="teaching", machine="16", policy="fcfs")


@pytest.fixture
def computed(monkeypatch):
    """The runs that were really simulated."""
    runs = []

    def counted(*given):
        runs.append(execute(*given))
        return runs[-1]

    monkeypatch.setattr(tasks, "execute", counted)
    return runs


def restarted():
    return RunCache(Pool(0))


def assert_right(run):
    truth = execute(run.scenario)
    assert (run.metrics, run.audit, run.input) == (truth.metrics, truth.audit, truth.input)
    for table in ("jobs", "events", "intervals", "series"):
        assert_frame_equal(getattr(run, table), getattr(truth, table))


def with_a_flipped_figure(entry, run):
    """It still unpickles, and would give a mean wait that is wrong in its last digits."""
    figure = pickle.BINFLOAT + struct.pack(">d", run.metrics["mean_wait"])
    assert figure in entry
    return entry.replace(figure, figure[:-3] + bytes([figure[-3] ^ 1]) + figure[-2:])


def test_a_run_outlasts_a_restart_and_a_damaged_entry_is_a_miss(home, computed, caplog):
    run = restarted().run(SMALL)
    (entry,) = home.glob("cache/*/*")
    assert_right(restarted().run(SMALL))
    assert len(computed) == 1

    whole = entry.read_bytes()
    restarted().run(OTHER)
    (another,) = set(home.glob("cache/*/*")) - {entry}
    damages = [b"", whole[:100], with_a_flipped_figure(whole, run), another.read_bytes()]
    damages += [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in (4, 15, 40)]
    for damaged in damages:
        entry.write_bytes(damaged)
        computed.clear()
        assert restarted().run(SMALL).metrics == run.metrics
        assert restarted().run(SMALL).scenario == SMALL
        assert len(computed) == 1  # so the entry was mended


def test_the_data_folder_may_be_deleted_while_the_server_runs(home, computed):
    running = restarted()
    running.run(SMALL)
    shutil.rmtree(home)
    assert_right(running.run(OTHER))
    restarted().run(OTHER)
    assert len(computed) == 2


@pytest.mark.parametrize("fault", ["full", "read-only", "not a folder"])
def test_a_disk_that_takes_nothing_costs_only_the_keeping(home, computed, caplog, fault):
    if fault == "not a folder":
        home.touch()
    with full_disk() if fault == "full" else read_only(home):
        running = restarted()
        runs = [running.run(scenario) for scenario in (SMALL, OTHER, SMALL)]
    assert_right(runs[0])
    assert len(computed) == 2
    assert caplog.text.count("so runs are repeated") == 1
    assert not list(home.glob("cache/*/*"))


def test_disk_and_memory_are_bounded(home, computed, monkeypatch):
    monkeypatch.setattr(store, "BYTES_ON_DISK", 40_000)
    monkeypatch.setattr(cache, "BYTES_IN_MEMORY", 50_000)
    running = restarted()
    huge = running.run(BatchScenario(source="tour"))
    running.run(OTHER)
    assert running.run(huge.scenario) is huge  # a small run does not push it out
    for seed in (*range(1, 9), 1):
        running.run(SMALL.replace(seed=seed))
    assert len(computed) == 11
    assert 0 < sum(path.stat().st_size for path in home.glob("cache/*/*")) <= 40_000


def test_deleting_a_file_drops_its_results_and_no_others(home, computed):
    tab = LocalTab(create_app().server)
    log = "job_id,submit,runtime,size\n1,0,{},4\n"
    gone, kept = (tab.upload("a.csv", log.format(runtime))["source"] for runtime in (5, 7))
    for source in (gone, kept):
        tab.change(source=source).finish()
        tab.sweep("policy", "fcfs,easy", source=source).finish()
    tab.call("confirm-delete", 1, gone)
    left = [path.relative_to(home).parts[:2] for path in home.glob("*/*/*")]
    assert sorted(left) == [(name, kept[-16:]) for name in ("cache", "sweeps", "sweeps")]

    tab.upload("a.csv", log.format(5))
    assert [tab.change(source=source).metrics["makespan"] for source in (gone, kept)] == [5, 7]
    assert [run.scenario.source for run in computed] == [gone, kept, gone]


def test_a_solve_that_timed_out_is_marked_and_kept_only_for_its_page(home, computed):
    hurried = from_query(
        "convex", {"source": "classroom", "algorithm": "exact", "time_limit": 1e-9}
    )
    server = create_app().server
    with server.app_context():
        mine, theirs = services().cache.run(hurried), services().cache.run(hurried)
        assert mine is not theirs
        assert run_for(ticket_of(mine)) is mine
    for route in ("replay", "metrics.csv"):
        assert server.test_client().get(api_address(mine, route)).status_code == 200
    assert len(computed) == 2
    assert "out of time" in notices([mine])[0].text
    assert not list(home.glob("cache/*"))


@contextmanager
def redis_at(port, folder):
    program = shutil.which("redis-server")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not on PATH")
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", folder]
    client = redis.Redis.from_url(f"redis://127.0.0.1:{port}")

    def answers():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process, client:
        try:
            until(answers)
            yield client
        finally:
            process.kill()


@pytest.fixture
def listener(monkeypatch):
    """A port for Redis, on which nothing answers so far."""
    with socket.create_server(("127.0.0.1", 0)) as made:
        monkeypatch.setenv("SCHEDSCOPE_REDIS_URL", f"redis://127.0.0.1:{made.getsockname()[1]}")
        yield made


def test_servers_share_runs_through_redis_and_outlive_it(
    listener, tmp_path, home, computed, monkeypatch
):
    port = listener.getsockname()[1]
    listener.close()
    monkeypatch.setattr(store.Redis, "rest", 0)
    running = restarted()
    with redis_at(port, tmp_path) as client:
        run = running.run(SMALL)
        assert_right(restarted().run(SMALL))
        (key,) = client.keys()
        assert (len(computed), home.exists()) == (1, False)
        assert 0 < client.ttl(key) <= store.LIFETIME

        for damaged in (with_a_flipped_figure(client.get(key), run), b"!\x80", b"12"):
            client.set(key, damaged)
            assert restarted().run(SMALL).metrics == run.metrics
        assert len(computed) == 4

        client.set("another program's", 1)
        running.run(from_query("batch", {"source": "three-jobs"}))
        others = set(client.keys()) - {key}
        running.forget(get_lab("batch").locate(SMALL)["source"].digest)
        assert set(client.keys()) == others and len(others) == 2

        client.config_set("maxmemory", 1)
        assert_right(running.run(SMALL))
    assert_right(running.run(OTHER))
    with redis_at(port, tmp_path) as client:
        running.run(OTHER.replace(seed=1))
        assert len(client.keys()) == 1


def test_a_redis_that_hangs_is_waited_for_once(listener, caplog, monkeypatch):
    monkeypatch.setattr(store, "PATIENCE", 0.05)
    running = restarted()
    assert_right(running.run(SMALL))
    assert_right(running.run(OTHER))
    assert caplog.text.count("so runs are repeated") == 1
    listener.setblocking(False)
    listener.accept()[0].close()
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_bad_redis_address_is_refused(monkeypatch):
    monkeypatch.setenv("SCHEDSCOPE_REDIS_URL", "127.0.0.1")
    with pytest.raises(InputError, match="redis://"):
        restarted()
