"""A mesh or torus on which a job needs a box, with any I/O nodes that it needs inside."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ...model import reasons
from ...model.job import Allocation, Job, Need, Request
from ...topology.grid import Grid, Shape, lowest, lowest_few, mask_of
from ...topology.shapes import shapes_for
from ..base import NodeSets, Planned, Refusal
from .io_nodes import Demand
from .outlook import Outlook
from .placement.base import FirstFit, Openings, Placement
from .placement.optical import place_optically
from .placement.wired import place_wired
from .sieve import Sieve
from .survey import Survey

WORTH_COMPILING = 1_000_000  # `Survey.effort` that takes about as long as loading the compiler
SURVEYS_KEPT = 3  # a pass asks about the free nodes, the spare ones, and those of its reservation


class Optics(NamedTuple):
    terminals: int = 0
    max_size: float = 1.0
    max_share: float = 0.2
    delay: float = 5.0


class Boxes(NodeSets):
    """A job takes a wired box if there is one, else a box mended with optical links."""

    def __init__(
        self,
        grid: Grid,
        placement: Placement,
        optics: Optics,
        guest_dims: int | None = None,
        io_nodes: Sequence[int] = (),
    ) -> None:
        super().__init__(grid.size)
        self.grid = grid
        self.longest_delay = optics.delay if optics.terminals else 0.0
        self.placement = placement
        self.optics = optics
        self.guest_dims = guest_dims
        self.fully_optical = optics.terminals >= 2 * len(grid.sides)
        self.io = mask_of(io_nodes)
        self._surveys: list[Survey] = []  # the latest first
        self._sizes: dict[int, tuple[tuple[Shape, ...], int]] = {}
        self._effort = 0  # of the surveys so far
        self._sieve: Sieve | None = None
        self._too_busy: dict[int, int] = {}  # by size, the last free nodes that filled no box
        self._no_box: dict[Request, int] = {}  # the last free nodes that held no wired box
        self._mended: dict[tuple[Request, int], Allocation | None] = {}
        self._served: dict[Request, bool] = {}
        self._outlook: Outlook | None = None

    @property
    def any_nodes_serve(self) -> bool:
        return self.fully_optical

    def can_ever_hold(self, nodes: int) -> bool:
        return nodes <= self.nodes and (
            self.any_nodes_serve or bool(shapes_for(nodes, self.grid, self.guest_dims))
        )

    def can_ever_serve(self, job: Job) -> bool:
        """Whether the empty machine has a place with the job's I/O nodes."""
        request = (job.nodes, job.io)
        if request not in self._served:
            self._served[request] = self.has_enough(job, self.empty) and (
                self.any_nodes_serve or bool(self._fit_wired(job, self.empty, 0.0, (), FirstFit()))
            )
        return self._served[request]

    def refusal(self, job: Job) -> Refusal | None:
        if (refusal := super().refusal(job)) or not job.io or self.can_ever_serve(job):
            return refusal
        if wrong := job.io.pins & ~self.io:
            return Refusal(reasons.NOT_IO, lowest(wrong))
        if job.io.least > (most := min(job.nodes, self.io.bit_count())):
            return Refusal(reasons.TOO_FEW_IO, job.io.least, most)
        return Refusal(reasons.NO_IO_BOX, job.nodes)

    def has_enough(self, job: Job, free: int) -> bool:
        """Whether enough nodes and I/O nodes are free, wherever they lie."""
        return job.nodes <= free.bit_count() and (
            not job.io
            or (job.io.least <= job.nodes and Demand(self.grid, self.io, job.io).met_by(free))
        )

    def survey(self, free: int) -> Survey:
        for earlier in self._surveys:
            if free == earlier.free:
                return earlier
        if not self._sieve and len(self._surveys) == SURVEYS_KEPT:
            self._effort += self._surveys[-1].effort
            if self._effort > WORTH_COMPILING:
                self._sieve = Sieve(self.grid)
        survey = Survey(self.grid, free, self._sieve)
        self._surveys = [survey, *self._surveys][:SURVEYS_KEPT]
        return survey

    def may_fit(self, sizes: list[int], free: int) -> list[int]:
        sizes = super().may_fit(sizes, free)
        if sizes and sizes[-1] > 1 and self._sieve and not self.fully_optical:
            return self._sieve.passing_sizes(free, sizes, self._sought)
        return sizes

    def _sought(self, size: int) -> tuple[tuple[Shape, ...], int]:
        """A size's shapes, and the free cells that a box of one needs."""
        if (found := self._sizes.get(size)) is None:
            shapes = shapes_for(size, self.grid, self.guest_dims)
            found = self._sizes[size] = shapes, size - self.most_stand_ins(size)
        return found

    def _may_have_box(self, size: int, free: int) -> bool:
        if self.fully_optical:
            return True
        if free & self._too_busy.get(size, 0) != free:
            for _ in self.survey(free).promising(*self._sought(size)):
                return True
            self._too_busy[size] = free
        return False

    def most_stand_ins(self, nodes: int) -> int:
        if self.fully_optical:
            return nodes
        # The small allowance keeps 0.29 x 100 from rounding down to 28.
        if not self.optics.terminals or nodes > self.optics.max_size * self.nodes + 1e-9:
            return 0
        return max(1, math.floor(self.optics.max_share * nodes + 1e-9))

    def fit(self, job: Job, free: int, at: float, running: Planned) -> Allocation | None:
        return self._fit(job, free, at, running, self.placement)

    def _fit(
        self, job: Job, free: int, at: float, running: Planned, placement: Placement
    ) -> Allocation | None:
        size = job.nodes
        if not self.has_enough(job, free):
            return None
        question = ((size, job.io), free)
        if question in self._mended:
            return self._mended[question]
        if not self._may_have_box(size, free):
            return None
        if allocation := self._fit_wired(job, free, at, running, placement):
            return allocation
        allocation = self._fit_optically(job.nodes, free, job.io)
        if job.io and not allocation and self.fully_optical:
            allocation = self._fit_reaching_out(job.nodes, free, job.io)
        if len(self._mended) * self.nodes > 2**27:
            self._mended.clear()
        self._mended[question] = allocation
        return allocation

    def _fit_wired(
        self, job: Job, free: int, at: float, running: Planned, placement: Placement
    ) -> Allocation | None:
        if free & self._no_box.get((job.nodes, job.io), 0) == free:
            return None
        shapes = shapes_for(job.nodes, self.grid, self.guest_dims)
        demand = Demand(self.grid, self.io, job.io) if job.io else None
        openings = Openings(self.survey(free), shapes, job, at, running, demand)
        allocation = place_wired(openings, placement)
        if not allocation:
            self._no_box[job.nodes, job.io] = free
        return allocation

    def _fit_optically(self, size: int, free: int, need: Need | None = None) -> Allocation | None:
        if not (most := self.most_stand_ins(size)):
            return None
        shapes = shapes_for(size, self.grid, self.guest_dims)
        if not shapes and self.fully_optical:
            shapes = shapes_for(size, self.grid)
        demand = Demand(self.grid, self.io & free, need) if need else None
        terminals, delay = self.optics.terminals, self.optics.delay
        return place_optically(self.survey(free), shapes, size, terminals, most, delay, demand)

    def _fit_reaching_out(self, size: int, free: int, need: Need) -> Allocation | None:
        """With full optics, I/O nodes that no box holds join the job as stand-ins."""
        allocation = self._fit_optically(size, free)
        assert allocation, "with full optics any free nodes serve"
        used = Demand(self.grid, self.io, need).chosen_from(free, allocation.resources)
        return self._fit_optically(
            size, used | lowest_few(allocation.resources & ~used, size - need.least)
        )

    def fits(self, job: Job, free: int, at: float, running: Planned) -> bool:
        if self.any_nodes_serve:
            return self.has_enough(job, free)
        return self._fit(job, free, at, running, FirstFit()) is not None  # any box will do

    def shadow(
        self, job: Job, now: float, free: int, running: Planned, kept: Allocation | None
    ) -> tuple[float, Allocation, int]:
        outlook = self._outlook = self._outlook or Outlook(free, running)

        def at(step: int) -> tuple[int, float]:
            return outlook.free_at(step), outlook.ends[step - 1] if step else now

        def fits(step: int) -> bool:
            return self.fits(job, *at(step), running)

        step, time, allocation = len(outlook.ends) + 1, math.inf, kept
        if kept:
            step = outlook.first_with(kept.resources)
            free, time = at(step)
            if kept.delay:
                allocation = self._fit_wired(job, free, time, running, self.placement) or kept
        if step and (not kept or fits(step - 1)):
            # The free nodes only grow with time, so the search can bisect.
            free_then, then = at(bisect_left(range(step - 1), True, key=fits))
            sooner = self.fit(job, free_then, then, running)
            if sooner and (not allocation or then + sooner.delay < time + allocation.delay):
                free, time, allocation = free_then, then, sooner
        assert allocation, "a job that was not rejected fits the empty machine"
        return time, allocation, free - allocation.resources

    # The outlook follows the running jobs, from the first time that a reservation needs it.

    def take(self, job: Job, allocation: Allocation, now: float) -> float:
        end = super().take(job, allocation, now)
        if self._outlook:
            self._outlook.add(self.held[job.index])
        return end

    def release(self, job: Job, now: float = 0.0) -> None:
        if self._outlook:
            self._outlook.remove(self.held[job.index])
        super().release(job, now)

    def extend(self, job: Job, end: float) -> None:
        before = self.held[job.index]
        super().extend(job, end)
        if self._outlook:
            self._outlook.remove(before)
            self._outlook.add(self.held[job.index])

    def alter(self) -> None:
        super().alter()
        self._outlook = None
