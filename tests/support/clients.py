"""A browser tab without the browser: it speaks Dash's callback protocol over HTTP."""

import itertools
import json
import uuid
from urllib.parse import parse_qsl, urlencode

import requests

PATIENCE = 120  # seconds


def payload(callback, values):
    """The request for an entry of /_dash-dependencies, given its inputs and then its state."""

    def filled(wires, values):
        """A wildcard stands for one component, which is given the whole value."""
        return [
            {**wire, "id": _id(wire["id"]), "value": value}
            for wire, value in zip(wires, values, strict=True)
        ]

    named = [
        each.rpartition(".")
        for each in callback["output"].removeprefix("..").removesuffix("..").split("...")
    ]
    outputs = [{"id": _id(id), "property": name} for id, _, name in named]
    count, first = len(callback["inputs"]), callback["inputs"][0]
    return {
        "output": callback["output"],
        "outputs": outputs if callback["output"].startswith("..") else outputs[0],
        "inputs": filled(callback["inputs"], values[:count]),
        "state": filled(callback["state"], values[count:]),
        "changedPropIds": [f"{first['id']}.{first['property']}"],
    }


def _id(text):
    if not text.startswith("{"):
        return text
    return {k: "source" if isinstance(v, list) else v for k, v in json.loads(text).items()}


def _json(answer):
    return json.loads(answer.text)


def form_of(lab, settings):
    """The three values that a form gives a callback."""
    return [list(settings.values()), [{"option": name} for name in settings], lab]


class Tab:
    def __init__(self, address):
        self.address, self.name = address, uuid.uuid4().hex
        self._serials = itertools.count(1)
        self._session = requests.Session()
        self._session.trust_env = False  # no proxy
        self.callbacks = _json(self.get("/_dash-dependencies"))

    def get(self, path, **parameters):
        return self._session.get(self.address + path, params=parameters, timeout=PATIENCE)

    def post(self, path, **sent):
        return self._session.post(self.address + path, timeout=PATIENCE, **sent)

    def upload(self, name, content, lab="batch"):
        return _json(self.post(f"/api/{lab}/upload?{urlencode({'name': name})}", data=content))

    def call(self, trigger, *values):
        """What the server's callback whose first input is the component `trigger` answers."""
        callback = next(
            each
            for each in self.callbacks
            if each["inputs"][0]["id"] == trigger and not each["clientside_function"]
        )
        answer = self.post("/_dash-update-component", json=payload(callback, values))
        assert answer.status_code == 200, answer.text
        return _json(answer)["response"]

    def begin(self, task, *values):
        request = {"tab": self.name, "serial": next(self._serials), "poll": 0, "values": values}
        return Task(self, task, request).poll()

    def change(self, lab="batch", **settings):
        """Set a lab's controls."""
        return self.begin("run", *form_of(lab, settings), None, None)

    def sweep(self, option, listed, shown=None, **settings):
        values, ids, lab = form_of("batch", settings)
        axes = [option, None, None, None], [listed, "", "", ""]
        goal = ["smallest", "mean_wait", "<=", "", []]
        question = [*axes, "sweep", "1", *goal, "mean_wait", None]
        return self.begin("sweep", None, values, *question, ids, lab, shown)


class LocalTab(Tab):
    """On Flask's test client, with cookies of its own."""

    def __init__(self, server):
        self.client = server.test_client()
        super().__init__("")

    def get(self, path, **parameters):
        return self.client.get(path, query_string=parameters)

    def post(self, path, **sent):
        return self.client.post(path, **sent)


class Task:
    """One request to a long callback, which is repeated until it is answered."""

    def __init__(self, tab, task, request):
        self._tab, self._task, self._request = tab, task, request

    def poll(self, action=None):
        self._request |= {"poll": self._request["poll"] + 1, "action": action}
        self.shown = self._tab.call(f"{self._task}-request", self._request)
        self.status = self.shown[f"{self._task}-status"]["data"]
        return self

    def finish(self, action=None):
        for _ in range(2 * PATIENCE):
            if self.status["state"] != "busy":
                return self
            self.poll(action)
        raise AssertionError(f"it is still at {self.status}")

    @property
    def metrics(self):
        assert self.finish().status["state"] == "done", self.status
        return self.shown["shown-metrics"]["data"]["metrics"]

    @property
    def ticket(self):
        return self.shown["ticket"]["data"]

    @property
    def settings(self):
        return dict(parse_qsl(self.ticket["query"]))
