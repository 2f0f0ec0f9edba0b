"""Nothing that a browser sends makes the server touch a file outside its own folders.

Every route and callback is found by asking the application, so a new one is covered too.
"""

import base64
import json
import os
from contextlib import suppress
from urllib.parse import quote, urlencode

import dash
import pytest

from schedscope.dashboard.app import create_app
from schedscope.dashboard.components import task
from schedscope.engine import sharing
from schedscope.engine.core.errors import InputError
from schedscope.engine.core.sources import locate
from schedscope.engine.labs import all_labs, execute
from schedscope.engine.traces import archive
from schedscope.engine.workers.pool import Pool
from support.clients import payload
from support.disks import watching

PATH = "../../outside/private.csv"  # from the working folder, and from each of the data folder's
LINK = urlencode({"source": PATH})
TOML = f'version = 1\nsource = "{PATH}"\n'
QUERIES = [
    dict.fromkeys(("source", "trace", "name", "lesson", "run", "job", "tab", "edits"), PATH),
    {"source": PATH},
    {"scenario": LINK},
    {"run": [LINK, LINK]},
    {"scenario": "source=teaching", "vary": f"source=teaching,{PATH}"},
    {"scenario": "source=teaching", "vary": f"--source={PATH}|", "goal": "mean_wait<=1"},
    {"study": "hu-fig5", "trace": PATH},
]
MOMENTS = json.dumps([{"runs": [LINK]}])
BODIES = [TOML, MOMENTS, {"moments": MOMENTS}, f'version = 1\n[[moment]]\nruns = ["{LINK}"]\n']
# What each component holds when nothing is wrong, so that a call gets as far as it can.
USUAL = {
    'option":["ALL"]}.value': ["teaching"],
    'option":["ALL"]}.id': [{"option": "source"}],
    '"vary"}.value': ["source", None, None, None],
    '"values"}.value': ["teaching", "", "", ""],
    'reading":["ALL"]}.value': [],
    'reading":["ALL"]}.id': [],
    "form-lab.data": "batch",
    "study.data": "hu-fig5",
    "comparing.data": "run=source%3Dteaching&run=source%3Dteaching",
    "job-action.data": {"button": 0},
    "job-search.value": "1",
    "log-name.value": "name",
}
HOSTILE = [
    PATH,
    f"name@{PATH}",
    [PATH],
    [PATH, "", "", ""],
    {"lab": "batch", "query": LINK, "source": PATH},
    urlencode({"run": [LINK, LINK]}, doseq=True),
    "data:," + base64.b64encode(TOML.encode()).decode(),
]


@pytest.fixture
def touched(tmp_path, home, monkeypatch):
    """The uses of the folder outside."""
    outside, found = tmp_path / "outside", []
    for folder in (outside, home / "library"):
        folder.mkdir(parents=True)
    (outside / "private.csv").write_text("submit,runtime,size\n0,1,1\n")
    monkeypatch.chdir(home / "library")

    def watch(path, changes):
        if os.path.abspath(path).startswith(str(outside)):  # noqa: PTH100  # it must not look
            found.append(path)

    with watching(watch):
        locate(PATH, {})
        assert found
        found.clear()
        yield found


@pytest.fixture
def server(monkeypatch):
    """An input is opened, for its hash, before any work is handed out. So none need be done."""

    def refuse(*_, **__):
        raise InputError("Not in this test.")

    monkeypatch.setattr(Pool, "perform", refuse)
    monkeypatch.setattr(archive, "_download", refuse)
    monkeypatch.setattr(task, "PATIENCE", 60)
    made = create_app().server
    made.logger.disabled = True  # a value of the wrong type may fail; it must only not be opened
    yield made
    made.logger.disabled = False


def test_no_route_reaches_a_file(server, touched):
    client, reached = server.test_client(), set()
    for rule in server.url_map.iter_rules():
        for word in ("batch", "metrics.csv", PATH, quote(PATH, safe="")):
            path = "/".join(word if "<" in part else part for part in rule.rule.split("/"))
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                asked = [{"query_string": query} for query in QUERIES * rule.rule.count("/api/")]
                for request in [{}, *asked, *({"data": b} for b in BODIES if method == "POST")]:
                    client.open(path, method=method, **request).close()
                    reached |= {rule.rule for _ in touched}
                    touched.clear()
            if not rule.arguments:
                break
    assert not reached


def test_no_link_reaches_a_file(server, touched):
    with server.test_request_context():
        for page in dash.page_registry.values():
            for query in QUERIES:
                page["layout"](**query)
    assert not touched


def test_no_callback_reaches_a_file(server, touched):
    client, reached, serial = server.test_client(), set(), 0
    callbacks = client.get("/_dash-dependencies").json
    asking = {each["output"]: each for each in callbacks if each["clientside_function"]}
    for callback in (each for each in callbacks if not each["clientside_function"]):
        trigger = callback["inputs"][0]["id"]
        is_long = trigger.endswith("-request")
        wired = asking[f"{trigger}.data"] if is_long else callback
        wires = [f"{each['id']}.{each['property']}" for each in wired["inputs"] + wired["state"]]
        usual = [next((USUAL[end] for end in USUAL if wire.endswith(end)), None) for wire in wires]
        for position in range(len(wires) - is_long):
            for hostile in HOSTILE:
                values = [*usual[:position], hostile, *usual[position + 1 :]]
                if is_long:
                    serial += 1
                    values = [{"tab": "", "serial": serial, "poll": 0, "values": values[:-1]}]
                client.post("/_dash-update-component", json=payload(callback, values))
                reached |= {(trigger, wires[position]) for _ in touched}
                touched.clear()
    assert serial
    assert not reached


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_no_option_reaches_a_file(lab, touched, tmp_path):
    options, whole = lab.scenario_type.options(), str(tmp_path / "outside" / "private.csv")
    for name in (name for name in options if lab.scenario_type.value_type(name) is str):
        for text in (PATH, whole, f"dateutil/{whole}", f"0:source={whole}"):
            with suppress(InputError):
                scenario = sharing.from_query(lab.name, {name: text})
                lab.check(scenario)
                if scenario.applies(name):
                    execute(scenario)
    assert not touched
