"""Placing a job in a box of wired neighbours."""

import math

from ...core.errors import InputError
from ..grid import Grid, lowest
from ..job import Spot
from .base import Openings, Placement


def place_wired(openings: Openings, placement: Placement) -> Spot | None:
    grid, size = openings.grid, openings.job.nodes
    while openings:
        box = placement.choose(openings)
        if box not in openings:
            raise InputError(
                f"The placement chose {box}, which is not one of the openings it was given.",
                "placement",
            )
        cells = grid.box(*box) & openings.room
        if math.prod(box.shape) > size:
            cells = connected_cells(grid, cells, size)
        if cells:
            return Spot(cells, 0.0, *box)
        openings.discard(box)  # its busy surplus cells cut it in two
    return None


def connected_cells(grid: Grid, cells: int, size: int) -> int:
    """`size` connected nodes out of `cells`, or 0."""
    while cells.bit_count() >= size:
        part = grid.component(cells)
        if part.bit_count() >= size:
            return _trimmed(grid, part, size)
        cells ^= part
    return 0


def _trimmed(grid: Grid, cells: int, size: int) -> int:
    """Leave out the highest nodes if the rest stay connected, else the farthest."""
    surplus = cells.bit_count() - size
    if not surplus:
        return cells
    kept = without_highest(cells, surplus)
    if grid.component(kept) == kept:
        return kept
    kept = 1 << lowest(cells)
    while (wider := grid.grown(kept) & cells).bit_count() < size:
        kept = wider
    return kept | without_highest(wider ^ kept, wider.bit_count() - size)


def without_highest(cells: int, count: int) -> int:
    for _ in range(count):
        cells ^= 1 << cells.bit_length() - 1
    return cells
