"""Counting the busy cells of boxes at every origin at once, in loops that Numba compiles.

A shape is numbered as the node at its far corner from node 0. `sums` has a row of counts for each
axis, and a last row for single cells. Each row has a machine's length of padding on both sides,
so that a step along any axis is one plain loop. Counts stop at `cap`, and so never overflow.
"""

from typing import Any

Array = Any
SIDE, STRIDE, LENGTH, ROW = range(4)  # the columns of `axes`
SHAPE, MOST, LABEL = range(3)  # and of `wishes`


def sift(
    free: bytes,
    allowed: Array,
    firsts: Array,
    wishes: Array,
    found: Array,
    budget: int,
    axes: Array,
    places: Array,
    sums: Array,
    fewest: Array,
    cap: int,
) -> int:
    """Grow every shape from one cell, for as long as some box of it has no more busy cells than
    `allowed`. Fill `found` with (label, busy cells) for each wish that is met, and count them.

    A shape's wishes are the rows from its place in `firsts` to the next one's.
    Returns -1 rather than try more than `budget` shapes.
    """
    count = len(places)
    fewest[:] = 0  # by shape: no box of it has fewer busy cells
    fewest[0] = least = _begin(free, axes, places, sums)
    shape = total = 0
    while budget:
        for row in range(firsts[shape], firsts[shape + 1]):
            if least <= wishes[row, MOST]:
                found[total, 0], found[total, 1] = wishes[row, LABEL], least
                total += 1
        # As an odometer: lengthen the first axis that can be, and go back to 1 on those before it.
        axis = 0
        while True:
            stride, length = axes[axis, STRIDE], axes[axis, LENGTH]
            longer = shape + stride
            if length < axes[axis, SIDE] and _hopeful(longer, allowed, axes, fewest, axis):
                fewest[longer] = least = _lengthen(axis, axes, places, sums, cap)
                if least <= allowed[longer]:
                    break
            shape -= (length - 1) * stride
            axes[axis, LENGTH] = 1
            axis += 1
            if axis == count:
                return total
        shape = longer
        budget -= 1
    return -1


def busy_row(free: bytes, shape: Array, axes: Array, places: Array, sums: Array, cap: int) -> int:
    """Count one shape's busy cells. Returns the row of `sums` that holds them."""
    _begin(free, axes, places, sums)
    for axis in range(len(places) - 1, -1, -1):
        for _ in range(shape[axis] - 1):
            _lengthen(axis, axes, places, sums, cap)
    row: int = axes[0, ROW]
    return row


def _begin(free: bytes, axes: Array, places: Array, sums: Array) -> int:
    """Start from the shape of one cell. Returns its fewest busy cells."""
    cells, size = places.shape
    some = 0
    for octet in range(len(free)):
        bits = free[octet]
        some |= bits
        for bit in range(8):
            sums[cells, size + 8 * octet + bit] = bits & 1 << bit == 0
    for axis in range(cells + 1):
        axes[axis, LENGTH], axes[axis, ROW] = 1, cells
    return 0 if some else 1


def _hopeful(shape: int, allowed: Array, axes: Array, fewest: Array, axis: int) -> bool:
    """A box has at least the busy cells of each box that is one layer shorter."""
    for other in range(axis, len(axes) - 1):
        shorter = other == axis or axes[other, LENGTH] > 1
        if shorter:
            fewest[shape] = max(fewest[shape], fewest[shape - axes[other, STRIDE]])
    return bool(fewest[shape] <= allowed[shape])


def _lengthen(axis: int, axes: Array, places: Array, sums: Array, cap: int) -> int:
    """Add a layer on an axis, before which all lengths are 1. Returns the fewest busy cells."""
    narrow, size = sums.dtype.type, places.shape[1]  # so that one instruction takes many nodes
    side, stride, length = axes[axis, SIDE], axes[axis, STRIDE], axes[axis, LENGTH]
    layer, ahead, edge = axes[axis + 1, ROW], size + length * stride, narrow(side - length)
    around = ahead - side * stride
    most = least = narrow(cap)
    if length == 1:
        for node in range(size):
            sums[axis, size + node] = sums[layer, size + node]
    for node in range(size):
        near, wrapped = sums[layer, ahead + node], sums[layer, around + node]
        added = near if places[axis, node] < edge else wrapped
        sums[axis, size + node] = busy = min(narrow(sums[axis, size + node] + added), most)
        least = min(least, busy)
    axes[axis, LENGTH] += 1
    for other in range(axis + 1):
        axes[other, ROW] = axis
    return int(least)
