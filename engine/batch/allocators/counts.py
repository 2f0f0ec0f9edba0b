"""A flat machine, on which only the number of free nodes matters."""

import operator
from collections.abc import Iterable

from ..model.calendar import Outage
from ..model.job import Allocation, Job
from ..topology.grid import lowest_few
from .base import Allocator, Planned
from .numbering import all_free, bounds_of_mask, give_back, mask_of_bounds, take_lowest, toggle


class _BySize(dict[int, Allocation]):
    delay = 0.0

    def __missing__(self, nodes: int) -> Allocation:
        return self.setdefault(nodes, Allocation(nodes, self.delay))


class Counts(Allocator):
    """Any free nodes serve. They are numbered after the run, for the pictures and the audit."""

    counted, picky = True, False

    def __init__(self, nodes: int, delay: float = 0.0) -> None:
        super().__init__(nodes, nodes)
        self.common, self.without = min, operator.sub
        self.count, self.resources_of = int, int.bit_count
        self._allocations = _BySize()
        self.longest_delay = self._allocations.delay = delay

    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        return self._allocations[job.nodes] if job.nodes <= free else None

    def shadow(
        self, job: Job, now: float, free: int, running: Planned, kept: Allocation | None
    ) -> tuple[float, Allocation, int]:
        spare = free - job.nodes
        for end, _, nodes in running:
            if spare >= 0 and end > now:
                break
            now = end
            spare += nodes
        return now, self._allocations[job.nodes], spare


class NumberedCounts(Counts):
    """Numbers the nodes as jobs start, because an outage must know whose nodes it takes."""

    def __init__(self, nodes: int, delay: float = 0.0) -> None:
        super().__init__(nodes, delay)
        self.taken: list[list[int]] = []  # the bounds of the nodes of each start in turn
        self._free_bounds = all_free()
        self._bounds: dict[int, list[int]] = {}

    def take(self, job: Job, allocation: Allocation, now: float) -> float:
        self._bounds[job.index] = bounds = self._number(job.nodes)
        self.taken.append(bounds)
        return super().take(job, allocation, now)

    def _number(self, count: int) -> list[int]:
        return take_lowest(self._free_bounds, count)

    def release(self, job: Job, now: float = 0.0) -> None:
        give_back(self._free_bounds, self._bounds.pop(job.index))
        super().release(job)

    def nodes_of(self, index: int) -> int:
        return mask_of_bounds(self._bounds[index])

    def nodes_to_maintain(self, outage: Outage) -> int:
        """As many nodes as it lists. The drain kept that number clear, but no particular ones."""
        wanted, everything = outage.nodes.bit_count(), (1 << self.nodes) - 1
        busy, chosen = sum(map(self.nodes_of, self._bounds)), 0
        idle = everything & ~busy & ~self.down
        for pool in (idle & outage.nodes, idle, self.down, everything):
            chosen |= lowest_few(pool & ~chosen, wanted - chosen.bit_count())
        return chosen

    def set_down(self, outages: Iterable[Outage]) -> None:
        before = self.down
        super().set_down(outages)
        toggle(self._free_bounds, bounds_of_mask(before ^ self.down))
