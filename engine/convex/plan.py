"""A schedule, and the two ways to make one a job at a time: compaction and greedy placement."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from .windows import Windows


@dataclass(frozen=True)
class Plan:
    window: Ints  # of each job
    start: Floats
    times: Floats
    order: Ints  # in which the jobs were placed

    @property
    def end(self) -> Floats:
        return self.start + self.times

    @property
    def makespan(self) -> float:
        return float(self.end.max())


class Calendar:
    """The jobs placed so far, in order of start."""

    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self._window = np.zeros(0, np.int64)
        self._start, self._end = np.zeros(0), np.zeros(0)

    def earliest(self, options: Ints, time: float) -> Floats:
        """For each window, the start of the first stretch this long in which all of it is free."""
        meets = self._windows.meet(options, self._window)
        near = meets.any(axis=0)
        meets = meets[:, near]
        free_from = np.zeros((len(options), meets.shape[1] + 1))
        np.maximum.accumulate(meets * self._end[near], axis=1, out=free_from[:, 1:])
        fits = np.ones(free_from.shape, bool)
        fits[:, :-1] = meets & (free_from[:, :-1] + time <= self._start[near])
        return np.asarray(free_from[np.arange(len(options)), fits.argmax(axis=1)])

    def book(self, window: int, start: float, time: float) -> None:
        at = np.searchsorted(self._start, start)
        self._window = np.insert(self._window, at, window)
        self._start = np.insert(self._start, at, start)
        self._end = np.insert(self._end, at, start + time)


def compact(windows: Windows, chosen: Ints, start: Floats, times: Floats) -> Plan:
    """In order of start, move each job to its earliest free time."""
    calendar, order, moved = Calendar(windows), np.argsort(start, kind="stable"), start.copy()
    for job in order:
        moved[job] = calendar.earliest(chosen[job : job + 1], times[job])[0]
        calendar.book(chosen[job], moved[job], times[job])
    return Plan(chosen, moved, times, order)


def greedy(windows: Windows, times: Floats, progress: Progress) -> tuple[Plan, Floats]:
    """Longest job first, each in the window where it starts earliest.

    A tie goes to the window whose nodes are least in demand, were every job spread evenly over
    its windows, and then to the left. Also returns the start that each window offered when its
    job's turn came.
    """
    calendar, order = Calendar(windows), np.argsort(-times, kind="stable")
    chosen, offers = np.zeros(len(times), np.int64), np.zeros(len(windows.first))
    spread = (times / times.max() / np.diff(windows.offsets))[windows.owner]
    demand = windows.totals(windows.loads(spread)).round(6)  # so that equal sums tie
    for done, job in enumerate(order):
        if done % 64 == 0:
            progress.report(0.5 + 0.5 * done / len(order), "Placing jobs greedily")
        options = windows.of(job)
        offers[options] = calendar.earliest(options, times[job])
        chosen[job] = options[np.lexsort((demand[options], offers[options]))[0]]
        calendar.book(chosen[job], offers[chosen[job]], times[job])
    return Plan(chosen, offers[chosen], times, order), offers
