"""Wired machines that are scheduled as if they were flat: enough free nodes always serve."""

from collections.abc import Callable, Iterable

from ..model.job import Allocation, Job
from ..topology.grid import lowest_few
from .base import Allocator, NodeSets, Planned
from .boxes.allocator import Boxes


class _Unboxed(Allocator):
    def _take(self, job: Job, pools: list[int]) -> Allocation:
        """The lowest nodes from each pool in turn."""
        return Allocation(_filled(0, job.nodes, pools))

    def shadow(
        self, job: Job, now: float, free: int, running: Planned, kept: Allocation | None
    ) -> tuple[float, Allocation, int]:
        """The nodes that come free last are reserved first, which leaves most to backfill."""
        pools, later = [free], free
        for end, _, held in running:
            if end > now and self.fits(job, later, now, running):
                break
            now, later = end, later | held
            pools.append(held)
        allocation = self._take(job, pools[::-1])
        if kept and self.holds(later, kept):
            no_worse = (kept.resources & free).bit_count() <= (
                allocation.resources & free
            ).bit_count()
            allocation = kept if no_worse else allocation
        return now, allocation, later - allocation.resources


class ByRule(_Unboxed, NodeSets):
    """A network on which a rule picks a job's nodes, given its size and the set that is free."""

    def __init__(self, nodes: int, rule: Callable[[int, int], int] | None) -> None:
        super().__init__(nodes)
        self._rule = rule  # with none, it takes the lowest

    def fits(self, job: Job, free: int, at: float, running: Planned) -> bool:
        return job.nodes <= free.bit_count()

    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        if not self.fits(job, free, at, running):
            return None
        rule = self._rule
        return Allocation(rule(job.nodes, free) if rule else lowest_few(free, job.nodes))


class AnyNodes(_Unboxed, Boxes):
    """A job takes the lowest free nodes of a grid, and its I/O nodes wherever they are."""

    @property
    def any_nodes_serve(self) -> bool:
        return True

    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        return self._take(job, [free]) if self.fits(job, free, at, running) else None

    def _take(self, job: Job, pools: list[int]) -> Allocation:
        """Nodes from each pool in turn, with the last giving way to any I/O nodes they lack."""
        held = _filled(0, job.nodes, pools)
        if job.io:
            used = _filled(job.io.pins, job.io.least, (pool & self.io for pool in [held, *pools]))
            held = _filled(used, job.nodes, pools)
        return Allocation(held)


def _filled(held: int, size: int, pools: Iterable[int]) -> int:
    for pool in pools:
        if not (missing := size - held.bit_count()):
            break
        held |= lowest_few(pool & ~held, missing)
    return held
