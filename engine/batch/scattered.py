"""A mesh or torus that is scheduled as if it were flat."""

from collections.abc import Iterable

from .grid import lowest_few
from .job import Job, Spot
from .machine import GridMachine, Shadow
from .placement.base import Planned


class ScatteredMachine(GridMachine):
    """A job takes the I/O nodes that it needs, then the lowest other nodes."""

    @property
    def any_nodes_serve(self) -> bool:
        return True

    def fit(self, job: Job, room: int, at: float, running: Planned) -> Spot | None:
        return self._take(job, [room]) if self.fits(job, room, at, running) else None

    def shadow(
        self, job: Job, now: float, room: int, running: Planned, kept: Spot | None
    ) -> Shadow:
        """The nodes that come free last are reserved first, which leaves most to backfill."""
        pools, later = [room], room
        for end, _, claim in running:
            if end > now and self.fits(job, later, now, running):
                break
            now, later = end, later | claim
            pools.append(claim)
        spot = self._take(job, pools[::-1])
        if kept and self.holds(later, kept):
            no_worse = (kept.claim & room).bit_count() <= (spot.claim & room).bit_count()
            spot = kept if no_worse else spot
        return now, spot, later - spot.claim

    def _take(self, job: Job, pools: list[int]) -> Spot:
        """Nodes from each pool in turn. I/O nodes that the job does not need come last in each."""
        claim = 0
        if job.io:
            claim = _filled(job.io.pins, job.io.least, (pool & self.io for pool in pools))
        parts = (pool & kind for pool in pools for kind in (~self.io, self.io))
        return Spot(_filled(claim, job.nodes, parts))


def _filled(claim: int, size: int, pools: Iterable[int]) -> int:
    for pool in pools:
        if not (missing := size - claim.bit_count()):
            break
        claim |= lowest_few(pool & ~claim, missing)
    return claim
