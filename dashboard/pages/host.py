"""The host's page: everyone's work that is under way, and a way to cancel it."""

import time

import dash
from dash import Dash, dcc, html
from dash.development.base_component import Component
from flask import redirect, request
from werkzeug.wrappers import Response

from ...engine.core.ownership import HOST, may_change
from ...engine.core.units import duration
from ..components.cards import table_card
from ..services import services
from ..tasks import Task


def layout(**query: object) -> html.Main:
    body = _work() if may_change(HOST) else _token_form(refused="token" in query)
    return html.Main([html.H1("Host"), *body], className="page", id="host")


def _token_form(refused: bool) -> list[Component]:
    wrong = "That is not the token. Each start of the server prints a new one."
    field = html.Label(["Token ", dcc.Input(id="token", name="token", type="password", value="")])
    return [
        html.P(
            "The host can cancel anyone's work, and change or delete any file or lesson. Give the "
            "token that the server printed when it started."
        ),
        html.P(wrong, className="warning", role="alert", hidden=not refused),
        html.Form([field, html.Button("Continue", type="submit")], action="/host", className="row"),
    ]


def _work() -> list[Component]:
    limit, tasks = services().pool.limit, services().tasks.under_way()
    rule = (
        f"A run is ended after {duration(limit)}."
        if limit
        else "Runs have no time limit. To set one, start the server with --run-limit 5min."
    )
    rows = [_row(slot, task) for slot, task in tasks.items()]
    header = "Work", "Input", "From", "For", "Progress", ""
    return [
        html.P(f"This browser can change or delete any file or lesson. {rule}"),
        table_card(header, rows) if rows else html.P("Nothing is under way.", className="hint"),
        html.P(html.A("Refresh", href="/host", className="button")),
    ]


def _row(slot: str, task: Task) -> list[str | Component]:
    cancel = html.Form(
        [dcc.Input(type="hidden", name="task", value=slot), html.Button("Cancel", type="submit")],
        method="post",
        action="/api/host/cancel",
    )
    progress, seconds = task.progress, round(time.monotonic() - task.began)
    cells = task.kind, progress.subject, task.client or "", duration(seconds), progress.text
    return [*cells, "Cancelling" if progress.cancelled else cancel]


def _cancel() -> Response:
    """A browser whose token is out of date lands on the form that asks for it."""
    if may_change(HOST):
        services().tasks.cancel_as_host(request.form.get("task", ""))
    return redirect("/host", 303)


def register(app: Dash) -> None:
    dash.register_page("host", path="/host", name="", title="Host · SchedScope", layout=layout)
    app.server.post("/api/host/cancel", endpoint="host-cancel")(_cancel)
