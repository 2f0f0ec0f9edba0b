"""One compiled pass that finds which of many shapes have enough free cells anywhere.

On a crowded machine every waiting size is refused again whenever a job ends. The sieve refuses
them all at once. It only ever rules out what a search would, so it changes no decision.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...topology.grid import Grid, Shape
from . import kernels

Whole = NDArray[np.int32]
Sought = Callable[[int], tuple[tuple[Shape, ...], int]]  # a size's shapes, and the cells it needs
MOST_SHAPES = 600  # tried for all sizes at once; more only pass on a machine that has room
SMALL, LARGE = 2**7 - 1, 2**14 - 1  # the counts that one byte and two can add up safely


class Wishes(NamedTuple):
    """Shapes that are wanted, as `kernels.sift` takes them."""

    allowed: NDArray[np.int16]  # by shape: its most busy cells if it is to be part of one
    firsts: Whole
    wishes: Whole
    cap: int


@lru_cache(maxsize=1024)
def _wishes_for(grid: Grid, shapes: tuple[Shape, ...], needed: int) -> Wishes:
    """Labelled by rank."""
    allowed, rows = np.full(grid.size, -1), []
    for rank, shape in enumerate(shapes):
        busy, number = min(math.prod(shape) - needed, LARGE), 0
        # A shape grows along its last axis first. A box that holds so many separate copies of a
        # part has one with at most its share of the busy cells.
        for axis in reversed(range(len(shape))):
            lengths, stride = np.arange(1, shape[axis] + 1), grid.strides[axis]
            copies = math.prod(shape[:axis]) * (shape[axis] // lengths)
            np.maximum.at(allowed, number + (lengths - 1) * stride, busy // copies)
            number += (shape[axis] - 1) * stride
        rows.append((number, busy, rank))
    return _indexed(allowed, np.reshape(rows, (-1, 3)))


def _joined(wanted: Wishes, own: Wishes, label: int) -> Wishes:
    rows = own.wishes.copy()
    rows[:, kernels.LABEL] = label
    return _indexed(np.maximum(wanted.allowed, own.allowed), np.vstack([wanted.wishes, rows]))


def _indexed(allowed: NDArray[Any], rows: NDArray[Any]) -> Wishes:
    """From rows of (shape, most busy cells, label)."""
    rows = rows[rows[:, kernels.SHAPE].argsort(kind="stable")].astype(np.int32)
    firsts = rows[:, kernels.SHAPE].searchsorted(np.arange(len(allowed) + 1)).astype(np.int32)
    cap = SMALL if allowed.max() < SMALL else LARGE
    return Wishes(allowed.astype(np.int16), firsts, rows, cap)


@cache
def _compiled() -> list[Any]:
    from .. import compiler

    return compiler.compiled((kernels.sift, kernels.busy_row), [kernels])


class Sieve:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._sizes: set[int] = set()  # all that `passing_sizes` was asked about
        self._up_to: dict[int, Wishes] = {}  # those up to some sizes, labelled by size
        self._octets = (grid.size + 7) // 8
        self._axes = np.zeros((len(grid.sides) + 1, 4), np.int64)
        self._axes[:-1, kernels.SIDE], self._axes[:-1, kernels.STRIDE] = grid.sides, grid.strides
        self._fewest = np.zeros(grid.size, np.int16)
        places = np.unravel_index(np.arange(grid.size), grid.sides, order="F")
        small = np.uint8 if max(grid.sides) < 2**8 else np.uint16
        self._tables = {
            cap: (np.array(places, kind), np.zeros((len(self._axes), 3 * grid.size + 8), kind))
            for cap, kind in ((SMALL, small), (LARGE, np.uint16))
        }

    def passing(self, free: int, shapes: tuple[Shape, ...], needed: int) -> list[list[int]]:
        """The rank and the fewest busy cells of each shape that may have `needed` free cells.

        A box may reach across a mesh's edge here.
        """
        found = self._sift(free, _wishes_for(self.grid, shapes, needed), self.grid.size + 1)
        return [] if found is None else sorted(found.tolist())

    def passing_sizes(self, free: int, sizes: list[int], sought: Sought) -> list[int]:
        """Some rising sizes, less those that have no shape that passes."""
        asked = set(sizes)
        for size in asked - self._sizes:
            self._sizes.add(size)
            for top in filter(size.__le__, self._up_to):
                self._add(top, size, sought)
        top = sizes[-1] | (1 << sizes[-1].bit_length() >> 3 or 1) - 1  # four to a doubling
        if top not in self._up_to:
            self._up_to[top] = _wishes_for(self.grid, (), 0)
            for size in filter(top.__ge__, self._sizes):
                self._add(top, size, sought)
        found = self._sift(free, self._up_to[top], MOST_SHAPES)
        return sizes if found is None else sorted(asked.intersection(found[:, 0].tolist()))

    def _add(self, top: int, size: int, sought: Sought) -> None:
        self._up_to[top] = _joined(self._up_to[top], _wishes_for(self.grid, *sought(size)), size)

    def busy_cells(self, free: int, shape: Shape) -> NDArray[np.int16]:
        """For the box at each node. Its volume must be at most LARGE."""
        size, (places, sums) = self.grid.size, self._tables[LARGE]
        octets = free.to_bytes(self._octets, "little")
        row = _compiled()[1](octets, np.array(shape), self._axes, places, sums, LARGE)
        return sums[row, size : 2 * size].astype(np.int16)

    def _sift(self, free: int, wanted: Wishes, budget: int) -> Whole | None:
        allowed, firsts, wishes, cap = wanted
        octets, found = free.to_bytes(self._octets, "little"), np.empty((len(wishes), 2), np.int32)
        tables = (self._axes, *self._tables[cap], self._fewest, cap)
        total = _compiled()[0](octets, allowed, firsts, wishes, found, budget, *tables)
        return None if total < 0 else found[:total]
