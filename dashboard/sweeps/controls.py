"""The card on which a question is put: what to vary, how often, and any goal."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dash import ALL, MATCH, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from ...engine.core.errors import InputError
from ...engine.core.scenario import Scenario
from ...engine.labs import get_lab
from ...engine.studies.sweep.axes import parse_axis
from ...engine.studies.sweep.goals import RELATIONS, split_goal
from ..components.controls import choice, error_slot, labelled, text_box
from ..components.form_values import FORM, FORM_STATE, read_form
from .question import MOST_AXES, Question, read_windows
from .suggestions import opening_search, opening_sweep, suggest

SEARCH_ROW = MOST_AXES  # the rows before it are the sweep's
VALUES_HELP = (
    "A list (fcfs,easy or 1 h, 2 h) or a range: 0..10, 1%..5%:2% with a step, 64..1,024:x2."
)
_OWN = (
    *("mode", "windows", "repeats", "direction"),
    *("goal-metric", "goal-relation", "goal-limit", "exhaustive"),
)

# Give these to a callback, and their values to `read_question`.
QUESTION: tuple[Input | State, ...] = (
    FORM[0],
    Input({"axis": ALL, "part": "vary"}, "value"),
    Input({"axis": ALL, "part": "values"}, "value"),
    *(Input(name, "value") for name in (*_OWN, "metric", "against")),
    *FORM[1:],
)


def read_question(values: Sequence[Any]) -> Question:
    return _as_typed(values).concealed()


def _as_typed(values: Sequence[Any]) -> Question:
    base = read_form(values[0], *values[-2:])
    options, texts, mode, windows, over, direction, *goal, exhaustive, metric, baseline = values[
        1:-2
    ]
    rows = [
        f"{option}={text or ''}" if option else ""
        for option, text in zip(options, texts, strict=True)
    ]
    asked = Question(base, windows=read_windows(windows), resampled=over == "resampled")
    if mode == "goal":
        wanted = "".join(part or "" for part in goal)
        largest = direction == "largest"
        return replace(
            asked, vary=(rows[-1],), goal=wanted, largest=largest, exhaustive=bool(exhaustive)
        )
    vary = tuple(filter(None, rows[:SEARCH_ROW]))
    return replace(asked, vary=vary, metric=metric or "", baseline=baseline or "")


def metric_choices(lab: str) -> list[dict[str, str]]:
    metrics = get_lab(lab).metrics.items()
    return [{"label": m.label, "value": name, "title": m.help} for name, m in metrics]


def _axis(base: Scenario, row: int, text: str, label: str) -> html.Div:
    name, values = str(parse_axis(text)).split("=", 1) if text else (None, "")
    options = [
        {"label": option.label, "value": key, "title": option.help}
        for key, option in sorted(base.options().items(), key=lambda item: item[1].advanced)
        if not option.hidden or key == name
    ]
    optional = 0 < row < SEARCH_ROW
    picker = choice(
        {"axis": row, "part": "vary"},
        options,
        name,
        searchable=True,
        clearable=optional,
        placeholder="nothing else",
    )
    return html.Div(
        [
            labelled(label, picker),
            labelled("Values", text_box({"axis": row, "part": "values"}, values), VALUES_HELP),
        ],
        id=f"axis-{row}",
        className="axis",
    )


def _goal(search: Question) -> list[Component]:
    metric, relation, limit = split_goal(search.goal)
    ends = {"smallest": "the smallest", "largest": "the largest"}
    return [
        labelled("Find", choice("direction", ends, "largest" if search.largest else "smallest")),
        _axis(search.base, SEARCH_ROW, search.vary[0], "Option"),
        labelled("That keeps", choice("goal-metric", metric_choices(search.base.lab), metric)),
        labelled(
            "Bound", choice("goal-relation", {k: v[1] for k, v in RELATIONS.items()}, relation)
        ),
        labelled("Limit", text_box("goal-limit", limit), "As in 3 h 20 min, 80% or 1,000."),
        dcc.Checklist({"on": "Try every value"}, ["on"] * search.exhaustive, id="exhaustive"),
    ]


def question_card(question: Question) -> html.Section:
    base, is_search = question.base, bool(question.goal)
    sweep = opening_sweep(base) if is_search else question
    texts = [*sweep.vary, *[""] * MOST_AXES][:MOST_AXES]
    axes = [_axis(base, row, text, "And" if row else "Vary") for row, text in enumerate(texts)]
    modes = {"sweep": "Sweep the options", "goal": "Meet a goal"}
    kinds = {"windows": "time windows", "resampled": "resampled workloads"}
    kinds = kinds if base.lab == "batch" else {"windows": "seeds"}
    over = "resampled" if question.resampled and "resampled" in kinds else "windows"
    repeats = html.Div(
        [
            html.Label("Repeat over", htmlFor="windows"),
            text_box("windows", str(question.windows), "1"),
            html.Label(
                [
                    html.Span("Kind of repeat", className="unseen"),
                    choice("repeats", kinds, over, disabled=len(kinds) == 1),
                ]
            ),
        ],
        title="Two or more give paired confidence intervals. Ten or more give good ones.",
        className="repeats",
    )
    mode = dcc.RadioItems(modes, "goal" if is_search else "sweep", id="mode", className="tabs")
    errors = [error_slot(f"error-{name}") for name in ("vary", "goal", "windows")]
    search = question if is_search else opening_search(base)
    return html.Section(
        [
            html.Header([mode, repeats]),
            html.Div(axes, id="sweep-controls", className="axes", hidden=is_search),
            html.Div(_goal(search), id="goal-controls", className="goal", hidden=not is_search),
            *errors,
        ],
        className="card asking",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("sweep-controls", "hidden"),
        Output("goal-controls", "hidden"),
        Input("mode", "value"),
        prevent_initial_call=True,
    )
    def show_mode(mode: str) -> tuple[bool, bool]:
        return mode == "goal", mode != "goal"

    @app.callback(
        Output({"axis": MATCH, "part": "values"}, "value"),
        Input({"axis": MATCH, "part": "vary"}, "value"),
        *FORM_STATE,
        prevent_initial_call=True,
    )
    def offer_values(name: str | None, values: list[Any], ids: list[Any], lab: str) -> str:
        try:
            base = read_form(values, ids, lab)
        except InputError:
            raise PreventUpdate from None
        return suggest(base, name) if name in base.options() and name else ""
