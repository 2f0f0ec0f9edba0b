"""The geometry of a mesh or torus.

A set of nodes is one Python integer, with bit n for node n, so that a question about every
origin at once costs a few shifts. Node numbers run fastest along the first axis.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..model.shared import Shared

Shape = tuple[int, ...]
Count = TypeVar("Count", bound=np.integer)
GATHERED = 2048  # on a machine up to this size, looking neighbours up is quicker than copying


def nodes_of(mask: int) -> Iterator[int]:
    """The members of a set, lowest first."""
    while mask:
        low = mask & -mask
        yield low.bit_length() - 1
        mask ^= low


def mask_of(nodes: Iterable[int]) -> int:
    """The set of some distinct nodes."""
    return sum(1 << node for node in nodes)


def flags_of(mask: int, count: int) -> NDArray[np.uint8]:
    """For each of so many nodes, whether it is in the set."""
    packed = np.frombuffer(mask.to_bytes((count + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little")


def mask_of_flags(flags: NDArray[np.uint8]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def without(nodes: int, others: int) -> int:
    return nodes & ~others


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def lowest_few(mask: int, count: int) -> int:
    """The `count` lowest members of a set, or all if it has no more."""

    def below(node: int) -> int:
        return mask & (1 << node) - 1

    return below(bisect_left(range(mask.bit_length()), count, key=lambda n: below(n).bit_count()))


@cache
def _opaque(octets: int) -> np.dtype[np.void]:
    return np.dtype((np.void, octets))


class Grid(Shared):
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
        self._directions = [
            (axis, by)
            for by in (-1, 1)
            for axis, side in enumerate(sides)
            if side > 2 or (side == 2 and (by < 0 or not wraps))
        ]
        affordable = 2**28 // self.size
        self.band = lru_cache(affordable)(self._band)
        self._slide = lru_cache(affordable // 2)(self._plan_slide)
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
        down, lower, up, upper = self._slide(axis, by)
        return (lower and mask >> down & lower) | (upper and mask << up & upper)

    def _plan_slide(self, axis: int, by: int) -> tuple[int, int, int, int]:
        """How far bits move down and the nodes where they land, then the same for up."""
        stride, side = self.strides[axis], self.sides[axis]
        ahead = by % side
        lower = self.band(axis, 0, side - ahead) if self.wraps or by >= 0 else 0
        upper = self.band(axis, side - ahead, ahead) if self.wraps or by < 0 else 0
        return ahead * stride, lower, (side - ahead) * stride, upper

    def eroded(self, mask: int, axis: int, length: int) -> int:
        """The nodes at which a run of `length` along an axis lies wholly in `mask`."""
        covered = 1
        while covered < length and mask:
            step = min(covered, length - covered)
            mask &= self.shifted(mask, axis, step)
            covered += step
        return mask

    def steps(self, mask: int) -> Iterator[int]:
        """For each direction that has wires, the nodes whose neighbour that way is in `mask`."""
        for axis, by in self._directions:
            yield self.shifted(mask, axis, by)

    def grown(self, mask: int) -> int:
        """`mask` and every node one hop from it."""
        wider = mask
        for axis, by in self._directions:
            wider |= self.shifted(mask, axis, by)
        return wider

    @cached_property
    def beside(self) -> NDArray[np.intp]:
        """A row for each direction: every node's neighbour that way, or `size` past an edge."""
        rows = [
            np.where(self.to_array(linked), self.rolled(*direction), self.size)
            for direction, linked in zip(self._directions, self.steps(self.everything), strict=True)
        ]
        return np.array(rows, np.intp).reshape(-1, self.size)

    @cached_property
    def neighbours(self) -> list[frozenset[int]]:
        return [frozenset(row) - {self.size} for row in self.beside.T.tolist()]

    def component(self, mask: int) -> int:
        """The connected part of `mask` that holds its lowest node."""
        reached, previous = mask & -mask, 0
        while reached != previous:
            previous = reached
            for axis, by in self._directions:
                if reached == mask:
                    return mask
                # Flood one way in doubling strides, into the nodes that end so long a run.
                open_for, step = mask, by
                while found := self.shifted(reached, axis, step) & open_for:
                    reached |= found
                    if 2 * abs(step) >= self.sides[axis]:
                        break
                    open_for &= self.shifted(open_for, axis, step)
                    step *= 2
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

    def window_sums(self, values: NDArray[Count], axis: int, length: int) -> NDArray[Count]:
        """For each node, the sum of `values` over the run of `length` that starts there."""
        if length == 1:
            return values
        if self.size > GATHERED:
            return self._window_sums_by_offset(values, axis, length)
        half = self.window_sums(values, axis, length // 2)
        total = half + half.take(self.rolled(axis, length // 2))
        if length % 2:
            total += values.take(self.rolled(axis, length - 1))
        return total

    def _window_sums_by_offset(
        self, values: NDArray[Count], axis: int, length: int
    ) -> NDArray[Count]:
        stride, side = self.strides[axis], self.sides[axis]
        # With each line laid twice end to end, a step along the axis is a plain offset.
        # Short lines are copied several times faster as single opaque items.
        line, lines = _opaque(side * stride * values.itemsize), self.size // (side * stride)
        runs = np.frombuffer(np.frombuffer(values, line).repeat(2), values.dtype)
        total, summed, span = None, 0, 1
        while True:
            if length & span:
                part = runs[summed * stride :]
                total = part if total is None else total[: len(part)] + part
                if (summed := summed + span) == length:
                    break
            runs = runs[: -span * stride] + runs[span * stride :]
            span *= 2
        firsts = np.ndarray(lines, line, total, strides=2 * line.itemsize)
        return np.frombuffer(firsts.copy(), values.dtype)

    def members(self, mask: int) -> list[int]:
        """As `nodes_of`, but quicker for many nodes."""
        found: list[int] = self.to_array(mask).view(bool).nonzero()[0].tolist()
        return found

    def to_array(self, mask: int) -> NDArray[np.uint8]:
        return flags_of(mask, self.size)

    def to_mask(self, nodes: NDArray[np.intp]) -> int:
        flags = np.zeros(self.size, np.uint8)
        flags[nodes] = 1
        return mask_of_flags(flags)


@lru_cache(maxsize=8)
def grid_of(sides: Shape, wraps: bool) -> Grid:
    """Grids are shared, so that a rerun finds their tables already filled."""
    return Grid(sides, wraps)
