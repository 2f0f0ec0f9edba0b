"""What kept each waiting job from starting at one step, as far as the schedule proves it."""

import math
from functools import cached_property

from ...allocators.profile import Profile
from ...model.causes import Wait
from ...model.job import Allocation, Job
from ...scheduling import POLICIES
from .history import History, Reserved


class Obstacles:
    """Answers about one step share their work."""

    def __init__(self, history: History, step: int, now: float | None = None) -> None:
        """`now` may lie between this step and the next."""
        times = history.step_times
        self.history, self.step = history, step
        self.now: float = times.item(step) if now is None else now
        self.settled = step + 1 == len(times) or times[step + 1] > self.now  # the pass is over
        self.allocator = history.allocator(step, self.now)
        self.policy = history.settings(self.now).policy

    @cached_property
    def reservations(self) -> dict[int, Reserved]:
        """By segment, soonest first."""
        return {each.segment: each for each in self.history.reservations(self.step)}

    @cached_property
    def queue(self) -> list[int]:
        return self.history.queue(self.step)

    @cached_property
    def _unreserved(self) -> Profile:
        return Profile(self.allocator, self.now)

    @cached_property
    def _firm(self) -> bool:
        """As `Plan.firm`: whether the one reservation is a promoted job's."""
        if self.policy == "conservative" or len(self.reservations) != 1:
            return False
        return bool(self.history.promoted(next(iter(self.reservations)), self.step) >= 0)

    def job(self, row: int) -> Job:
        return self.history.job(row, self.step, self.now)

    def of(self, row: int) -> Wait:
        allocator, job, now = self.allocator, self.job(row), self.now
        wait = Wait(row, "capacity", job.nodes, allocator.idle)
        if job.nodes > allocator.idle:
            repaired = allocator.idle + allocator.down.bit_count()
            return wait._replace(cause="downtime") if job.nodes <= repaired else wait
        if self.history.wired and (
            why := self.history.misfit(job.nodes, job.io, allocator.free, now)
        ):
            return wait._replace(cause=why)
        if not (place := allocator.fit_now(job, now)):
            place = allocator.fit(job, allocator.free, now, ())
            until = now + (place.delay if place else 0.0) + job.longest
            crossed = [outage.start for outage in allocator.maintenance if outage.start < until]
            due = min(allocator.drained_by(job, now), crossed[-1] if crossed else until)
            return wait._replace(cause="downtime", until=until, due=due)

        until = now + place.delay + (job.longest if self._firm else allocator.length(job, now))
        if delayed := self._delayed(job, place, until):
            other, due = delayed.segment, delayed.time
            return wait._replace(cause="reservation", other=other, until=until, due=due)
        # A built-in policy has tried every job against its reservations by the end of a pass.
        tried = self.settled and self.reservations and POLICIES.is_built_in(self.policy)
        if tried or (row in self.reservations and self.reservations[row].time > now):
            return wait._replace(cause="reservation")
        if self.policy == "fcfs" and self.queue[0] != row:
            return wait._replace(cause="order", other=self.queue[0])
        return wait._replace(cause="order")

    def _delayed(self, job: Job, place: Allocation, until: float) -> Reserved | None:
        """The first reservation that the job would delay, if it has no place that delays none."""
        allocator, now, first = self.allocator, self.now, None
        others = [
            each
            for each in self.reservations.values()
            if each.segment != job.index and each.time < until + allocator.longest_delay
        ]
        if not others:
            return None
        profile = self._unreserved.copy()
        for each in others:
            # A job of no length needs its nodes too, for an instant.
            profile.exclude(
                each.time, max(each.until, math.nextafter(each.time, math.inf)), each.resources
            )
            if not first and each.time < until:
                if not allocator.holds(profile.throughout(now, until), place):
                    first = each
                if first and allocator.counted:
                    return first
        return None if not first or profile.fit_now(job) else first
