"""The cluster at one instant, and the only actions that change it. It holds no true runtimes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ..allocators.base import Allocator
from ..model import reasons
from ..model.calendar import KNOWN_AHEAD, Event, Outage
from ..model.job import Allocation, Job
from ..topology.grid import lowest
from .journal import HEADROOM, RESERVATION, SKIP, STEP, Downtime, Journal

step = STEP.pack
LONG_QUEUE = 256  # a shorter queue is quicker to scan than to search


@dataclass(slots=True)
class Reservation:
    time: float  # when the job is to take its nodes
    until: float
    allocation: Allocation
    born: int  # the step at which it was made


class State:
    def __init__(self, allocator: Allocator, jobs: int, cabinet: int) -> None:
        self.now = 0.0
        self.allocator = allocator
        self.cabinet = cabinet  # processors in a node
        self.journal = Journal()
        self.in_turn = reasons.START  # what is said when the head of the queue starts
        self.ready = reasons.AIMED  # and when a job that has held its nodes begins to compute
        self.queue: list[Job] = []  # in the chosen order
        self.rank: Callable[[Job], Any] | None = None  # sorts the queue, unless its order ages
        self.gone = bytearray(jobs)  # by job index: whether it has left the queue
        self.promoted: dict[Job, int] = {}  # the first in the queue, and the step that said so
        self.running: dict[int, Job] = {}
        self.reservations: dict[int, Reservation] = {}  # by job index
        self.stretches: dict[int, float] = {}  # what resizing has multiplied a job's times by
        self.outages: dict[int, Outage] = {}  # in progress, by their rows in the journal

        self.arrivals: list[Job] = []  # since the last pass, at the end of the queue
        # What the last pass asks of the clock:
        self.started: list[tuple[Job, float, float]] = []  # with its start and its planned end
        self.alarms: list[float] = []
        self.preempted: list[tuple[Job, bool]] = []  # and whether each is to be requeued
        # On a site:
        self.since: dict[int, float] = {}  # by job index: from when it ages, or when it started

    def log(self, reason: int, job: int = -1, *figures: float) -> None:
        """Add a step, with the figures that its reason names."""
        self.journal.events += step(self.now, reason, job, *(*figures, 0, 0, 0)[:3])

    def nodes_for(self, size: int) -> int:
        return self.allocator.rounded(-(-size // self.cabinet))

    def rejects(self, job: Job) -> bool:
        """Turn the job away if the machine could never hold it."""
        if refusal := self.allocator.refusal(job):
            self.withdraw(job)
            self.gone[job.index] = True
            self.log(refusal.reason, job.index, refusal.figure, refusal.most)
        return refusal is not None

    def requeue(self, job: Job) -> None:
        self.queue.append(job)
        self.arrivals.append(job)
        self.gone[job.index] = False

    def start(
        self, job: Job, allocation: Allocation, why: int = reasons.OVERTAKE, due: float = 0.0
    ) -> None:
        """Give a waiting job its nodes. If it is not the first, `why` and `due` say how it may.

        On a site `why` always says so, and `due` is its number of nodes.
        """
        now, index, queue, journal = self.now, job.index, self.queue, self.journal
        if first := queue[0] is job:
            del queue[0]
        elif len(queue) > LONG_QUEUE:
            del queue[self._place(job)]
        else:
            queue.remove(job)
        self.gone[index] = True
        self.running[index] = job
        if index in self.reservations:
            self.withdraw(job)
        planned_end = self.allocator.take(job, allocation, now)

        if allocation.shares:
            self.since[index] = now
            self.log(why, index, job.nodes, planned_end, due)
        elif first:
            journal.events += step(now, self.in_turn, index, job.nodes, 0.0, 0.0)
        else:
            journal.events += step(now, why, index, queue[0].index, planned_end, due)
        if links := allocation.links:
            self.log(reasons.REAIM, index, len(allocation.stand_ins), len(links), allocation.delay)
        if index in self.stretches:
            journal.resized[len(journal.allocations)] = (job.size, self.stretches[index])
        journal.allocations.append(allocation)
        journal.planned_ends.append(planned_end)
        self.started.append((job, now + allocation.delay, planned_end))

    def promote(self, job: Job, waited: float) -> None:
        """Move a waiting job ahead of all but those that were promoted before it."""
        self.queue.insert(len(self.promoted), self.queue.pop(self._place(job)))
        self.promoted[job] = self.journal.steps
        self.log(reasons.PROMOTE, job.index, waited)

    def promoted_since(self, step: int) -> Iterator[Job]:
        """The latest first."""
        return takewhile(lambda job: self.promoted[job] >= step, reversed(self.promoted))

    def _place(self, job: Job) -> int:
        queue = self.queue
        if self.rank:
            place = bisect_left(queue, self.rank(job), hi=len(queue) - 1, key=self.rank)
            if queue[place] is job:
                return place
        return queue.index(job)

    def stop(self, index: int, why: int, ran: float, node: float = 0.0) -> Job:
        """Take a running job off its nodes, for one of `reasons.OUTCOMES`."""
        job = self.running.pop(index)
        self.allocator.release(job, self.now)
        self.journal.events += step(self.now, why, index, job.nodes, ran, node)
        return job

    def preempt(self, index: int, by: Job, requeue: bool) -> None:
        requeue = requeue and self.allocator.may_requeue(index)
        why = reasons.PREEMPTED if requeue else reasons.CANCELLED
        job = self.stop(index, why, self.now - self.since[index], by.index)
        self.preempted.append((job, requeue))

    def skip(self, entry: int, reason: int) -> None:
        """From now on, this is why a site's scheduler passes an entry over."""
        self.journal.skips += SKIP.pack(self.now, self.journal.steps - 1, entry, reason)

    def note_headroom(self, limit: int, headroom: float) -> None:
        """From now on, a site's jobs that want more than this are at that limit."""
        self.journal.headroom += HEADROOM.pack(self.now, limit, headroom)

    def extend(self, index: int, start: float) -> None:
        """A running job has outlived its prediction, so plans go by its limit."""
        job = self.running[index]
        self.log(reasons.EXPIRE, index, job.estimate, job.limit)
        job.estimate = job.limit
        self.allocator.extend(job, start + job.limit)

    def raise_limit(self, index: int, start: float, end: float) -> None:
        """A running job has been slowed past its limit, and may go on until a later time."""
        job = self.running[index]
        self.log(reasons.OVERRUN, index, self.now - start, end)
        job.estimate = job.limit = end - start
        self.allocator.extend(job, end)

    def reserve(
        self, job: Job, time: float, allocation: Allocation, why: int = reasons.RESERVE_BEHIND
    ) -> None:
        """Hold nodes for a job from a time on. The audit checks that it gets them."""
        index, allocator, start = job.index, self.allocator, time + allocation.delay
        until = start + (allocator.length(job, time) if allocator.maintenance else job.estimate)
        if earlier := self.reservations.get(index):
            if earlier.time == time and earlier.allocation is allocation and earlier.until == until:
                return
            sooner = start < earlier.time + earlier.allocation.delay
            why = reasons.RESERVE_EARLIER if sooner else reasons.RESERVE_AGAIN
            self.withdraw(job)
        events = self.journal.events
        self.reservations[index] = Reservation(time, until, allocation, len(events) // STEP.size)
        events += step(self.now, why, index, job.nodes, allocator.idle, start)

    def withdraw(self, job: Job, unlisted: bool = False) -> None:
        """End a job's reservation, if it has one."""
        if ended := self.reservations.pop(job.index, None):
            journal = self.journal
            died = len(journal.events) // STEP.size
            journal.reservations += RESERVATION.pack(
                job.index, ended.time, ended.until, ended.born, died, unlisted
            )
            journal.reserved.append(ended.allocation)

    def unlist(self, job: Job) -> None:
        """The job's reservation stays in the plan, where it moves up without further record."""
        self.withdraw(job, unlisted=True)

    def resize(self, job: Job, size: int, stretch: float, why: int) -> None:
        """Give a waiting job another size, and multiply its times by `stretch`."""
        self.log(why, job.index, job.size, size, stretch)
        job.size, job.nodes = size, self.nodes_for(size)
        job.estimate *= stretch
        job.limit *= stretch
        job.requested *= stretch
        self.stretches[job.index] = self.stretches.get(job.index, 1.0) * stretch

    def wake_at(self, time: float) -> None:
        """Ask for a pass at a later time, even if nothing else happens then."""
        if time > self.now:
            self.alarms.append(time)

    def switch_off(self) -> None:
        """Of the nodes that have been idle for long enough, if any ever are."""

    def take_down(self, outage: Outage, planned: bool) -> int:
        """Begin an outage on nodes that no job holds. Returns its row in the journal."""
        journal = self.journal
        row = len(journal.downtime)
        journal.downtime.append(Downtime(*outage, planned, journal.steps))
        self.outages[row] = outage
        self._set_down()
        if planned:
            self.log(reasons.MAINTENANCE, -1, outage.nodes.bit_count(), outage.end)
        elif (nodes := outage.nodes.bit_count()) > 1:
            self.log(reasons.HOST_FAILURE, -1, lowest(outage.nodes), outage.end, nodes)
        else:
            self.log(reasons.FAILURE, -1, lowest(outage.nodes), outage.end)
        return row

    def begin(self, event: Event, closes: bool) -> int:
        """The same for a site's event. A reservation that jobs use closes no node."""
        journal, planned = self.journal, event.kind in KNOWN_AHEAD
        row = len(journal.downtime)
        journal.downtime.append(Downtime(*event[:3], planned, journal.steps, event.kind))
        self.outages[row] = Outage(event.start, event.end, event.nodes if closes else 0)
        self._set_down()
        self.log(reasons.EVENTS[event.kind][0], -1, event.nodes.bit_count(), event.end)
        return row

    def restore(self, row: int) -> None:
        journal, nodes = self.journal, self.journal.downtime[row].nodes
        del self.outages[row]
        journal.restored[row] = journal.steps
        self._set_down()
        if kind := journal.downtime[row].kind:
            self.log(reasons.EVENTS[kind][1], -1, nodes.bit_count())
        elif journal.downtime[row].planned:
            self.log(reasons.BACK_IN_SERVICE, -1, nodes.bit_count())
        else:
            why = reasons.HOST_REPAIR if nodes.bit_count() > 1 else reasons.REPAIR
            self.log(why, -1, lowest(nodes))

    def _set_down(self) -> None:
        self.allocator.set_down(self.outages.values())
        self.journal.down.append((self.now, self.allocator.out_of_service()))
