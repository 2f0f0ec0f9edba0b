"""The nodes that will be free at each planned end, kept up as jobs come and go."""

import operator
from bisect import bisect_left
from functools import reduce

from ..base import Hold, Planned


class Outlook:
    """Step 0 is now, and step n is `ends[n - 1]`. The free nodes only grow from step to step.

    It stores them for one step alone, so a start or an end changes one set. Reaching another
    step costs the distance to it, and from pass to pass a reservation seldom moves far.
    """

    def __init__(self, free: int, running: Planned) -> None:
        self.ends: list[float] = []  # distinct, soonest first
        self._freed: list[int] = []  # the nodes that come free at each
        self._step, self._free = 0, free
        for hold in running:
            self._free |= hold[2]
            self.add(hold)

    def add(self, hold: Hold) -> None:
        end, _, nodes = hold
        place = bisect_left(self.ends, end)
        if place >= self._step:
            self._free ^= nodes
        if place < len(self.ends) and self.ends[place] == end:
            self._freed[place] |= nodes
        else:
            self.ends.insert(place, end)
            self._freed.insert(place, nodes)
            self._step += place < self._step

    def remove(self, hold: Hold) -> None:
        end, _, nodes = hold
        place = bisect_left(self.ends, end)
        if place >= self._step:
            self._free |= nodes
        if self._freed[place] != nodes:
            self._freed[place] ^= nodes
        else:
            del self.ends[place], self._freed[place]
            self._step -= place < self._step

    def free_at(self, step: int) -> int:
        between = self._freed[min(step, self._step) : max(step, self._step)]
        self._step, self._free = step, reduce(operator.xor, between, self._free)
        return self._free

    def first_with(self, nodes: int) -> int:
        """The first step at which all these nodes are free."""
        step, busy = self._step, nodes ^ nodes & self._free
        while busy:
            busy ^= busy & self._freed[step]
            step += 1
        while step and not self._freed[step - 1] & nodes:
            step -= 1
        return step
