"""When each node is planned to come free, as an array."""

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from .....core.arrays import Floats
from ....topology.grid import Grid
from ...base import Hold, Planned


class Ends:
    """It rewrites only the nodes of the jobs that differ from the last time it was asked."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._running: list[Hold] = []
        self._ends = np.full(grid.size, -math.inf)

    def of(self, running: Planned) -> Floats:
        """Minus infinity for a node that no job holds."""
        before, self._running = self._running, list(running)
        changes = [
            (-math.inf if gone else end, nodes)
            for gone, (end, _, nodes) in _changes(before, self._running)
        ]
        for end, nodes in sorted(changes):  # nodes are given back before they are taken again
            self._ends[self.grid.to_array(nodes).view(bool)] = end
        return self._ends


def _changes(old: list[Hold], new: list[Hold]) -> Iterator[tuple[bool, Hold]]:
    """What is in just one of two sorted lists, and whether that is the old one."""
    if old == new:
        return
    if len(old) < 8:
        yield from ((True, hold) for hold in old if hold not in new)
        yield from ((False, hold) for hold in new if hold not in old)
    else:
        half = len(old) // 2
        cut = bisect_left(new, old[half])
        yield from _changes(old[:half], new[:cut])
        yield from _changes(old[half:], new[cut:])
