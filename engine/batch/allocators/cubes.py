"""A pod, on which a job takes whole cubes, or a box inside one."""

from bisect import bisect_left
from functools import cache

from ..model.job import Allocation, Job
from ..topology.grid import Shape, lowest, lowest_few, mask_of
from ..topology.pod import CUBE, ONE_CUBE, Pod, boxes_for, torus_of
from .base import NodeSets, Planned

WHOLE = ONE_CUBE.everything  # multiplying by this turns the first chips of cubes into the cubes


@cache
def _aligned(chips: int, total: int) -> int:
    """The first chip of each block."""
    return mask_of(range(0, total, chips))


class Cubes(NodeSets):
    def __init__(self, pod: Pod) -> None:
        self.pod, self.grid = pod, pod.grid
        super().__init__(self.grid.size)

    def rounded(self, nodes: int) -> int:
        return self.pod.rounded(nodes)

    def _corners(self, free: int, shape: Shape) -> int:
        for axis, length in enumerate(shape):
            free = self.grid.eroded(free, axis, length)
        return free

    def whole_cubes(self, free: int) -> int:
        return self._corners(free, ONE_CUBE.sides) * WHOLE

    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        if job.nodes > free.bit_count():
            return None
        whole = self.whole_cubes(free)
        if job.nodes < CUBE:
            # A whole cube is broken into only when no other has room.
            return self._box(job.nodes, free - whole) or self._box(job.nodes, whole)
        held = lowest_few(whole, job.nodes) if self.pod.switched else self._block(job.nodes, whole)
        if held.bit_count() < job.nodes:
            return None
        return Allocation(held, 0.0, torus_of(job.nodes // CUBE), lowest(held))

    def _box(self, chips: int, free: int) -> Allocation | None:
        for shape in boxes_for(chips):
            if corners := self._corners(free, shape):
                origin = lowest(corners)
                return Allocation(ONE_CUBE.box(shape, 0) << origin, 0.0, shape, origin)
        return None

    def _block(self, chips: int, free: int) -> int:
        starts = self.grid.eroded(free, 3, chips // CUBE) & _aligned(chips, self.nodes)
        return starts and (1 << chips) - 1 << lowest(starts)

    def shadow(
        self, job: Job, now: float, free: int, running: Planned, kept: Allocation | None
    ) -> tuple[float, Allocation, int]:
        outlook, later = [(now, free)], {}
        for end, _, held in running:
            later[max(end, now)] = free = free | held
        outlook += later.items()
        first = bisect_left(outlook, True, key=lambda then: self.fits(job, then[1], now, running))
        time, free = outlook[first]
        found = kept if kept and self.holds(free, kept) else self.fit(job, free, time, running)
        assert found
        return time, found, free - found.resources
