"""Parts of a box that must be found somewhere on the machine, if the box is to have a place.

A set of shapes is an integer, in which a shape has the bit of its far corner from node 0.
"""

import math
import operator
from functools import lru_cache, reduce
from typing import NamedTuple

from ...topology.grid import Grid, Shape


class Parts(NamedTuple):
    """Cut into more pieces than it may have busy cells, a box has a clear one: its *core*. Cut
    into *layers*, which span only its last axes, it has one with at most its share of them."""

    rank: int  # of the shape
    core: Shape
    core_bit: int
    layers: list[tuple[Shape, int]]


@lru_cache(maxsize=1024)
def parts_of(grid: Grid, shapes: tuple[Shape, ...], needed: int) -> tuple[int, list[Parts]]:
    """The set of the cores, and each shape's parts, if a box needs so many free cells."""
    found = []
    for rank, shape in enumerate(shapes):
        core = _core(shape, busy := math.prod(shape) - needed)
        found.append(Parts(rank, core, 1 << _corner(grid, core), _layers(shape, busy)))
    return reduce(operator.or_, (parts.core_bit for parts in found), 0), found


@lru_cache(maxsize=8192)
def containing(grid: Grid, layer: Shape) -> int:
    """The set of the shapes that are at least as long as a layer on each of its axes."""
    shape = (1,) * (len(grid.sides) - len(layer)) + layer
    longer = tuple(side - length + 1 for length, side in zip(shape, grid.sides, strict=True))
    return grid.box(longer, _corner(grid, shape))


def _corner(grid: Grid, shape: Shape) -> int:
    return sum((length - 1) * stride for length, stride in zip(shape, grid.strides, strict=True))


def _core(shape: Shape, busy: int) -> Shape:
    core = list(shape)
    for _ in range(busy.bit_length()):
        core[core.index(max(core))] //= 2
    return tuple(max(length, 1) for length in core)  # a job needs one free node at least


def _layers(shape: Shape, busy: int) -> list[tuple[Shape, int]]:
    """Thinnest first, each with its share of the busy cells."""
    axes = [axis for axis, length in enumerate(shape) if length > 1 and busy]
    return [(shape[axis:], busy // math.prod(shape[:axis])) for axis in reversed(axes)]
