"""The Sweep page: many runs of one scenario, or the search for a goal."""

from functools import partial
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.exceptions import PreventUpdate
from flask import Response, abort, request

from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.units import count, plural
from ...engine.labs import all_labs, get_lab
from ...engine.studies.sweep.axes import spell
from ...engine.studies.sweep.repeat import search_command, sweep_command
from ...engine.studies.sweep.search import Search
from ...engine.studies.sweep.summary import summary_table
from ...engine.studies.sweep.sweep import NOT_KEPT, Sweep
from ..cache import new_attempt
from ..components.cards import download_button
from ..components.controls import choice, labelled
from ..components.navigation import add_page
from ..components.screen import keep_in_address, link_error, with_sidebar
from ..components.task import long_callback, task_slot
from ..downloads import download, download_csv, report_words
from ..publishing.downloads import PAPER_FILES, paper_file, paper_links
from ..publishing.sweeps import sweep_exhibit
from ..report.sweeps import search_report, sweep_report
from ..services import while_connected
from ..sweeps import controls
from ..sweeps.controls import QUESTION, metric_choices, read_question
from ..sweeps.question import Question, is_settled, sweep_of
from ..sweeps.results import search_results, sweep_results
from ..sweeps.suggestions import opening_question, opening_search, opening_sweep
from ..workbench import form, share

MOST_BASELINES = 100  # values of one option that are offered


def _question_in(query: dict[str, Any]) -> tuple[Question, str]:
    """The question in an address, or else the opening one and what was wrong."""
    try:
        question = Question.from_link(query)
    except InputError as error:
        problem = f"This link cannot be opened, so the opening sweep is shown instead. {error}"
        return _question_in({})[0], problem
    if question.vary:
        return question, ""
    if question.goal:
        return Question(question.base, opening_search(question.base).vary, goal=question.goal), ""
    if "scenario" in query:
        return opening_sweep(question.base), ""
    return opening_question(question.base.lab), ""


def layout(**query: Any) -> html.Div:
    question, problem = _question_in(query)
    lab = get_lab(question.base.lab)
    labs = [
        html.A(each.title, href=f"/sweep?lab={each.name}", className="chosen" * (each is lab))
        for each in all_labs()
    ]
    metric = question.metric if question.metric in lab.metrics else lab.main_metric(question.base)
    baseline = question.baseline or None
    view = [
        labelled("Show", choice("metric", metric_choices(lab.name), metric)),
        labelled(
            "Against",
            choice("against", [baseline] if baseline else [], baseline, clearable=True),
            "Each setting is paired with the one that differs from it only in this.",
        ),
    ]
    toolbar = [
        html.Div(view, id="view", className="row", hidden=bool(question.goal)),
        html.Span(id="tally", className="hint"),
        html.Button("Resume", id="resume", className="primary", hidden=True),
        html.Div(id="files", className="row"),
    ]
    sharing = share.share_dialog(
        html.Div(id="share-sweep"), share.report_form(_address(question, "report.html"))
    )
    main = [
        link_error(problem),
        controls.question_card(question),
        html.Div(toolbar, className="toolbar"),
        task_slot("sweep"),
        html.Div(id="results", className="answer"),
    ]
    sidebar = [html.Div(labs, className="labs"), form.form(question.base), sharing]
    stores = dcc.Store(id="sweep-query"), dcc.Store(id="sweep-shown")
    return with_sidebar(sidebar, html.Main(main, className="page study"), *stores)


def _address(question: Question, file: str, attempt: str = "") -> str:
    return f"/api/sweep/{file}?{question.query}{attempt and '&attempt='}{attempt}"


def _answer(progress: Progress, *values: Any) -> list[Any]:
    resumes, *asked, before = values
    question = read_question(asked)
    # Looking at another metric must not start the runs again, even after Cancel.
    state = [question.work.query, resumes]
    same = bool(before) and before["state"] == state
    attempt = before["attempt"] if same else new_attempt()
    result = question.answer(progress, attempt, resume=not same)
    baselines: Any = no_update
    default: Any = no_update
    if isinstance(result, Search):
        sweep, shown, command = result.sweep, search_results(result), search_command(result)
    else:
        sweep, (metric, baseline) = result, question.view(result)
        command = sweep_command(sweep.plan, metric, baseline)
        shown, default = sweep_results(sweep, metric, baseline), _spelled(*baseline)
        pairs = sweep.plan.values.items()
        baselines = [_spelled(name, v) for name, each in pairs for v in each[:MOST_BASELINES]]
    address = partial(_address, question, attempt=attempt if sweep.uses_plugin else "")
    files = [
        download_button("Runs (CSV)", address("runs.csv"), id="runs-csv"),
        download_button("Summary (CSV)", address("summary.csv"), id="summary-csv"),
    ]
    shared = share.snippet("Command", "command", command)
    if isinstance(result, Sweep):
        shared += paper_links(lambda name: address(f"paper/{name}"))
    return [
        shown,
        _tally(result),
        is_settled(result),
        "Retry the failed runs" if result.complete else "Resume",
        {"state": state, "attempt": attempt, "query": question.query},
        isinstance(result, Search),
        baselines,
        default,
        files,
        shared,
        address("report.html"),
    ]


def _spelled(option: str, value: Any) -> str:
    return f"{option}={spell(value)}"


def _tally(result: Sweep | Search) -> str:
    sweep = sweep_of(result)
    total, failed = plural(len(sweep.outcomes), "run"), len(sweep.failures)
    done = total if sweep.complete else f"{count(sweep.done)} of {total}"
    tally = f"{done}; {count(failed)} failed" if failed else f"{done}; each passed the rules audit"
    return f"{tally}. {NOT_KEPT}" if sweep.uses_plugin and not is_settled(result) else tally


def _requested() -> tuple[Question, Sweep | Search]:
    query = request.args.to_dict(flat=False)
    attempt = query.pop("attempt", [""])[0] or new_attempt()
    question = Question.from_link(query)
    return question, question.answer(while_connected(), attempt, resume=False)


def _runs_file() -> Response:
    _, result = _requested()
    return download_csv(sweep_of(result).table(), "runs.csv")


def _summary_file() -> Response:
    question, result = _requested()
    if isinstance(result, Search):
        return download_csv(result.table(), "summary.csv")
    return download_csv(summary_table(result, *question.view(result)), "summary.csv")


def _report_file() -> Response:
    question, result = _requested()
    if isinstance(result, Search):
        return download(search_report(result, *report_words()), "search.html", "text/html")
    page = sweep_report(result, *question.view(result), *report_words())
    return download(page, "sweep.html", "text/html")


def _paper_file(name: str) -> Response:
    if name not in PAPER_FILES:
        abort(404)
    question, result = _requested()
    sweep = sweep_of(result)
    return paper_file(sweep_exhibit(sweep, *question.view(sweep)), name)


def register(app: Dash) -> None:
    add_page("sweep", layout)
    app.server.add_url_rule("/api/sweep/runs.csv", view_func=_runs_file)
    app.server.add_url_rule("/api/sweep/summary.csv", view_func=_summary_file)
    app.server.add_url_rule("/api/sweep/report.html", view_func=_report_file, methods=["POST"])
    app.server.add_url_rule("/api/sweep/paper/<name>", view_func=_paper_file)
    controls.register(app)

    @app.callback(Output("sweep-query", "data"), *QUESTION)
    def name_in_address(*values: Any) -> str:
        """At once, so that a reload during a long sweep resumes it."""
        try:
            question = read_question(values)
            question.axes()
        except InputError:
            raise PreventUpdate from None
        return question.query

    outputs = [
        Output("results", "children"),
        Output("tally", "children"),
        Output("resume", "hidden"),
        Output("resume", "children"),
        Output("sweep-shown", "data"),
        Output("view", "hidden"),
        Output("against", "options"),
        Output("against", "placeholder"),
        Output("files", "children"),
        Output("share-sweep", "children"),
        Output("report-form", "action", allow_duplicate=True),
    ]
    inputs = [Input("resume", "n_clicks"), *QUESTION, State("sweep-shown", "data")]
    long_callback(app, "sweep", outputs, inputs, _answer)
    # Until the answer on screen is that of the question, its files are not on offer.
    app.clientside_callback(
        "(query, shown) => Array(3).fill(query !== shown?.query)",
        [Output(id, "hidden") for id in ("files", "share-sweep", "report-form")],
        Input("sweep-query", "data"),
        Input("sweep-shown", "data"),
    )
    keep_in_address(app, "sweep-query")
    app.clientside_callback(
        ClientsideFunction("schedscope", "openRow"),
        Input("runs", "cellClicked"),
        prevent_initial_call=True,
    )
