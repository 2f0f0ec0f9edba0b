"""The geometry of a mesh or torus.

A set of nodes is one Python integer, with bit n for node n, so that a question about every
origin at once costs a few shifts. Node numbers run fastest along the first axis.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]


def nodes_of(mask: int) -> Iterator[int]:
    """The members of a set, lowest first."""
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def lowest_few(mask: int, count: int) -> int:
    """The `count` lowest members of a set, or all if it has no more."""

    def below(node: int) -> int:
        return mask & (1 << node) - 1

    return below(bisect_left(range(mask.bit_length()), count, key=lambda n: below(n).bit_count()))


class Grid:
    def __init__(self, sides: Shape, wraps: bool) -> None:
        self.sides = sides
        self.wraps = wraps
        self.size = math.prod(sides)
        self.everything = (1 << self.size) - 1
        self.strides = tuple(math.prod(sides[:axis]) for axis in range(len(sides)))
        # One bit at the start of each line along an axis; multiplying by it repeats a pattern.
        self._combs = [
            self.everything // ((1 << stride * side) - 1)
            for stride, side in zip(self.strides, sides, strict=True)
        ]
        affordable = 2**28 // self.size
        self.band = lru_cache(affordable)(self._band)
        self.around = lru_cache(affordable)(self._around)
        self.origins = lru_cache(affordable // 32)(self._origins)
        self.rolled = lru_cache(affordable // 32)(self._rolled)

    def coordinates(self, node: int) -> Shape:
        return tuple(
            node // stride % side for stride, side in zip(self.strides, self.sides, strict=True)
        )

    def _band(self, axis: int, start: int, length: int) -> int:
        """The nodes whose coordinate on an axis lies in a run, which may wrap."""
        stride, side = self.strides[axis], self.sides[axis]
        line = ((1 << length * stride) - 1) << start * stride
        line = (line | line >> side * stride) & ((1 << side * stride) - 1)
        return line * self._combs[axis]

    def box(self, shape: Shape, origin: int) -> int:
        mask = self.everything
        for axis, (length, side) in enumerate(zip(shape, self.sides, strict=True)):
            if length < side:
                mask &= self.band(axis, origin // self.strides[axis] % side, length)
        return mask

    def shifted(self, mask: int, axis: int, by: int) -> int:
        """The nodes from which `by` steps along an axis lead into `mask`."""
        stride, side = self.strides[axis], self.sides[axis]
        if by < 0:
            moved = mask << -by * stride & self.band(axis, -by, side + by)
            if self.wraps:
                moved |= mask >> (side + by) * stride & self.band(axis, 0, -by)
            return moved
        moved = mask >> by * stride & self.band(axis, 0, side - by)
        if self.wraps:
            moved |= mask << (side - by) * stride & self.band(axis, side - by, by)
        return moved

    def eroded(self, mask: int, axis: int, length: int) -> int:
        """The nodes at which a run of `length` along an axis lies wholly in `mask`."""
        covered = 1
        while covered < length and mask:
            step = min(covered, length - covered)
            mask &= self.shifted(mask, axis, step)
            covered += step
        return mask

    def grown(self, mask: int) -> int:
        """`mask` and every node one hop from it."""
        wider = mask
        for axis, side in enumerate(self.sides):
            if side > 1:
                wider |= self.shifted(mask, axis, 1)
            if side > 2 or (side == 2 and not self.wraps):
                wider |= self.shifted(mask, axis, -1)
        return wider

    def _around(self, node: int) -> int:
        """The wired neighbours of a node."""
        return self.grown(1 << node) ^ 1 << node

    def component(self, mask: int) -> int:
        """The connected part of `mask` that holds its lowest node."""
        reached, previous = mask & -mask, 0
        while reached != previous:
            reached, previous = self.grown(reached) & mask, reached
        return reached

    def _origins(self, shape: Shape) -> NDArray[np.intp]:
        """One origin for each distinct box of a shape."""
        mask = self.everything
        for axis, (length, side) in enumerate(zip(shape, self.sides, strict=True)):
            if length == side or not self.wraps:
                mask &= self.band(axis, 0, side - length + 1)
        return np.flatnonzero(self.to_array(mask))

    def _rolled(self, axis: int, by: int) -> NDArray[np.intp]:
        """For each node, the node `by` steps along an axis, wrapping around."""
        numbers = np.arange(self.size).reshape(self.sides[::-1])
        return np.roll(numbers, -by, axis=len(self.sides) - 1 - axis).ravel()

    def window_sums(self, values: NDArray[np.int32], axis: int, length: int) -> NDArray[np.int32]:
        """For each node, the sum of `values` over the run of `length` that starts there."""
        if length == 1:
            return values
        half = self.window_sums(values, axis, length // 2)
        total = half + half.take(self.rolled(axis, length // 2))
        if length % 2:
            total += values.take(self.rolled(axis, length - 1))
        return total

    def to_array(self, mask: int) -> NDArray[np.uint8]:
        packed = np.frombuffer(mask.to_bytes((self.size + 7) // 8, "little"), np.uint8)
        return np.unpackbits(packed, count=self.size, bitorder="little")

    def to_mask(self, nodes: NDArray[np.intp]) -> int:
        flags = np.zeros(self.size, np.uint8)
        flags[nodes] = 1
        return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


@lru_cache(maxsize=8)
def grid_of(sides: Shape, wraps: bool) -> Grid:
    """Grids are shared, so that a rerun finds their tables already filled."""
    return Grid(sides, wraps)
