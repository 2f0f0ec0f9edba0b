"""The library: add a file, see how it is read, rename it or delete it."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from ...engine import sharing
from ...engine.core import library
from ...engine.core.errors import InputError
from ...engine.core.naming import identity
from ...engine.core.ownership import may_change
from ...engine.core.progress import Progress
from ...engine.core.sources import display_name, locate, require_shared
from ...engine.labs import get_lab
from ...engine.sites.load import SITES
from ...engine.studies.history.question import Question
from ...engine.studies.sweep import outcomes
from ...engine.traces.load import load_trace, load_whole
from ...engine.traces.options import Reading, TraceOptions
from ...engine.traces.profile import account
from ...engine.traces.samples import SAMPLES
from ...engine.traces.selection import span_of
from ...engine.traces.store import is_question
from ..components import adding
from ..components.cards import download_button, figure_grid
from ..components.controls import data, error_slot
from ..components.intake import intake_report
from ..components.navigation import add_page
from ..components.reading import answers, reading_form
from ..components.screen import with_sidebar
from ..components.sites import NEW_SITE, site_link
from ..components.task import long_callback, task_slot
from ..components.upload import library_link, upload_button
from ..figures.workload import workload_figures
from ..services import link_to, services
from ..workbench import site_editor
from ..workbench.choosing import with_site

ANOTHERS = (
    "Someone else added this, so only they or the host can change it for everyone. What you set "
    "here holds for the links that you follow from this page."
)


def _entry(source: str) -> library.Entry | None:
    return library.find(identity(source))


def _own_entry(source: str) -> library.Entry | None:
    entry = _entry(source)
    return entry if entry and may_change(entry.owner) else None


def _scenario(source: str, reading: dict[str, Any] | None = None) -> TraceOptions:
    entry = _entry(source)
    preset = entry.preset if entry else SAMPLES[source].preset if source in SAMPLES else {}
    if reading is not None:
        preset = {name: v for name, v in preset.items() if name not in Reading._fields} | reading
    scenario = sharing.from_page("batch", {**preset, "source": source})
    assert isinstance(scenario, TraceOptions)
    return scenario


def layout(**query: Any) -> html.Div:
    source, site, scenario = (str(query.get(name, "")) for name in ("source", "site", "scenario"))
    if (entry := _entry(source)) and entry.lab == library.SITE:
        source, site = "", source
    try:
        if source:
            main = _log(source, site)
        elif site:
            main = _site(site, scenario)
        else:
            main = site_editor.new_site() if "new" in query else adding.ways_to_add()
    except InputError as error:
        main = [html.P(str(error), className="warning", role="alert"), *adding.ways_to_add()]
    return with_sidebar(
        _shelf(source, "" if source else site),
        html.Main(main, className="page logs"),
        dcc.Location(id="log-address", refresh=True),
    )


def _shelf(log: str, site: str) -> html.Div:
    def link(name: str, source: str, is_site: bool = False) -> html.A:
        current, address = (site, site_link(source)) if is_site else (log, library_link(source))
        here = identity(source) == identity(current)
        return html.A(name, href=address, title=name, className="log current" if here else "log")

    sites = library.titles(library.entries(library.SITE))
    sites |= {name: sample.title for name, sample in SITES.samples.items()}
    files = library.titles(library.entries())
    own: list[Component] = [link(name, each) for each, name in files.items()]
    return html.Div(
        [
            html.A("Add a log", href="/library", className="button"),
            html.H2("Files"),
            html.Div(own or html.P("None yet.", className="hint"), id="library"),
            html.H2("Sites"),
            html.Div([link(name, each, True) for each, name in sites.items()], id="sites"),
            html.A("New site", href=NEW_SITE, id="new-site", className="button"),
            html.H2("Samples (synthetic)"),
            html.Div([link(sample.title, name) for name, sample in SAMPLES.items()]),
        ],
        className="shelf",
    )


def _site(site: str, scenario: str) -> list[Component]:
    SITES.require_shared(site)
    SITES.locate(site)
    entry = _entry(site)
    name = entry.name if entry else site
    address = f"/api/library/site.toml?{urlencode({'site': site})}"
    actions: list[Component] = [download_button("Download as TOML", address, id="site-toml")]
    return _page(site, name, "batch", actions, site_editor.site_body(site, name, scenario))


def _log(source: str, site: str) -> list[Component]:
    require_shared(source, SAMPLES)
    locate(source, SAMPLES)
    entry = _entry(source)
    name, lab = (entry.name, entry.lab) if entry else (SAMPLES[source].title, "batch")
    actions: list[Component] = []
    body: list[Component]
    if lab == "batch":
        if site:
            SITES.require_shared(site)
        replay = f"Replay on {display_name(site)}" if site else "Replay"
        actions.append(html.A("History", id="log-history", className="button", hidden=True))
        actions.append(html.A(replay, id="replay-log", className="button primary", hidden=True))
        body = [
            html.P(id="question", className="log-question", role="alert", hidden=True),
            reading_form(_scenario(source)),
            task_slot("log"),
            html.Div(id="log-report", className="panel"),
            dcc.Store(id="log-read", data=source),
            dcc.Store(id="log-site", data=site),
        ]
    else:
        address = link_to(sharing.from_page(lab, {"source": source}))
        actions.append(html.A("Open", href=address, className="button primary"))
        body = [html.P(f"An input for the {get_lab(lab).title} lab.")]
    return _page(source, name, lab, actions, body)


def _page(
    source: str, name: str, lab: str, actions: list[Component], body: list[Component]
) -> list[Component]:
    entry, own = _entry(source), _own_entry(source)
    actions = [
        upload_button("Upload another", lab, "library"),
        html.Button("Rename", hidden=not own, **data(open="rename-log")),
        html.Button("Delete", hidden=not own, **data(open="delete-log")),
        *actions,
    ]
    credit = entry.credit if entry else ""
    # As the list beside it has it, so that two files of one name can be told apart.
    listed = library.entries(library.SITE if entry and entry.lab == library.SITE else None)
    title = library.titles(listed).get(entry.reference, name) if entry else name
    warning = f"Delete '{title}' from the library? Links to its runs will ask for the file."
    return [
        html.Div([html.H1(title), *actions], className="row"),
        html.P(credit, className="hint", hidden=not credit),
        html.P(ANOTHERS, id="anothers", className="hint", hidden=own == entry),
        *body,
        dcc.Store(id="log-source", data=source),
        _dialog("rename", html.Label(["Name", dcc.Input(id="log-name", value=name)])),
        _dialog("delete", html.P(warning)),
    ]


def _dialog(action: str, body: Component) -> html.Dialog:
    cancel = html.Button("Cancel", className="quiet", **data(close=f"{action}-log"))
    return html.Dialog(
        [
            html.Header([html.H2(f"{action.title()} this file"), cancel]),
            body,
            error_slot(f"{action}-error"),
            html.Button(action.title(), id=f"confirm-{action}", className="primary"),
        ],
        id=f"{action}-log",
    )


def _spans(source: str, reading: dict[str, Any], progress: Progress) -> str:
    """What each date order would make of the log."""
    spans = []
    for order in TraceOptions.options()["date_order"].allowed():
        with suppress(InputError):
            trace = load_whole(_scenario(source, reading | {"date_order": order}), progress)
            spans.append(f"Read {order}, it covers {span_of(trace)}.")
    return " ".join(spans)


def _read(
    progress: Progress, source: str, values: list[Any], ids: list[Any], site: str
) -> list[Any]:
    reading = answers(values, ids)
    try:
        scenario = _scenario(source, reading)
        trace = load_trace(scenario.replace(first=None), progress)
    except InputError as error:
        asking = is_question(error)
        units = True if error.option == "units" else no_update
        question = (
            f"{error} {_spans(source, reading, progress)}"
            if error.option == "date_order"
            else str(error)
        )
        return [None, question, False, asking or no_update, error.option, "", True, units, "", True]
    if entry := _own_entry(source):
        # Answers that worked are how the log opens from now on.
        preset = {name: value for name, value in scenario.settings().items() if name != "source"}
        if preset != entry.preset:
            with suppress(InputError):  # a read-only library can still be read
                library.read_with(entry.digest, preset)
    report = [intake_report(account(trace), trace), figure_grid(workload_figures(trace))]
    history = [f"/history?{Question.about(scenario).query}", trace.recorded_peak is None]
    replayed = with_site(scenario, site).scenario if site else scenario
    return [report, "", True, no_update, "", link_to(replayed), False, no_update, *history]


def register(app: Dash) -> None:
    add_page("library", layout)
    adding.register(app)
    site_editor.register(app)
    outputs = [
        Output("log-report", "children"),
        Output("question", "children"),
        Output("question", "hidden"),
        Output("reading", "open"),
        Output("reading", "data-ask"),
        Output("replay-log", "href"),
        Output("replay-log", "hidden"),
        Output("other-columns", "open"),
        Output("log-history", "href"),
        Output("log-history", "hidden"),
    ]
    controls: list[Input | State] = [
        Input({"reading": ALL}, "value"),
        State({"reading": ALL}, "id"),
        State("log-site", "data"),
    ]
    long_callback(app, "log", outputs, [Input("log-read", "data"), *controls], _read)
    go_to = Output("log-address", "href", allow_duplicate=True)

    @app.callback(
        go_to,
        Output("rename-error", "children"),
        Input("confirm-rename", "n_clicks"),
        Input("log-name", "n_submit"),
        State("log-name", "value"),
        State("log-source", "data"),
        prevent_initial_call=True,
    )
    def rename(clicks: int, submits: int, name: str | None, source: str) -> tuple[Any, str]:
        try:
            entry = library.rename(identity(source), name or "")
        except InputError as error:
            return no_update, str(error)
        return (site_link if entry.lab == library.SITE else library_link)(entry.reference), ""

    @app.callback(
        go_to,
        Output("delete-error", "children"),
        Input("confirm-delete", "n_clicks"),
        State("log-source", "data"),
        prevent_initial_call=True,
    )
    def delete(clicks: int, source: str) -> tuple[Any, str]:
        try:
            if entry := _entry(source):  # or another tab has deleted it already
                library.delete(entry.digest)
                services().cache.forget(entry.digest)
                outcomes.forget(entry.digest)
        except InputError as error:
            return no_update, str(error)
        return "/library", ""
