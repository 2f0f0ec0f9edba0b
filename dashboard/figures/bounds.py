"""A planner's makespans against its lower bound."""

from collections.abc import Mapping

import plotly.graph_objects as go

from ...engine.core.run import Run
from ...engine.core.units import duration
from .theme import COLOURS, MUTED, faded, new_figure, time_unit
from .timeline import MARGIN

BOUND = COLOURS[2]


def with_bound(figure: go.Figure, run: Run) -> go.Figure:
    """Mark the lower bound on a timeline."""
    at = run.metrics["lower_bound"] / figure.layout.meta["seconds"]
    line = {"color": BOUND, "width": 1.5, "dash": "dash"}
    figure.add_shape(type="line", x0=at, x1=at, y0=0, y1=1, yref="paper", line=line)
    # The bound's label takes the row under the ticks, so the axis' title moves to the margin.
    below = {"y": 0, "yref": "paper", "yanchor": "top", "showarrow": False}
    title = figure.layout.xaxis.title.text
    figure.add_annotation(
        text=title, x=0, xref="paper", xanchor="left", xshift=8 - MARGIN["l"], yshift=-4, **below
    )
    label = f"<b>Lower bound</b> {duration(run.metrics['lower_bound'])} ▴"
    figure.add_annotation(text=label, x=at, xanchor="right", xshift=4, yshift=-18, **below)
    return figure.update_layout(xaxis_title_text="")


def rivals_figure(run: Run, makespans: Mapping[str, float], own: str, title: str) -> go.Figure:
    makespans = dict(sorted(makespans.items(), key=lambda item: item[1]))
    seconds, unit = time_unit(max(makespans.values()))
    figure = new_figure(title, f"Makespan ({unit})")
    figure.add_bar(
        x=[makespan / seconds for makespan in makespans.values()],
        y=list(makespans),
        text=[duration(makespan) for makespan in makespans.values()],
        marker_color=[COLOURS[0] if name == own else faded(MUTED, 0.45) for name in makespans],
        orientation="h",
        insidetextanchor="start",
        name="",
    )
    mark(figure, run.metrics["lower_bound"] / seconds, "Lower bound", BOUND)
    return figure.update_yaxes(autorange="reversed")


def mark(figure: go.Figure, x: float, words: str, colour: str, anchor: str = "center") -> None:
    figure.add_vline(x, line={"color": colour, "dash": "dash", "width": 2})
    figure.add_annotation(
        x=x, y=1, yref="paper", text=words, showarrow=False, xanchor=anchor, yanchor="bottom"
    )
