"""One real server, under many clients and then killed."""

import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core import library
from schedscope.engine.labs import execute
from support.classroom import Classroom
from support.clients import Tab, form_of
from support.servers import is_running, until

LOG = "job_id,submit,runtime,size\n1,0,{},4\n2,1,50,4\n"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    with Classroom(tmp_path_factory.mktemp("classroom")) as started:
        yield started


@pytest.fixture
def server(classroom):
    classroom.reset()
    return classroom


def truth(settings):
    return execute(BatchScenario.parse({**settings, "order": "fifo"})).metrics


def test_thirty_clients_each_get_their_own_run_and_none_is_computed_twice(server):
    choices = [
        {"source": "teaching", "order": "counted", "machine": str(16 + 2 * n)} for n in range(15)
    ]
    expected = [truth(settings) for settings in choices]
    assert len({str(metrics) for metrics in expected}) == len(choices)

    def student(number):
        tab = Tab(server.address)
        for choice in (number % 5, 5 + number % 10):
            shown = tab.change(**choices[choice])
            assert shown.metrics == pytest.approx(expected[choice], nan_ok=True)
            assert shown.settings["machine"] == choices[choice]["machine"]
        replay = tab.get("/api/batch/replay", scenario=shown.ticket["query"]).json()
        assert replay["resources"]["count"] == 16 + 2 * choice

    with ThreadPoolExecutor(30) as students:
        list(students.map(student, range(30)))
    assert len(server.runs) == len(choices)


def test_an_endless_run_holds_up_nobody_and_ends_when_the_last_client_cancels(server):
    endless = {"source": "teaching", "order": "held"}
    first, second = (Tab(server.address).change(**endless) for _ in range(2))
    (worker,) = until(lambda: server.runs)
    small = {"source": "three-jobs"}
    assert Tab(server.address).change(**small).metrics == pytest.approx(truth(small), nan_ok=True)

    assert first.finish("cancel").status["state"] == "cancelled"
    assert second.poll().status["state"] == "busy"
    assert second.finish("cancel").status["state"] == "cancelled"
    until(lambda: not is_running(worker))
    assert server.runs == [worker]


def test_a_worker_that_dies_costs_a_message(server):
    task = Tab(server.address).change(source="teaching", order="held")
    psutil.Process(*until(lambda: server.runs)).kill()
    assert "more memory" in task.finish().status["text"]


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        head = "POST /api/batch/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 200000001"
        connection.sendall(f"{head}\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)


def test_a_kill_during_an_upload_a_save_and_a_sweep_loses_nothing_saved(server, monkeypatch):
    monkeypatch.setenv("SCHEDSCOPE_HOME", str(server.home))
    tab = Tab(server.address)
    kept = {"source": tab.upload("kept.csv", LOG.format(100))["source"]}
    shown = tab.change(**kept).finish()
    before = library.entries()

    def leftovers():
        return list(server.home.glob("*/.*"))

    def sweep(tab):
        return tab.sweep("order", "fifo,held", **kept)

    server.stall.touch()
    with ThreadPoolExecutor() as others:
        sweep(tab), sweep(Tab(server.address))
        (finished,) = until(lambda: server.runs and list(server.home.glob("sweeps/*/" + "?" * 64)))
        save = {"button": 3}, None, None, shown.ticket, *form_of("batch", kept | {"first": 1})
        others.submit(Tab(server.address).call, "job-action", *save)
        until(lambda: len(leftovers()) == 3)  # the log, its copy and its label
        others.submit(Tab(server.address).upload, "lost.csv", LOG.format(200))
        until(lambda: len(leftovers()) == 4)
        family = server.family()
        server.kill()
    until(lambda: not any(is_running(member.pid) for member in family))
    assert (library.entries(), len(server.runs)) == (before, 1)  # the two sweeps shared it
    written = finished.stat().st_mtime_ns

    server.stall.unlink()
    server.go.touch()
    server.start()
    assert (library.entries(), leftovers()) == (before, [])
    tab = Tab(server.address)
    assert tab.change(**kept, seed=1).metrics == shown.metrics
    assert sweep(tab).finish().shown["tally"]["children"] == "2 runs; each passed the rules audit"
    assert (len(server.runs), finished.stat().st_mtime_ns) == (2, written)  # it resumed
