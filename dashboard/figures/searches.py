"""The points that a goal search tried."""

import math

import plotly.graph_objects as go

from ...engine.core.units import show
from ...engine.studies.sweep.search import Search
from ...engine.studies.sweep.trials import Trial
from .points import Linker, Scale, hovering, number_axis, points_figure
from .theme import BAD, GOOD, MUTED, faded, text

KINDS = {
    "meets the goal": (GOOD, "circle"),
    "misses it": (BAD, "x"),
    "does not count": (MUTED, "diamond-open"),
    "off the scale": (BAD, "triangle-up"),
}
WIDE = 8  # values this many times the limit would flatten the rest on a linear axis


def search_figures(search: Search, link: Linker = None) -> dict[str, go.Figure]:
    return {goal.metric: _figure(search, n, link) for n, goal in enumerate(search.goals)}


def _kind(trial: Trial, pinned: bool) -> str:
    return list(KINDS)[2 if trial.note else 0 if trial.met else 3 if pinned else 1]


def _figure(search: Search, index: int, link: Linker) -> go.Figure:
    goal, trials, plan = search.goals[index], list(search.trials.values()), search.sweep.plan
    numeric = plan.is_numeric(search.option)
    x = {t.value: search.numbers.get(t.value, n) for n, t in enumerate(trials)}
    values = [trial.worst[index] for trial in trials]
    # Zeros cannot stand on a logarithmic axis, so the highest values are pinned to the top instead.
    wide = "<" in goal.relation and any(value > WIDE * goal.limit > 0 for value in values)
    top = WIDE / 2 * goal.limit if wide else math.inf
    scale = Scale.fitting(goal.about.unit, [2 * goal.limit] if goal.limit else values)
    worst = ", at worst" * (search.windows > 1)
    figure = points_figure(
        f"Points tried for {goal}",
        text(plan.axis_title(search.option)),
        scale.title(goal.about.label + worst),
        height=420,
    )
    figure.add_scatter(
        x=list(x.values()),
        y=scale(value if value <= top else None for value in values),
        mode="lines",
        line={"color": faded(MUTED, 0.5), "width": 1.5},
        hoverinfo="skip",
        showlegend=False,
    )
    for kind, (colour, symbol) in KINDS.items():
        if chosen := [t for t in trials if _kind(t, t.worst[index] > top) == kind]:
            labels = [
                (plan.label((t.value,)), show(t.worst[index], goal.about.unit), t.note[:120])
                for t in chosen
            ]
            figure.add_scatter(
                x=[x[trial.value] for trial in chosen],
                y=scale(min(trial.worst[index], top) for trial in chosen),
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 10},
                name=kind,
                cliponaxis=False,
                **hovering(labels, (trial.scenario for trial in chosen), link),
            )
    # An unseen point keeps the goal's line clear of the top.
    figure.add_scatter(
        x=list(x.values())[:1],
        y=scale([goal.limit * 1.1]),
        opacity=0,
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_hline(goal.limit / scale.divisor, line={"color": GOOD, "dash": "dash", "width": 1.5})
    if answer := search.answer:
        figure.add_scatter(
            x=[x[answer.value]],
            y=scale([min(answer.worst[index], top)]),
            mode="markers",
            marker={"symbol": "circle-open", "size": 22, "color": GOOD, "line_width": 2},
            name=text(plan.label((answer.value,))),
            hoverinfo="skip",
            cliponaxis=False,
        )
    ticks = {"tickvals": list(x.values()), "ticktext": [text(search.show(value)) for value in x]}
    figure.update_xaxes(number_axis(x.values()) if numeric and x else ticks)
    return figure.update_layout(yaxis_rangemode="tozero", showlegend=True)
