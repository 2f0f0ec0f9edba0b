"""Placing a job in a box with busy cells, each replaced by a free node elsewhere.

Whether stand-ins exist within the terminal limit is a subgraph-embedding question, so the search
is bounded: it looks at the boxes with the fewest busy cells, in first-fit order, and gives up
after a fixed number. It is a pure function of the free nodes, so runs repeat exactly.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from ....model.job import Allocation
from ....topology.grid import Grid, Shape
from ....topology.shapes import least_degree
from ..io_nodes import Demand
from ..survey import Survey
from .stand_ins import StandIns
from .wired import connected_cells, without_highest

BOXES_SCREENED = 96
BOXES_SEARCHED = 6
HOLES_SEARCHED = 128  # large jobs get fewer boxes, since each costs more


def place_optically(
    survey: Survey,
    shapes: Sequence[Shape],
    size: int,
    terminals: int,
    most: int,
    delay: float,
    demand: Demand | None = None,
) -> Allocation | None:
    """A place with at most `most` stand-ins and no more than `terminals` optical links a node.

    The free cells of its box meet the demand: no stand-in can replace an I/O node.
    """
    grid, free = survey.grid, survey.free
    searches, holes_left = BOXES_SEARCHED, HOLES_SEARCHED
    for shape, origin in _boxes(survey, shapes, size, terminals, most, demand):
        cells = grid.box(shape, origin)
        if math.prod(shape) > size:
            cells = _without_surplus(grid, cells, free, size, demand)
        holes = cells & ~free
        if not cells or holes.bit_count() > most or _hopeless(grid, cells, holes, terminals):
            continue
        found = StandIns(grid, cells, holes, free & ~cells, terminals)
        if found.search():
            links = found.links()
            held = cells ^ holes | grid.to_mask(np.array(list(found.chosen.values()), np.intp))
            stand_ins = tuple(found.chosen.items())
            return Allocation(held, delay if links else 0.0, shape, origin, stand_ins, links)
        searches -= 1
        holes_left -= holes.bit_count()
        if not searches or holes_left <= 0:
            break
    return None


def _boxes(
    survey: Survey,
    shapes: Sequence[Shape],
    size: int,
    terminals: int,
    most: int,
    demand: Demand | None,
) -> Iterator[tuple[Shape, int]]:
    """The most promising boxes: fewest stand-ins first, then in first-fit order."""
    grid = survey.grid
    best: list[tuple[int, int, int]] = []  # (stand-ins, the shape's rank, origin)
    for rank in survey.promising(tuple(shapes), size - most):
        shape = shapes[rank]
        surplus = math.prod(shape) - size
        # A stand-in's links beyond its terminals must be wired: one to the box (two if the box
        # all but spans a ring of four), and the rest to other stand-ins.
        wired_to_box = 2 if grid.wraps and (3, 4) in zip(shape, grid.sides, strict=True) else 1
        fewest = least_degree(shape, grid) - surplus - terminals - wired_to_box + 1
        if fewest > most or (surplus and not most):
            continue
        if survey.fewest_busy(shape) > most + surplus:
            continue
        if demand and not (serving := demand.origins(shape)):
            continue
        busy = survey.busy_cells(shape)
        wanted = busy <= most + surplus
        if fewest > 1:
            wanted &= busy >= fewest + surplus
        if demand:
            wanted &= grid.to_array(serving).view(bool).take(grid.origins(shape))
        places = wanted.nonzero()[0]
        need = np.maximum(busy.take(places) - surplus, 1) if surplus else busy.take(places)
        first = need.argsort(kind="stable")[:BOXES_SCREENED]
        origins = grid.origins(shape).take(places.take(first))
        best += zip(need.take(first).tolist(), repeat(rank), origins.tolist())
        best = sorted(best)[:BOXES_SCREENED]
        if len(best) == BOXES_SCREENED and (most := best[-1][0] - 1) < 0:
            break  # a later shape must do better than the last of these
    return ((shapes[rank], origin) for _, rank, origin in best)


def _without_surplus(grid: Grid, box: int, free: int, size: int, demand: Demand | None) -> int:
    """The job's cells: busy ones are left out first, so long as the rest stay connected."""
    surplus = box.bit_count() - size
    busy = box & ~free
    cells = box & free | without_highest(busy, min(surplus, busy.bit_count()))
    return connected_cells(grid, cells, size, demand) or connected_cells(grid, box, size, demand)


@lru_cache(maxsize=2048)  # a waiting job meets the same boxes at pass after pass
def _hopeless(grid: Grid, cells: int, holes: int, terminals: int) -> bool:
    """True if some busy cell has far more links to the free cells than a stand-in can make."""
    if terminals >= 2 * len(grid.sides):
        return False
    allowed = terminals + (2 if grid.wraps and 4 in grid.sides else 1)
    # `within[n]` is the holes that have so far found a free cell in all directions but n.
    within = [holes] * (len(grid.beside) - allowed)
    for linked in grid.steps(cells ^ holes) if within else ():
        within = [fewer | now & linked for fewer, now in zip([0, *within], within, strict=False)]
        if not within[-1]:
            break
    return bool(within and within[-1])
