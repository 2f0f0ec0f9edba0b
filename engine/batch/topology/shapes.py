"""The boxes that a job of a given size may take, in the order in which they are tried."""

import math
from collections.abc import Iterator
from functools import lru_cache

from .grid import Grid, Shape


def factorisations(size: int, sides: Shape) -> Iterator[Shape]:
    if not sides:
        if size == 1:
            yield ()
        return
    rest = math.prod(sides[1:])
    for length in range(min(size, sides[0]), -(-size // rest) - 1, -1):
        if size % length == 0:
            for tail in factorisations(size // length, sides[1:]):
                yield (length, *tail)


def is_ring(length: int, side: int, grid: Grid) -> bool:
    return grid.wraps and length == side >= 3


def diameter(shape: Shape, grid: Grid) -> int:
    """The most hops between two nodes of a job."""
    return sum(
        length // 2 if is_ring(length, side, grid) else length - 1
        for length, side in zip(shape, grid.sides, strict=True)
    )


@lru_cache(maxsize=65536)
def least_degree(shape: Shape, grid: Grid) -> int:
    """The links of a corner node."""
    return sum(
        2 if is_ring(length, side, grid) else length > 1
        for length, side in zip(shape, grid.sides, strict=True)
    )


def _dimensions(shape: Shape) -> int:
    return sum(length > 1 for length in shape)


def _exact(size: int, grid: Grid, guest_dims: int | None) -> list[Shape]:
    shapes = list(factorisations(size, grid.sides))
    if guest_dims is None:
        return shapes
    most = max((d for d in map(_dimensions, shapes) if d <= guest_dims), default=None)
    return [shape for shape in shapes if _dimensions(shape) == most]


def _is_odd_prime(size: int) -> bool:
    return size >= 3 and all(size % factor for factor in range(2, math.isqrt(size) + 1))


@lru_cache(maxsize=16384)
def shapes_for(size: int, grid: Grid, guest_dims: int | None = None) -> tuple[Shape, ...]:
    """Smallest diameter first, ties to the longer earlier side. Empty if the job can have none.

    A prime size also tries the next size, and a size with no shape takes the next that has one.
    """
    shapes = _exact(size, grid, guest_dims)
    if _is_odd_prime(size):
        shapes += _exact(size + 1, grid, guest_dims)
    largest = math.prod(sorted(grid.sides, reverse=True)[:guest_dims])
    for larger in range(size + 1, largest + 1):
        if shapes:
            break
        shapes = _exact(larger, grid, guest_dims)
    return tuple(sorted(shapes, key=lambda shape: (diameter(shape, grid), [-n for n in shape])))
