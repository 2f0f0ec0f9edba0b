"""The plan for any number of reservations."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..model import reasons
from ..model.job import Allocation, Job
from .base import Allocator
from .plan import Listing, Plan
from .profile import Profile

LONG_ARRAY = 256  # so many like jobs in a row move up as one


@dataclass(slots=True)
class _Array:
    """Like jobs that follow each other in the queue. Their times here outdate `booked`."""

    jobs: list[Job]
    starts: list[float]  # ascending


class Timetable(Plan):
    """Every reservation is booked in a profile, which lasts from pass to pass."""

    def __init__(self, allocator: Allocator) -> None:
        super().__init__(allocator)
        self.profile = Profile(allocator, 0.0)
        self._arrays: dict[Job, _Array] = {}  # by their first jobs
        self._freed = False
        self._outdated = False
        self._due = self._alarm = math.inf  # no booking is sooner; what `next_due` last said

    def update(self, allocator: Allocator, now: float) -> bool:
        self.allocator, self.now = allocator, now
        self._freed = allocator.altered or bool(allocator.released)
        if allocator.extended:
            # A job has outlived its prediction, so the whole plan is made afresh.
            self.booked.clear()
            self._arrays.clear()
        if self._outdated or allocator.altered or not self.booked:
            self._rebuild()
        else:
            self.profile.advance(now)
        return allocator.changed or self._due <= now

    def _rebuild(self) -> None:
        """A booking that a failure has made impossible is dropped, and the others stand."""
        for first in list(self._arrays):
            self._dissolve(first)
        self.profile, self._outdated = Profile(self.allocator, self.now), False
        for job, booking in list(self.booked.items()):
            if not self.allocator.altered or self.profile.can_book(job, *booking):
                self.profile.book(job, *booking)
            else:
                del self.booked[job]

    def book(self, job: Job) -> tuple[float | None, Allocation]:
        profile = self.profile
        if job not in self.booked:
            time, allocation = profile.first(job)
            profile.book(job, time, allocation)
        else:
            time, allocation = self.booked[job]
            if self._freed and self._slides(job):
                starts = [time]
                profile.pull_forward(starts, job.nodes, job.estimate)
                time = starts[0]
            elif self._freed:
                profile.lift(job, time, allocation)
                time, allocation = (
                    profile.earliest(job, time + allocation.delay) or self.booked[job]
                )
                profile.book(job, time, allocation)
        if time > self.now:
            self.booked[job] = (time, allocation)
            self._due = min(self._due, time)
            return time, allocation
        self.booked.pop(job, None)
        self._outdated |= not job.estimate  # it was booked for longer than it is planned to run
        return None, allocation

    def _slides(self, job: Job) -> bool:
        """Whether the job's booking is the same at any time."""
        allocator = self.allocator
        steady = job.limit <= job.estimate or not allocator.maintenance
        return allocator.counted and steady and job.estimate > 0 and not allocator.longest_delay

    def cancel(self, job: Job) -> None:
        for first in list(self._arrays):
            self._dissolve(first)
        self.profile.lift(job, *self.booked.pop(job))

    def squeeze_in(self, job: Job) -> tuple[Allocation, int, float] | None:
        if not (found := self.profile.fit_now(job)):
            return None
        self.profile.book(job, self.now, found)
        self._outdated |= not job.estimate
        return found, reasons.FILLS_GAP, 0.0

    def in_turn(self, queue: list[Job], listing: Listing) -> Iterator[Job]:
        booked, place, self._due = self.booked, 0, math.inf
        for first, array in list(self._arrays.items()):
            at = queue.index(first)
            if queue[at : at + len(array.jobs)] != array.jobs:
                self._dissolve(first)
        while booked and place < len(queue):
            job = queue[place]
            if job not in booked:
                place += 1
            elif len(queue) > LONG_ARRAY and job not in self._arrays and self._opens(queue, place):
                self._arrays[job] = _Array([job], [booked[job][0]])
            elif job in self._arrays:
                array = self._arrays.pop(job)
                self._lengthen(array, queue, place, listing)
                yield from self._move_array(array)
                place += len(array.jobs)
            else:
                yield job
                place += job in booked  # or else it has started and left the queue

    def _opens(self, queue: list[Job], place: int) -> bool:
        """Whether a long array begins here."""
        first, last = queue[place], place + LONG_ARRAY - 1
        return (
            last < len(queue)
            and _alike(first, queue[last])
            and self._slides(first)
            and all(job in self.booked and _alike(first, job) for job in queue[place : last + 1])
        )

    def _lengthen(self, array: _Array, queue: list[Job], place: int, listing: Listing) -> None:
        while (after := place + len(array.jobs)) < len(queue):
            job = queue[after]
            booking = self.booked.get(job)
            if not booking or booking[0] < array.starts[-1] or job in self._arrays:
                return
            if not _alike(job, array.jobs[0]):
                return
            array.jobs.append(job)
            array.starts.append(booking[0])
            listing.unlist(job)

    def _move_array(self, array: _Array) -> Iterator[Job]:
        """Only the first job has its turn, and the next if that one starts."""
        jobs, starts, booked = array.jobs, array.starts, self.booked
        if self._freed:
            self.profile.pull_forward(starts, jobs[0].nodes, jobs[0].estimate)
        while jobs:
            booked[jobs[0]] = (starts[0], booked[jobs[0]][1])
            yield jobs[0]
            if jobs[0] in booked:
                self._arrays[jobs[0]] = array
                return
            del jobs[0], starts[0]

    def _dissolve(self, first: Job) -> None:
        array = self._arrays.pop(first)
        for job, start in zip(array.jobs, array.starts, strict=True):
            self.booked[job] = (start, self.booked[job][1])

    def next_due(self) -> float | None:
        """A booking can fall due with no job ending, if the one before it has moved."""
        if self._due in (self._alarm, math.inf):
            return None
        self._alarm = self._due
        return self._due


def _alike(job: Job, other: Job) -> bool:
    return (job.nodes, job.estimate, job.limit) == (other.nodes, other.estimate, other.limit)
