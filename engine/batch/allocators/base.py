"""An allocator owns the free resources: what is free now, and when the rest is to come back.

*Resources* are a number of nodes on a flat machine and a set of nodes on a mesh or torus (see
`Allocation`). A subclass says where a job fits in given resources; the bookkeeping is shared.
"""

import math
import operator
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import ClassVar, NamedTuple, Self

from ..model import reasons
from ..model.calendar import Outage
from ..model.job import Allocation, Job
from ..topology.grid import without

Hold = tuple[float, int, int]  # planned end, job index, resources
Planned = Sequence[Hold]  # soonest first
DOWN = -1  # the job index of nodes that are out of service


class Refusal(NamedTuple):
    """Why a job can never run: one of `reasons.REJECTIONS`, and the figures in its sentence."""

    reason: int
    figure: int
    most: int = 0


class Allocator(ABC):
    counted: ClassVar[bool]  # whether only the number of nodes matters
    picky: ClassVar[bool] = True  # whether it may refuse a job that is no larger than the machine
    common: Callable[[int, int], int]  # what is in both of two resources
    without: Callable[[int, int], int]  # the first, less the second
    count: Callable[[int], int]  # the nodes in some resources
    resources_of: Callable[[int], int]  # from a set of nodes
    longest_delay = 0.0  # between taking nodes and computing

    def __init__(self, nodes: int, empty: int) -> None:
        self.nodes = nodes
        self.empty = empty  # what is free when nothing runs
        self.free = empty
        self.idle = nodes
        self.running: list[Hold] = []
        self.held: dict[int, Hold] = {}  # by job index
        self.down = 0  # a set of nodes
        self.maintenance: list[Outage] = []  # still to begin, soonest first
        self._at_maintenance: dict[float, int] = {}

        # What has happened since the last scheduling pass.
        self.changed = False  # any of these
        self.released: list[Hold] = []
        self.extended = False  # a job outlived its prediction
        self.altered = False  # nodes went down or came back, or the rules of placement changed

    # What a kind of machine must answer.

    @abstractmethod
    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        """A place for the job in the given resources, whatever the calendar says."""

    @abstractmethod
    def shadow(
        self, job: Job, now: float, free: int, running: Planned, kept: Allocation | None
    ) -> tuple[float, Allocation, int]:
        """The first planned end at which the job fits, where, and what that leaves over.

        The place is `kept` if that starts no later.
        """

    def fits(self, job: Job, free: int, at: float, running: Planned) -> bool:
        return self.fit(job, free, at, running) is not None

    def rounded(self, nodes: int) -> int:
        """How many nodes a job holds that needs so many."""
        return nodes

    def may_fit(self, sizes: list[int], free: int) -> list[int]:
        """Some rising sizes, less any that are known without a search to have no place."""
        return sizes[: bisect_right(sizes, self.count(free))]

    def can_ever_hold(self, nodes: int) -> bool:
        return nodes <= self.nodes

    def refusal(self, job: Job) -> Refusal | None:
        if self.can_ever_hold(job.nodes):
            return None
        why = reasons.TOO_LARGE if job.nodes > self.nodes else reasons.NO_SHAPE
        return Refusal(why, job.nodes, self.nodes)

    def holds(self, free: int, allocation: Allocation) -> bool:
        return self.common(free, allocation.resources) == allocation.resources

    # Starting and ending jobs.

    def fit_now(self, job: Job, now: float, within: int | None = None) -> Allocation | None:
        """A place that is free now, and that no maintenance needs before the job's limit."""
        free = self.free if within is None else within
        if not self.maintenance:
            return self.fit(job, free, now, self.running)
        found = self.fit(job, self.clear_until(now + job.longest, free), now, self.running)
        if found and found.delay:
            clear = self.clear_until(now + found.delay + job.longest, free)
            return self.fit(job, clear, now, self.running)
        return found

    def fit_later(self, job: Job, at: float, free: int) -> Allocation | None:
        """A place in what will be free at a time, less any maintenance before the job's limit."""
        for outage in self.maintenance:
            if outage.start < at + self.longest_delay + job.longest and at < outage.end:
                free = self.without(free, self.resources_of(outage.nodes))
        return self.fit(job, free, at, self.running)

    def length(self, job: Job, at: float) -> float:
        """How long a job is planned to run. No prediction is trusted to beat the maintenance."""
        latest = at + self.longest_delay + job.longest
        for outage in self.maintenance:
            if outage.start < latest and at < outage.end:
                return job.longest
        return job.estimate

    def take(self, job: Job, allocation: Allocation, now: float) -> float:
        """Returns the planned end."""
        length = job.estimate
        if self.maintenance:
            length = self.length(job, now)
            self._at_maintenance.clear()
        resources, end = allocation.resources, now + allocation.delay + length
        self.free -= resources
        self.idle -= job.nodes
        self.held[job.index] = hold = (end, job.index, resources)
        insort(self.running, hold)
        return end

    def release(self, job: Job, now: float = 0.0) -> None:
        hold, running = self.held.pop(job.index), self.running
        del running[bisect_left(running, hold)]
        self.free += hold[2]
        self.idle += job.nodes
        self.released.append(hold)
        self.changed = True
        if self.maintenance:
            self._at_maintenance.clear()

    def extend(self, job: Job, end: float) -> None:
        hold = self.held[job.index]
        self.running.remove(hold)
        self.held[job.index] = hold = (end, job.index, hold[2])
        insort(self.running, hold)
        self.changed = self.extended = True
        self._at_maintenance.clear()

    def take_over(self, other: "Allocator") -> None:
        """Carry on from another allocator of the same machine."""
        self.free, self.idle, self.down = other.free, other.idle, other.down
        self.running, self.held, self.maintenance = other.running, other.held, other.maintenance
        self.alter()

    def holding(
        self, holds: Iterable[Hold], down: Iterable[Outage], maintenance: list[Outage]
    ) -> Self:
        """A copy in a given state, of which to ask questions."""
        twin = copy(self)
        twin.running, twin.maintenance, twin._at_maintenance = list(holds), maintenance, {}
        twin.free = self.empty - sum(resources for _, _, resources in twin.running)
        twin.idle, twin.down = self.count(twin.free), 0
        Allocator.set_down(twin, down)
        return twin

    # Nodes out of service.

    def clear_until(self, time: float, free: int) -> int:
        """The part of some free resources that no maintenance needs before a time."""
        for outage in self.maintenance:
            if outage.start >= time:
                break
            free = self.common(free, self._left_at(outage.start))
        return free

    def drained_by(self, job: Job, now: float) -> float:
        """The start of the first maintenance that leaves the job no place now, or infinity."""
        free, latest = self.free, now + self.longest_delay + job.longest
        for outage in self.maintenance:
            if outage.start >= latest:
                break
            free = self.common(free, self._left_at(outage.start))
            if not self.fits(job, free, now, self.running):
                return outage.start
        return math.inf

    def _left_at(self, time: float) -> int:
        if time not in self._at_maintenance:
            left = self.free + sum(held for end, _, held in self.running if end <= time)
            for outage in self.maintenance:
                if outage.start <= time < outage.end:
                    left = self.without(left, self.resources_of(outage.nodes))
            self._at_maintenance[time] = left
        return self._at_maintenance[time]

    def may_requeue(self, index: int) -> bool:
        return True

    def nodes_of(self, index: int) -> int:
        """The set of nodes that a running job holds."""
        return self.held[index][2]

    def nodes_to_maintain(self, outage: Outage) -> int:
        return outage.nodes

    def set_down(self, outages: Iterable[Outage]) -> None:
        """These outages are now in progress, and no job is on their nodes."""
        running, down = [hold for hold in self.running if hold[1] != DOWN], 0
        # A node in two outages comes back with the later.
        for outage in sorted(outages, key=lambda outage: -outage.end):
            if nodes := outage.nodes & ~down:
                running.append((outage.end, DOWN, self.resources_of(nodes)))
                down |= nodes
        self.running[:] = sorted(running)
        self.free += self.resources_of(self.down) - self.resources_of(down)
        self.idle += self.down.bit_count() - down.bit_count()
        self.down = down
        self.alter()

    def out_of_service(self) -> int:
        return self.down.bit_count()

    def alter(self) -> None:
        self.changed = self.altered = True
        self._at_maintenance.clear()


class NodeSets(Allocator):
    """A machine on which it matters which nodes a job gets, so resources are sets of nodes."""

    counted = False

    def __init__(self, nodes: int) -> None:
        super().__init__(nodes, (1 << nodes) - 1)
        self.common, self.without = operator.and_, without
        self.count, self.resources_of = int.bit_count, int
