"""Backfilling, to any depth: FCFS reserves for no job, EASY for one, conservative for all."""

import math
from collections.abc import Iterable, Iterator
from operator import attrgetter

from ..allocators.plan import Plan
from ..allocators.shadow import Shadow
from ..allocators.timetable import Timetable
from ..kernel.state import LONG_QUEUE, State
from ..model import reasons
from ..model.job import Job
from .backlog import Backlog

_ESTIMATE = attrgetter("estimate")


class Backfill:
    """Reserve for the first `depth` jobs that cannot start. Others overtake if that delays none."""

    def __init__(self, depth: float, backfill_order: str = "queue") -> None:
        self.depth = depth
        self.shortest_first = backfill_order == "shortest"
        self.fickle = False  # whether a job that was refused may pass, though nothing came free
        self.plan: Plan | None = None
        self.backlog: Backlog | None = None

    def schedule(self, state: State) -> None:
        queue, allocator, depth = state.queue, state.allocator, self.depth
        plan = self.plan or self.first_plan(state)
        booked, changed = plan.booked, plan.update(allocator, state.now)

        # Reservations move up if nodes came free, and jobs whose time has come start.
        if booked:
            if depth > 1 or queue[0] not in booked:
                changed |= self.withdraw_overtaken(state, plan)
            if changed and booked:
                self.move_up(state, plan)

        # Jobs start in the order of the queue, and those that cannot get a reservation.
        place = 0
        while len(booked) < depth and len(booked) < len(queue):
            if queue[place] in booked or not self.start_or_reserve(state, plan, queue[place]):
                place += 1
            changed = True

        # Any other job may start now, if that delays no reservation.
        if self.backlog or (len(queue) > LONG_QUEUE and 0 < depth < len(queue)):
            self.backlog = Backlog.kept_up(self.backlog, state, self.shortest_first)
        if allocator.idle and len(queue) > len(booked):
            plan.firm = queue[0] in state.promoted
            # If nothing came free, no job that was refused can fit.
            lone = depth and not changed and len(state.arrivals) < 2 and not self.fickle
            for job in state.arrivals if lone else self.candidates(state, plan):
                if job.nodes <= allocator.idle and (found := plan.squeeze_in(job)):
                    state.start(job, *found)
                elif not depth:
                    break  # with no reservation to protect it, the head may not be overtaken
        if depth > 1 and (due := plan.next_due()):
            state.wake_at(due)

    def first_plan(self, state: State) -> Plan:
        self.plan = (Timetable if self.depth > 1 else Shadow)(state.allocator)
        return self.plan

    def start_or_reserve(self, state: State, plan: Plan, job: Job) -> bool:
        """Returns whether the job started."""
        time, allocation = plan.book(job)
        if time is None:
            state.start(job, allocation, reasons.FILLS_GAP)
        elif job.index in state.reservations:
            state.reserve(job, time, allocation)
        else:
            state.reserve(job, time, allocation, self.obstacle(state, job))
        return time is None

    def move_up(self, state: State, plan: Plan) -> None:
        """Each reserved job in turn takes an earlier gap, if there is one. None is delayed."""
        for job in plan.in_turn(state.queue, state):
            self.start_or_reserve(state, plan, job)

    def withdraw_overtaken(self, state: State, plan: Plan) -> bool:
        """A job loses its reservation if the queue order puts it beyond the depth."""
        if self.depth >= len(state.queue):
            return False
        first, overtaken = state.queue[: int(self.depth)], False
        for job in tuple(plan.booked):
            if job not in first:
                plan.cancel(job)
                state.withdraw(job)
                overtaken = True
        return overtaken

    def obstacle(self, state: State, job: Job) -> int:
        """Why the job cannot start."""
        allocator = state.allocator
        if self.depth > 1:
            return reasons.RESERVE_BEHIND
        if job.nodes > allocator.idle:
            return reasons.RESERVE_FULL
        if allocator.maintenance and allocator.fits(job, allocator.free, state.now, ()):
            return reasons.RESERVE_DRAIN
        return reasons.RESERVE_IO if job.io else reasons.RESERVE_ANYWAY

    def candidates(self, state: State, plan: Plan) -> Iterable[Job]:
        """The jobs that are worth trying, in the order in which to try them."""
        if not self.depth:
            return _heads(state.queue)
        if self.backlog:
            return self.backlog.candidates(state, plan)
        found = plan.hopefuls(state.queue)
        return sorted(found, key=_ESTIMATE) if self.shortest_first else found


def _heads(queue: list[Job]) -> Iterator[Job]:
    while queue:
        yield queue[0]


class Fcfs(Backfill):
    """Start jobs from the head of the queue while they fit. Nobody overtakes."""

    def __init__(self) -> None:
        super().__init__(0)


class Easy(Backfill):
    """Reserve for the head of the queue, and let jobs overtake if they will not delay it.

    Lifka (1995). On a mesh or torus the reservation is for particular nodes.
    """

    def __init__(self, backfill_order: str) -> None:
        super().__init__(1, backfill_order)


class Conservative(Backfill):
    """Reserve for every job as it arrives. A job overtakes only if it delays nobody.

    Mu'alem and Feitelson (2001). The queue order decides who moves up first.
    """

    _replans = True

    def __init__(self) -> None:
        super().__init__(math.inf)
