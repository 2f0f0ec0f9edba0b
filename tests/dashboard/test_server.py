import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from schedscope.dashboard import replay, tasks
from schedscope.dashboard.app import create_app
from schedscope.dashboard.services import services
from schedscope.dashboard.views import batch_why
from schedscope.engine.batch.results.explaining import waits_by_cause
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.errors import Cancelled
from schedscope.engine.labs import execute
from support import ROOT

TEACHING = {"lab": "batch", "query": "source=teaching&machine=4x4&fso=2"}


@pytest.fixture
def server():
    return create_app().server


def ask(server, route="replay", query=TEACHING["query"], headers=None, **more):
    parameters = {"scenario": query, **more}
    return server.test_client().get(f"/api/batch/{route}", query_string=parameters, headers=headers)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8050"}, 200),
        ({"Host": "localhost:9"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_only_our_own_pages_are_answered(server, headers, status):
    assert ask(server, headers=headers).status_code == status


def test_a_request_cannot_name_a_path(server):
    answer = ask(server, query=f"source={ROOT / 'sample_traces' / 'teaching.swf'}")
    assert (answer.status_code, answer.mimetype) == (400, "text/plain")
    assert str(ROOT) not in answer.text


def test_a_step_or_a_job_that_does_not_exist(server):
    assert (
        ask(server, "why", step=10**6).status_code == ask(server, "why", job=12).status_code == 400
    )


def test_tables_download_as_csv(server):
    assert "\njobs,12\n" in ask(server, "metrics.csv").text
    runs = {"run": [TEACHING["query"], "source=teaching&first=5"]}
    answer = server.test_client().get("/api/comparison/metrics.csv", query_string=runs)
    assert "\njobs,12,5\n" in answer.text


def test_a_slow_answer_about_one_run_holds_up_no_other(server, monkeypatch):
    def stuck(*given):
        reached.set()
        assert released.wait(30)
        return waits_by_cause(*given)

    reached, released = threading.Event(), threading.Event()
    monkeypatch.setattr(batch_why, "waits_by_cause", stuck)
    with ThreadPoolExecutor() as requests:
        slow = requests.submit(ask, server, "why", step=5, job=1)
        assert reached.wait(30)
        assert ask(server, "why", "source=three-jobs", step=1).status_code == 200
        released.set()
        assert slow.result().json["split"]


def endless(progress):
    while True:
        progress.report(0, "Working")
        threading.Event().wait(0.001)


def test_closing_a_page_ends_its_work_alone(server, monkeypatch):
    monkeypatch.setattr(tasks, "RELOAD", 0)
    with server.app_context():
        slots = services().tasks
    closed, kept = slots.ensure("a:run", 1, endless), slots.ensure("ab:run", 1, endless)
    server.test_client().post("/api/leave?tab=a")
    assert closed.done.wait(30)
    assert not kept.done.is_set()
    kept.progress.cancelled = True


def test_a_newer_request_cancels_the_older_and_a_late_one_changes_nothing(server):
    with server.app_context():
        slots = services().tasks
    older, elsewhere = slots.ensure("tab", 1, endless), slots.ensure("other tab", 1, endless)
    newer = slots.ensure("tab", 2, lambda progress: "result")
    assert older.done.wait(30)
    assert isinstance(older.error, Cancelled)
    assert slots.ensure("tab", 1, endless) is newer
    assert not elsewhere.done.is_set()
    elsewhere.progress.cancelled = True


def test_the_windows_of_a_long_run_hold_every_step_once(monkeypatch):
    monkeypatch.setattr(replay, "WINDOW_WEIGHT", 100)
    run = execute(BatchScenario(source="tour", machine="8x16"))
    windows = replay.pack_replay(run)["windows"]
    assert len(windows) > 3
    assert [step for w in windows for step in range(w["first"], w["end"])] == list(run.events.index)
    assert replay.pack_replay(run, windows[2]["first"])["window"] == 2


def test_a_browser_may_keep_a_script_until_the_file_changes():
    client = create_app().server.test_client()
    imports = json.loads(re.search(r'"importmap">(.*?)</script>', client.get("/").text)[1])
    address = imports["imports"]["schedscope/dash/page.js"]
    assert address.endswith(f"?m={(ROOT / 'assets/player/dash/page.js').stat().st_mtime}")
    assert client.get(address).cache_control.immutable
    for other in (address.partition("?")[0], "/assets/absent.js?m=1", "/?m=1"):
        assert not client.get(other).cache_control.immutable
