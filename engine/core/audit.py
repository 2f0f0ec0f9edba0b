"""Checks that hold for the runs of every lab."""

from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd

from .run import Kind, Run

MOST_REPORTED = 5


def first_few(violations: Iterable[str]) -> list[str]:
    """One fault tends to repeat, so each check reports only its first cases."""
    return list(islice(violations, MOST_REPORTED))


def held_intervals(run: Run) -> pd.DataFrame:
    """The intervals of the finished schedule: no reservations and no discarded drafts."""
    held = run.intervals[run.intervals["kind"] != Kind.PLAN]
    return held[held["died"] >= len(run.events)] if run.clock == "steps" else held


def double_bookings(run: Run) -> list[str]:
    """No resource is held twice at once, and none lies outside the machine."""
    held = held_intervals(run)
    names, noun = run.jobs["job_id"].to_numpy(), run.resources.noun
    job, lo, hi = (held[column].to_numpy() for column in ("job", "lo", "hi"))
    start, end = held["start"].to_numpy(), held["end"].to_numpy()
    malformed = (lo < 0) | (hi > run.resources.count) | (lo >= hi) | ~(start <= end)
    if malformed.any():
        return first_few(
            f"Job {names[row]} holds a {noun} or a time that does not exist."
            for row in job[malformed]
        )

    # Sweep in order of start, keeping the time until which each resource is taken.
    order = np.lexsort((end, start))
    taken_until = np.full(run.resources.count, -np.inf)
    found = []
    for row, low, high, begins, ends in zip(
        *(column[order].tolist() for column in (job, lo, hi, start, end)), strict=True
    ):
        span = taken_until[low:high]
        latest = span.argmax()
        if span[latest] > begins:
            found.append(
                f"{noun.capitalize()} {low + latest} is held twice at {begins:g} s: "
                f"job {names[row]} takes it while another has it."
            )
            if len(found) == MOST_REPORTED:
                break
        span[:] = ends
    return found
