"""Where large jobs might go later, and how much a box taken now would set them back.

A *site* is a box of a half, a quarter, and so on down to 1/32 of the machine. Sites come as slabs
(the last axis is halved first) and as near-cubes (the longest side is), and they overlap. A site is
worth more the sooner it is planned to be clear. A job that would outlast everything on a site
takes some of that worth away; one that ends sooner takes none.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import Floats
from ....topology.grid import Grid, Shape

Indices = NDArray[np.intp]
HALVINGS = 5
OVERLAP = 4  # sites start every quarter of their length
MOST_OF_A_SHAPE = 1024
PATIENCE = 20_000.0  # seconds; a site that clears this far ahead is worth half of a clear one
SMALLER = 0.8  # what the sites of one size count for, beside those of twice the size


class Sites:
    def __init__(self, grid: Grid) -> None:
        sites = [
            (level, shape, corner)
            for level, shape in _shapes(grid.sides)
            for corner in _corners(grid, shape)
        ]
        self.shapes = np.array([shape for _, shape, _ in sites]).reshape(-1, len(grid.sides))
        self.origins = np.array([_node(grid, corner) for _, _, corner in sites], np.intp)
        self.levels = np.array([level for level, _, _ in sites], np.intp)
        self._weights = SMALLER**self.levels
        self._grid = grid
        # For each axis and coordinate, the steps from there until each site is reached.
        self._gaps = []
        for axis, side in enumerate(grid.sides):
            starts = np.array([corner[axis] for _, _, corner in sites], np.int32)
            lengths = np.array([shape[axis] for _, shape, _ in sites], np.int32)
            past = (np.arange(side, dtype=np.int32)[:, None] - starts) % side
            gaps = np.where(past < lengths, 0, side - past)
            self._gaps.append(gaps.astype(np.min_scalar_type(side)))
        self._halves = _halves(grid, self.shapes, self.origins)

    def setbacks(self, left: Floats, duration: float) -> Floats:
        """What each site would lose to a job, as a share of the worth of all sites of its size.

        `left` is the seconds until each node is free.
        """
        for one, other in self._halves:
            left = np.maximum(left.take(one), left.take(other))
        worth = 1 / (PATIENCE + left)
        lost = np.maximum(worth - 1 / (PATIENCE + duration), 0)
        shares: Floats = lost / np.bincount(self.levels, worth).take(self.levels)
        return shares * self._weights

    def touched(self, shapes: Indices, origins: Indices) -> NDArray[np.bool_]:
        """Whether each box (a row) shares a node with each site (a column)."""
        grid = self._grid
        touched = np.ones((len(origins), len(self.levels)), bool)
        for axis, gaps in enumerate(self._gaps):
            starts = origins // grid.strides[axis] % grid.sides[axis]
            touched &= gaps.take(starts, axis=0) < shapes[:, axis, None].astype(gaps.dtype)
        return touched


@lru_cache(maxsize=4)
def sites_of(grid: Grid) -> Sites:
    return Sites(grid)


def _halves(grid: Grid, shapes: Indices, origins: Indices) -> list[tuple[Indices, Indices]]:
    """Rounds that build boxes up from single nodes. Each box joins two of the round before.

    Overlapping boxes share most of their halves, so this is far less than a visit to each node.
    """
    rounds = []
    for axis in reversed(range(len(grid.sides))):
        while (shapes[:, axis] > 1).any():
            offsets, stride, side = shapes[:, axis] // 2, grid.strides[axis], grid.sides[axis]
            starts = origins // stride % side
            origins = np.concatenate(
                [origins, origins + ((starts + offsets) % side - starts) * stride]
            )
            shapes = np.tile(shapes, (2, 1))
            shapes[:, axis] -= np.tile(offsets, 2)
            keys = (shapes - 1) @ grid.strides * grid.size + origins
            _, distinct, parts = np.unique(keys, return_index=True, return_inverse=True)
            shapes, origins = shapes[distinct], origins[distinct]
            rounds.append(parts.reshape(2, -1))
    rounds.append(np.tile(origins, (2, 1)))
    return [(one, other) for one, other in reversed(rounds)]


def _shapes(sides: Shape) -> Iterator[tuple[int, Shape]]:
    slab, cube = list(sides), list(sides)
    for level in range(1, HALVINGS + 1):
        for shape, preferred in ((slab, lambda length: length > 1), (cube, int)):
            axis = max(range(len(sides)), key=lambda axis: (preferred(shape[axis]), axis))
            shape[axis] = -(-shape[axis] // 2)
            yield level, tuple(shape)


def _corners(grid: Grid, shape: Shape) -> Iterator[Shape]:
    for overlap in range(OVERLAP, 0, -1):
        starts = []
        for length, side in zip(shape, grid.sides, strict=True):
            last = side - 1 if grid.wraps and length < side else side - length
            starts.append(range(0, last + 1, -(-length // overlap)))
        if math.prod(map(len, starts)) <= MOST_OF_A_SHAPE:
            break
    return product(*starts)


def _node(grid: Grid, corner: Shape) -> int:
    return sum(at * stride for at, stride in zip(corner, grid.strides, strict=True))
