"""Boxes against scattered placement."""

from collections.abc import Callable

import pandas as pd
import plotly.graph_objects as go

from ...engine.batch.results.traffic.convexity import Contrast
from ...engine.batch.results.traffic.sharing import TRAFFIC_CURVES
from ...engine.core.units import duration, percent
from ...engine.studies.compare import size_classes
from ...engine.traces.groups import counted, waits_of
from ...engine.traces.load import size_title
from .comparison import overlaid_curve
from .theme import hatching, new_figure, time_unit

NAMES = ("Boxes", "Scattered")
HEIGHT = 300


def convexity_figures(pair: Contrast) -> dict[str, go.Figure]:
    over_time = overlaid_curve(pair, "shared_links", TRAFFIC_CURVES["shared_links"])
    for trace, name in zip(over_time.data, NAMES, strict=True):
        trace.update(name=name, line_dash="solid", line_width=2.5 if name == NAMES[0] else 1.2)
    figures = {
        "shared-links": over_time.update_layout(
            title_text="Links shared between running jobs", yaxis_title_text="Links"
        ),
        "sharing-by-size": sharing_by_size(pair),
        "cost-of-boxes": waits_by_size(pair),
    }
    return {name: figure.update_layout(height=HEIGHT) for name, figure in figures.items()}


def sharing_by_size(pair: Contrast) -> go.Figure:
    shares = []
    for run in pair:
        jobs = run.jobs[(run.jobs["links_used"] > 0) & counted(run)]
        shares.append(_by_size(jobs["links_shared"] / jobs["links_used"], jobs))
    figure = new_figure(
        "What boxes buy: fewer shared links", size_title(pair[0]), "A job's links ever shared"
    )
    return _bars(figure, shares, 1, percent).update_yaxes(tickformat=".0%")


def waits_by_size(pair: Contrast) -> go.Figure:
    ran = [run.jobs[counted(run)].dropna(subset="end") for run in pair]
    waits = [_by_size(waits_of(jobs), jobs) for jobs in ran]
    seconds, unit = time_unit(max((wait for each in waits for wait in each), default=0))
    figure = new_figure("What boxes cost: waiting", size_title(pair[0]), f"Mean wait ({unit})")
    return _bars(figure, waits, seconds, duration)


def _by_size(values: pd.Series, jobs: pd.DataFrame) -> pd.Series:
    if jobs.empty:
        return values
    return values.groupby(size_classes(jobs["asked_size"]), observed=True).mean()


def _bars(
    figure: go.Figure, means: list[pd.Series], scale: float, spell: Callable[[float], str]
) -> go.Figure:
    for name, shape, values in zip(NAMES, ("", "/"), means, strict=True):
        figure.add_bar(
            name=name,
            x=list(values.index),
            y=values / scale,
            marker_pattern=hatching(shape),
            hovertext=[f"{name}: {spell(value)}" for value in values],
            hoverinfo="text",
        )
    return figure.update_xaxes(type="category").update_yaxes(rangemode="nonnegative")
