"""The figures of a feedback run."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..core.lab import Metric
from .fleet import State, time_in
from .record import Post

METRICS = {
    "makespan": Metric(
        "Makespan", "duration", "When the last task ends, if they all do.", "lower", True
    ),
    "lower_bound": Metric(
        "Lower bound",
        "duration",
        "When the work would end if no processor that is up were ever idle, or the largest task "
        "at the best speed, whichever is later.",
        headline=True,
    ),
    "efficiency": Metric(
        "Efficiency",
        "percent",
        "The work that counted, over what the processors could have done while they were up.",
        "higher",
        True,
    ),
    "idle_time": Metric(
        "Idle time", "duration", "Up with nothing to do, summed over processors.", "lower", True
    ),
    "resequencing_delay": Metric(
        "Resequencing",
        "duration",
        "How long a result waits for those of earlier tasks, on average.",
        "lower",
        True,
    ),
    "reassigned": Metric(
        "Reassigned", "count", "Tasks that were sent out more than once.", "lower", True
    ),
    "messages": Metric("Messages", "count", "Requests, batches, results and keep-alives.", "lower"),
    "requests": Metric("Requests", "count", "Messages that ask for work.", "lower"),
    "keep_alives": Metric("Keep-alives", "count", "Messages that only show life.", "lower"),
    "duplicates": Metric("Duplicates", "count", "Late results that were ignored.", "lower"),
    "wasted_time": Metric(
        "Wasted time", "duration", "Spent on work that was lost or done twice.", "lower"
    ),
    "mean_wait": Metric("Mean wait", "duration", "Until a task's counted run starts.", "lower"),
    "completed": Metric("Tasks completed", "count", "Each counts once.", "higher"),
    "unfinished": Metric("Tasks left", "count", "Undone when no processor was left.", "lower"),
}

CURVES = {
    "queue_length": Metric("Tasks queued", "count", "At the central scheduler.", headline=True),
    "idle": Metric("Idle processors", "count", "Up, with nothing to do.", headline=True),
    "held_results": Metric("Results held", "count", "Waiting for those of earlier tasks."),
}

IDLE_CAUSES = {
    "in_flight": "waiting for messages",
    "scheduler": "waiting for the scheduler",
    "no_tasks": "with no task left to give",
}


def time_budget(
    processors: pd.DataFrame,
    copies: pd.DataFrame,
    gaps: pd.DataFrame,
    spells: pd.DataFrame,
    until: float,
) -> pd.DataFrame:
    """Each processor's tasks and batches, and seconds by use. The uses add up to `until`."""

    def total(rows: pd.DataFrame, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(rows["processor"], values, len(processors))

    ran = copies[copies["start"].notna()]
    busy = time_in(ran, until)
    for pause in spells[spells["state"] == State.PAUSED].itertuples():
        overlap = time_in(ran, min(until, pause.end), pause.start)
        busy -= overlap * (ran["processor"].to_numpy() == pause.processor)
    counted, up = ran["fate"].to_numpy() == "counted", spells[spells["state"] == State.UP]
    return processors.assign(
        tasks=total(ran[counted]),
        batches=total(copies.drop_duplicates("sent_step")),
        useful=total(ran, busy * counted),
        wasted=total(ran, busy * ~counted),
        **{cause: total(gaps, gaps[cause].to_numpy()) for cause in IDLE_CAUSES},
        away=(until - total(up, time_in(up, until))).round(9),
    )


def measure(
    jobs: pd.DataFrame, tables: Mapping[str, pd.DataFrame], bound: float, until: float
) -> dict[str, float]:
    """A run that leaves tasks undone has no makespan, so that it never looks like a short one."""
    done, copies, kinds = jobs["end"].notna(), tables["copies"], tables["messages"]["kind"]
    up = tables["spells"][tables["spells"]["state"] == State.UP]
    capacity = float((time_in(up, until) / up["pace"]).sum())
    work, budget = float(jobs["work"][done].sum()), tables["processors"]
    return {
        "makespan": until if done.all() else math.nan,
        "lower_bound": bound if bound < math.inf else math.nan,
        "efficiency": min(1.0, work / capacity) if capacity else 0.0,
        "idle_time": float(budget[list(IDLE_CAUSES)].to_numpy().sum()),
        "resequencing_delay": float(jobs["resequencing_delay"].mean()),
        "reassigned": int((jobs["copies"] > 1).sum()),
        "messages": len(kinds),
        "requests": int((kinds == Post.REQUEST).sum()),
        "keep_alives": int((kinds == Post.KEEP_ALIVE).sum()),
        "duplicates": int(((copies["fate"] == "duplicate") & copies["received"].notna()).sum()),
        "wasted_time": float(budget["wasted"].sum()),
        "mean_wait": float(jobs["start"].mean()),
        "completed": int(done.sum()),
        "unfinished": int((~done).sum()),
    }
