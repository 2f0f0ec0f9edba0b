"""Which nodes are on, waking or off, and the flat machine that takes them in that order."""

from collections.abc import Iterable

import numpy as np

from ...core.arrays import Ints
from ..model.calendar import Outage, PowerSaving
from ..model.job import Allocation, Job
from .counts import NumberedCounts
from .numbering import ranges_of_mask, toggle


class Power:
    """As in Slurm, a node that is out of service counts as idle, and is switched off too."""

    def __init__(self, saving: PowerSaving, nodes: int) -> None:
        self.after, self.wake_time = saving
        self.jobs = np.zeros(nodes, np.int32)  # how many hold each node
        self.up_at = np.zeros(nodes)  # infinity while it is off
        self._due = np.full(nodes, np.inf)  # when it is to be switched off
        self._idle: dict[float, list[Ints]] = {}  # by that time; some have since had a job
        self._born = np.zeros(nodes, np.int64)  # the step at which it was switched off
        self._periods = [np.zeros((0, 4), np.int64)]

    def states(self, now: float) -> Ints:
        """By node: 0 if it is up, 1 if it is waking and 2 if it is off."""
        states: Ints = (self.up_at > now).astype(np.int64) + (self.up_at == np.inf)
        return states

    def rest(self, nodes: Ints, now: float) -> float | None:
        """These are idle from now on. Returns when they are due, unless others are due then too."""
        self._due[nodes] = due = now + self.after
        self._idle.setdefault(due, []).append(nodes)
        return due if len(self._idle[due]) == 1 else None

    def switch_off(self, now: float, step: int) -> int:
        """Those that are due. Returns how many."""
        nodes = np.unique(np.concatenate(self._idle.pop(now)))
        nodes = nodes[self._due[nodes] == now]
        self.up_at[nodes], self._due[nodes], self._born[nodes] = np.inf, np.inf, step
        return len(nodes)

    def take(self, nodes: Ints, now: float, step: int) -> tuple[int, float]:
        """Returns how many of them are not up yet, and the time until all are."""
        self.jobs[nodes] += 1
        self._due[nodes] = np.inf
        waits = (self.up_at[nodes] - now).clip(0, self.wake_time)
        if len(off := nodes[self.up_at[nodes] == np.inf]):
            self._periods.append(self._ending(np.sort(off), step))
            self.up_at[off] = now + self.wake_time
        return int(np.count_nonzero(waits)), float(waits.max(initial=0))

    def release(self, nodes: Ints) -> Ints:
        """Returns those that are now idle."""
        self.jobs[nodes] -= 1
        return nodes.compress(self.jobs[nodes] == 0)

    def periods(self, steps: int) -> Ints:
        """Of being off: rows of `lo`, `hi`, `born` and `died`, in a run of so many steps."""
        last = self._ending(np.flatnonzero(self.up_at == np.inf), steps)
        return np.concatenate([*self._periods, last])

    def _ending(self, nodes: Ints, step: int) -> Ints:
        born = self._born[nodes]
        first = (np.diff(nodes, prepend=-2) > 1) | (np.diff(born, prepend=-1) != 0)
        lo, hi = nodes[first], nodes[np.roll(first, -1)] + 1
        return np.column_stack([lo, hi, born[first], np.full(len(lo), step)])


class PoweredCounts(NumberedCounts):
    """A plan cannot know which nodes will be off by then, so it allows every job time to wake."""

    def __init__(self, nodes: int, power: Power) -> None:
        super().__init__(nodes, power.wake_time)
        self.power, self._working = power, np.ones(nodes, bool)
        self._chosen = np.zeros(0, np.int64)

    def choose(self, job: Job, allocation: Allocation, now: float) -> Ints:
        """The nodes that the next job to start will take."""
        free = np.flatnonzero(self._working & (self.power.jobs == 0))
        up_at = self.power.up_at[free]
        if len(up := free[up_at <= now]) < job.nodes:
            free = np.concatenate(
                [up, free[(now < up_at) & (up_at < np.inf)], free[up_at == np.inf]]
            )
            up = np.sort(free[: job.nodes])
        self._chosen = up[: job.nodes].copy()
        return self._chosen

    def _number(self, count: int) -> list[int]:
        if len(nodes := self._chosen) < count:  # a policy overfills the machine, as the audit says
            return super()._number(count)
        first = np.diff(nodes, prepend=-2) > 1
        bounds = np.column_stack([nodes[first], nodes[np.roll(first, -1)] + 1]).ravel().tolist()
        toggle(self._free_bounds, bounds)
        return list(bounds)

    def set_down(self, outages: Iterable[Outage]) -> None:
        super().set_down(outages)
        self._working[:] = True
        for lo, hi in ranges_of_mask(self.down):
            self._working[lo:hi] = False
