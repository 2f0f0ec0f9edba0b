import json
import shlex
import tempfile
import threading
from pathlib import Path

import pytest
import requests
from waitress.server import create_server

from schedscope.cli import main
from schedscope.dashboard.app import create_app
from schedscope.dashboard.receiving import Channel
from schedscope.dashboard.server import WAITRESS
from schedscope.engine import sharing
from schedscope.engine.core import library
from support.clients import LocalTab
from support.disks import full_disk

LOG = "job_id,submit,runtime,size\n1,0,20,4\n2,0,20,4\n"
GRAPH = "task,runtime,parents\na,1,\nb,2,a\n"


@pytest.fixture
def tab():
    return LocalTab(create_app().server)


@pytest.mark.parametrize("name", ["-may.csv", "--help", "данные.csv", "作業" * 60 + ".csv", ".."])
def test_the_command_for_an_upload_runs_whatever_it_is_called(tab, capsys, name):
    scenario = sharing.from_page("batch", {"source": tab.upload(name, LOG)["source"], "machine": 4})
    with pytest.raises(SystemExit) as stop:
        main([*shlex.split(sharing.to_command(scenario))[1:], "--json"])
    assert (stop.value.code, json.loads(capsys.readouterr().out)["metrics"]["mean_wait"]) == (0, 10)


@pytest.mark.parametrize("lab", ["batch", "workflow", "buffer", "convex", "feedback"])
def test_a_refusal_calls_the_file_by_its_name(tab, lab):
    assert "'мои данные.csv'" in tab.upload("мои данные.csv", "", lab)["error"]


@pytest.mark.parametrize("renamed", [None, "renamed"])
def test_uploading_again_mends_a_damaged_label(tab, renamed):
    tab.upload("graph.csv", GRAPH, "workflow")
    (entry,) = library.entries()
    entry.path.with_suffix(".json").write_text("{")
    if renamed:
        library.rename(entry.digest, renamed)
    tab.upload("graph.csv", GRAPH, "workflow")
    assert [(e.name, e.lab) for e in library.entries()] == [(renamed or "graph.csv", "workflow")]


def test_an_upload_that_fills_the_disk_is_told_why_and_holds_no_room(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    server = create_server(create_app().server, host="127.0.0.1", port=0, **WAITRESS)
    server.channel_class = Channel
    threading.Thread(target=server.run, daemon=True).start()
    address = f"http://127.0.0.1:{server.effective_port}/api/batch/upload?name=a.csv"
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        for room in (1000, 1_000_000):  # as the file is made, and as it grows
            with full_disk(room):
                answer = session.post(address, data=LOG + "\n" * 3_000_000, timeout=60)
            assert answer.status_code == 507 and f"{folder}: File too large" in answer.text
            held = [str(each.resolve()) for each in Path("/proc/self/fd").glob("*")]
            assert not [path for path in held if str(folder) in path]
        assert session.post(address, data=LOG + "\n" * 600_000, timeout=60).json()["clear"]
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(server.close)
