"""The plan for a single reservation: its *shadow* time, and the spare nodes that it leaves."""

import math
from collections.abc import Iterable

from ..model import reasons
from ..model.job import Allocation, Job
from .base import Allocator
from .plan import Booking, Listing, Plan
from .profile import Profile


class Shadow(Plan):
    """Free resources only grow until the reservation, so it takes no profile to protect it."""

    def __init__(self, allocator: Allocator) -> None:
        super().__init__(allocator)
        self.time = math.inf
        self.spare = self.spare_nodes = 0

    def update(self, allocator: Allocator, now: float) -> bool:
        self.allocator, self.now = allocator, now
        return allocator.changed

    def book(self, job: Job) -> tuple[float | None, Allocation]:
        allocator, now = self.allocator, self.now
        kept = self.booked.pop(job, None)
        found = allocator.fit_now(job, now) if job.nodes <= allocator.idle else None
        # A place that is free sooner may still start later, once its links are aimed.
        if found and (not kept or now + found.delay <= kept[0] + kept[1].delay):
            self.time = math.inf
            return None, found
        time, found, self.spare = allocator.shadow(
            job, now, allocator.free, allocator.running, kept[1] if kept else None
        )
        if (
            allocator.maintenance
            and allocator.maintenance[0].start < time + found.delay + job.longest
        ):
            time, found = self._around_maintenance(job, kept)
        if time == now and allocator.holds(allocator.free, found):
            self.time = math.inf
            return None, found
        self.time = time
        self.spare_nodes = self.spare if allocator.counted else self.spare.bit_count()
        self.booked[job] = booking = (time, found)
        return booking

    def _around_maintenance(self, job: Job, kept: Booking | None) -> Booking:
        profile = Profile(self.allocator, self.now)
        if kept and profile.can_book(job, *kept):
            found = profile.earliest(job, before=kept[0] + kept[1].delay) or kept
        else:
            found = profile.first(job)
        self.spare = profile.spare(job, *found)
        return found

    def cancel(self, job: Job) -> None:
        del self.booked[job]
        self.time = math.inf

    def squeeze_in(self, job: Job) -> tuple[Allocation, int, float] | None:
        allocator, now, shadow = self.allocator, self.now, self.time
        length = allocator.length(job, now) if allocator.maintenance else job.estimate
        if self.firm:
            length = job.longest
        if now + length <= shadow:
            found = allocator.fit_now(job, now)
            if found is None:
                return None
            if now + found.delay + length <= shadow:
                return found, reasons.ENDS_IN_TIME, shadow
        if job.nodes <= self.spare_nodes and (found := self._fit_in_spare(job)):
            self.spare -= found.resources
            self.spare_nodes -= job.nodes
            return found, reasons.USES_SPARE, shadow
        return None

    def _fit_in_spare(self, job: Job) -> Allocation | None:
        allocator = self.allocator
        return allocator.fit_now(job, self.now, allocator.common(allocator.free, self.spare))

    def in_turn(self, queue: list[Job], listing: Listing) -> Iterable[Job]:
        return (queue[0],)

    def hopefuls(self, queue: list[Job]) -> list[Job]:
        idle, spare, now, shadow = self.allocator.idle, self.spare_nodes, self.now, self.time
        found = []
        for job in queue[1:]:
            if job.nodes <= idle and (job.nodes <= spare or now + job.estimate <= shadow):
                found.append(job)
        return found

    def deadlines(self, sizes: list[int]) -> list[float]:
        allocator, shadow = self.allocator, self.time
        if allocator.counted:
            return [shadow if nodes > self.spare_nodes else math.inf for nodes in sizes]
        found = dict.fromkeys(sizes, -math.inf)
        if hopeful := allocator.may_fit(sizes, allocator.free):
            found |= dict.fromkeys(hopeful, shadow)
            spare = allocator.may_fit(hopeful, allocator.free & self.spare)
            found |= dict.fromkeys(spare, math.inf)
        return list(map(found.__getitem__, sizes))

    def deadline_after(self, refused: Job) -> float:
        allocator, now = self.allocator, self.now
        if allocator.maintenance and allocator.maintenance[0].start < (
            now + allocator.longest_delay + refused.longest
        ):
            outlasts = math.inf if refused.nodes <= self.spare_nodes else self.time
            return min(outlasts, allocator.drained_by(refused, now))
        if self._fit_in_spare(refused):
            return math.inf
        in_time = now + refused.estimate <= self.time
        return -math.inf if in_time and not allocator.fit_now(refused, now) else self.time
