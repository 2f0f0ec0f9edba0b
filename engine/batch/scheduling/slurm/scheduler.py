"""Slurm's two passes: the main one, which goes by priority alone, and backfill."""

import math
from typing import cast

import numpy as np

from ....core.arrays import Ints
from ...allocators.shared.allocator import SharedNodes
from ...allocators.shared.arrays import PREEMPTOR, Access
from ...allocators.shared.planner import Planner
from ...kernel.state import State
from ...model import reasons
from ...model.pending import Pending
from .limited import Limited
from .preemption import victims
from .queue import Queue
from .timers import Timers

ALL = 2**31
BLOCKING = (Pending.RESOURCES, Pending.CLOSED)


class Slurm:
    """The site's own scheduler: its priorities, limits, main pass and backfill.

    With a `depth`, backfill is a textbook's instead: at every event, with exact times, and booking
    for only so many jobs of each partition.
    """

    def __init__(self, state: State, depth: float | None = None, by_priority: bool = True) -> None:
        self.allocator = allocator = cast(SharedNodes, state.allocator)
        layout = allocator.layout
        self.rules, self.depth = layout.site.scheduling, depth
        self.backfills = self.rules.backfill if depth is None else depth > 0
        self.planner = Planner(allocator)
        self.queue = Queue(allocator, self.planner, state, by_priority)
        self.limited = Limited(allocator)
        self.partition_of, self.component_of = self.queue.partition_of, layout.components.tolist()
        self._every = np.ones(len(self.partition_of), bool)
        self.arrays = layout.requests.column("array")
        self._preempts = bool(layout.preempts.any())
        self.has_arrays = bool((self.arrays >= 0).any())
        self.passed: dict[int, Pending] = {}  # the entries that the main pass tried in vain
        self._own: dict[int, Pending] = {}  # those of them that the last pass left at no limit
        self._failed: dict[int, tuple[object, Pending]] = {}  # by partition: its last such try
        skips = state.journal.skip_columns()  # of the scheduler before a branch
        noted = dict(zip(skips["entry"].tolist(), skips["reason"].tolist(), strict=True))
        self._noted = {entry: Pending(why) for entry, why in noted.items() if why}
        self.timers, self._beat = Timers(self.rules), math.inf

    def schedule(self, state: State) -> None:
        allocator, now = self.allocator, state.now
        allocator.keep_up(now)
        event = bool(state.arrivals) or allocator.changed
        if not (jobs := self.queue.jobs):
            self.timers.stop()
        elif allocator.release_times and self.depth is None:
            self.timers.after_end(state)
        if event:
            planning = any(why in BLOCKING and e in jobs for e, why in self.passed.items())
            for time in (*allocator.release_times, now):
                self.timers.hear(time, planning)
        allocator.release_times.clear()
        changed = self.queue.keep_up(state) or event
        if self.depth is None:
            if self._run_what_is_due(state, event, changed):
                self._note_limits(state)
        else:
            self.main_pass(state, ALL)
            if self.depth:
                self.backfill(state)
            self._note_limits(state)
        self._note_reasons(state)
        beat = self.queue.next_beat()
        if beat and beat != self._beat and state.running and len(self.queue) > 1:
            state.wake_at(beat)
            self._beat = beat

    def _run_what_is_due(self, state: State, event: bool, changed: bool) -> bool:
        """Returns whether any pass was."""
        timers = self.timers
        if changed:
            timers.set(state)
        event = timers.quick_is_due(state.now, event)
        if periodic := state.now >= timers.main:
            timers.main = math.inf
            self.main_pass(state, ALL)
        elif event and self.main_pass(state, self.rules.default_queue_depth):
            timers.main = math.inf  # it has seen the whole queue
        if backfills := timers.backfill_is_due(state.now):
            self.backfill(state)
            if state.started:
                timers.set(state)
        return event or periodic or backfills

    def main_pass(self, state: State, depth: int) -> bool:
        """Start jobs in order. One that must wait blocks its partition, and closes its nodes to
        any other. Returns whether the depth reached every job."""
        waiting = self._within_limits(self.queue.entries(state))
        tried = self._first(waiting, depth)
        blocked: list[int] = []
        passed, jobs, partition_of = {}, self.queue.jobs, self.partition_of
        full, starts = set[int](), 0  # those that this pass has put at a limit, by so many starts
        for entry in tried.tolist():
            if partition_of[entry] in blocked or entry not in jobs:
                continue
            why = Pending.LIMIT if entry in full else self._try_in_turn(state, entry, blocked)
            if why is None:
                if state.preempted:  # which makes room
                    full.clear()
                continue
            passed[entry] = why
            if why in BLOCKING:
                blocked.append(partition_of[entry])
                if self.queue.in_partition.keys() <= set(blocked):
                    break
            elif why is Pending.LIMIT and entry not in full and len(state.started) > starts:
                full = set(tried[self.limited.among(tried, beside=True)].tolist())
                starts = len(state.started)
        if len(tried) < len(waiting):  # the others keep their reasons
            passed = {
                e: w for e, w in self.passed.items() if partition_of[e] not in blocked
            } | passed
        self.passed = passed
        return len(tried) == len(waiting)

    def backfill(self, state: State) -> None:
        """Plan a start for each job in order, and start those that delay none before them."""
        rules, waiting = self.rules, self._within_limits(self.queue.entries(state))
        window, resolution = rules.bf_window, rules.bf_resolution
        if self.depth is None:
            waiting = self._to_depth(self._within_quotas(waiting))
        else:
            window, resolution = 1e15, 0
        for entries in self.planner.apart(waiting):
            depth = int(min(self.depth or ALL, ALL))
            self.planner.begin(entries.item(0), len(entries), state.now, window, resolution, depth)
            while len(entries):
                entries = self._to_next_start(state, entries)

    def _to_next_start(self, state: State, entries: Ints) -> Ints:
        """Returns those that are still to be tried."""
        allocator, queue = self.allocator, self.queue
        if state.started:
            entries = self._within_limits(entries[queue.present[entries]])
        places = self._first_tasks(entries)
        tried = entries if places is None else entries[places]
        books = self._every
        if allocator.rules.counts_nodes and len(tried):
            books = allocator.tally.reached(tried) == 0
        limits, kinds = queue.limits.take(tried), queue.kinds.take(tried)
        at, last, access = self.planner.next_start(tried, limits, kinds, books)
        if at < 0:
            return entries[:0]
        preempted = len(state.preempted)
        self.start(state, tried.item(at), access, reasons.BACKFILLED)
        if len(state.preempted) > preempted:
            self.planner.forget()
        if places is not None:
            return entries[places[at] + 1 :]
        return entries[at + 1 : None if self._preempts else last + 1]  # preempting makes room

    def start(self, state: State, entry: int, access: Access, why: int) -> Pending | None:
        """Start a job, preempting others if it must. Or else, say why not."""
        allocator, job = self.allocator, self.queue.jobs[entry]
        if state.started and allocator.tally.any and self._limited(entry, beside=True):
            return Pending.LIMIT
        found, preempted = allocator.place(entry, access), list[int]()
        if found is Pending.RESOURCES and self._could_preempt(entry, access):
            spared = {each.index for each, _, _ in state.started}
            preempted, found = victims(allocator, entry, access, spared) or ([], found)
        if isinstance(found, Pending):
            return Pending.LIMIT if allocator.rules.counts_nodes and self._limited(entry) else found
        if not (allowed := allocator.within_limits(found, access)):
            return Pending.LIMIT
        self.queue.remove(entry)
        if job:  # how long the others would have run is not known, so they only leave
            for index in preempted if allowed is found else ():
                held = allocator.holdings[index].entry
                requeues = allocator.layout.modes[allocator.layout.ranks[held]] == "requeue"
                state.preempt(index, job, requeues)
            state.start(job, allowed, why, allocator.hosts(allowed))
        return None

    def _could_preempt(self, entry: int, access: Access) -> bool:
        layout = self.allocator.layout
        return layout.shapes.item(layout.shape_of.item(entry), PREEMPTOR) >= 0 and not isinstance(
            self.allocator.place(entry, access, evict=True), Pending
        )

    def _try_in_turn(self, state: State, entry: int, blocked: list[int]) -> Pending | None:
        """A job that did not fit is not tried again until something has changed for it."""
        allocator, partition = self.allocator, self.partition_of[entry]
        component = self.component_of[partition]
        near = [each for each in blocked if self.component_of[each] == component]
        until = state.now + self.queue.limits.item(entry)
        attempt = (entry, allocator.freed[component], near, allocator.reservations_by(until))
        last = self._failed.get(partition)
        if last and last[0] == attempt and not (allocator.tally.any and self._limited(entry)):
            return last[1]
        access = allocator.access(entry, until)
        if near:
            access = access._replace(closed=access.closed.copy())
            access.closed[np.concatenate([allocator.layout.members[each] for each in near])] = True
        why = self.start(state, entry, access, reasons.IN_TURN)
        # A job that has only just started is not preempted, but may be at the next pass.
        if why in BLOCKING and not (state.started and self._preempts):
            self._failed[partition] = (attempt, why)
        return why

    def _limited(self, entry: int, beside: bool = False) -> bool:
        return bool(self.allocator.tally.reached(np.array([entry]), beside).item())

    def _within_limits(self, entries: Ints) -> Ints:
        if not self.allocator.tally.any:
            return entries
        return entries[~self.limited.among(entries, beside=True)]

    def _first(self, entries: Ints, depth: int) -> Ints:
        """The waiting tasks of an array count as one job."""
        if len(entries) <= depth or not self.has_arrays:
            return entries[:depth]
        arrays = self.arrays[entries]
        counts = np.append(True, (arrays[1:] != arrays[:-1]) | (arrays[1:] < 0))
        return entries[np.cumsum(counts) <= depth]

    def _within_quotas(self, entries: Ints) -> Ints:
        requests = self.allocator.layout.requests
        for name, most in (
            ("user", self.rules.bf_max_job_user),
            ("partition", self.rules.bf_max_job_part),
        ):
            if 0 < most < len(entries):
                entries = entries[_turns(requests.column(name)[entries]) < most]
        return entries

    def _first_tasks(self, entries: Ints) -> Ints | None:
        """The places of the entries that backfill tries, unless that is all of every array."""
        most = max(self.rules.bf_max_job_array_resv, 1)
        if not self.has_arrays or len(entries) <= most or self.depth is not None:
            return None
        arrays = self.arrays[entries]
        return np.flatnonzero((arrays < 0) | (_turns(arrays) < most))

    def _to_depth(self, entries: Ints) -> Ints:
        most = self.rules.bf_max_job_test
        if len(entries) <= most or (places := self._first_tasks(entries)) is None:
            return entries[:most]
        return entries[: places[most]] if len(places) > most else entries

    def _note_limits(self, state: State) -> None:
        """Only after a pass, as in squeue: what an end frees is not seen until then."""
        self._own = self.passed
        if self.allocator.tally.any:
            self.limited.note(state)
            entries = np.fromiter(self.passed, np.int64, len(self.passed))
            over = set(entries[self.limited.among(entries)].tolist())
            self._own = {e: why for e, why in self.passed.items() if e not in over}
            # The journal's headroom tells when a limit ends, so the entry must not keep it.
            self.passed = {
                e: why for e, why in self.passed.items() if why != Pending.LIMIT or e not in over
            }

    def _note_reasons(self, state: State) -> None:
        jobs = self.queue.jobs
        if self._own == self._noted and self._own.keys() <= jobs.keys():
            return
        now = {entry: why for entry, why in self._own.items() if entry in jobs}
        for entry in self._noted.keys() - now.keys():
            state.skip(entry, Pending.PRIORITY)
        for entry, why in now.items() - self._noted.items():
            state.skip(entry, why)
        self._noted = now


def _turns(groups: Ints) -> Ints:
    """For each, how many before it are of the same group."""
    order = np.argsort(groups, kind="stable")
    turns = np.empty(len(groups), np.int64)
    turns[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return turns
