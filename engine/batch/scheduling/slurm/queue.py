"""The entries that are eligible, in the order in which the scheduler tries them."""

from array import array
from bisect import bisect_left, insort
from collections import Counter
from heapq import heappop, heappush

import numpy as np

from ....core.arrays import Ints
from ...allocators.shared.allocator import SharedNodes
from ...allocators.shared.planner import Planner
from ...kernel.state import State
from ...model.job import Job
from .priority import ENTRY, Priorities, in_order


class Queue:
    """With the log's jobs that were cancelled while they waited, since they held others up."""

    def __init__(
        self, allocator: SharedNodes, planner: Planner, state: State, by_priority: bool
    ) -> None:
        self._by_priority = by_priority  # or else in the order of the state's queue
        self._allocator, requests = allocator, allocator.layout.requests
        self.priorities = Priorities(allocator.layout, allocator.rules)
        self.jobs: dict[int, Job | None] = {}  # by entry; None for one that is to be cancelled
        self.partition_of: list[int] = requests.column("partition").tolist()
        self.in_partition = Counter[int]()  # how many wait in each that has any
        self.limits = requests.entries["limit"].to_numpy(copy=True)
        self.kinds, self.present = (
            np.zeros(len(self.limits), np.int64),
            np.zeros(len(self.limits), bool),
        )
        self._planner, self._since = planner, np.zeros(len(self.limits))
        self._keys, self._key_of = array("q"), dict[int, int]()
        self._submitted = requests.entries["submit"].to_numpy(copy=True)
        self._promoted = np.full(len(self.limits), np.inf)  # by entry: at which step
        self._step = 0  # it has the promotions before this one
        self._moved = False  # whether some job was submitted at another time than in the log
        self._beat, self._shares = -np.inf, np.zeros(len(allocator.layout.site.associations))
        doomed = requests.entries[(requests.entries["cancelled"] > state.now) & by_priority]
        self._coming = doomed[["submit", "cancelled"]].reset_index().to_numpy()[::-1].tolist()
        self._leaving: list[tuple[float, int]] = []
        self._joining = [job for job in state.queue if job not in state.arrivals]

    def __len__(self) -> int:
        return len(self._keys)

    def entries(self, state: State) -> Ints:
        if self._by_priority:
            ranked = self._ranked()
            if state.promoted:
                return ranked[np.argsort(self._promoted[ranked], kind="stable")]
            return ranked
        own = [entry for job in state.queue for entry in self._allocator.entries(job.index)]
        return np.array(own, np.int64)

    def _ranked(self) -> Ints:
        keys = np.array(self._keys)  # a view that outlived this call would keep it from growing
        entries: Ints = keys & ENTRY
        return entries[in_order(keys, self._submitted[entries])] if self._moved else entries

    def keep_up(self, state: State) -> bool:
        """Returns whether anything changed."""
        allocator, now, new = self._allocator, state.now, []
        changed, always = self._reorder(now), self.priorities.weights.accrue_always
        for job in self._joining + state.arrivals:
            for entry in allocator.entries(job.index):
                self.jobs[entry], self.limits[entry], self._since[entry] = (
                    job,
                    job.limit,
                    job.submit if always else state.since[job.index],
                )
                if job.turn != job.index:
                    self._submitted[entry], self._moved = job.submit, True
                new.append(entry)
        self._joining = []
        if state.promoted:
            for job in state.promoted_since(self._step):
                self._promoted[allocator.entries(job.index)], changed = state.promoted[job], True
            self._step = state.journal.steps
        while self._coming and self._coming[-1][1] <= now:
            entry, submit, cancelled = self._coming.pop()
            if cancelled > now and not allocator.refusal_of(entry := int(entry)):
                self.jobs[entry], self._since[entry] = None, submit
                heappush(self._leaving, (cancelled, entry))
                state.wake_at(cancelled)
                new.append(entry)
        if new:
            for key in self._keys_of(np.array(new, np.int64)).tolist():
                entry = key & ENTRY
                self._key_of[entry], self.present[entry] = key, True
                self.kinds[entry] = self._planner.kind(entry, self.limits.item(entry))
                self.in_partition[self.partition_of[entry]] += 1
                insort(self._keys, key)
        while self._leaving and self._leaving[0][0] <= now:
            if (entry := heappop(self._leaving)[1]) in self.jobs:
                self.remove(entry)
                changed = True
        return changed or bool(new)

    def remove(self, entry: int) -> None:
        """With the other entries of its job."""
        job = self.jobs[entry]
        for each in self._allocator.entries(job.index) if job else [entry]:
            del self.jobs[each]
            self._promoted[each] = np.inf
            self.present[each], partition = False, self.partition_of[each]
            if left := self.in_partition.pop(partition) - 1:
                self.in_partition[partition] = left
            del self._keys[bisect_left(self._keys, self._key_of.pop(each))]

    def next_beat(self) -> float | None:
        """When priorities next change, if they do."""
        usage = self._allocator.usage
        weights = self.priorities.weights
        return (
            usage.beat + weights.calc_period
            if usage and (weights.age or weights.fairshare)
            else None
        )

    def _reorder(self, now: float) -> bool:
        if not (usage := self._allocator.usage):
            return False
        usage.keep_up(now)
        if usage.beat == self._beat:
            return False
        self._beat = usage.beat
        if self.priorities.weights.fairshare:
            self._shares = self.priorities.tree.factors(usage.at_beat)
        before = self._ranked()
        keys = np.sort(self._keys_of(before))
        self._keys = array("q", keys.tobytes())
        self._key_of = dict(zip((keys & ENTRY).tolist(), keys.tolist(), strict=True))
        return bool((before != self._ranked()).any())

    def _keys_of(self, entries: Ints) -> Ints:
        return self.priorities.keys(entries, self._since[entries], self._beat, self._shares)
