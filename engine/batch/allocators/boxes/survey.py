"""What a set of free nodes offers to each shape."""

import math
from collections.abc import Iterator
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from ...topology.grid import GATHERED, Grid, Shape, lowest
from .parts import parts_of
from .sieve import LARGE, Sieve


class Survey:
    """Answers for one set of free nodes. Shapes that end alike share the work on those axes.

    A sieve changes no answer, but gives it sooner on a crowded machine.
    """

    def __init__(self, grid: Grid, free: int, sieve: Sieve | None = None) -> None:
        self.grid = grid
        self.free = free
        self._sieve = sieve
        self._clear: dict[Shape, int] = {(): free}
        self._fewest: dict[Shape, int] = {}
        self._busy: dict[Shape, NDArray[np.signedinteger]] = {}
        self._sifted: tuple[tuple[Shape, ...], int, list[list[int]]] = (), 0, []

    @property
    def effort(self) -> int:
        """Roughly the microseconds that its answers took, without a sieve."""
        return (20 + 2 * len(self._clear) + 5 * len(self._busy)) * (1 + self.grid.size // 8192)

    def clear(self, shape: Shape) -> int:
        """The origins at which every cell of the shape is free."""
        found = self._clear.get(shape)
        if found is None:
            length, rest = shape[0], shape[1:]
            if length == 1:
                found = self.clear(rest)
            elif found := self.clear((length - length // 2, *rest)):
                found &= self.grid.shifted(found, len(self.grid.sides) - len(shape), length // 2)
            self._clear[shape] = found
        return found

    def promising(self, shapes: tuple[Shape, ...], needed: int) -> Iterator[int]:
        """The ranks of the shapes, less those that have `needed` free cells nowhere."""
        # The first shape mostly serves, and then the others need no thought.
        if first := bool(shapes and self.clear(shapes[0])):
            yield 0
        if self._sieve:
            known, least, found = self._sifted
            if known is not shapes or least > needed:
                found = self._sieve.passing(self.free, shapes, needed)
                self._sifted = shapes, needed, found
            for rank, busy in found:
                self._fewest[shapes[rank]] = busy
                if rank >= first and math.prod(shapes[rank]) - busy >= needed:
                    yield rank
        else:
            for rank, (core, layers) in enumerate(parts_of(shapes, needed)):
                if rank >= first and self.clear(core) and all(starmap(self._has, layers)):
                    yield rank

    def nearly_clear(self, shape: Shape, busy: int) -> int:
        """The origins at which at most `busy` cells of the shape are taken."""
        if not busy:
            return self.clear(shape)
        return self.grid.to_mask(self.grid.origins(shape)[self.busy_cells(shape) <= busy])

    def fewest_busy(self, layer: Shape) -> int:
        """The fewest cells that a layer has taken anywhere, even across a mesh's edge."""
        fewest = self._fewest.get(layer)
        if fewest is None:
            taken = self._sums(layer)
            fewest = self._fewest[layer] = taken.item(taken.argmin())
        return fewest

    def _has(self, layer: Shape, busy: int) -> bool:
        """Whether a layer may have at most `busy` cells taken somewhere."""
        return bool(self.clear(layer)) or (busy > 0 and self.fewest_busy(layer) <= busy)

    def busy_cells(self, shape: Shape) -> NDArray[np.signedinteger]:
        """How many cells are busy in the box at each of `grid.origins(shape)`."""
        sums, origins = self._sums(shape), self.grid.origins(shape)
        return sums if len(origins) == len(sums) else sums.take(origins)

    def _sums(self, shape: Shape) -> NDArray[np.signedinteger]:
        found = self._busy.get(shape)
        if found is None:
            grid = self.grid
            if self._sieve and len(shape) == len(grid.sides) and math.prod(shape) <= LARGE:
                found = self._sieve.busy_cells(self.free, shape)
            elif not shape:
                found = grid.to_array(grid.everything ^ self.free).astype(
                    np.int16 if grid.size < 2**15 else np.int32
                )
            elif shape[0] > 1 and grid.size <= GATHERED:
                # Two halves, which other shapes have mostly needed too.
                rest, half = shape[1:], shape[0] // 2
                beyond = grid.rolled(len(grid.sides) - len(shape), half)
                found = self._sums((shape[0] - half, *rest)).take(beyond)
                found += self._sums((half, *rest))
            else:
                axis = len(grid.sides) - len(shape)
                found = grid.window_sums(self._sums(shape[1:]), axis, shape[0])
            self._busy[shape] = found
        return found

    def largest_box(self) -> tuple[int, int]:
        """The size and the nodes of the largest free box."""
        grid = self.grid
        best: tuple[int, Shape] = (0, ())

        def extend(tail: Shape, volume: int) -> None:
            nonlocal best
            axis = len(grid.sides) - len(tail) - 1
            if axis < 0:
                best = max(best, (volume, tail))
                return
            # A box with this tail has one of the remaining origins in each of its columns.
            if (
                volume * min(grid.strides[axis] * grid.sides[axis], self.clear(tail).bit_count())
                <= best[0]
            ):
                return
            longest = 0
            while longest < grid.sides[axis] and self.clear((longest + 1, *tail)):
                longest += 1
            for length in range(longest, 0, -1):
                extend((length, *tail), volume * length)

        extend((), 1)
        volume, shape = best
        if not volume:
            return 0, 0
        origins = self.clear(shape)
        return volume, grid.box(shape, lowest(origins))
