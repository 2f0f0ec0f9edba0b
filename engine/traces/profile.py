"""What a workload is like, before any scheduling."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.intake import Intake
from ..core.units import capitalised, count, duration, listing, percent, plural
from .fields import FIELDS
from .groups import Grouping, held_of, stated
from .load import default_processors
from .segments import parts_of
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
    waits = (jobs["recorded_start"] - jobs["eligible"]).dropna()
    lines = {
        "Span": span_of(trace),
        "Default machine": f"{plural(processors, trace.unit)}, {source}",
        **{capitalised(group.plural): _members(trace, group) for group in stated(jobs)},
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
    if (held := held_of(jobs)).any():
        lines["Held before that"] = (
            f"mean {duration(held.mean())} ({plural((held > 0).sum(), 'job')})"
        )
    lines |= {"Interrupted": _interrupted(trace), "Never started": _unstarted(trace)}
    return {label: text for label, text in lines.items() if text}


def _members(trace: Trace, group: Grouping) -> str:
    """Partitions and the like are named. People and their projects are only counted."""
    jobs = trace.jobs[[group.column]]
    names = group.names(jobs[jobs[group.column] != ""], trace.titles).value_counts().index
    if group.column in ("user", "account"):
        return count(len(names))
    return listing([name[:30] for name in names], 4)


def _interrupted(trace: Trace) -> str:
    counts = {"suspended": int(np.sum(trace.jobs.get("suspended", 0) > 0))}
    if trace.parts is not None:
        parts = parts_of(trace.jobs, trace.parts)
        counts["requeued"] = parts["job"][parts["attempt"] > 1].nunique()
        counts["resized"] = parts["job"][parts.duplicated(["job", "attempt"])].nunique()
    return ", ".join(f"{plural(jobs, 'job')} {how}" for how, jobs in counts.items() if jobs)


def _unstarted(trace: Trace) -> str:
    if (jobs := trace.unstarted) is None or jobs.empty:
        return ""
    tasks = jobs.get("tasks", pd.Series(1, jobs.index))
    waits = (jobs["end"] - jobs["submit"]).dropna()
    text = plural(tasks.sum(), "job")
    if len(waits):
        gave_up = count(tasks[waits.index].sum())
        text += f"; {gave_up} left the queue, after a median of {duration(waits.median())}"
    return text


def columns_used(intake: Intake) -> dict[str, str]:
    """Each field's label, with the file's column for it."""
    used = dict(intake.columns)
    if used.get("queue") == used.get("qos"):
        used.pop("queue", None)
    return {FIELDS[name].label: used[name] for name in FIELDS if name in used}
