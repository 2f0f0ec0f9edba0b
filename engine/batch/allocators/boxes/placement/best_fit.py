"""Choosing the box that harms later jobs least.

Large jobs wait for a large box to clear, so a job should go where it puts off the fewest such
boxes (see `sites`), and beside jobs that end when it does, so that their nodes come free as one.

The candidates are the most compact shapes that fit, each at its `snug_origins`. A box scores what
it takes from the worth of the sites, less its weighted `company`, and the lowest score wins. Ties
go to the more compact shape, and then to the lower origin. The queue plays no part.
"""

import math
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from .....core.arrays import Floats
from ....topology.grid import Grid, Shape, nodes_of
from .base import Box, Openings, Placement
from .ends import Ends
from .sites import sites_of

SHAPES_WEIGHED = 8
ORIGINS_WEIGHED = 32  # of each shape
COMPANY = 8.75  # what good neighbours count for, against the setback to large boxes
# Scores are added as whole numbers, so that equal boxes tie exactly on every computer.
ALIKE = 1024
UNIT = 2**30


class BestFit(Placement):
    """The box that delays large jobs least, beside neighbours that end at about the same time."""

    _ends: Ends | None = None

    def choose(self, openings: Openings) -> Box:
        grid, job, at = openings.grid, openings.job, openings.at
        offers = {
            shape: snug_origins(grid, shape, openings.origins(shape))
            for shape in islice(openings.shapes(), SHAPES_WEIGHED)
        }
        shapes = [shape for shape, found in offers.items() for _ in found]
        origins = [origin for found in offers.values() for origin in found]
        if len(origins) == 1:
            return Box(shapes[0], origins[0])

        if not self._ends or self._ends.grid is not grid:
            self._ends = Ends(grid)
        left = np.maximum(self._ends.of(openings.running) - at, 0)
        duration = max(job.estimate, 1.0)
        sites = sites_of(grid)
        lengths = np.repeat(list(offers), list(map(len, offers.values())), axis=0)
        setbacks = (sites.setbacks(left, duration) * UNIT).astype(np.int64)
        harm = np.einsum("bs,s->b", sites.touched(lengths, np.array(origins)), setbacks)
        weight = COMPANY / len(grid.sides) / math.sqrt(job.nodes * grid.size)
        best = int((harm / UNIT - weight / ALIKE * company(grid, offers, left, duration)).argmin())
        return Box(shapes[best], origins[best])


def snug_origins(grid: Grid, shape: Shape, origins: int) -> list[int]:
    """The origins at which, along every axis, the box meets a busy node or the machine's edge."""
    snug = origins
    for axis, (length, side) in enumerate(zip(shape, grid.sides, strict=True)):
        if length == side:
            snug &= grid.band(axis, 0, 1)
        elif side > 2:
            slides = grid.shifted(origins, axis, 1) & grid.shifted(origins, axis, -1)
            snug &= ~slides | grid.band(axis, 0, 1) | grid.band(axis, side - length, 1)
    return list(islice(nodes_of(snug or origins), ORIGINS_WEIGHED))


def company(
    grid: Grid, offers: dict[Shape, list[int]], left: Floats, duration: float
) -> NDArray[np.int32]:
    """For each box, its links to running jobs, each worth ALIKE x shorter / longer time left."""
    alike = np.zeros(grid.size + 1, np.int32)  # the last stands for no neighbour
    alike[:-1] = ALIKE * (np.minimum(left, duration) / np.maximum(left, duration))
    sums: dict[Shape, NDArray[np.int32]] = {(): alike.take(grid.beside).sum(axis=0, dtype=np.int32)}
    for shape in offers:
        for axis in reversed(range(len(shape))):
            if shape[axis:] not in sums:
                sums[shape[axis:]] = grid.window_sums(sums[shape[axis + 1 :]], axis, shape[axis])
    return np.concatenate([sums[shape].take(origins) for shape, origins in offers.items()])
