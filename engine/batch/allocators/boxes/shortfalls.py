"""Remembering which sizes of job found no box, and by how much they missed."""

import math
from collections import defaultdict

from ...topology.grid import Shape
from .survey import Survey

SEARCHES = 48  # that must fail between two measurements


class Shortfalls:
    """If every box was so many free cells short, none serves until as many nodes have come free.

    A failed search shows a shortfall of one cell. The true one rules out more but is slow to
    measure, so that is done only for a size that keeps failing.
    """

    def __init__(self) -> None:
        # By size: the nodes that were busy and the shortfall, as last searched and last measured.
        self._known: dict[int, list[tuple[int, int]]] = {}
        self._failures: dict[int, int] = defaultdict(int)

    def rule_out(self, size: int, free: int) -> bool:
        for busy, shortfall in self._known.get(size, ()):
            if (free & busy).bit_count() < shortfall:
                return True
        return False

    def search(self, survey: Survey, size: int, shapes: tuple[Shape, ...], needed: int) -> bool:
        """Whether some box may have `needed` free cells."""
        if next(survey.promising(shapes, needed), None) is not None:
            return True
        busy = survey.grid.everything ^ survey.free
        known = self._known.setdefault(size, [])
        # After a large gain, no shortfall would have spared the search.
        self._failures[size] += bool(known) and 2 * (survey.free & known[0][0]).bit_count() < needed
        known[:1] = [(busy, 1)]
        if self._failures[size] == SEARCHES:
            self._failures[size] = 0
            cells = (math.prod(shape) - survey.fewest_busy(shape) for shape in shapes)
            known[1:] = [(busy, needed - max(cells, default=0))]
        return False
