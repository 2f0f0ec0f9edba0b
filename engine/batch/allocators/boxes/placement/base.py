"""The choice among the wired boxes that fit a job."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from ....model.job import Job
from ....topology.grid import Shape, lowest, nodes_of
from ...base import Planned
from ..io_nodes import Demand
from ..survey import Survey


class Box(NamedTuple):
    shape: Shape
    origin: int


class Openings:
    """Every box that `job` could take at time `at`. Iterating gives them in first-fit order."""

    def __init__(
        self,
        survey: Survey,
        shapes: Sequence[Shape],
        job: Job,
        at: float,
        running: Planned,
        demand: Demand | None = None,
    ) -> None:
        self.survey = survey
        self.grid = survey.grid
        self.free = self.room = survey.free  # plug-ins know it as `room`
        self.job = job
        self.at = at
        self.running = running
        self.demand = demand  # the I/O nodes that a box must hold
        self._shapes = tuple(shapes)
        self._origins: dict[Shape, int] = {}

    def origins(self, shape: Shape) -> int:
        """The set of origins at which a shape fits. Its surplus cells may be busy."""
        found = self._origins.get(shape)
        if found is None:
            surplus = math.prod(shape) - self.job.nodes
            found = self.survey.nearly_clear(shape, surplus)
            if found and self.demand:
                found &= self.demand.origins(shape)
            self._origins[shape] = found
        return found

    def shapes(self) -> Iterator[Shape]:
        """The shapes that fit somewhere, most compact first."""
        ranks = self.survey.promising(self._shapes, self.job.nodes)
        return filter(self.origins, map(self._shapes.__getitem__, ranks))

    def __iter__(self) -> Iterator[Box]:
        for shape in self.shapes():
            distinct = self.origins(shape) & self.grid.to_mask(self.grid.origins(shape))
            for origin in nodes_of(distinct):
                yield Box(shape, origin)

    def __bool__(self) -> bool:
        return next(self.shapes(), None) is not None

    def __contains__(self, box: Box) -> bool:
        return box.shape in self._shapes and bool(self.origins(box.shape) >> box.origin & 1)

    def discard(self, box: Box) -> None:
        self._origins[box.shape] &= ~(1 << box.origin)


class Placement:
    """Subclass this to choose boxes your own way."""

    convex: ClassVar[bool] = True  # whether a job needs a box at all

    def choose(self, openings: Openings) -> Box:
        """Pick one of `openings`, which is never empty."""
        raise NotImplementedError


class FirstFit(Placement):
    """The lowest origin of the most compact shape that fits."""

    def choose(self, openings: Openings) -> Box:
        shape = next(openings.shapes())
        return Box(shape, lowest(openings.origins(shape)))
