"""An index of a long queue, so that a backfilling pass need not look at every waiting job.

Jobs that ask for the same nodes and I/O nodes share a *lane*. Where one of them finds no place,
none does, so a refusal skips the rest of its lane, or all that would end too late.
"""

from bisect import bisect_right, insort
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from operator import attrgetter
from random import Random
from typing import Any

from ..allocators.plan import Plan
from ..kernel.state import LONG_QUEUE, State
from ..model.job import Job, Need, Request
from . import treap
from .treap import Entry, Key

_NODES = attrgetter("nodes")


@dataclass(slots=True, eq=False)
class Lane:
    nodes: int
    io: Need | None
    tree: Entry


class Backlog:
    """A job that has started stays in the index until a search comes upon it. So does the old
    entry of one that was promoted."""

    def __init__(self, rank: Callable[[Job], Any], shortest_first: bool) -> None:
        self._rank, self._shortest_first = rank, shortest_first
        self._lanes: dict[Request, Lane] = {}
        self._by_size: list[Lane] = []
        self._heights = Random(0)
        self._requeued: dict[int, Job] = {}  # each is a new object with the old index
        self._newest = -1
        self._step = 0  # it has the promotions before this one
        self._parked: list[Entry] = []  # too long to start before the maintenance is over

    @staticmethod
    def kept_up(backlog: "Backlog | None", state: State, shortest_first: bool) -> "Backlog | None":
        """An index of the queue while that is long, if jobs keep their places in it."""
        if state.rank is None or len(state.queue) < LONG_QUEUE // 4:
            return None
        if backlog:
            backlog._add(state.arrivals)
            if state.promoted:
                backlog._add(state.promoted_since(backlog._step))
            if backlog._parked and state.allocator.altered:
                parked, backlog._parked = backlog._parked, []
                backlog._add(e.job for e in parked if not backlog._is_outdated(e, state))
        else:
            backlog = Backlog(state.rank, shortest_first)
            backlog._add(state.queue)
        if state.promoted:
            backlog._step = state.journal.steps
        return backlog

    def _is_outdated(self, entry: Entry, state: State) -> bool:
        job = entry.job
        if state.gone[job.index] or self._requeued.get(job.index, job) is not job:
            return True
        return job in state.promoted and entry.key[1] != self._rank(job)

    def _add(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            if job.index <= self._newest:
                self._requeued[job.index] = job
            self._newest = max(self._newest, job.index)
            height = self._heights.random()
            key = (self._shortest_first and job.estimate, self._rank(job), height)
            entry = Entry(key, job, job.estimate, job.estimate, height)
            if lane := self._lanes.get((job.nodes, job.io)):
                lane.tree = treap.insert(lane.tree, entry)
            else:
                self._lanes[job.nodes, job.io] = lane = Lane(job.nodes, job.io, entry)
                insort(self._by_size, lane, key=_NODES)

    def candidates(self, state: State, plan: Plan) -> Iterator[Job]:
        """The waiting jobs in order, less those that cannot start. Try each before the next."""
        firsts = self._firsts(state, plan, self._by_size, ())
        # A start only takes nodes, so it gives no other lane a candidate.
        hopeful = sorted([lane for _, _, lane in firsts], key=_NODES)
        while firsts:
            key, entry, lane = heappop(firsts)
            job = entry.job
            parks = state.allocator.maintenance and self._parks(entry, state)
            if parks or self._is_outdated(entry, state):
                if not self._drop(entry, lane):
                    hopeful.remove(lane)
                    continue
                [deadline] = plan.deadlines([lane.nodes])
            else:
                if job not in plan.booked:
                    yield job
                if state.gone[job.index]:
                    if not self._drop(entry, lane):
                        hopeful.remove(lane)
                    firsts = self._firsts(state, plan, hopeful, key)
                    continue
                deadline = plan.deadline_after(job)
            if later := treap.first(lane.tree, key, state.now, deadline):
                heappush(firsts, (later.key, later, lane))

    def _parks(self, entry: Entry, state: State) -> bool:
        """Set a job aside if the next maintenance alone keeps it from starting."""
        job, outage = entry.job, state.allocator.maintenance[0]
        left = state.allocator.nodes - outage.nodes.bit_count()
        if blocked := job.nodes > left and state.now + job.longest > outage.start:
            self._parked.append(entry)
        return blocked

    def _firsts(
        self, state: State, plan: Plan, lanes: list[Lane], after: Key
    ) -> list[tuple[Key, Entry, Lane]]:
        """A heap of the next candidate in each lane, judged without a search for a place."""
        now, found = state.now, []
        lanes = lanes[: bisect_right(lanes, state.allocator.idle, key=_NODES)]
        deadlines = plan.deadlines([lane.nodes for lane in lanes])
        for lane, deadline in zip(lanes, deadlines, strict=True):
            if now + lane.tree.shortest <= deadline and (
                entry := treap.first(lane.tree, after, now, deadline)
            ):
                found.append((entry.key, entry, lane))
        heapify(found)
        return found

    def _drop(self, entry: Entry, lane: Lane) -> bool:
        """Whether the lane has other entries."""
        if rest := treap.remove(lane.tree, entry):
            lane.tree = rest
        else:
            del self._lanes[lane.nodes, lane.io]
            self._by_size.remove(lane)
        return rest is not None
