"""A site whose idle nodes are switched off."""

from collections.abc import Sequence

import numpy as np

from ....core.arrays import Floats, Ints
from ...model.calendar import Event
from ...model.job import Allocation, Job
from ...model.pending import Pending
from ..power import Power
from . import arrays as a
from .allocator import SharedNodes
from .tables import Layout
from .usage import Usage

HEAVIER = 2**33  # than any weight of a site's own


class PoweredNodes(SharedNodes):
    """As in Slurm, nodes that are up come first, then those that are waking, then those that are
    off, each by weight. While some node of a partition is not up, its jobs are planned with the
    time to wake."""

    def __init__(
        self, layout: Layout, reservations: Sequence[Event], usage: Usage | None, power: Power
    ) -> None:
        super().__init__(layout, reservations, usage)
        self.power, self._weights = power, self.tables.nodes[:, a.WEIGHT].copy()
        self._states, self._margins = 0 * self._weights, np.zeros(len(layout.members))

    def keep_up(self, now: float) -> None:
        super().keep_up(now)
        if not np.array_equal(states := self.power.states(now), self._states):
            self._states, self.tables.nodes[:, a.WEIGHT] = states, self._weights + HEAVIER * states
            asleep = [states[nodes].any() for nodes in self.layout.members]
            self._margins[:] = self.power.wake_time * np.array(asleep)
            self.freed = [times + 1 for times in self.freed]  # a job that failed may fit now

    def access(self, entry: int, until: float) -> a.Access:
        return super().access(entry, until + self._margins.item(self._partition.item(entry)))

    def within_limits(self, found: Allocation, access: a.Access) -> Allocation | None:
        """If the nodes that are up are too large for a limit, the job may still wake others."""
        if (allowed := super().within_limits(found, access)) or not self._states.any():
            return allowed
        weights = self.tables.nodes[:, a.WEIGHT]
        weights[:] = self._weights
        again = self.place(found.entry, access)
        allowed = None if isinstance(again, Pending) else super().within_limits(again, access)
        weights += HEAVIER * self._states
        return allowed

    def planned(self, entries: Ints, limits: Floats) -> Floats:
        return limits + self._margins[self._partition[entries]]

    def choose(self, job: Job, allocation: Allocation, now: float) -> Ints:
        return self.taken(allocation)[:, a.NODE]

    def take(self, job: Job, allocation: Allocation, now: float) -> float:
        end = super().take(job, allocation, now)
        self.keep_up(now)
        return end
