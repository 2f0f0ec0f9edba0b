"""The state of a cluster whose idle nodes are switched off. A plain run has none of this."""

from heapq import heappush
from typing import cast

import numpy as np

from ...core.arrays import Ints
from ..allocators.base import Allocator
from ..allocators.power import PoweredCounts
from ..allocators.shared.powered import PoweredNodes
from ..model import reasons
from ..model.calendar import Calendar
from ..model.job import Allocation, Job
from ..topology.grid import nodes_of
from .state import State
from .timers import SLEEPS, Timers

Powered = PoweredCounts | PoweredNodes


class PoweredState(State):
    def __init__(
        self, allocator: Allocator, jobs: int, cabinet: int, calendar: Calendar, timers: Timers
    ) -> None:
        super().__init__(allocator, jobs, cabinet)
        self.power, self.ready = cast(Powered, allocator).power, reasons.AWAKE
        self._timers, self._nodes = timers, dict[int, Ints]()
        idle_from = np.zeros(len(self.power.jobs))  # every node begins up, when the site gets it
        for event in calendar.events:
            if event.kind == "absent":
                idle_from[list(nodes_of(event.nodes))] = event.end
        for time in np.unique(idle_from).tolist():
            self._rest(np.flatnonzero(idle_from == time), time)

    def start(
        self, job: Job, allocation: Allocation, why: int = reasons.OVERTAKE, due: float = 0.0
    ) -> None:
        allocator, now = cast(Powered, self.allocator), self.now
        self._nodes[job.index] = nodes = allocator.choose(job, allocation, now)
        waking, delay = self.power.take(nodes, now, self.journal.steps)
        # A flat machine has booked the whole time to wake, whichever nodes the job then gets.
        planned = max(delay, allocator.longest_delay)
        super().start(job, allocation._replace(delay=planned), why, due)
        self.started[-1] = (job, now + delay, self.started[-1][2])
        if now + delay > now:
            self.log(reasons.WAKE, job.index, waking, now + delay, delay)
            if allocation.shares:
                self.since[job.index] = now + delay

    def stop(self, index: int, why: int, ran: float, node: float = 0.0) -> Job:
        if len(idle := self.power.release(self._nodes.pop(index))):
            self._rest(idle, self.now)
        return super().stop(index, why, max(ran, 0.0), node)

    def _rest(self, nodes: Ints, since: float) -> None:
        if due := self.power.rest(nodes, since):
            heappush(self._timers, (due, SLEEPS, -1, 0))

    def switch_off(self) -> None:
        if nodes := self.power.switch_off(self.now, self.journal.steps):
            self.log(reasons.POWER_DOWN, -1, nodes, self.power.after)
