"""What a set of free nodes offers to each shape."""

import numpy as np
from numpy.typing import NDArray

from ..grid import Grid, Shape, lowest


class Survey:
    """Answers for one set of free nodes. Shapes that end alike share the work on those axes."""

    def __init__(self, grid: Grid, room: int) -> None:
        self.grid = grid
        self.room = room
        self._clear: dict[Shape, int] = {(): room}
        self._busy: dict[Shape, NDArray[np.int32]] = {}

    def clear(self, shape: Shape) -> int:
        """The origins at which every cell of the shape is free."""
        found = self._clear.get(shape)
        if found is None:
            found = self.clear(shape[1:])
            if found and shape[0] > 1:
                found = self.grid.eroded(found, len(self.grid.sides) - len(shape), shape[0])
            self._clear[shape] = found
        return found

    def nearly_clear(self, shape: Shape, busy: int) -> int:
        """The origins at which at most `busy` cells of the shape are taken."""
        if not busy:
            return self.clear(shape)
        # Cut into more pieces than that, the box must have a clear one. That is cheap to rule out.
        piece = list(shape)
        for _ in range(busy.bit_length()):
            piece[piece.index(max(piece))] //= 2
        if min(piece) and not self.clear(tuple(piece)):
            return 0
        fitting = self.grid.origins(shape)[self.busy_cells(shape) <= busy]
        return self.grid.to_mask(fitting) if len(fitting) else 0

    def busy_cells(self, shape: Shape) -> NDArray[np.int32]:
        """How many cells are busy in the box at each of `grid.origins(shape)`."""
        return self._sums(shape).take(self.grid.origins(shape))

    def _sums(self, shape: Shape) -> NDArray[np.int32]:
        found = self._busy.get(shape)
        if found is None:
            grid = self.grid
            if shape:
                axis = len(grid.sides) - len(shape)
                found = grid.window_sums(self._sums(shape[1:]), axis, shape[0])
            else:
                found = grid.to_array(grid.everything ^ self.room).astype(np.int32)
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
