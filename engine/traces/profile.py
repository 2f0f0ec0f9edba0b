"""What a workload is like, before any scheduling."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.intake import Intake
from ..core.units import count, duration, percent, plural
from .fields import FIELDS
from .load import default_processors
from .selection import span_of
from .trace import Trace

_STEPS = (1, 10, 60, 300, 900, 3600, 2 * 3600, 6 * 3600, 86400, 7 * 86400, 28 * 86400)


def periods(span: float, most: int = 120) -> Floats:
    """The edges of equal periods from 0 to past `span`, each a round length of time."""
    step = next((step for step in _STEPS if span / step < most), span / (most - 1))
    return np.asarray(np.arange(span // step + 2) * step, float)


def mean_between(times: ArrayLike, levels: ArrayLike, edges: Floats) -> Floats:
    """The mean of a step curve in each period. The curve is 0 before and after `times`."""
    area = np.concatenate([[0], np.cumsum(np.diff(times) * np.asarray(levels)[:-1])])
    return np.asarray(np.diff(np.interp(edges, np.asarray(times), area)) / np.diff(edges), float)


def arrivals(trace: Trace) -> pd.DataFrame:
    """For each period: `start`, `end`, `jobs` submitted and `load`, their work over capacity."""
    jobs = trace.jobs
    edges = periods(float(jobs["submit"].iloc[-1]))
    work = np.histogram(jobs["submit"], edges, weights=jobs["runtime"] * jobs["size"])[0]
    return pd.DataFrame(
        {
            "start": edges[:-1],
            "end": edges[1:],
            "jobs": np.histogram(jobs["submit"], edges)[0],
            "load": work / (default_processors(trace)[0] * np.diff(edges)),
        }
    )


def offered_load(trace: Trace) -> float | None:
    """All the work, over what the default machine could do from the first arrival to the last."""
    capacity = default_processors(trace)[0] * trace.jobs["submit"].iloc[-1]
    return (
        float((trace.jobs["runtime"] * trace.jobs["size"]).sum() / capacity) if capacity else None
    )


def account(trace: Trace) -> Intake:
    """The intake, with what a replay will have to assume."""
    unasked = int(trace.jobs["requested"].isna().sum())
    who = "No job has a" if unasked == len(trace.jobs) else f"{plural(unasked, 'job')} had no"
    notice = f"{who} requested time. The runtime stands in, so those estimates are perfect."
    return replace(trace.intake, notices=trace.intake.notices + (notice,) * bool(unasked))


def facts(trace: Trace) -> dict[str, str]:
    """The workload in a few labelled lines."""
    jobs = trace.jobs
    processors, source = default_processors(trace)
    load, used = offered_load(trace), (jobs["runtime"] / jobs["requested"]).dropna()
    waits = (jobs["recorded_start"] - jobs["submit"]).dropna()
    users = jobs["user"][jobs["user"] != ""].nunique()
    lines = {
        "Span": span_of(trace),
        "Default machine": f"{count(processors)}, {source}",
        "Users": count(users) if users else "",
        "Size": f"median {count(jobs['size'].median())}, largest {count(jobs['size'].max())}",
        "Runtime": (
            f"median {duration(jobs['runtime'].median())}, "
            f"longest {duration(jobs['runtime'].max())}"
        ),
        "Offered load": "" if load is None else percent(load),
    }
    if len(used):
        lines["Requests"] = (
            f"the median job used {percent(used.median())} of its request; "
            f"{percent((used > 1).mean())} ran past it"
        )
    if len(waits):
        lines["Recorded wait"] = f"mean {duration(waits.mean())}, median {duration(waits.median())}"
    return {label: text for label, text in lines.items() if text}


def columns_used(intake: Intake) -> dict[str, str]:
    """Each field's label, with the file's column for it."""
    return {FIELDS[name].label: intake.columns[name] for name in FIELDS if name in intake.columns}
