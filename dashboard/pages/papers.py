"""The Papers page: one study at a time, published values beside ours."""

from typing import Any
from urllib.parse import urlencode

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from flask import Response, request

from ...engine.core.errors import InputError
from ...engine.core.notices import as_warnings
from ...engine.core.progress import Progress
from ...engine.core.sources import require_shared
from ...engine.core.units import show
from ...engine.labs import get_lab
from ...engine.studies.papers import all_papers, find_studies, paper_of
from ...engine.studies.papers.inputs import choose_input
from ...engine.studies.papers.reproduction import (
    Reproduction,
    measure_of,
    ours_heading,
    reproduce_all,
)
from ...engine.studies.papers.study import Figure, Study
from ...engine.studies.papers.verdicts import Verdict, spell_position
from ...engine.traces.archive import LOGS, fetch
from ..components.cards import prose_card
from ..components.controls import choice
from ..components.navigation import add_page
from ..components.notices import notice_list
from ..components.openings import linked_table, opening_figures
from ..components.screen import keep_in_address, link_error
from ..components.task import long_callback, task_slot
from ..downloads import download_csv
from ..figures.papers import paper_figure
from ..services import link_to, services, while_connected
from ..workbench.pickers import source_choices

OPENING = "hu-fig5"
BADGES = {
    Verdict.HOLDS: ("✓", "holds"),
    Verdict.PARTLY: ("◐", "partly"),
    Verdict.FAILS: ("✗", "fails"),
}


def _lab_of(study: Study) -> str:
    return study.figures(study.sample)[0].points[0].scenario.lab


def _chosen(name: object, trace: object) -> tuple[Study, str | None]:
    """From what a browser sent, which may not name a path."""
    study = find_studies(str(name or OPENING))[0]
    if not trace or not study.takes_input:
        return study, None
    require_shared(str(trace), get_lab(_lab_of(study)).samples)
    return study, str(trace)


def _contents(current: Study, trace: str | None) -> html.Div:
    """A chosen input carries over to the paper's other studies of the same log."""
    sections = []
    for paper in all_papers():
        links = []
        for study in paper.studies:
            kept = {"trace": trace} if trace and study.logs and study.logs == current.logs else {}
            address = f"/papers?{urlencode({'study': study.name, **kept})}"
            links.append(html.A(study.title, href=address, className="chosen" * (study == current)))
        sections.append(html.Section([html.H2(paper.authors, title=paper.title), *links]))
    return html.Div(sections, className="form contents")


def layout(**query: Any) -> html.Div:
    problem = ""
    try:
        study, trace = _chosen(query.get("study"), query.get("trace"))
    except InputError as error:
        study, trace = _chosen(OPENING, None)
        problem = f"This link cannot be opened, so another study is shown instead. {error}"
    paper, source = paper_of(study), choose_input(study, trace).source
    picker = choice("trace", source_choices(_lab_of(study), source), source)
    header = [
        html.Div(
            [
                html.P(f"{paper.authors}: {paper.title}", className="hint"),
                html.H1(study.title),
                html.P(study.summary),
            ]
        ),
        html.Label(["Run on", picker], className="labelled", hidden=not study.takes_input),
    ]
    fetching = html.Button(
        "Fetch the real log",
        id="fetch-log",
        title=f"Download {LOGS[study.logs[0]].address}" if study.logs else "",
        hidden=True,
    )
    main = [
        link_error(problem),
        html.Header(header),
        html.Div([html.Span(id="input-note"), fetching], className="provenance"),
        task_slot("fetch-paper"),
        task_slot("paper"),
        html.Div(id="reproduction", className="answer"),
    ]
    return html.Div(
        [
            html.Aside(_contents(study, trace), id="studies", className="sidebar"),
            html.Main(main, className="page study"),
            dcc.Store(id="study", data=study.name),
            dcc.Store(id="paper-query"),
        ],
        className="workbench",
    )


def _reproduce(name: object, trace: object, progress: Progress) -> Reproduction:
    study, source = _chosen(name, trace)
    return reproduce_all([study], source, progress, services().cache.run)[0]


def _claims(result: Reproduction) -> html.Section:
    rows = []
    for claim, judgement in result.verdicts:
        mark, kind = BADGES[judgement.verdict]
        badge = html.Span(f"{mark} {judgement.verdict}", className=f"badge verdict {kind}")
        words = html.Div([html.H3(claim), html.P(judgement.evidence)])
        rows.append(html.Div([badge, words], className="claim"))
    return html.Section(rows, id="claims", className="card")


def _points(result: Reproduction, figure: Figure) -> html.Section:
    measure = measure_of(figure)
    rows = [
        (
            point.series,
            spell_position(point.x),
            *(show(v, measure.unit) for v in (point.published, result.ours(figure, point))),
        )
        for point in figure.points
    ]
    header = (figure.title, figure.x_label, "Published", ours_heading(figure))
    labels = [f"Open {result.opened(figure, point)}".strip() for point in figure.points]
    table = linked_table(header, rows, [point.scenario for point in figure.points], labels)
    return html.Section(table, className="card tables")


def _show(progress: Progress, trace: str, name: str) -> list[Any]:
    result = _reproduce(name, trace, progress)
    study, chosen = result.study, result.input
    query = urlencode({"study": study.name} | ({"trace": trace} if study.takes_input else {}))
    figures = {each.name: paper_figure(result, each, link_to) for each in result.figures}
    notes = [*study.notes, "Values within 1% of each other count as a tie."]
    points = html.A("Points (CSV)", href=f"/api/papers/points.csv?{query}", download="")
    shown: list[Component] = [
        *notice_list(as_warnings(f"Audit: {found}" for found in result.violations[:5])),
        *notice_list(result.changes),
        _claims(result),
        opening_figures(figures),
        prose_card("Notes", notes, points),
        html.Div([_points(result, each) for each in result.figures], className="figures"),
    ]
    return [shown, chosen.note, chosen.original or not study.logs, query, _contents(study, trace)]


def _fetch(progress: Progress, clicks: int, name: str) -> list[Any]:
    study = find_studies(name)[0]
    if not study.logs:
        raise InputError("This study has no log to fetch.")
    entry = fetch(study.logs[0], progress)
    return [source_choices(_lab_of(study), entry.reference), entry.reference]


def _points_file() -> Response:
    result = _reproduce(request.args.get("study"), request.args.get("trace"), while_connected())
    return download_csv(result.table(), f"{result.study.name}.csv")


def register(app: Dash) -> None:
    add_page("papers", layout)
    app.server.add_url_rule("/api/papers/points.csv", view_func=_points_file)
    outputs = [
        Output("reproduction", "children"),
        Output("input-note", "children"),
        Output("fetch-log", "hidden"),
        Output("paper-query", "data"),
        Output("studies", "children"),
    ]
    long_callback(app, "paper", outputs, [Input("trace", "value"), State("study", "data")], _show)
    long_callback(
        app,
        "fetch-paper",
        [Output("trace", "options"), Output("trace", "value")],
        [Input("fetch-log", "n_clicks"), State("study", "data")],
        _fetch,
        on_load=False,
    )
    keep_in_address(app, "paper-query")
