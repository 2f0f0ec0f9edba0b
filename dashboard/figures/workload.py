"""What a job log holds, and how its record compares with a simulation."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...engine.core.units import duration, percent, plural
from ...engine.studies.compare import size_classes
from ...engine.traces.profile import arrivals
from ...engine.traces.recorded import SIDES, Comparison
from ...engine.traces.trace import Trace
from .theme import COLOURS, MUTED, faded, new_figure
from .times import TimeAxis
from .waits import wait_distribution

_RUNTIMES = (10, 60, 600, 3600, 6 * 3600, 86400)
_FULL = {"color": MUTED, "dash": "dot", "width": 1.5}


def workload_figures(trace: Trace) -> dict[str, go.Figure]:
    jobs, periods = trace.jobs, arrivals(trace)
    limits = [duration(limit) for limit in _RUNTIMES]
    lengths = pd.cut(
        jobs["runtime"],
        [-1, *_RUNTIMES, np.inf],
        labels=[*(f"≤ {limit}" for limit in limits), f"> {limits[-1]}"],
    )
    x = TimeAxis(trace.dates, periods["end"].iloc[-1])
    figures = {
        "sizes": _shares(jobs, size_classes(jobs["size"]), "Sizes", f"Size ({trace.unit}s)"),
        "runtimes": _shares(jobs, lengths, "Runtimes", "Runtime"),
        "arrivals": _over_time(periods, x, "jobs", "Arrivals", "Jobs submitted"),
        "offered-load": _over_time(periods, x, "load", "Offered load", "Work submitted / capacity"),
    }
    figures["offered-load"].add_hline(1, line=_FULL).update_yaxes(tickformat=",.0%")
    if jobs["requested"].notna().any():
        figures["request-accuracy"] = request_accuracy(
            (jobs["runtime"] / jobs["requested"]).dropna()
        )
    return {name: figure.update_layout(height=290, margin_t=64) for name, figure in figures.items()}


def _shares(jobs: pd.DataFrame, classes: pd.Series, title: str, axis: str) -> go.Figure:
    """Most jobs are small and most work is not, so both are shown."""
    amounts = pd.DataFrame({"Jobs": 1, "Work (size × runtime)": jobs["size"] * jobs["runtime"]})
    sums = amounts.groupby(classes, observed=False).sum()
    used = np.flatnonzero(sums["Jobs"])
    figure = new_figure(title, axis, "Share", xaxis_type="category", yaxis_tickformat=".0%")
    for name, values in sums.iloc[used[0] : used[-1] + 1].items():
        figure.add_bar(
            name=name,
            x=list(values.index),
            y=(values / (values.sum() or 1)).tolist(),
            marker_pattern={"shape": "" if name == "Jobs" else "/", "solidity": 0.75},
            hovertemplate="%{x}: %{y:.1%}",
        )
    return figure


def _over_time(periods: pd.DataFrame, x: TimeAxis, column: str, title: str, y: str) -> go.Figure:
    step = periods["end"].iloc[0]
    figure = x.figure(f"{title}, per {duration(step)}", y)
    return figure.add_bar(
        name="",
        x=x.at(periods["start"] + step / 2),
        y=periods[column],
        width=x.width(step),
        marker_line_width=0,
    )


def request_accuracy(used: pd.Series) -> go.Figure:
    """`used` is each job's runtime over its request. Ratios span decades, so the classes do too."""
    limits = (1, 2, 5, 10, 100, 1000, 10_000)
    counts = np.bincount(sum(used <= 1 / limit for limit in limits), minlength=len(limits) + 1)
    ticks = [f"{limit}×".replace("000×", "k×") for limit in limits]
    names = ["ran past", *map(" to ".join, pairwise(ticks)), f"{ticks[-1]} or more"]
    figure = new_figure("Request accuracy", "Request, as a multiple of the runtime", "Jobs")
    figure.add_bar(
        y=counts / len(used),
        marker_color=[COLOURS[1], *[COLOURS[0]] * len(limits)],
        text=["ran<br>past" * bool(counts[0]), *[""] * len(limits)],
        textposition="outside",
        cliponaxis=False,
        hovertext=[
            f"{name}: {plural(n, 'job')} ({percent(n / len(used))})"
            for name, n in zip(names, counts, strict=True)
        ],
        hoverinfo="text",
    )
    figure.update_xaxes(tickvals=np.arange(len(limits)) + 0.5, ticktext=ticks, tickangle=0)
    return figure.update_layout(yaxis_tickformat=".0%", bargap=0.08)


def recorded_figures(comparison: Comparison) -> dict[str, go.Figure]:
    curves = comparison.utilization
    x = TimeAxis(comparison.dates, curves["time"].iloc[-1])
    busy = x.figure("Machine in use", "Share of the machine", hovermode="x")
    for side in SIDES:
        busy.add_scatter(
            name=side.title(),
            x=x.at(curves["time"]),
            y=curves[side],
            mode="lines",
            line={"shape": "hv", "width": 1 if side == "recorded" else 1.6},
            fill="tozeroy" if side == "recorded" else None,
            fillcolor=faded(COLOURS[0], 0.2),
        )
    waits = wait_distribution({side.title(): comparison.waits[side] for side in SIDES})
    return {
        "recorded-waits": waits,
        "recorded-utilization": busy.update_yaxes(tickformat=".0%", rangemode="tozero"),
    }
