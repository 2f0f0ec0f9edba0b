"""Checks that hold for the runs of every lab."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .arrays import aranges
from .run import Kind, Run
from .units import capitalised

MOST_REPORTED = 5
BATCH = 1024  # intervals


def first_few(violations: Iterable[str]) -> list[str]:
    """One fault tends to repeat, so each check reports only its first cases."""
    return list(islice(violations, MOST_REPORTED))


def held_intervals(run: Run) -> pd.DataFrame:
    """The intervals of the finished schedule: what jobs held, less any discarded drafts."""
    kind = run.intervals["kind"].to_numpy()
    held = run.intervals[(kind <= Kind.SETUP) | (kind == Kind.LOST)]
    return held[held["died"] >= len(run.events)] if run.clock == "steps" else held


def false_makespan(run: Run, slack: float) -> list[str]:
    """The makespan is when the last job ends, and that is not before the lower bound."""
    makespan, bound = run.metrics["makespan"], run.metrics["lower_bound"]
    last, found = run.jobs["end"].max(), []
    if not abs(makespan - last) <= slack:
        found.append(f"The makespan is given as {makespan:g} s, but work ends at {last:g} s.")
    if not bound <= last + slack:
        found.append(f"Work ends at {last:g} s, before the lower bound of {bound:g} s.")
    return found


def double_bookings(run: Run) -> list[str]:
    """No resource is held twice at once, and none lies outside the machine."""
    held = held_intervals(run)
    names, noun = run.jobs["job_id"].array, run.resources.noun
    job, lo, hi = (held[column].to_numpy() for column in ("job", "lo", "hi"))
    start, end = held["start"].to_numpy(), held["end"].to_numpy()
    malformed = (lo < 0) | (hi > run.resources.count) | (lo >= hi) | ~(start <= end)
    if malformed.any():
        return first_few(
            f"Job {names[row]} holds a {noun} or a time that does not exist."
            for row in job[malformed]
        )
    return first_few(
        f"{capitalised(noun)} {resource} is held twice at {start[row]:g} s: "
        f"job {names[job[row]]} takes it while another has it."
        for row, resource in _overlaps(lo, hi, start, end, run.resources.count)
    )


def _overlaps(
    lo: NDArray[Any], hi: NDArray[Any], start: NDArray[Any], end: NDArray[Any], count: int
) -> Iterator[tuple[int, int]]:
    """Each interval that begins before the last holder of one of its resources has ended.

    The sweep takes a batch of intervals at a time, in order of start. Their bounds cut the
    resources into strips, and within a strip each interval need only follow the one before.
    """
    order = np.lexsort((end, start))
    taken_until = np.full(count, -np.inf)
    size = min(4096, max(BATCH, count // 256))  # each batch also costs a pass over the machine
    for first in range(0, len(order), size):
        rows = order[first : first + size]
        cuts, at = np.unique(np.concatenate([lo[rows], hi[rows]]), return_inverse=True)
        lowest, widths = at[: len(rows)], at[len(rows) :] - at[: len(rows)]
        strip = aranges(lowest, widths)
        by_strip = np.argsort(strip.astype(np.uint16), kind="stable")
        strip, row = strip[by_strip], np.repeat(rows, widths)[by_strip]

        opens = np.flatnonzero(np.diff(strip, prepend=-1))
        used, ends, span = strip[opens], end[row], taken_until[cuts[0] : cuts[-1]]
        before = np.roll(ends, 1).astype(float)
        before[opens] = np.maximum.reduceat(span, cuts[:-1] - cuts[0])[used]
        clashes = np.flatnonzero(before > start[row])
        clashes = clashes[np.unique(row[clashes], return_index=True)[1]]
        for clash in clashes[np.argsort(start[row[clashes]], kind="stable")]:
            low, high = cuts[strip[clash] : strip[clash] + 2]
            yield row[clash], low + (taken_until[low:high].argmax() if clash in opens else 0)

        latest = np.full(len(cuts) - 1, -np.inf)
        latest[used] = np.maximum.reduceat(ends, opens)
        np.maximum(span, np.repeat(latest, np.diff(cuts)), out=span)
