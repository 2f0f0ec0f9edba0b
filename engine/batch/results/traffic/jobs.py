"""The links that each job of a run uses. A link is one wire, in either direction.

Even a box may use links outside itself. One that is longer than half a ring, without closing it,
sends some messages round the other way. A job that leaves surplus cells may route through them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import Flags
from ....core.ranges import Pairs, PairsByJob, parse_ranges
from ....core.run import Kind, Run
from ...topology.grid import grid_of
from ...topology.routes import links_crossed, upper_ends

Links = NDArray[np.intp]  # each is axis x nodes + the node at its lower end
REMEMBERED = 2**22  # routes are kept for repeated placements, up to this many nodes' worth


class Route(NamedTuple):
    """A job's every node talks to its every other, and to the I/O nodes that it uses."""

    links: Links
    io_links: Links  # those that its I/O traffic crosses, in either direction
    strays: int  # how many of `links` touch a node that is not the job's


class Routes:
    """`routes[row]` is that job's Route."""

    def __init__(self, run: Run) -> None:
        self.grid = grid_of(tuple(run.facts["sides"]), run.facts["topology"] == "torus")
        work = run.intervals["kind"].to_numpy() == Kind.WORK
        self._ranges = PairsByJob(run.intervals[work], "lo", "hi")
        self._stand_ins = PairsByJob(run.tables["stand_ins"], "cell", "node")
        self._io = run.jobs["io_used"].tolist() if "io_used" in run.jobs else [""] * len(run.jobs)
        self._route = lru_cache(REMEMBERED // self.grid.size)(self._work_out)

    def __getitem__(self, row: int) -> Route:
        return self._route(self._ranges[row], self._stand_ins[row], self._io[row])

    def _work_out(self, ranges: Pairs, stand_ins: Pairs, io: str) -> Route:
        grid = self.grid
        cells, replaced, storage = np.zeros((3, grid.size), bool)
        for lo, hi in ranges:
            cells[lo:hi] = True
        storage[parse_ranges(io)] = True
        # A stand-in is routed as the cell that it replaces.
        for cell, node in stand_ins:
            cells[node], cells[cell], replaced[cell] = False, True, True
            storage[node], storage[cell] = False, storage[node]

        inside = cells & upper_ends(grid, cells)
        used = links_crossed(grid, cells, cells)
        if stand_ins:  # its hops to the rest of the job take links of their own
            used &= ~(inside & (replaced | upper_ends(grid, replaced)))
        for_io: Flags = np.zeros(0, bool)
        if io:
            for_io = links_crossed(grid, cells, storage) | links_crossed(grid, storage, cells)
            for_io &= used
        strays = int(np.count_nonzero(used & ~inside))
        return Route(np.flatnonzero(used), np.flatnonzero(for_io), strays)
