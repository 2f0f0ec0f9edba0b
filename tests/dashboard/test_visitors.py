"""On a server that others can reach, each may change only what they added, and the host all."""

import re
import shutil
import socket
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from schedscope import serve
from schedscope.dashboard import server as serving
from schedscope.dashboard.app import create_app
from schedscope.dashboard.services import services
from schedscope.dashboard.tasks import BY_HOST
from schedscope.engine.core import library
from schedscope.engine.core.errors import InputError
from schedscope.engine.workers import tasks
from support import ROOT
from support.clients import LocalTab
from support.lessons import changed
from support.servers import until

TOKEN = "0123456789abcdef"
LOG = "job_id,submit,runtime,size\n1,0,20,4\n2,0,20,4\n"
SITE = 'version = 1\nname = "mine"\n[[nodes]]\nnames = "n[1-2]"\ncpus = 4\n'
GRAPH = "task,runtime,parents\na,1,\nb,2,a\n"
NOT_YOURS = "only they or the host"


@pytest.fixture
def server():
    return create_app(host="0.0.0.0", token=TOKEN).server


@pytest.fixture
def people(server):
    ann, ben, host = (LocalTab(server) for _ in range(3))
    assert host.get("/library", token=TOKEN, source="x").location == "/library?source=x"
    return ann, ben, host


def rename(tab, reference, name):
    return tab.call("confirm-rename", 1, None, name, reference)["rename-error"]["children"]


def delete(tab, reference):
    return tab.call("confirm-delete", 1, reference)["delete-error"]["children"]


def read_in_minutes(tab, reference):
    """The link that the library's page then offers."""
    task = tab.begin("log", reference, ["min"], [{"reading": "units:runtime"}], "").finish()
    return parse_qs(urlsplit(task.shown["replay-log"]["href"]).query)


def entry_of(reference):
    return library.find(reference.rpartition("@")[2])


@pytest.mark.parametrize(
    ("name", "content", "lab"),
    [("a.csv", LOG, "batch"), ("site.toml", SITE, "batch"), ("graph.csv", GRAPH, "workflow")],
)
def test_only_its_owner_and_the_host_rename_or_delete_a_file(people, name, content, lab):
    ann, ben, host = people
    for remover in (ann, host):
        answer = ann.upload(name, content, lab)
        before = entry_of(reference := answer["source"] or answer["site"])
        assert NOT_YOURS in rename(ben, reference, "Ben's")
        assert NOT_YOURS in delete(ben, reference)
        assert entry_of(reference) == before
        for tab, new in ((host, "the host's name"), (ann, "Ann's name")):
            assert (rename(tab, reference, new), entry_of(reference).name) == ("", new)
        assert (delete(remover, reference), entry_of(reference)) == ("", None)


def test_a_visitor_s_reading_of_another_s_log_holds_only_for_their_link(people):
    ann, ben, _ = people
    reference = ann.upload("a.csv", LOG)["source"]
    assert read_in_minutes(ben, reference)["units"] == ["runtime=min"]
    assert entry_of(reference).preset == {}
    read_in_minutes(ann, reference)
    assert entry_of(reference).preset == {"units": "runtime=min"}


def test_uploading_another_s_file_gains_nothing_and_neither_can_then_delete_it(people):
    ann, ben, host = people
    reference = ann.upload("a.csv", LOG)["source"]
    assert ben.upload("b.csv", LOG)["source"] == reference
    assert NOT_YOURS in delete(ben, reference) and NOT_YOURS in delete(ann, reference)
    assert delete(host, reference) == ""


def test_a_released_library_opens_whole_and_is_the_host_s(people, home):
    ann, _, host = people
    for written in sorted(ROOT.glob("tests/releases/*/**/library")):
        shutil.copytree(written, home / "library", dirs_exist_ok=True)
    entries = library.entries() + library.entries(library.SITE)
    assert len(entries) == len(list(home.glob("library/*.data"))) > 0
    for entry in entries:
        assert entry.name != library.RECOVERED
        assert NOT_YOURS in delete(ann, entry.reference)
        assert delete(host, entry.reference) == ""


def test_a_lesson_is_replaced_or_removed_only_by_its_owner_or_the_host(people):
    ann, ben, host = people
    edited = changed(("Does the", "Can the"))

    def removable(tab):
        cards = tab.get("/api/learn/contents").json["lessons"]
        return [card["name"] for card in cards if card["removable"]]

    for remover in (ann, host):
        name = ann.post("/api/learn/lessons", data=changed()).json["name"]
        address = f"/api/learn/lessons/{name}"
        assert "another title" in ben.post("/api/learn/lessons", data=edited).json["error"]
        assert NOT_YOURS in ben.client.delete(address).text
        assert ben.get(f"{address}/lesson.toml").data == changed()
        assert [removable(tab) for tab in people] == [[name], [], [name]]
        assert remover.client.delete(address).status_code == 200
        assert removable(host) == []


def test_a_wrong_token_makes_no_host(people):
    ann, ben, _ = people
    reference = ann.upload("a.csv", LOG)["source"]
    assert ben.get("/host", token=TOKEN[:-1] + "é").status_code == 200
    assert NOT_YOURS in delete(ben, reference)


def test_on_loopback_everyone_is_the_host():
    server = create_app().server
    one, other = LocalTab(server), LocalTab(server)
    assert "Set-Cookie" not in server.test_client().get("/").headers
    assert delete(other, one.upload("a.csv", LOG)["source"]) == ""


def test_the_host_alone_can_cancel_anyone_s_run_or_download(server, people, monkeypatch):
    def endless(scenario, progress):
        while True:
            progress.report(0.25, "Working")
            threading.Event().wait(0.005)

    ann, ben, host = people
    monkeypatch.setattr(tasks, "execute", endless)
    with server.app_context():
        under_way = services().tasks.under_way
    run = ann.change(source="teaching")
    (slot,) = under_way()
    ben.post("/api/host/cancel", data={"task": slot})
    assert run.poll().status["state"] == "busy"
    host.post("/api/host/cancel", data={"task": slot})
    assert (run.finish().status["state"], run.status["text"]) == ("cancelled", BY_HOST)

    def cancel_when_seen():
        seen = {"fraction": 0.25, "text": "Working"}
        until(lambda: ben.get("/api/progress", task="mine").json == seen)
        host.post("/api/host/cancel", data={"task": "mine"})

    threading.Thread(target=cancel_when_seen).start()
    answer = ann.post("/api/batch/report.html?scenario=source%3Dtour", headers={"X-Task": "mine"})
    assert (answer.text, under_way()) == (BY_HOST, {})


def test_the_token_is_printed_and_the_run_limit_is_kept(monkeypatch, capsys):
    class Served:
        def __init__(self, application, **_):
            Served.application = application

        def run(self):
            link = re.search(r"/host\?token=\w+", capsys.readouterr().out)[0]
            assert self.application.test_client().get(link).location == "/host"
            status = LocalTab(self.application).change(source="tour", seed=5).finish().status
            assert "this server's limit" in status["text"]
            assert LocalTab(self.application).get("/api/batch/replay").status_code == 200

    monkeypatch.setenv("SCHEDSCOPE_WORKERS", "0")
    monkeypatch.setattr(serving, "_listen", lambda *_: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr(serving, "create_server", Served)
    serve(host="0.0.0.0", browser=False, run_limit="0.000001s")
    assert Served.application
    with pytest.raises(InputError, match="Give a time"):
        serve(run_limit="soon")
