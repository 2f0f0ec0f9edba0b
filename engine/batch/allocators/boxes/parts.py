"""Parts of a box that must be found somewhere on the machine, if the box is to have a place."""

import math
from functools import lru_cache
from typing import NamedTuple

from ...topology.grid import Shape


class Parts(NamedTuple):
    """Cut into more pieces than it may have busy cells, a box has a clear one: its *core*. Cut
    into *layers*, which span only its last axes, it has one with at most its share of them."""

    core: Shape
    layers: list[tuple[Shape, int]]


@lru_cache(maxsize=1024)
def parts_of(shapes: tuple[Shape, ...], needed: int) -> list[Parts]:
    """Each shape's, if a box needs so many free cells."""
    spare = ((shape, math.prod(shape) - needed) for shape in shapes)
    return [Parts(_core(shape, busy), _layers(shape, busy)) for shape, busy in spare]


def _core(shape: Shape, busy: int) -> Shape:
    core = list(shape)
    for _ in range(busy.bit_length()):
        core[core.index(max(core))] //= 2
    return tuple(max(length, 1) for length in core)  # a job needs one free node at least


def _layers(shape: Shape, busy: int) -> list[tuple[Shape, int]]:
    """Thinnest first, each with its share of the busy cells."""
    axes = [axis for axis, length in enumerate(shape) if length > 1 and busy]
    return [(shape[axis:], busy // math.prod(shape[:axis])) for axis in reversed(axes)]
