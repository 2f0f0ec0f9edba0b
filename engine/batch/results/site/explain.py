"""Why a site's job is where it is: Slurm's name for the reason, and a plain sentence."""

from functools import cached_property

import numpy as np

from ....core.arrays import Ints
from ....core.lab import Explanation
from ....core.ranges import Pairs
from ....core.units import count, listing, plural
from ...allocators.shared import arrays as a
from ...model import reasons
from ...model.job import Allocation
from ...model.pending import CAUSE_OF, Pending
from ...model.requests import CPU, MEMORY
from ...on_site.members import ALL_NODES
from ...scheduling import POLICIES
from ..waits.explain import Moment
from .history import SiteHistory
from .words import HOLDS, limit_in_words, reason_for, request_in_words


class SiteMoment(Moment):
    history: SiteHistory

    def __init__(self, history: SiteHistory, step: int, now: float | None = None) -> None:
        super().__init__(history, step, now)
        self.allocator = history.nodes_at(step, self.now)
        self.layout = self.allocator.layout

    def queue(self, most: int) -> list[tuple[int, Explanation]]:
        """Those that are eligible in order of priority, and then those that are held."""
        rows, jobs = self.history.queue(self.step, self.now)[:most], self.history.owners
        found = [(jobs.item(row), self._in_queue(row)) for row in rows]
        held = list(self._holds.items())[: most - len(found)]
        return found + [(job, self._why_held(step)) for job, step in held]

    def explain(self, job: int) -> Explanation:
        if job in self._holds:
            return self._why_held(self._holds[job])
        return super().explain(job)

    def factors(self, job: int) -> dict[str, float]:
        """What a waiting job's priority is made of. Empty if the queue does not go by that."""
        rows = [row for row in self.history.waiting(self.step) if self.history.owners[row] == job]
        if not rows or self.history.settings(self.now).order != "fifo":
            return {}
        return self.history.factors(rows[0], self.now)

    @cached_property
    def _holds(self) -> dict[int, int]:
        return self.history.holds(self.step)

    def _why_held(self, step: int) -> Explanation:
        run = self.history.whole
        why, job = (run.events[name].iat[step] for name in ("reason", "job"))
        if why == reasons.DEPENDS:
            other = self.history.awaited(job, self.step, self.now)
            text = "Its dependency is settled later in this same instant."
            if other is not None:
                text = f"Job {self._ids[job]} is held by a dependency, on job {self._ids[other]}."
            return Explanation("held", text, reason=HOLDS[why])
        if why == reasons.SPLIT:
            return Explanation("held", run.describe(step))
        reserved = (
            self.history.requests.column("reservation")[self.history.requests.of(job)[0]] >= 0
        )
        usual = "Reservation" if reserved and why == reasons.BEGINS else "BeginTime"
        return Explanation("held", run.describe(step), reason=HOLDS.get(why, usual))

    @cached_property
    def _passed(self) -> dict[int, Pending]:
        """Less those that have since left the queue."""
        requests, history = self.history.requests, self.history
        waiting = set(history.owners[history.waiting(self.step)].tolist())
        passed = history.passed_over(self.step, self.now).items()
        return {
            e: why for e, why in passed if (job := requests.column("job")[e]) < 0 or job in waiting
        }

    def _why_waiting(self, row: int) -> Explanation:
        history, allocator = self.history, self.allocator
        leaves, entry = history.left_queue[row], history.entry(row, self.now)
        if leaves < len(history.step_times) and history.step_times[leaves] == self.now:
            return Explanation("starting", "Leaves the queue later in this same instant.")
        shape = self.layout.shapes[self.layout.shape_of[entry]]
        partition = self.layout.site.partitions[shape[a.PARTITION]].name
        where = f" in {partition}" * (partition != ALL_NODES)
        need = f"Needs {request_in_words(shape, history.requests.gpu_types)}{where}."
        margin = history.wake_margin(self.layout.members[shape[a.PARTITION]], self.step, self.now)
        access = allocator.access(entry, self.now + history.column("limit").item(row) + margin)
        found = allocator.place(entry, access)

        over = allocator.tally.reached(np.array([entry])).item() if allocator.tally.any else 0
        if isinstance(found, Allocation):
            over = 0 if allocator.within_limits(found, access) else allocator.exceeded(found)
        if over:
            limit = allocator.rules.counted[over]
            text = f"{need} {limit_in_words(limit, allocator.tally.used[over])}"
            return Explanation("limit", text, reason=reason_for(limit))

        fits, own = isinstance(found, Allocation), self._passed.get(entry, Pending.PRIORITY)
        state, nodes = ("It fits now.", ()) if fits else self._shortage(entry, shape, access)
        shown = (nodes, "Nodes that could take it now") if nodes else ((), "")
        if own not in (Pending.PRIORITY, Pending.LIMIT):
            ahead = self._blocker(entry, same=False) if fits else ""
            if ahead:
                state = f"It fits, but {ahead} of another partition waits for the same nodes."
            elif fits:
                state = "It fits now, and waits for the next pass."
            name = "ReqNodeNotAvail" if own == Pending.UNAVAILABLE else "Resources"
            return Explanation(CAUSE_OF[own], f"{need} {state}", *shown, reason=name)
        if not (ahead := self._blocker(entry, same=True)):
            rest = "The scheduler has not come to it yet."
            if not POLICIES.is_built_in(history.settings(self.now).policy):
                rest = "The policy did not start it."
            return Explanation("order", f"{need} {state} {rest}", *shown, reason="None")
        backfills = (
            history.settings(self.now).policy != "fcfs" and self.layout.site.scheduling.backfill
        )
        if fits:
            state = "It fits, but " + (
                "backfill has not started it." if backfills else "may not overtake."
            )
        text = f"{need} At the last pass it was behind {ahead}. {state}"
        return Explanation("priority", text, *shown, reason="Priority")

    def _blocker(self, entry: int, same: bool) -> str:
        """The job that blocks this entry's partition, or another with some of its nodes."""
        partitions, pool = self.history.requests.column("partition"), self.layout.pool(entry)
        for other, why in self._passed.items():
            blocks = why in (Pending.RESOURCES, Pending.CLOSED) and other != entry
            if (
                blocks
                and (partitions[other] == partitions[entry]) == same
                and np.isin(pool, self.layout.members[partitions[other]]).any()
            ):
                job = self.history.requests.column("job")[other]
                return f"job {self._ids[job]}" if job >= 0 else "a job that was later cancelled"
        return ""

    def _shortage(self, entry: int, shape: Ints, access: a.Access) -> tuple[str, Pairs]:
        """What keeps each of its nodes from taking a part of it: the first thing that applies."""
        allocator, pool = self.allocator, self.layout.pool(entry)
        free, capacity = allocator.tables.free[pool], self.history.requests.capacity[pool]
        closed, reserved = access.closed, access.booked[pool]
        ahead = pool[reserved & ~closed[pool]]
        starts = (
            e.start
            for e in allocator.of_others(shape.item(a.RESERVATION), allocator.reservations)
            if len(ahead) and allocator.flags(e.nodes)[ahead].any()
        )
        soonest = max(next(starts, np.inf), self.now)
        too_soon = f"reserved too soon (from {self.run.when(soonest)})" if soonest < np.inf else ""
        whole = "in use" if shape[a.EXCLUSIVE] else "short of CPUs"
        obstacles = {
            "down or reserved": closed[pool],
            too_soon: reserved,
            whole: free[:, CPU] < (capacity[:, CPU] if shape[a.EXCLUSIVE] else shape[a.LEAST]),
            "short of GPUs": free[:, shape[a.GPU_COLUMN]] < shape[a.GPUS],
            "short of memory": free[:, MEMORY]
            < shape[a.PER_NODE] + shape[a.LEAST] * shape[a.PER_CPU],
        }
        left, parts = np.ones(len(pool), bool), []
        for words, applies in obstacles.items():
            if number := int((left & applies).sum()):
                parts.append(f"{count(number)} {'is' if number == 1 else 'are'} {words}")
            left &= ~applies
        if number := int(left.sum()):
            few = "too little free between them" if number >= shape[a.MIN_NODES] else "room"
            if number > 1 and shape[a.RULE] != a.RUNS and self.layout.by_fabric(pool[left])[1:]:
                few = "too little free under any one top switch"
            parts.append(f"{count(number)} {'has' if number == 1 else 'have'} {few}")
        firsts = self.history.requests.first_cpus
        ranges = tuple(
            zip(firsts[pool[left]].tolist(), firsts[pool[left] + 1].tolist(), strict=True)
        )
        return f"Of {plural(len(pool), 'node')} open to it, {listing(parts)}.", ranges
