"""Cutting a log into periods, each of which is a scenario of its own."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..core.durations import WEEK
from ..core.errors import InputError
from ..core.quantities import spell
from ..core.scenario import as_text
from ..core.units import plural
from .load import load_whole
from .selection import Options, chosen_jobs

LOPSIDED = 0.1  # of the jobs: with fewer in either half of the time, the jobs are halved instead


def halfway(submits: pd.Series) -> float:
    """Where a log's earlier part ends and its later part begins."""
    middle = (submits.iloc[0] + submits.iloc[-1]) / 2
    even = LOPSIDED <= (submits < middle).mean() <= 1 - LOPSIDED
    return float(math.floor(middle if even else submits.median()))


def windows(options: Options, count: int) -> list[Options]:
    """Consecutive time windows that between them hold each selected job once.

    They are equally long, unless that would leave one empty: then they have equally many jobs.
    """
    if count == 1:
        return [options]
    submits = chosen_jobs(load_whole(options), options)["submit"].to_numpy()
    distinct = np.unique(submits)
    if not 1 <= count <= len(distinct):
        raise InputError(
            f"Cannot cut {plural(len(distinct), 'distinct submit time')} into {count} windows. "
            "Ask for fewer windows, or select more jobs.",
            "windows",
        )
    edges = np.ceil(np.linspace(submits[0], submits[-1], count + 1)[1:-1])
    if not np.diff([0, *np.searchsorted(submits, edges), len(submits)]).all():
        edges = submits[np.arange(1, count) * len(submits) // count]
        if not np.diff([submits[0], *edges]).all():
            edges = distinct[np.arange(1, count) * len(distinct) // count]
    return cut_at(options, edges.tolist())


def cut_at(options: Options, edges: Sequence[float]) -> list[Options]:
    """The windows between these times in the log.

    Each but the first starts warm, unless the options say how it starts.
    """
    submits, count = chosen_jobs(load_whole(options), options)["submit"].to_numpy(), len(edges) + 1
    cuts = [options.since, *(as_text(float(edge)) for edge in edges), options.until]
    rest = options.first and int((submits >= edges[-1]).sum())
    # A branch's time is on the run's clock, so a warm-up would move it.
    chosen = options.warm_up or options.resample or getattr(options, "branch", None)
    usual = spell(float(np.ceil(min(WEEK, np.ptp(submits) / count))), "duration")
    return [
        options.replace(
            since=cuts[index],
            until=cuts[index + 1],
            first=rest if index == count - 1 else None,
            warm_up=options.warm_up if chosen or not index else usual,
        )
        for index in range(count)
    ]
