"""Taking a run elsewhere: its link, command, Python, files and report."""

import base64
from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ...engine import sharing
from ...engine.core.errors import InputError
from ...engine.core.run import Run
from ...engine.core.stored import MOST_BYTES
from ...engine.labs import get_lab
from ..components.cards import download_button
from ..components.controls import aria, data, error_slot
from ..components.form_values import OPEN
from ..downloads import api_address
from ..place import Place
from ..services import link_to, ticket_for
from ..views import get_view

LINKED = State("linked", "data")


def linked_place(query: Mapping[str, Any]) -> dcc.Store:
    """Where the page's link says to open, for assets/player/dash/here.js."""
    place, damaged = Place.from_link(query)
    return dcc.Store(id="linked", data={"place": place.plain(), "damaged": damaged})


def _dialog(title: str, *content: Component) -> html.Div:
    close = html.Button("Close", className="quiet", **data(close="share"))
    return html.Div(
        [
            html.Button(title, id="open-share", **data(open="share")),
            html.Dialog(
                [html.Header([html.H2(title), close]), *content], id="share", **aria(label=title)
            ),
        ],
        className="sidebar-foot",
    )


def share_dialog(*content: Component) -> html.Div:
    """The Share button and its dialog, which starts with the page's link."""
    link = html.Button("Copy link", className="primary", id="copy-link", **data(copy="link"))
    return _dialog(
        "Share and export", html.P([link, " It opens this page as it is now."]), *content
    )


def report_dialog(action: str) -> html.Div:
    return _dialog("Export", report_form(action))


def report_form(action: str = "") -> html.Form:
    """Posts `title` and `notes` to `action`, which answers with the report."""
    return html.Form(
        [
            html.H3("Report"),
            html.Label(
                ["Title", dcc.Input(name="title", id="report-title", type="text", value="")]
            ),
            html.Label(["Your notes", html.Textarea(name="notes", id="report-notes", rows=3)]),
            html.Button("Download the report", id="download-report", type="submit"),
            html.Span(" One HTML file that works offline.", className="hint"),
        ],
        id="report-form",
        method="post",
        action=action,
    )


def run_sharing() -> html.Div:
    load = dcc.Upload(html.Button("Open a saved scenario"), id="load-scenario", max_size=MOST_BYTES)
    error = error_slot("load-error")
    return share_dialog(html.Div(id="share-run"), load, error, report_form())


def share_content(run: Run) -> list[Component]:
    scenario = run.scenario
    files = {
        "Scenario (TOML)": "scenario.toml",
        "Metrics (CSV)": "metrics.csv",
        "Jobs (CSV)": "jobs.csv",
    }
    files |= get_view(scenario.lab).exports(run)
    links = [download_button(label, api_address(run, file)) for label, file in files.items()]
    return [
        *snippet("Command", "command", sharing.to_command(scenario)),
        *snippet("Python", "python", sharing.to_python(scenario)),
        html.H3("Files"),
        html.Div(links, className="row"),
    ]


def snippet(title: str, name: str, code: str) -> list[Component]:
    copy = html.Button("Copy", className="quiet", **data(copy=f"share-{name}"))
    return [html.H3([title, copy]), html.Pre(code, id=f"share-{name}")]


def register(app: Dash) -> None:
    @app.callback(
        OPEN,
        Output("load-error", "children"),
        Output("load-scenario", "contents"),
        Input("load-scenario", "contents"),
        State("form-lab", "data"),
        prevent_initial_call=True,
    )
    def load(contents: str, lab: str) -> tuple[Any, Any, None]:
        try:
            scenario = sharing.from_toml(base64.b64decode(contents.partition(",")[2]))
        except InputError as error:
            return no_update, str(error), None
        if scenario.lab != lab:
            link = html.A(
                f"Open it in the {get_lab(scenario.lab).title} lab.", href=link_to(scenario)
            )
            return no_update, [f"That is a {scenario.lab} scenario. ", link], None
        return ticket_for(scenario), "", None
