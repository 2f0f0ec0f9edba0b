"""What the page says of the queue is so, at a sample of moments."""

from collections.abc import Callable, Iterator
from random import Random

import numpy as np

from ....core.lab import Explanation
from ...model import reasons
from .calendar import Calendar
from .holds import Holds
from .limits import Limits
from .schedule import Schedule

Queue = Callable[[int, int], list[tuple[int, Explanation]]]  # the first so many jobs at a step
MOMENTS, JOBS = 6, 12  # the size of the sample


class Reasons:
    def __init__(
        self, schedule: Schedule, calendar: Calendar, limits: Limits, holds: Holds
    ) -> None:
        self.s, self.calendar, self.limits, self.holds = schedule, calendar, limits, holds
        self.checked = 0

    def false_ones(self, queue: Queue, seed: int) -> Iterator[str]:
        """Each moment is the last step of an instant, when all that was due has happened."""
        s, series = self.s, self.s.run.series
        times = series["time"][series["queue_length"] + series.get("held", 0) > 0].to_numpy()
        for at in sorted(Random(seed).sample(range(len(times)), min(MOMENTS, len(times)))):
            step = int(np.searchsorted(s.events.time, times[at], "right")) - 1
            for job, said in queue(step, JOBS):
                self.checked += 1
                if not self._is_true(job, said, step):
                    yield f"At step {step + 1}, this is falsely said of job {s.names[job]}: {said}"

    def _is_true(self, job: int, said: Explanation, step: int) -> bool:
        s, segments, now = self.s, self.s.segments, self.s.events.time[step]
        rows = np.flatnonzero((segments.job == job) & (segments.submit_step <= step))
        if not len(rows):
            return said.cause == "held" and self._is_held(job, said.reason, now)
        row = rows[-1]
        if said.cause == "held":
            stop = s.events.reason[segments.end_step[row]]
            return segments.end_step[row] <= step and stop in reasons.PAUSES | reasons.GOES_ON
        if (segments.taken_step if s.ran[row] else segments.end_step)[row] <= step:
            return False

        # The page describes a job by one of its partitions.
        version = int(s.version_at(now))
        entries = [entry for entry in s.entries_of(job) if s.entries.partition[entry] >= 0]
        if said.cause == "limit":
            return any(
                limit.owner.startswith("QOS") != said.reason.startswith("Assoc")
                for entry in entries
                for limit in self.limits.at_risk(entry, version, step)
            )
        fits = (self._fits(entry, version, step, segments.limit[row]) for entry in entries)
        return ("It fits" in said) in fits

    def _is_held(self, job: int, reason: str, now: float) -> bool:
        holds = self.holds
        if now < holds.submit[job]:
            return False
        if reason == "JobArrayTaskLimit":
            return holds.is_throttled(job, now)
        return bool(now < (holds.met if reason == "Dependency" else holds.begin)[job])

    def _time_to_wake(self, entry: int, version: int, now: float) -> float:
        """It is allowed for while some node of the partition is off or waking."""
        if not (saving := self.calendar.scenario.power_saving):
            return 0.0
        off, members = (
            self.s.run.tables["off"],
            self.s.members[version, self.s.entries.partition[entry]],
        )
        off = off[(off["start"] <= now) & (now < off["end"] + saving.wake_time)]
        return saving.wake_time * any(
            members[lo:hi].any() for lo, hi in off[["lo", "hi"]].to_numpy()
        )

    def _fits(self, entry: int, version: int, step: int, limit: float) -> bool:
        s, calendar, now = self.s, self.calendar, self.s.events.time[step]
        nodes = s.pool(entry, version)
        until = max(
            now + limit + self._time_to_wake(entry, version, now), np.nextafter(now, np.inf)
        )
        nodes = nodes[
            (calendar.closed.at(nodes, now) == 0) & ~calendar.booked(entry, nodes, now, until)
        ]
        return s.fits(entry, version, nodes, s.in_use.at(nodes, step))
