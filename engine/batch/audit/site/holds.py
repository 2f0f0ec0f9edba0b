"""A job is held for as long as its dependencies, begin time and array say, and no longer."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ....core.arrays import Flags, Floats
from ...model import reasons
from .schedule import Schedule
from .sums import Levels, Spans


class Holds:
    """Its arrays are by job. A job's first segment has the same number."""

    def __init__(self, schedule: Schedule) -> None:
        self.s = s = schedule
        self.submit = s.run.jobs["submit"].to_numpy()
        self.left: Floats = s.events.time[s.segments.end_step[s.last]]
        table = s.run.tables["conditions"].set_index("job").astype(float)
        table = table.reindex(range(len(s.names)))
        self.begin = table["begin"].fillna(-np.inf).to_numpy()
        self.array, self.throttle, after = (
            table[name].fillna(-1).to_numpy(np.intp) for name in ("array", "throttle", "after")
        )
        each, any_one = self._met()
        self.met = np.where(table["any_of"] == 1, any_one[after], each[after])  # inf for never

    def _met(self) -> tuple[Floats, Floats]:
        """By list of dependencies: when all were met, and when any was. The last list is empty."""
        s, terms = self.s, self.s.run.tables["dependencies"]
        after, job = (terms[name].to_numpy(np.intp) for name in ("after", "job"))
        times = np.select(
            [
                (terms["event"] == "start").to_numpy(),  # or was cancelled
                (terms["event"] == "end").to_numpy()
                | (s.segments.outcome[s.last[job]] == "finished"),
            ],
            [
                np.fmin(s.segments.taken[job], self.left[job]) + terms["delay"].to_numpy(float),
                self.left[job],
            ],
            np.inf,
        )
        each = np.full(after.max(initial=-1) + 2, -np.inf)
        any_one = -each
        np.maximum.at(each, after, times)
        np.minimum.at(any_one, after, times)
        return each, any_one

    def ignored(self) -> Iterator[str]:
        s, count = self.s, len(self.submit)
        eligible = s.segments.eligible[:count]
        dropped = s.events.reason[s.segments.end_step[:count]] == reasons.NEVER_SATISFIED
        free = np.maximum.reduce([self.submit, self.met, self.begin])
        overdue = ~dropped & (eligible > free)
        overdue[self.array >= 0] &= self._had_a_turn(np.minimum(free, eligible))
        for broken, complaint in (
            (eligible < self.submit, "was eligible before it was submitted"),
            (~dropped & (eligible < self.met), "was eligible before its dependencies were met"),
            (~dropped & (eligible < self.begin), "was eligible before its begin time"),
            (dropped & (self.met < np.inf), "was rejected for a dependency that was met"),
            (overdue, "was held for longer than it had cause to be"),
        ):
            for name in s.names[broken]:
                yield f"Job {name} {complaint}."

        array, segments = self.array[s.segments.job], s.segments
        rows = np.flatnonzero(s.ran & (array >= 0))
        born, crowded = segments.taken_step[rows], np.zeros(len(array), bool)
        running = Levels(array[rows], born, segments.end_step[rows], np.ones(len(rows), int))
        crowded[rows] = running.at(array[rows], born) > self.throttle[segments.job[rows]]
        yield from s.blame((crowded, "ran beside more tasks than its array's throttle allows"))

    def _had_a_turn(self, free: Floats) -> Flags:
        """By task: whether its array had room at some time from then until it was eligible."""
        tasks = np.flatnonzero(self.array >= 0)
        array, eligible = self.array[tasks], self.s.segments.eligible[tasks]
        # Room can only appear as a task leaves.
        left = self.left[tasks]
        room = self._active.at(array, left) < self.throttle[tasks]
        chances = Spans(array[room], left[room], np.nextafter(left[room], np.inf))
        at_once = self._active.at(array, free[tasks]) < self.throttle[tasks]
        return np.asarray(at_once | (chances.meeting(array, free[tasks], eligible) > 0))

    @cached_property
    def _active(self) -> Spans:
        """By array: its tasks that are eligible or running."""
        tasks = np.flatnonzero(self.array >= 0)
        return Spans(self.array[tasks], self.s.segments.eligible[tasks], self.left[tasks])

    def is_throttled(self, job: int, now: float) -> bool:
        array = self.array[job]
        return bool(array >= 0 and self._active.at(array, now) >= self.throttle[job])
