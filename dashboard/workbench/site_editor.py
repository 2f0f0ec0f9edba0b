"""A site's page in the library: what it says, its TOML to edit, and the logs to replay on it."""

from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component
from flask import Response, request

from ...engine import sharing
from ...engine.core import library
from ...engine.core.errors import InputError
from ...engine.sites.edits import as_edited
from ...engine.sites.load import SITES, load_site, store_site
from ...engine.sites.stored import from_toml, to_toml
from ...engine.sites.summary import headline
from ...engine.traces.samples import SAMPLES
from ..comparing import link_to_runs
from ..components.controls import error_slot
from ..components.sites import description, site_link
from ..downloads import download
from ..services import link_to, scenario_for
from .choosing import logs_of, with_site, with_source

MOST_EDITED = 2 * 10**6  # characters; a browser's text box crawls with more
MOST_LOGS = 8
CORRECTS = "The real cluster is like this: judge it against the record, and not as a what-if"
# The gutter runs on past the last line, so that it can follow a box that has a scroll bar.
_NUMBER_LINES = """(text) => {
  const [box, gutter] = ["site-text", "site-lines"].map((id) => document.getElementById(id));
  if (box) box.onscroll = () => (gutter.scrollTop = box.scrollTop);
  return (text ?? "").split("\\n").map((_, index) => index + 1).join("\\n") + "\\n\\n\\n";
}"""
TEMPLATE = """\
version = 1
name = "my-cluster"

# One table for each kind of node.
[[nodes]]
names = "cpu[01-08]"
cpus = 32
memory = "128G"

[[nodes]]
names = "gpu[01-02]"
cpus = 32
memory = "256G"
gpus = 4

# Name the partitions as the log does. With none, any job may use any node.
[[partitions]]
name = "cpu"
nodes = "cpu[01-08]"
default = true
max_time = "2d"

[[partitions]]
name = "gpu"
nodes = "gpu[01-02]"

# With no weights, jobs go in order of submission.
[priority]
age = 1000
fairshare = 10000
"""


def new_site() -> list[Component]:
    return [html.H1("A new site"), _editor(TEMPLATE, "my-cluster")]


def site_body(site: str, name: str, scenario: str) -> list[Component]:
    """`scenario` is the query of the run to go back to. Whoever brings one came to edit."""
    loaded = load_site(site)
    edited = name if name.endswith("(edited)") else f"{name} (edited)"
    parts = [description(loaded), _editor(to_toml(loaded), edited, site, scenario)]
    return [
        html.P(headline(loaded), id="site-title"),
        _logs(site),
        *parts[:: -1 if scenario else 1],
    ]


def _logs(site: str) -> html.Div:
    logs = {name: SAMPLES[name].title for name in logs_of(site)}
    logs |= library.titles(library.entries("batch")[:MOST_LOGS])
    opening = sharing.from_query("batch", {})
    links = [
        html.A(
            name,
            href=link_to(with_site(with_source(opening, log).scenario, site).scenario),
            className="button",
        )
        for log, name in logs.items()
    ]
    words = "Replay on it:" if links else "Drop a job log here to replay it on this site."
    return html.Div([words, *links], id="site-logs", className="row")


def _editor(text: str, name: str, former: str = "", scenario: str = "") -> html.Div:
    if len(text) > MOST_EDITED:
        advice = "This site is too large to edit here. Download it, edit the file and drop it back."
        return html.Div(advice, className="card prose")
    save = "Save and rerun" if scenario else "Save"
    unseen: dict[str, Any] = {"aria-hidden": "true"}
    tools = [
        html.Label(["Save as", dcc.Input(id="site-name", value=name)]),
        html.Button(save, id="save-site", className="primary"),
        html.Button(
            "Save and compare",
            id="compare-site",
            title="See the edit as a what-if, beside the run on the site as it was",
            hidden=not scenario,
        ),
        html.Span("This makes a new entry, so earlier links stay true.", className="hint"),
    ]
    return html.Div(
        [
            html.H2(html.Label("Edit as TOML", htmlFor="site-text")),
            html.Div(
                [
                    html.Pre(id="site-lines", **unseen),
                    dcc.Textarea(id="site-text", value=text, spellCheck=False),
                ],
                className="numbered",
            ),
            error_slot("site-error"),
            html.Div(dcc.Checklist({"yes": CORRECTS}, id="site-corrects"), hidden=not former),
            html.Div(tools, className="row"),
            dcc.Store(id="site-scenario", data=scenario),
            dcc.Store(id="site-former", data=former),
        ],
        className="card prose site-editor",
    )


def _file() -> Response:
    SITES.require_shared(site := request.args.get("site", ""))
    return download(to_toml(load_site(site)), "site.toml", "text/plain")


def register(app: Dash) -> None:
    app.server.add_url_rule("/api/library/site.toml", "library-site", _file)
    app.clientside_callback(
        _NUMBER_LINES, Output("site-lines", "children"), Input("site-text", "value")
    )

    @app.callback(
        Output("log-address", "href", allow_duplicate=True),
        Output("site-error", "children"),
        Input("save-site", "n_clicks"),
        Input("compare-site", "n_clicks"),
        State("site-text", "value"),
        State("site-name", "value"),
        State("site-corrects", "value"),
        State("site-former", "data"),
        State("site-scenario", "data"),
        prevent_initial_call=True,
    )
    def save(
        saves: int,
        compares: int,
        text: str | None,
        name: str | None,
        corrects: list[str] | None,
        former: str,
        query: str,
    ) -> tuple[Any, str]:
        try:
            edited = from_toml(text or "")
            if former:
                SITES.require_shared(former)
                edited = as_edited(edited, former, bool(corrects))
            site = store_site(edited, (name or "").strip()).reference
            if not query:
                return site_link(site), ""
            before = scenario_for({"lab": "batch", "query": query})
            # A what-if that no longer fits stays, so that its error is seen beside its control.
            scenario = before.replace(site=site)
            if ctx.triggered_id == "compare-site":
                return link_to_runs(before, scenario), ""
            return f"{link_to(scenario)}&tab=site", ""
        except InputError as error:
            return no_update, str(error)
