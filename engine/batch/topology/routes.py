"""Dimension-order routing: along the first axis, then the second, and so on.

On a torus each leg goes the shorter way round, and upwards if the two are equally long. A set of
links is an array of flags indexed [axis, node], for the wire from that node to the next one up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Flags, Ints
from .grid import Grid, Shape


class Hops(NamedTuple):
    """The routes of some pairs of nodes: an entry for each link that each crosses, in any order."""

    pair: Ints  # its place among the sources and targets
    link: Ints


def dimension_order(sides: Shape, rings: Sequence[bool], sources: Ints, targets: Ints) -> Hops:
    """A link's number is axis x nodes + the node at its lower end."""
    nodes, stride, pairs, links = int(np.prod(sides)), 1, [], []
    for axis, (side, ring) in enumerate(zip(sides, rings, strict=True)):
        here, there = sources // stride % side, targets // stride % side
        ahead = (there - here) % side
        upwards = 2 * ahead <= side if ring else there >= here
        steps = np.where(upwards, ahead, -ahead % side)
        line = axis * nodes + targets % stride + sources - sources % (stride * side)
        pair = np.repeat(np.arange(len(sources)), steps)
        lowest = np.where(upwards, here, there) - (np.cumsum(steps) - steps)
        pairs.append(pair)
        links.append(line[pair] + (lowest[pair] + np.arange(len(pair))) % side * stride)
        stride *= side
    return Hops(np.concatenate(pairs), np.concatenate(links))


def links_crossed(grid: Grid, sources: Flags, targets: Flags) -> Flags:
    """The links on the route from any source to any target, without walking one.

    While a message travels along an axis, its earlier coordinates are its target's and its later
    ones are its source's. So a line is entered where the sources match its later coordinates, and
    left where the targets match its earlier ones. A link of the line is crossed if the nearest
    entry on one side of it and the nearest exit on the other are close enough to go that way.
    """
    links = np.zeros((len(grid.sides), grid.size), bool)
    for axis, (side, stride) in enumerate(zip(grid.sides, grid.strides, strict=True)):
        entries = np.asarray(sources.reshape(-1, side, stride).any(axis=2))
        exits = np.asarray(targets.reshape(-1, side, stride).any(axis=0)).T
        later, earlier = np.flatnonzero(entries.any(axis=1)), np.flatnonzero(exits.any(axis=1))
        ring = grid.wraps and side > 2
        up, down = (side // 2, (side - 1) // 2) if ring else (side, side)
        below, above = _distances(np.concatenate([entries[later], exits[earlier]]), ring)
        into, out = slice(len(later)), slice(len(later), None)
        crossed = below[into, None] < up - above[out]
        crossed |= above[into, None] < down - below[out]
        links[axis].reshape(-1, side, stride)[later[:, None], :, earlier] = crossed
    return links


def _distances(lines: Flags, ring: bool) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The hops from each link's lower end down to a marked node, and from its upper end up."""
    side = lines.shape[1]
    at, never = np.arange(side, dtype=np.int32), 4 * side
    last = np.maximum.accumulate(np.where(lines, at, -never), axis=1)
    first = np.minimum.accumulate(np.where(lines, at, never)[:, ::-1], axis=1)[:, ::-1]
    if ring:  # where nothing lies that way, the search goes on round the end
        last = np.maximum(last, last[:, -1:] - side)
        first = np.minimum(first, first[:, :1] + side)
    beyond = first[:, :1] + (side if ring else never)
    return at - last, np.concatenate([first[:, 1:], beyond], axis=1) - at - 1


def upper_ends(grid: Grid, nodes: Flags) -> Flags:
    """The links whose upper end is one of the nodes."""
    return np.array([nodes.take(grid.rolled(axis, 1)) for axis in range(len(grid.sides))])


def link_count(grid: Grid) -> int:
    """A side of two has one wire between its nodes, even on a torus."""
    return sum(
        grid.size // side * (side if grid.wraps and side > 2 else side - 1) for side in grid.sides
    )
