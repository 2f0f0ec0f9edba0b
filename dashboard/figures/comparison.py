"""Several runs in one figure."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...engine.core.lab import Metric
from ...engine.core.run import Run, common_dates
from ...engine.core.units import duration, plural
from ...engine.labs import get_lab
from ...engine.studies import compare
from ...engine.studies.compare import letter
from ...engine.studies.trust import doubt_about
from ...engine.traces.groups import GROUPINGS, UNSTATED
from ...engine.traces.trust.verdict import Trust
from .theme import BAD, DASHES, GOOD, MUTED, new_figure, text, time_unit
from .timeline import overview, time_span
from .times import TimeAxis
from .waits import name_bars, wait_distribution

MOST_JOBS = 4000
MOST_GROUPS = 16
_TICKS = {"percent": ".0%", "bytes": "~s"}


def comparison_figures(
    runs: Sequence[Run], other: int = 1, trust: Trust | None = None
) -> dict[str, go.Figure]:
    """Every run's curves and waits, then who gains and loses in run `other`."""
    what = "Wait" if "submit" in runs[0].jobs else "Start time"
    figures = {
        name: overlaid_curve(runs, name, curve)
        for name, curve in get_lab(runs[0].scenario.lab).curves.items()
        if any(name in run.series and run.series[name].any() for run in runs)
    }
    delays = {letter(index): compare.delays(run) for index, run in enumerate(runs)}
    figures["distribution"] = wait_distribution(delays, what)
    changes = compare.job_changes(runs[0], runs[other])
    if changes["change"].any():
        axis = f"{what} in {letter(other)} − in A"
        figures["by-job"] = change_by_job(changes, axis)
        for column in compare.grouped_by(changes):
            if changes[column].nunique() > 1:
                figures[f"by-{column}"] = change_by_group(changes, column, axis, trust)
    return figures


def overlaid_curve(runs: Sequence[Run], name: str, curve: Metric) -> go.Figure:
    axis = TimeAxis(common_dates(runs), max(time_span(run)[1] for run in runs))
    figure = axis.figure(curve.label, showlegend=True, hovermode="x unified")
    for index, run in enumerate(runs):
        times = run.series["time"].to_numpy()
        values = run.series[name].to_numpy(float) if name in run.series else np.zeros(len(times))
        x, y = overview(times, values)
        line = {"shape": "hv", "width": 1.5, "dash": DASHES[index]}
        figure.add_scatter(name=letter(index), x=axis.at(x), y=y, mode="lines", line=line)
    suffix = "B" if curve.unit == "bytes" else ""
    return figure.update_yaxes(
        rangemode="tozero", tickformat=_TICKS.get(curve.unit), ticksuffix=suffix
    )


def change_by_job(changes: pd.DataFrame, axis: str) -> go.Figure:
    ranked = changes.sort_values("change", ignore_index=True)
    ranked = ranked.iloc[np.unique(np.linspace(0, len(ranked) - 1, MOST_JOBS).astype(int))]
    seconds, unit = time_unit(ranked["change"].abs().max())
    figure = new_figure(
        "Who gains and loses, by job",
        "Jobs, from greatest gain to greatest loss",
        f"{axis} ({unit})",
    )
    for name, colour, symbol, rows in (
        ("Gains", GOOD, "triangle-down", ranked[ranked["change"] < 0]),
        ("Loses", BAD, "triangle-up", ranked[ranked["change"] > 0]),
    ):
        figure.add_scatter(
            name=name,
            x=rows.index + 1,
            y=rows["change"] / seconds,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 6},
            hovertext=[
                f"Job {text(job)}: {duration(before)} → {duration(after)}"
                for job, before, after in rows[["job_id", "before", "after"]].to_numpy()
            ],
            hoverinfo="text",
        )
    return figure.update_layout(showlegend=True).update_xaxes(range=[0, len(changes) + 1])


def change_by_group(
    changes: pd.DataFrame, column: str, axis: str, trust: Trust | None
) -> go.Figure:
    groups, by = compare.changes_by(changes, column), GROUPINGS.get(column)
    title = f"Who gains and loses, by {by.noun if by else column}"
    if by:
        groups = groups.rename({"": UNSTATED})
        if len(groups) > MOST_GROUPS:
            title += f" (the {MOST_GROUPS} most affected)"
        effect = (groups["change"] * groups["jobs"]).abs()
        groups = groups.loc[effect.nlargest(MOST_GROUPS).index].sort_values("change")
    seconds, unit = time_unit(groups["change"].abs().max())
    figure = new_figure(title, by.label if by else "Size", f"{axis}, mean ({unit})", margin_t=48)
    judged = trust if trust and trust.by == column else None
    doubts = {name: doubt_about(judged, column, str(name)) for name in groups.index}
    figure.add_bar(
        y=groups["change"] / seconds,
        marker_color=[
            MUTED if doubts[name] else GOOD if change < 0 else BAD
            for name, change in groups["change"].items()
        ],
        hovertext=[
            f"{text(row.Index)}: {plural(row.jobs, 'job')}, {row.gain} gain, {row.lose} lose"
            + (doubts[row.Index] and f"<br>Uncertain, as {doubts[row.Index]}")
            for row in groups.itertuples()
        ],
        hoverinfo="text",
    )
    return name_bars(figure, groups.index)
