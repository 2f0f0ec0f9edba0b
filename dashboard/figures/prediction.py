"""Runtime estimates against what happened. Each function takes the jobs that ran."""

import math
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...engine.core.units import Dates, count, duration, plural
from .theme import COLOURS, MUTED, TIME_TICKS, faded, new_figure, text
from .times import TimeAxis

MOST_POINTS = 3000
ENOUGH, SHORT, BACKFILLED = COLOURS[:3]
ERRORS = {  # the upper end of estimate / runtime -> its name
    0.1: "< 0.1×",
    0.5: "0.1–0.5×",
    1: "0.5–1×",
    2: "1–2×",
    10: "2–10×",
    100: "10–100×",
    math.inf: "≥ 100×",
}


def _log_time(*values: pd.Series) -> dict[str, Any]:
    """An axis that holds these times. Those under a second are drawn at one."""
    seconds = np.log10(np.maximum(np.concatenate(values), 1))
    low, high = seconds.min() - 0.2, seconds.max() + 0.2
    ticks: list[float] = [tick for tick in TIME_TICKS if low <= math.log10(tick) <= high]
    if len(ticks) < 2:
        ticks = np.unique((10**seconds).round())[[0, -1]].tolist()
    labels = [duration(tick) for tick in ticks]
    return {"type": "log", "range": [low, high], "tickvals": ticks, "ticktext": labels}


def predicted_against_actual(jobs: pd.DataFrame) -> go.Figure:
    title, shown = "Predicted against actual runtime", jobs
    if len(jobs) > MOST_POINTS:
        shown = jobs.sample(MOST_POINTS, random_state=0)
        title += f" ({count(MOST_POINTS)} jobs at random)"
    figure = new_figure(title, "Actual runtime (log scale)", "Predicted (log scale)")
    short = shown["estimate"] < shown["runtime"]
    size, opacity = (7, 0.75) if len(shown) <= 500 else (5, 0.6)
    for name, rows, colour, symbol in (
        ("Long enough", shown[~short], ENOUGH, "circle"),
        ("Underestimated", shown[short], SHORT, "triangle-down"),
    ):
        figure.add_scatter(
            name=name,
            x=np.maximum(rows["runtime"], 1),
            y=np.maximum(rows["estimate"], 1),
            mode="markers",
            marker={"color": faded(colour, opacity), "symbol": symbol, "size": size},
            hovertext=[
                f"Job {text(job)}: predicted {duration(estimate)}, ran {duration(runtime)}"
                for job, estimate, runtime in rows[["job_id", "estimate", "runtime"]].to_numpy()
            ],
            hoverinfo="text",
        )
    axis = _log_time(shown["runtime"], shown["estimate"])
    ends = [10**end for end in axis["range"]]
    line = {"color": MUTED, "dash": "dot", "width": 1.5}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, hoverinfo="skip", showlegend=False)
    return figure.update_layout(xaxis=axis, yaxis=axis, legend_itemsizing="constant")


def categories_and_bounds(categories: pd.DataFrame, margin: float) -> go.Figure:
    figure = new_figure("Categories, as last fitted", "Runtime (log scale)")
    names = [f"{row.category + 1}: {plural(row.jobs, 'job')} " for row in categories.itertuples()]
    spans = np.maximum(categories[["shortest", "longest"]], 1).assign(gap=np.nan)
    size = min(14, max(3, 150 // len(names)))
    figure.add_scatter(
        name="Shortest to longest",
        x=spans.to_numpy().ravel().tolist(),
        y=np.repeat(names, 3).tolist(),
        mode="lines",
        line={"color": faded(ENOUGH, 0.35), "width": size},
        hoverinfo="skip",
    )
    hover = [
        f"{duration(row.shortest)} to {duration(row.longest)}<br>mean {duration(row.mean)}, "
        f"σ {duration(row.sigma)}<br>predicts {duration(row.bound)}"
        for row in categories.itertuples()
    ]
    for name, column, colour, symbol in (
        ("Mean", "mean", ENOUGH, "circle"),
        (f"Bound: mean + {margin:g}σ", "bound", SHORT, "diamond"),
    ):
        figure.add_scatter(
            name=name,
            x=np.maximum(categories[column], 1),
            y=names,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": max(5, size - 3)},
            hovertext=hover,
            hoverinfo="text",
        )
    figure.update_xaxes(_log_time(*(categories[key] for key in ("shortest", "longest", "bound"))))
    return figure.update_yaxes(type="category", showgrid=False)


def error_sizes(jobs: pd.DataFrame) -> go.Figure:
    """The share of jobs by estimate over runtime, beside the same for the requests."""
    figure = new_figure("How far off", "Estimate over actual runtime", "Share of jobs")
    compared = [("Predicted", "estimate", ENOUGH, ""), ("Requested", "requested", MUTED, "/")]
    if np.array_equal(jobs["estimate"], jobs["requested"]):
        compared = [("Requested", "requested", ENOUGH, "")]
    for name, column, colour, pattern in compared:
        ratios = (jobs[column] / jobs["runtime"]).fillna(1)  # 0 / 0 is exact
        classes = np.digitize(ratios, list(ERRORS)[:-1])
        figure.add_bar(
            name=name,
            x=list(ERRORS.values()),
            y=np.bincount(classes, minlength=len(ERRORS)) / len(jobs),
            marker={"color": colour, "pattern": {"shape": pattern, "fillmode": "overlay"}},
            hovertemplate="%{y:.1%} of jobs",
        )
    figure.add_vrect(
        x0=-0.5,
        x1=2.5,
        fillcolor=faded(SHORT, 0.1),
        line_width=0,
        layer="below",
        annotation_text="Underestimated",
        annotation_position="top left",
    )
    return figure.update_layout(showlegend=True, yaxis_tickformat=".0%", xaxis_type="category")


def backfilled_and_outlived(jobs: pd.DataFrame, dates: Dates | None) -> go.Figure:
    times = np.linspace(0, jobs["end"].max(), 400)
    x = TimeAxis(dates, times[-1])
    figure = x.figure("Backfilled and underestimated", "Jobs so far")
    expiries = (jobs["start"] + jobs["estimate"])[jobs["estimate"] < jobs["runtime"]]
    for name, moments, colour, dash in (
        ("Started", jobs["start"], MUTED, "dot"),
        ("Backfilled", jobs["start"][jobs["backfilled"]], BACKFILLED, "solid"),
        ("Outlived the estimate", expiries, SHORT, "dash"),
    ):
        figure.add_scatter(
            name=name,
            x=x.at(times),
            y=np.searchsorted(np.sort(moments), times, side="right"),
            mode="lines",
            line={"color": colour, "dash": dash},
            hovertemplate="%{y:,}",
        )
    return figure.update_layout(hovermode="x unified")
