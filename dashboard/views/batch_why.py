"""Why jobs are waiting, for the queue beside the machine."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.batch.lab import causes_of
from ...engine.batch.results.explaining import history_of, moment_of, waits_by_cause
from ...engine.batch.results.site.explain import SiteMoment
from ...engine.batch.results.site.history import SiteHistory
from ...engine.batch.results.waits.history import History
from ...engine.core.run import Run
from ...engine.core.units import listing
from ..packing import pack_table
from .base import pack_explanation

QUEUE_EXPLAINED = 12
OFFLINE_STEPS = 6000
# A site's steps take longer to explain, and name more nodes, the more it has.
SITE_STEPS, SITE_NODE_STEPS = 1200, 200_000


@lru_cache(maxsize=4)
def _history(run: Run) -> tuple[History, dict[int, dict[str, float]], AbstractContextManager[Any]]:
    """With its jobs' waits by cause so far, and a lock: its machines remember their last search.

    Each run has its own, so that a slow answer about a huge one holds up nobody else's.
    """
    return history_of(run), {}, threading.Lock()


def answer(run: Run, step: int, job: int | None) -> dict[str, Any]:
    history, splits, lock = _history(run)
    with lock:
        moment = moment_of(history, step)
        queue = moment.queue(QUEUE_EXPLAINED)
        found: dict[str, Any] = {"queue": [{"job": j, **pack_explanation(e)} for j, e in queue]}
        if isinstance(moment, SiteMoment):
            found["held"] = len(moment.history.holds(step))
            found["factors"] = [] if job is None else _points(moment, job)
        if job is not None:
            found["selected"] = pack_explanation(dict(queue).get(job) or moment.explain(job))
            if job not in splits:
                splits[job] = dict(waits_by_cause(history, np.array([job])).iloc[0])
            found["split"] = splits[job]
        return found


def _points(moment: SiteMoment, job: int) -> list[tuple[str, int]]:
    """A waiting job's priority by factor, rounded so that the parts add up to it."""
    factors = moment.factors(job)
    whole = np.diff(np.floor(np.cumsum([0, *factors.values()]).round(6))).astype(int)
    return list(zip(factors, whole.tolist(), strict=True))


def _steps_carried(history: History, shown: Sequence[int]) -> tuple[NDArray[np.intp], str]:
    """The steps that have a queue and lie nearest to those shown; and any notice."""
    run, queued, most = history.run, history.queued_steps(), OFFLINE_STEPS
    if isinstance(history, SiteHistory):
        queued = np.arange(len(run.events))  # held jobs are listed too
        most = max(20, min(SITE_STEPS, SITE_NODE_STEPS // len(history.site.each_node)))
    if len(queued) <= most:
        return queued, ""
    centres, kept = np.unique(np.searchsorted(queued, shown)), np.zeros(len(queued), bool)
    each = max(1, most // len(centres))
    for first in np.clip(centres - each // 2, 0, len(queued) - each):
        kept[first : first + each] = True
    edges = np.flatnonzero(np.diff(kept, prepend=False, append=False))
    at = run.events["time"].to_numpy()[queued]
    times = zip(at[edges[::2]], at[edges[1::2] - 1], strict=True)
    spans = listing([f"from {run.when(a)} until {run.when(b)}" for a, b in times], 3)
    return queued[kept], (
        f"The queue is explained step by step {spans}. Open the scenario for the rest."
    )


def table(run: Run, shown: Sequence[int]) -> dict[str, Any]:
    """The explained head of the queue at each step that a report has room for."""
    history = history_of(run)
    steps, notice = _steps_carried(history, shown)
    known: dict[tuple[Any, ...], int] = {}
    explanations: list[dict[str, Any]] = []
    priorities: dict[tuple[tuple[str, int], ...], int] = {}
    queues, held = {}, {}
    for step in steps.tolist():
        moment, rows = moment_of(history, step), []
        for job, why in moment.queue(QUEUE_EXPLAINED):
            if (key := (why.text, why.resources, why.reason)) not in known:
                known[key] = len(explanations)
                explanations.append(pack_explanation(why))
            rows.append([job, known[key]])
            if isinstance(moment, SiteMoment) and why.cause != "held":
                rows[-1].append(priorities.setdefault(tuple(_points(moment, job)), len(priorities)))
        queues[step] = rows
        if isinstance(history, SiteHistory):
            held[step] = len(history.holds(step))
    return {
        "explanations": explanations,
        "queues": queues,
        "held": held,
        "priorities": list(priorities),
        "splits": pack_table(causes_of(run)),
        "notice": notice,
    }
