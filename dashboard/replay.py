"""A run as the player takes it. A long run is cut into windows of steps, sent one at a time."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from plotly.io.json import to_json_plotly

from ..engine.core.run import Run
from .figures.timeline import time_span
from .packing import pack, pack_table
from .views import get_view
from .views.base import Window

WINDOW_WEIGHT = 200_000  # steps, plus the intervals born at them


def to_json(payload: Any) -> str:
    """JSON that may hold figures and NumPy values, and is safe inside a script element."""
    return str(to_json_plotly(payload, engine="json"))


def window_starts(run: Run) -> NDArray[np.intp]:
    """The first step of each window."""
    steps = len(run.events)
    if run.clock == "steps" or not steps:
        return np.zeros(1, np.intp)
    weight = np.cumsum(1 + np.bincount(run.intervals["born"], minlength=steps)[:steps])
    later = np.searchsorted(weight, np.arange(WINDOW_WEIGHT, weight[-1], WINDOW_WEIGHT))
    return np.unique(np.concatenate([[0], later]))


def pack_replay(run: Run, step: int | None = None) -> dict[str, Any]:
    view, steps = get_view(run.scenario.lab), len(run.events)
    opening = view.opening_step(run)
    starts = window_starts(run)
    ends = np.append(starts[1:], steps)
    index = max(0, int(np.searchsorted(starts, opening if step is None else step, "right")) - 1)
    first, end = int(starts[index]), int(ends[index])
    times = run.events["time"].to_numpy()

    intervals, series, rows = run.intervals, run.series, np.arange(len(run.jobs))
    if len(starts) > 1:
        intervals = intervals[(intervals["born"] < end) & (intervals["died"] >= first)]
        series = series[series["time"].between(times[first], times[end - 1])]
        rows = np.union1d(_present(run.events, first, end), intervals["job"])
    jobs = run.jobs.iloc[rows]
    columns = {"job_id", "user", "size", "submit", "start", "end", *view.job_columns}
    columns |= {detail.column for detail in view.details}
    return {
        "lab": run.scenario.lab,
        "scene": view.scene,
        "clock": run.clock,
        "steps": steps,
        "opening": opening,
        "span": time_span(run),
        "windows": [
            {"first": a, "end": b, "from": times[a], "until": times[b - 1]}
            for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
        ],
        "window": index,
        "resources": asdict(run.resources),
        "reasons": [reason._asdict() for reason in run.reasons],
        "events": pack_table(run.events.iloc[first:end]),
        "intervals": pack_table(intervals),
        "series": pack_table(series),
        "jobCount": len(run.jobs),
        "rows": pack(rows),
        "jobs": pack_table(jobs[[name for name in jobs if name in columns]]),
        "userRank": pack(pd.factorize(run.jobs["user"])[0][rows]) if "user" in jobs else None,
        "details": [detail._asdict() for detail in view.details if detail.column in jobs],
        "figure": view.timeline(run),
        "extra": view.extra(run, Window(first, end, rows)),
    }


def _present(events: pd.DataFrame, first: int, end: int) -> NDArray[Any]:
    """The jobs whose first and last events do not both lie on one side of a window."""
    job = events["job"].to_numpy()
    found: NDArray[Any] = np.intersect1d(job[:end], job[first:])
    return found[found >= 0]
