"""The free resources of a site: CPUs, memory and GPUs on each node, and its limits' headroom."""

import operator
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import Floats, Ints
from ....core.errors import InputError
from ...model.calendar import Event, Outage
from ...model.job import Allocation, Job
from ...model.pending import Pending
from ...model.requests import CPU
from ...topology.grid import flags_of, mask_of
from ..base import Allocator, Planned, Refusal
from . import arrays as a
from . import selection
from .kernels import WORTH_COMPILING, Kernels, kernels
from .limits import BILLING, Rules, Tally
from .refusals import Refusals
from .tables import Layout
from .usage import Usage

_WHY = {
    selection.BUSY: Pending.RESOURCES,
    selection.UNAVAILABLE: Pending.UNAVAILABLE,
    selection.CLOSED: Pending.CLOSED,
}


class Holding(NamedTuple):
    entry: int
    taken: Ints  # a row for each node: its number, and then its resources
    amounts: Floats
    end: float


class SharedNodes(Allocator):
    """Its `nodes`, `free` and `idle` count CPUs, which are the rows of the Gantt chart."""

    counted = True

    def __init__(self, layout: Layout, reservations: Sequence[Event], usage: Usage | None) -> None:
        requests = layout.requests
        super().__init__(cpus := int(requests.first_cpus[-1]), cpus)
        self.common, self.without, self.count = min, operator.sub, int
        self.layout, self.usage, self.rules = layout, usage, Rules(layout)
        self.tally = Tally(self.rules, layout.shape_of)
        self.tables, self._empty = layout.empty(), layout.empty()
        self.closed, self._none = np.zeros((2, len(layout.present)), bool)
        self.reservations = list(reservations)  # still to end, soonest first
        self.ends = array("d"), array("q")  # for `arrays.Waiting`
        self.holdings: dict[int, Holding] = {}  # by job index
        self.freed = [0] * len(layout.words)  # by component: how often resources came free
        self.release_times: list[float] = []  # the scheduler takes these out
        self.compiled = len(requests.entries) * len(layout.present) >= WORTH_COMPILING
        self._refusals = Refusals(layout, self.rules)
        self._every_reservation, self._lapses = reservations, -np.inf
        self._booked: dict[tuple[int, int], NDArray[np.bool_]] = {}
        self._partition, self._association = map(requests.column, ("partition", "association"))
        factors = np.array([qos.usage_factor for qos in layout.site.qos])
        self._usage_factor = factors[requests.column("qos")]

    @property
    def kernels(self) -> Kernels:
        return kernels(self.compiled)

    # Where a job fits.

    def entries(self, job: int) -> list[int]:
        """Those in which it could ever run."""
        of = self.layout.requests.of(job)
        return [entry for entry in of if not self.refusal_of(entry)] if len(of) > 1 else list(of)

    def component_of(self, entry: int) -> int:
        return int(self.layout.components.item(self._partition.item(entry)))

    def refusal_of(self, entry: int) -> Refusal | None:
        return self._refusals.of(entry, self._place_alone)

    def refusal(self, job: Job) -> Refusal | None:
        found = [self.refusal_of(entry) for entry in self.layout.requests.of(job.index)]
        return found[0] if all(found) else None

    def _place_alone(self, shape: int) -> Ints | None:
        count = self.kernels.place(self._empty, self._none, self._none, shape, False)
        return self._empty.taken[:count].copy() if count > 0 else None

    def keep_up(self, now: float) -> None:
        if now >= self._lapses:
            self.look_ahead(now)

    def look_ahead(self, now: float) -> None:
        self.reservations = [event for event in self._every_reservation if event.end > now]
        self._lapses = min((event.end for event in self.reservations), default=np.inf)
        self._booked.clear()

    def flags(self, nodes: int) -> NDArray[np.bool_]:
        """A set of nodes, as a flag for each."""
        return flags_of(nodes, len(self.closed)).view(bool)

    def reservations_by(self, time: float) -> int:
        """How many begin before it."""
        return bisect_left(self.reservations, (time,))

    def of_others(self, own: int, events: Iterable[Event]) -> Iterable[Event]:
        """Without the periods of a job's own reservation, which are all those of its name."""
        if own < 0:
            return events
        listed = self.layout.site.reservations
        name = listed[own].name
        return (e for e in events if e.reservation < 0 or listed[e.reservation].name != name)

    def access(self, entry: int, until: float) -> a.Access:
        """For a job that would start now: others' reservations before then keep it off nodes."""
        if not (met := self.reservations_by(until)):
            return a.Access(self.closed, self._none)
        own = self.layout.requests.column("reservation").item(entry)
        if (met, own) not in self._booked:
            others = (event.nodes for event in self.of_others(own, self.reservations[:met]))
            self._booked[met, own] = self.flags(reduce(operator.or_, others, 0))
        return a.Access(self.closed, self._booked[met, own])

    def planned(self, entries: Ints, limits: Floats) -> Floats:
        """How long backfill allows for entries with these time limits."""
        return limits

    def place(self, entry: int, access: a.Access, evict: bool = False) -> Allocation | Pending:
        """Nodes for an entry now, or why there are none."""
        if favoured := self.tally.nodes_counted(entry):
            self.tables.work[a.FAVOURED, favoured] = 1
        count = self.kernels.place(self.tables, *access, self.layout.shape_of.item(entry), evict)
        if favoured:
            self.tables.work[a.FAVOURED, favoured] = 0
        if count <= 0:
            return _WHY[count]
        taken = self.tables.taken[:count]
        cpus = taken.item(0, 1 + CPU) if count == 1 else int(taken[:, 1 + CPU].sum())
        return Allocation(cpus, entry=entry, shares=taken.tobytes())

    def within_limits(self, found: Allocation, access: a.Access) -> Allocation | None:
        """Under a limit on nodes, a job may still fit on those that are already counted."""
        if not (over := self.exceeded(found)):
            return found
        if not (counted := self.tally.nodes_under(over)):
            return None
        closed = ~self._none
        closed[counted] = access.closed[counted]
        again = self.place(found.entry, access._replace(closed=closed))
        return None if isinstance(again, Pending) or self.exceeded(again) else again

    def exceeded(self, found: Allocation) -> int:
        if not self.tally.any:
            return 0
        taken = self.taken(found)
        amounts = self.rules.amounts(self._partition.item(found.entry), taken)
        return self.tally.exceeded(found.entry, taken, amounts)

    def taken(self, allocation: Allocation) -> Ints:
        return np.frombuffer(allocation.shares, np.int64).reshape(-1, self.tables.taken.shape[1])

    def hosts(self, allocation: Allocation) -> int:
        return len(allocation.shares) // int(self.tables.taken.strides[0])

    def fit_now(self, job: Job, now: float, within: int | None = None) -> Allocation | None:
        self.keep_up(now)
        for entry in self.entries(job.index):
            found = self.place(entry, access := self.access(entry, now + job.limit))
            if not isinstance(found, Pending) and (allowed := self.within_limits(found, access)):
                return allowed
        return None

    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        raise not_one_number()

    def shadow(
        self, job: Job, now: float, free: int, running: Planned, kept: Allocation | None
    ) -> tuple[float, Allocation, int]:
        raise not_one_number()

    @contextmanager
    def lifting(self) -> Iterator[list[int]]:
        """Jobs that `lift` adds to this list are off their nodes until the block ends."""
        lifted: list[int] = []
        try:
            yield lifted
        finally:
            for index in lifted:
                self._put(index, self.holdings[index])

    def lift(self, index: int, lifted: list[int]) -> None:
        self.kernels.release(self.tables, self.holdings[index].taken, index)
        lifted.append(index)

    # Starting and ending jobs.

    def take(self, job: Job, allocation: Allocation, now: float) -> float:
        job.size = job.nodes = allocation.resources
        end = super().take(job, allocation, now)
        self.hold(job.index, allocation.entry, self.taken(allocation), end)
        self._bill(self.holdings[job.index], 1, now)
        return end

    def hold(self, index: int, entry: int, taken: Ints, end: float) -> None:
        amounts = _NOTHING
        if self.tally.any or self.usage:
            amounts = self.rules.amounts(self._partition.item(entry), taken)
            self.tally.count(entry, taken, amounts, 1)
        self.holdings[index] = holding = Holding(entry, taken, amounts, end)
        self._put(index, holding)
        ends, holders = self.ends
        at, owner = bisect_right(ends, end), index << 32 | self.layout.ranks.item(entry) << 16
        ends[at:at] = array("d", [end] * len(taken))
        holders[at:at] = array("q", [owner | node for node in taken[:, a.NODE].tolist()])

    def _put(self, index: int, holding: Holding) -> None:
        rank = self.layout.ranks.item(holding.entry)
        self.kernels.hold(self.tables, holding.taken, index, rank, holding.end)

    def release(self, job: Job, now: float = 0.0) -> None:
        super().release(job)
        holding = self.drop(job.index)
        self.freed[self.component_of(holding.entry)] += 1
        self.release_times.append(now)
        self._bill(holding, -1, now)

    def drop(self, index: int) -> Holding:
        holding = self.holdings.pop(index)
        self.kernels.release(self.tables, holding.taken, index)
        if self.tally.any:
            self.tally.count(holding.entry, holding.taken, holding.amounts, -1)
        ends, holders = self.ends
        at = bisect_left(ends, holding.end)
        while holders[at] >> 32 != index:
            at += 1
        del ends[at : at + len(holding.taken)], holders[at : at + len(holding.taken)]
        return holding

    def _bill(self, holding: Holding, sign: int, now: float) -> None:
        if self.usage:
            rate = holding.amounts.item(BILLING) * self._usage_factor.item(holding.entry)
            self.usage.change(self._association.item(holding.entry), sign * rate, now)

    def take_over(self, other: Allocator) -> None:
        assert isinstance(other, SharedNodes)
        super().take_over(other)
        self.closed[:] = other.closed
        for index, holding in other.holdings.items():
            self.hold(index, holding.entry, holding.taken, holding.end)

    # Nodes out of service.

    def may_requeue(self, index: int) -> bool:
        return bool(self.layout.requests.column("requeue")[self.holdings[index].entry])

    def nodes_of(self, index: int) -> int:
        return mask_of(self.holdings[index].taken[:, a.NODE].tolist())

    def set_down(self, outages: Iterable[Outage]) -> None:
        self.down = 0
        for outage in outages:
            self.down |= outage.nodes
        self.closed[:] = self.flags(self.down)
        self.alter()

    def out_of_service(self) -> int:
        return int(self.layout.requests.capacity[self.closed & self.layout.present, CPU].sum())

    def alter(self) -> None:
        super().alter()
        self.freed = [times + 1 for times in self.freed]


_NOTHING = np.zeros(0)


def not_one_number() -> InputError:
    return InputError(
        "On a site's nodes, what is free is not one number or set, so a policy cannot use `free`, "
        "`running`, `reserve`, `mould` or `fit` with `room` or `at`. Use `fit(job)` and `start`.",
        "policy",
    )
