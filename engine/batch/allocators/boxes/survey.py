"""What a set of free nodes offers to each shape."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...topology.grid import GATHERED, Grid, Shape, lowest
from .parts import containing, parts_of

# Layer -> some earlier free nodes, each with the fewest busy cells that any such layer had then.
Floors = dict[Shape, list[tuple[int, int]]]
FLOORS_KEPT = 4


class Survey:
    """Answers for one set of free nodes. Shapes that end alike share the work on those axes."""

    def __init__(self, grid: Grid, free: int, floors: Floors | None = None) -> None:
        self.grid = grid
        self.free = free
        self._floors = {} if floors is None else floors
        self._gains: dict[int, tuple[int, int]] = {}  # by id, since hashing a set of nodes is slow
        self._clear: dict[Shape, int] = {(): free}
        self.too_large = 0  # the shapes known to be clear nowhere, as a set (see `parts`)
        self._fewest: dict[Shape, int] = {}
        self._busy: dict[Shape, NDArray[np.signedinteger]] = {}

    def clear(self, shape: Shape) -> int:
        """The origins at which every cell of the shape is free."""
        found = self._clear.get(shape)
        if found is None:
            length, rest = shape[0], shape[1:]
            if length == 1:
                found = self.clear(rest)
            elif found := self.clear((length - length // 2, *rest)):
                found &= self.grid.shifted(found, len(self.grid.sides) - len(shape), length // 2)
                if not found:
                    self.too_large |= containing(self.grid, shape)
            self._clear[shape] = found
        return found

    def promising(self, shapes: tuple[Shape, ...], needed: int) -> Iterator[int]:
        """The ranks of the shapes, less those that have `needed` free cells nowhere."""
        cores, parts = parts_of(self.grid, shapes, needed)
        if cores & self.too_large == cores:
            return
        for rank, core, core_bit, layers in parts:
            if not core_bit & self.too_large and self.clear(core):
                for layer, busy in layers:
                    if not self._has(layer, busy):
                        break
                else:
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
            self._floors[layer] = [(self.free, fewest), *self._floors.get(layer, ())][:FLOORS_KEPT]
        return fewest

    def _has(self, layer: Shape, busy: int) -> bool:
        """Whether a layer may have at most `busy` cells taken somewhere."""
        if layer not in self._fewest:
            if self.clear(layer):
                return True
            if not busy or self._ruled_out(layer, busy):
                return False
        return self.fewest_busy(layer) <= busy

    def _ruled_out(self, shape: Shape, most: int) -> bool:
        """A box has lost no more busy cells since an earlier survey than have come free."""
        for earlier, fewest in self._floors.get(shape, ()):
            known = self._gains.get(id(earlier))
            if known is None:
                gain = (self.free ^ self.free & earlier).bit_count()
                known = self._gains[id(earlier)] = gain, earlier
            if fewest - known[0] > most:
                return True
        return False

    def busy_cells(self, shape: Shape) -> NDArray[np.signedinteger]:
        """How many cells are busy in the box at each of `grid.origins(shape)`."""
        sums, origins = self._sums(shape), self.grid.origins(shape)
        return sums if len(origins) == len(sums) else sums.take(origins)

    def _sums(self, shape: Shape) -> NDArray[np.signedinteger]:
        found = self._busy.get(shape)
        if found is None:
            grid = self.grid
            if not shape:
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
