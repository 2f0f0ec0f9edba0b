"""A job's logical grid, and the node in each cell. Cells run fastest along the first axis."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Flags, Ints
from ..model.job import Allocation
from .grid import Grid, Shape
from .shapes import is_ring


class Layout(NamedTuple):
    sides: Shape
    rings: tuple[bool, ...]  # whether each axis is closed
    nodes: Ints  # by cell
    used: Flags  # by cell. Messages may pass through the node of a cell that the job leaves empty.


def in_order(nodes: Ints, sides: Shape = (), rings: tuple[bool, ...] = ()) -> Layout:
    """Nodes fill a grid one after another. By default it is as near to a cube as will hold them."""
    if not sides:
        first = math.ceil(len(nodes) ** (1 / 3) - 1e-9)
        second = math.ceil(math.sqrt(len(nodes) / first))
        sides = (first, second, -(-len(nodes) // (first * second)))
    cells = np.arange(math.prod(sides))
    rings = rings or (False,) * len(sides)
    return Layout(sides, rings, nodes.take(cells, mode="clip"), cells < len(nodes))


def in_box(grid: Grid, allocation: Allocation) -> Layout:
    shape, corner = allocation.shape, grid.coordinates(allocation.origin)
    within = np.unravel_index(np.arange(math.prod(shape)), shape, order="F")
    places = tuple(np.add(within, np.array(corner)[:, None]))
    cells = np.ravel_multi_index(places, grid.sides, mode="wrap", order="F")
    holder, held = np.arange(grid.size), grid.to_array(allocation.resources).astype(bool)
    if allocation.stand_ins:
        replaced, stand_ins = np.array(allocation.stand_ins).T
        holder[replaced], held[stand_ins], held[replaced] = stand_ins, False, True
    rings = tuple(is_ring(*pair, grid) for pair in zip(shape, grid.sides, strict=True))
    return Layout(shape, rings, holder[cells], held[cells])
