"""The Tune page: better settings for a log, and how they hold up on jobs that had no say."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self
from urllib.parse import urlencode

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from flask import Response, request

from ...engine import sharing
from ...engine.batch.scenario import BatchScenario
from ...engine.core.errors import Cancelled, InputError, unknown
from ...engine.core.notices import as_warnings
from ...engine.core.progress import Progress
from ...engine.core.scenario import Scenario
from ...engine.studies.pseudonyms import has_pseudonyms
from ...engine.studies.sweep.axes import Axis, parse_axis
from ...engine.studies.sweep.privacy import concealed
from ...engine.studies.sweep.runner import Runner
from ...engine.studies.trust import table_of
from ...engine.studies.tune import words
from ...engine.studies.tune.space import check_axes
from ...engine.studies.tune.tuning import LATER, USUAL_LIMIT, Tuning
from ..comparing import link_to_runs
from ..components.cards import download_button, plain_table, prose_card, sentences
from ..components.controls import error_slot, labelled, text_box
from ..components.form_values import FORM, read_form
from ..components.navigation import add_page
from ..components.notices import notice_list
from ..components.openings import opening_figures
from ..components.screen import keep_in_address, link_error, with_sidebar
from ..components.sites import configuration_card
from ..components.task import long_callback, task_slot
from ..components.trust import trust_card
from ..downloads import download_csv
from ..figures.tuning import tuning_figures
from ..services import link_to, scenario_for, services, while_connected
from ..sweeps.results import MOST_ROWS
from ..workbench import form, share

OPENING = "source=gaia-like&first=1000"
FIRST_ROWS = 8  # the rest are folded away
# Each box's label, what it means when empty, and its help.
BOXES = {
    "longest_wait": (
        "Limit on the longest wait",
        f"{USUAL_LIMIT} the current",
        "A time, as in 3d, or a multiple of the current setting's longest wait, as in 1.5x.",
    ),
    "split": ("Later part begins", "halfway", "A time into the log, as in 30d, or a date."),
    "vary": (
        "Values to try",
        "the usual ones",
        "Others for an option, or more options: order=saf,smallest; predictor=cluster.",
    ),
}
ASKED = (*(Input(f"tune-{name}", "value") for name in BOXES), *FORM)


@dataclass(frozen=True)
class Question:
    base: Scenario
    longest_wait: str = ""
    split: str = ""
    vary: str = ""

    @classmethod
    def from_link(cls, query: Mapping[str, Any]) -> Self:
        for name, value in query.items():
            if name not in ("scenario", *BOXES):
                raise unknown("parameter", name, ("scenario", *BOXES))
            if isinstance(value, list):
                raise InputError(f"This link is damaged: it gives '{name}' more than once.")
        base = scenario_for({"lab": "batch", "query": query.get("scenario") or OPENING})
        return cls(base, *(query.get(name, "") for name in BOXES))

    @classmethod
    def from_page(cls, *values: Any) -> Self:
        """Under pseudonyms it holds no real name, since it becomes the page's address."""
        asked = cls(read_form(*values[-3:]), *((text or "").strip() for text in values[:-3]))
        check_axes(asked.base, axes := asked.axes)
        if not has_pseudonyms(asked.base):
            return asked
        base, axes = concealed(asked.base, axes)
        return replace(asked, base=base, vary="; ".join(map(str, axes)))

    @property
    def axes(self) -> list[Axis]:
        return [parse_axis(text) for text in self.vary.split(";") if text.strip()]

    @property
    def query(self) -> str:
        own = {name: text for name in BOXES if (text := getattr(self, name))}
        return urlencode({"scenario": sharing.to_query(self.base), **own}, safe="@:,")

    def answer(self, progress: Progress) -> Tuning:
        """When cancelled, the answer so far."""
        progress.subject = sharing.title_of(self.base)
        progress.report(0, "Reading the log")
        tuning = Tuning(self.base, self.split, self.longest_wait, self.axes)
        with suppress(Cancelled), Runner(backend=services().sweeps) as runner:
            tuning.run(runner, progress)
        return tuning


def _question_in(query: dict[str, Any]) -> tuple[Question, str]:
    """The question in an address, or else the opening one and what was wrong."""
    if not query and (own := services().own_log):
        return Question(own), ""
    try:
        return Question.from_link(query), ""
    except InputError as error:
        problem = f"This link cannot be opened, so a sample is shown instead. {error}"
        return Question.from_link({}), problem


def layout(**query: Any) -> html.Div:
    question, problem = _question_in(query)
    boxes = [
        labelled(label, text_box(f"tune-{name}", getattr(question, name), empty), help)
        for name, (label, empty, help) in BOXES.items()
    ]
    errors = [error_slot(f"error-{name}") for name in BOXES]
    title = html.H1("Tune the scheduler")
    actions = [html.Button("Resume", id="tune-resume", className="primary", hidden=True)]
    main = [
        link_error(problem),
        html.Section(
            [html.Header([title, *actions]), html.Div(boxes, className="boxes"), *errors],
            className="card asking",
        ),
        task_slot("tune"),
        html.Div(id="tuning", className="answer"),
    ]
    sidebar = [
        html.P("Your current setting:", className="hint current"),
        form.form(question.base),
        share.share_dialog(html.Div(id="tune-share")),
    ]
    page = html.Main(main, className="page study")
    return with_sidebar(sidebar, page, dcc.Store(id="tune-query"), name="tune")


def _opened(tuning: Tuning, setting: BatchScenario, part: int) -> str:
    """Beside the current setting, on the same jobs."""
    settings = dict.fromkeys((tuning.base, setting))
    return link_to_runs(*(tuning.tried[each][part] for each in settings))


def _links(tuning: Tuning, setting: BatchScenario, **look: Any) -> list[Component]:
    replay = html.A("Replay", href=link_to(tuning.tried[setting][LATER]), **look)
    compare = html.A("Compare", href=_opened(tuning, setting, LATER), **look)
    return [replay] if setting == tuning.base else [replay, compare]


def _table(tuning: Tuning) -> html.Section:
    header, rows = words.rows(tuning)
    linked = [
        [*row, html.Span(_links(tuning, each), className="links")]
        for row, each in zip(rows[:MOST_ROWS], words.in_order(tuning), strict=False)
    ]
    header, rest = [*header, "Later part"], linked[FIRST_ROWS:]
    cut = f", of {len(rows) - FIRST_ROWS:,}. The file has them all" * (len(rows) > MOST_ROWS)
    more = [html.Summary(f"{len(rest)} more{cut}"), plain_table(header, rest)]
    parts = [plain_table(header, linked[:FIRST_ROWS]), html.Details(more, hidden=not rest)]
    return html.Section(parts, id="summary", className="card tables")


def _results(tuning: Tuning) -> list[Component]:
    lead: list[Component] = [html.P(words.answer(tuning), id="tune-answer")]
    if tuning.chosen:
        lead.append(html.Div(_links(tuning, tuning.chosen, className="button"), className="row"))
    first = [
        html.Section(lead, className="card prose lead"),
        *notice_list(as_warnings(words.cautions(tuning))),
    ]
    if not tuning.sweep:
        return first
    return [
        *first,
        *configuration_card(words.configuration(tuning)),
        opening_figures(tuning_figures(tuning, partial(_opened, tuning))),
        html.Section(sentences(words.findings(tuning)), id="findings", className="card prose"),
        *trust_card(words.trust(tuning), table_of(tuning.sweep.trusts.values())),
        _table(tuning),
        prose_card("Assumptions", words.assumptions(tuning)),
    ]


def _answer(progress: Progress, _resumes: int | None, *values: Any) -> list[Any]:
    question = Question.from_page(*values)
    tuning = question.answer(progress)
    failed = bool(tuning.sweep and tuning.sweep.failures)
    command = words.command(tuning, question.split, question.longest_wait)
    shared = share.snippet("Command", "command", command)
    if tuning.complete:
        file = download_button("Settings (CSV)", f"/api/tune/settings.csv?{question.query}")
        shared += [html.H3("Files"), html.Div(file, className="row")]
    again = "Retry the failed runs" if tuning.complete else "Resume"
    return [_results(tuning), tuning.complete and not failed, again, shared]


def _settings_file() -> Response:
    tuning = Question.from_link(request.args.to_dict()).answer(while_connected())
    return download_csv(words.table(tuning), "settings.csv")


def register(app: Dash) -> None:
    add_page("tune", layout)
    app.server.add_url_rule("/api/tune/settings.csv", view_func=_settings_file)

    @app.callback(Output("tune-query", "data"), *ASKED)
    def name_in_address(*values: Any) -> str:
        """At once, so that a reload during a long search resumes it."""
        try:
            return Question.from_page(*values).query
        except InputError:
            raise PreventUpdate from None

    outputs = [
        Output("tuning", "children"),
        Output("tune-resume", "hidden"),
        Output("tune-resume", "children"),
        Output("tune-share", "children"),
    ]
    long_callback(app, "tune", outputs, [Input("tune-resume", "n_clicks"), *ASKED], _answer)
    keep_in_address(app, "tune-query")
