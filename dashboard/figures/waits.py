"""How long jobs waited, and why."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...engine.core.run import Run
from ...engine.core.units import duration, percent, plural
from ...engine.studies.compare import size_classes
from ...engine.traces.groups import Grouping
from ...engine.traces.load import size_title
from .theme import CAUSE_COLOURS, DASHES, TIME_TICKS, hatching, new_figure, text, time_unit

MOST_GROUPS = 12
PATTERNS = dict(
    zip(CAUSE_COLOURS, ("x", "x", "+", "", "/", "|", ".", "-", "|", "", "."), strict=True)
)


def causes_overall(causes: pd.DataFrame) -> go.Figure:
    shares = causes.sum() / causes.sum().sum()
    figure = new_figure("All waiting, by cause", "Share of all waiting", margin_t=48)
    figure.add_bar(
        x=shares.tolist(),
        y=list(shares.index),
        orientation="h",
        marker_color=[CAUSE_COLOURS[cause] for cause in shares.index],
        text=[percent(share) for share in shares],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{duration(seconds)} a job" for seconds in causes.mean()],
        hoverinfo="text",
    )
    figure.update_xaxes(tickformat=".0%", range=[0, shares.max() * 1.2])
    return figure.update_yaxes(autorange="reversed", ticksuffix=" ")


def causes_by_size(run: Run, causes: pd.DataFrame) -> go.Figure:
    ran = run.jobs.index[run.jobs["end"].notna()]
    groups = causes.loc[ran].groupby(size_classes(run.jobs["asked_size"][ran]), observed=True)
    means = groups.mean()
    noun = size_title(run)
    figure = _stacked("Mean wait, by job size", noun, means, groups.size())
    return figure.update_traces(x=list(means.index)).update_layout(xaxis_type="category")


def causes_by_group(run: Run, causes: pd.DataFrame, by: Grouping, names: pd.Series) -> go.Figure:
    ran = run.jobs.index[run.jobs["end"].notna()]
    groups, title = causes.loc[ran].groupby(names[ran]), f"Mean wait, by {by.noun}"
    if groups.ngroups > MOST_GROUPS:
        title += f" (the {MOST_GROUPS} of {groups.ngroups:,} with most waiting)"
    means = groups.mean().loc[groups.sum().sum(axis=1).nlargest(MOST_GROUPS).index]
    means = means.loc[means.sum(axis=1).sort_values(ascending=False).index]
    return name_bars(_stacked(title, by.label, means, groups.size()), means.index)


def name_bars(figure: go.Figure, names: Iterable[object]) -> go.Figure:
    """Bars stand at 0, 1, 2, since names that are cut short may be alike."""
    ticks = [text(name if len(name) <= 16 else f"{name[:15]}…") for name in map(str, names)]
    return figure.update_xaxes(tickvals=list(range(len(ticks))), ticktext=ticks, showgrid=False)


def _stacked(title: str, axis: str, means: pd.DataFrame, jobs: pd.Series) -> go.Figure:
    seconds, unit = time_unit(means.sum(axis=1).max())
    figure = new_figure(title, axis, f"Mean wait ({unit})", barmode="stack")
    for cause, values in means.items():
        if values.any():
            figure.add_bar(
                name=cause,
                y=values / seconds,
                marker={"color": CAUSE_COLOURS[cause], "pattern": hatching(PATTERNS[cause])},
                hovertext=[
                    f"{text(name)}, {plural(jobs[name], 'job')}<br>{cause}: {duration(value)}"
                    for name, value in values.items()
                ],
                hoverinfo="text",
            )
    return figure.update_layout(showlegend=True, legend_traceorder="normal")


def wait_distribution(waits: Mapping[str, pd.Series], what: str = "Wait") -> go.Figure:
    """The share of jobs that waited at most each time. Waits under a second are drawn at one."""
    figure = new_figure(f"{what}s", f"{what} (log scale)", "Jobs within that time")
    shares = np.linspace(0, 1, 401)
    for index, (name, seconds) in enumerate(waits.items()):
        if len(known := seconds.dropna()):
            figure.add_scatter(
                name=text(name),
                x=np.maximum(np.quantile(known, shares, method="inverted_cdf"), 1),
                y=shares,
                mode="lines",
                line={"dash": DASHES[index % len(DASHES)], "shape": "vh"},
                hovertemplate="%{y:.0%} within %{x:,.0f} s",
            )
    figure.update_xaxes(
        type="log", tickvals=TIME_TICKS, ticktext=[duration(tick) for tick in TIME_TICKS]
    )
    figure.update_layout(showlegend=len(waits) > 1, margin_t=72 if len(waits) > 1 else 48)
    return figure.update_yaxes(tickformat=".0%", range=[0, 1.02])
