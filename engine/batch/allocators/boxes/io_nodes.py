"""Where a machine's I/O nodes are, and which boxes hold those that a job needs.

An I/O node is a node like any other that also leads to storage: it computes, counts towards a
job's size, and belongs to one job at a time. A box never grows to reach one, and no placement
keeps one for a later job.

A job's I/O nodes must be among its own connected nodes, so a surplus cell does not count. Nor does
a stand-in under partial optics. Under full optics a box that holds them is tried first, and then
any free ones join as stand-ins. A moulded job keeps its need, and takes only a size that can meet
it. A reservation includes the I/O nodes. With cabinets, the I/O nodes are cabinets.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...model.job import Need
from ...topology.grid import Grid, Shape, lowest_few, nodes_of
from .survey import Survey


@lru_cache(maxsize=8)
def spread(sides: Shape, count: int) -> tuple[int, ...]:
    """`count` nodes, each in the middle of a block of about the same size and as near a cube."""
    strides = [math.prod(sides[:axis]) for axis in range(len(sides))]
    turns = iter(range(count))

    def within(first: int, block: Shape, count: int) -> Iterator[int]:
        if count == 1:
            # A side of two has no middle, so blocks take turns at its ends.
            turn = next(turns)
            for length, side, stride in zip(block, sides, strides, strict=True):
                turn, extra = divmod(turn, 2 if length == side == 2 else 1)
                first += ((length - 1) // 2 + extra) * stride
            yield first
            return
        axis = block.index(max(block))
        for start, length, share in _slabs(block[axis], math.prod(block) // block[axis], count):
            slab = (*block[:axis], length, *block[axis + 1 :])
            yield from within(first + start * strides[axis], slab, share)

    return tuple(sorted(within(0, sides, count))) if count else ()


def _slabs(side: int, layer: int, count: int) -> list[tuple[int, int, int]]:
    """Cut a side, as (start, length, share of `count`). Equal shares make a regular lattice."""
    for parts in (7, 5, 3):
        in_one_row = parts > 3 and count < parts * parts
        if not count % parts and not in_one_row and count // parts <= side // parts * layer:
            cuts = [round(side * part / parts) for part in range(parts + 1)]
            return [(start, end - start, count // parts) for start, end in pairwise(cuts)]
    cut = max(1, round(side * (count // 2) / count))
    share = min(max(count // 2, count - (side - cut) * layer), cut * layer)
    return [(0, cut, share), (cut, side - cut, count - share)]


class Demand(NamedTuple):
    """A job's need, to be met from the I/O nodes `offered`."""

    grid: Grid
    offered: int
    need: Need

    def met_by(self, nodes: int) -> bool:
        held = nodes & self.offered
        return not self.need.pins & ~held and held.bit_count() >= self.need.least

    def chosen_from(self, nodes: int, preferred: int = 0) -> int:
        """The I/O nodes that the job uses: its pins, then the preferred, then the lowest."""
        chosen = self.need.pins
        for pool in (preferred, nodes):
            missing = self.need.least - chosen.bit_count()
            chosen |= lowest_few(pool & self.offered & ~chosen, missing)
        return chosen

    def origins(self, shape: Shape) -> int:
        """The origins at which a box of this shape holds what the job needs."""
        grid, need = self.grid, self.need
        found = grid.everything
        for pin in nodes_of(need.pins):
            found &= _covering(grid, pin, shape)
        if found and need.least > need.pins.bit_count():
            found &= _holding(grid, self.offered, need.least, shape)
        return found


def _covering(grid: Grid, node: int, shape: Shape) -> int:
    found = grid.everything
    for axis, at in enumerate(grid.coordinates(node)):
        length = shape[axis] if grid.wraps else min(shape[axis], at + 1)
        found &= grid.band(axis, (at - length + 1) % grid.sides[axis], length)
    return found


@lru_cache(maxsize=4096)
def _holding(grid: Grid, nodes: int, count: int, shape: Shape) -> int:
    held = Survey(grid, grid.everything ^ nodes).busy_cells(shape)
    return grid.to_mask(grid.origins(shape)[held >= count])
