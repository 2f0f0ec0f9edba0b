"""The History page: what a log says really happened."""

from typing import Any

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component
from flask import Response, abort, request

from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.sources import locate
from ...engine.studies.history import tables, words
from ...engine.studies.history.history import History
from ...engine.studies.history.periods import PERIODS
from ...engine.studies.history.question import BY, OPTIONS, Question
from ...engine.traces.groups import stated
from ...engine.traces.options import Reading
from ...engine.traces.samples import SAMPLES
from ..comparing import link_to_runs
from ..components.cards import download_button, figure_grid, plain_table, prose_card, tile
from ..components.controls import choice, control_id, labelled
from ..components.form_values import FORM, read_form
from ..components.navigation import add_page
from ..components.notices import notice_list
from ..components.screen import keep_in_address, link_error, with_sidebar
from ..components.task import long_callback, task_slot
from ..downloads import download, report_words
from ..figures.history import history_figures
from ..report.history import history_report
from ..services import link_to, services, while_connected
from ..workbench import form, share

SAMPLE = "busy-site"


def _question_in(query: dict[str, Any]) -> tuple[Question, str]:
    """The question in an address, or else the opening one and what was wrong."""
    sample = {"source": SAMPLE, **SAMPLES[SAMPLE].preset}
    try:
        if not query and (own := services().own_log):
            return Question.about(own), ""
        question = Question.from_link(query if "source" in query else sample | query)
        locate(question.scenario.source, SAMPLES)
        return question, ""
    except InputError as error:
        problem = f"This link cannot be opened, so a sample is shown instead. {error}"
        return Question.from_link(sample), problem


def layout(**query: Any) -> html.Div:
    question, problem = _question_in(query)
    by = choice("history-by", BY, question.by, clearable=True)
    period = choice("history-period", list(PERIODS), question.period, clearable=True)
    toolbar = [
        labelled("Group by", by),
        labelled("Per", period),
        html.Div(id="history-links", className="row"),
    ]
    sidebar = [
        form.form(question.scenario, OPTIONS, folded=Reading._fields),
        share.share_dialog(html.Div(id="history-share"), share.report_form()),
    ]
    main = [
        html.H1("History", className="unseen"),
        link_error(problem),
        html.Div(toolbar, className="toolbar"),
        task_slot("history"),
        html.Div(id="history", className="answer"),
    ]
    page = html.Main(main, className="page study")
    return with_sidebar(sidebar, page, dcc.Store(id="history-query"), name="history")


def _results(history: History) -> list[Component]:
    def file(label: str, name: str) -> html.A:
        return download_button(label, f"/api/history/{name}?{history.question.query}")

    cards = []
    for by in history.breakdowns:
        files = [file(f"By {words.noun(by)} (CSV)", f"by-{by}.csv")]
        files += [file(f"By {history.period} (CSV)", "periods.csv")] * (by == history.by)
        parts = [plain_table(*tables.group_rows(history, by)), html.Div(files, className="row")]
        cards.append(html.Div(parts, id=f"by-{by}", className="card tables"))
    return [
        html.H2(words.title(history), id="history-title"),
        html.Div([tile(*each) for each in tables.tiles(history).items()], className="headline"),
        html.P(words.subtitle(history), className="hint"),
        *notice_list(words.notices(history)),
        prose_card("Findings", words.findings(history), id="findings"),
        figure_grid(history_figures(history)),
        *cards,
        prose_card("Assumptions", words.assumptions(history), id="assumptions"),
    ]


def _answer(progress: Progress, by: str | None, period: str | None, *filled: Any) -> list[Any]:
    values, ids, lab = filled
    at = ids.index(control_id("machine"))  # read apart, since it may name the log's unit
    scenario = read_form([*values[:at], None, *values[at + 1 :]], ids, lab)
    history = History(Question.about(scenario, by, period).on(values[at]), progress)
    question = history.question
    recorded, easy = (question.scenario.replace(policy=name) for name in ("recorded", "easy"))
    links = [
        html.A("Replay it", href=link_to(recorded), className="button"),
        html.A("Compare with EASY", href=link_to_runs(recorded, easy), className="button"),
    ]
    offered = {*(grouping.column for grouping in stated(history.whole.jobs)), "size", history.by}
    return [
        _results(history),
        links,
        {name: label for name, label in BY.items() if name in offered},
        BY[history.by],
        history.period,
        {"--unit": f'" ({history.unit}s)"'},
        share.snippet("Command", "command", question.command),
        f"/api/history/report.html?{question.query}",
        question.query,
    ]


def _file(name: str) -> Response:
    history = History(Question.from_link(request.args.to_dict()), while_connected())
    if name == "report.html":
        return download(history_report(history, *report_words()), "history.html", "text/html")
    files = tables.files(history)
    return download(files[name], name, "text/csv") if name in files else abort(404)


def register(app: Dash) -> None:
    add_page("history", layout)
    app.server.add_url_rule("/api/history/<name>", "history", _file, methods=["GET", "POST"])
    outputs = [
        Output("history", "children"),
        Output("history-links", "children"),
        Output("history-by", "options"),
        Output("history-by", "placeholder"),
        Output("history-period", "placeholder"),
        Output("control-machine", "style"),
        Output("history-share", "children"),
        Output("report-form", "action", allow_duplicate=True),
        Output("history-query", "data"),
    ]
    inputs = [Input("history-by", "value"), Input("history-period", "value"), *FORM]
    long_callback(app, "history", outputs, inputs, _answer)
    keep_in_address(app, "history-query")
