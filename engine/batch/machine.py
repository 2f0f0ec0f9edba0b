"""Machines answer one question: where can this job run, given this free room?

A *room* is a number of nodes on a flat machine and a set of nodes on a mesh or torus (see
`Spot`). Policies treat both alike through the methods here.
"""

import math
import operator
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from .grid import Grid
from .job import Job, Spot
from .placement.base import Openings, Placement, Planned
from .placement.optical import place_optically
from .placement.survey import Survey
from .placement.wired import place_wired
from .shapes import shapes_for

# The time at which a job can take a spot, the spot, and the room that is left over then.
Shadow = tuple[float, Spot, int]


class Machine(ABC):
    nodes: int
    empty: int  # the room when nothing runs
    common: Callable[[int, int], int]  # what is free in both of two rooms
    count: Callable[[int], int]  # the nodes in a room

    @abstractmethod
    def fit(self, job: Job, room: int, at: float, running: Planned) -> Spot | None:
        """A spot for the job in the room, if there is one."""

    @abstractmethod
    def shadow(
        self, job: Job, now: float, room: int, running: Planned, kept: Spot | None
    ) -> Shadow:
        """The first planned end at which the job fits, or `kept` if that starts no later."""

    def can_ever_hold(self, nodes: int) -> bool:
        return nodes <= self.nodes

    def holds(self, room: int, spot: Spot) -> bool:
        return self.common(room, spot.claim) == spot.claim


class _Counts(dict[int, Spot]):
    def __missing__(self, nodes: int) -> Spot:
        return self.setdefault(nodes, Spot(nodes))


class FlatMachine(Machine):
    """Any free nodes serve."""

    def __init__(self, nodes: int) -> None:
        self.nodes = self.empty = nodes
        self.common = min
        self.count = int
        self._spots = _Counts()

    def fit(self, job: Job, room: int, at: float, running: Planned) -> Spot | None:
        return self._spots[job.nodes] if job.nodes <= room else None

    def shadow(
        self, job: Job, now: float, room: int, running: Planned, kept: Spot | None
    ) -> Shadow:
        room -= job.nodes
        for end, _, claim in running:
            if room >= 0 and end > now:
                break
            now = end
            room += claim
        return now, self._spots[job.nodes], room


class Optics(NamedTuple):
    terminals: int = 0
    max_size: float = 1.0
    max_share: float = 0.2
    delay: float = 5.0


class GridMachine(Machine):
    """A job takes a wired box if there is one, else a box mended with optical links."""

    def __init__(
        self, grid: Grid, placement: Placement, optics: Optics, guest_dims: int | None = None
    ) -> None:
        self.grid = grid
        self.nodes = grid.size
        self.empty = grid.everything
        self.common = operator.and_
        self.count = int.bit_count
        self.placement = placement
        self.optics = optics
        self.guest_dims = guest_dims
        self.fully_optical = optics.terminals >= 2 * len(grid.sides)
        self._survey = Survey(grid, 0)
        self._no_box: dict[int, int] = {}  # size -> the last room that had no wired box for it
        self._mended: dict[tuple[int, int], Spot | None] = {}

    def can_ever_hold(self, nodes: int) -> bool:
        return nodes <= self.nodes and (
            self.fully_optical or bool(shapes_for(nodes, self.grid, self.guest_dims))
        )

    def survey(self, room: int) -> Survey:
        if room != self._survey.room:
            self._survey = Survey(self.grid, room)
        return self._survey

    def most_stand_ins(self, nodes: int) -> int:
        if self.fully_optical:
            return nodes
        # The small allowance keeps 0.29 x 100 from rounding down to 28.
        if not self.optics.terminals or nodes > self.optics.max_size * self.nodes + 1e-9:
            return 0
        return max(1, math.floor(self.optics.max_share * nodes + 1e-9))

    def fit(self, job: Job, room: int, at: float, running: Planned) -> Spot | None:
        size = job.nodes
        if size > room.bit_count():
            return None
        if (size, room) in self._mended:
            return self._mended[size, room]
        if spot := self._fit_wired(job, room, at, running):
            return spot
        shapes = shapes_for(size, self.grid, self.guest_dims)
        if not shapes and self.fully_optical:
            shapes = shapes_for(size, self.grid)
        if most := self.most_stand_ins(size):
            spot = place_optically(
                self.survey(room),
                shapes,
                size,
                self.optics.terminals,
                most,
                self.optics.delay,
            )
        if len(self._mended) * self.nodes > 2**27:
            self._mended.clear()
        self._mended[size, room] = spot
        return spot

    def _fit_wired(self, job: Job, room: int, at: float, running: Planned) -> Spot | None:
        if not room & ~self._no_box.get(job.nodes, 0):
            return None
        shapes = shapes_for(job.nodes, self.grid, self.guest_dims)
        spot = place_wired(Openings(self.survey(room), shapes, job, at, running), self.placement)
        if not spot:
            self._no_box[job.nodes] = room
        return spot

    def fits(self, job: Job, room: int, at: float, running: Planned) -> bool:
        if self.fully_optical:
            return job.nodes <= room.bit_count()
        return self.fit(job, room, at, running) is not None

    def shadow(
        self, job: Job, now: float, room: int, running: Planned, kept: Spot | None
    ) -> Shadow:
        times, rooms = [now], [room]
        for end, _, claim in running:
            if end > times[-1] or len(times) == 1:
                times.append(end)
                rooms.append(rooms[-1])
            rooms[-1] |= claim

        def fits(index: int) -> bool:
            return self.fits(job, rooms[index], times[index], running)

        # Rooms only grow with time, so both searches can bisect.
        index, spot = len(rooms), kept
        if kept:
            index = bisect_left(rooms, True, key=lambda room: self.holds(room, kept))
            if kept.delay:
                spot = self._fit_wired(job, rooms[index], times[index], running) or kept
        if index and (not kept or fits(index - 1)):
            first = bisect_left(range(index - 1), True, key=fits)
            sooner = self.fit(job, rooms[first], times[first], running)
            if sooner and (not spot or times[first] + sooner.delay < times[index] + spot.delay):
                index, spot = first, sooner
        assert spot, "a job that was not rejected fits the empty machine"
        return times[index], spot, rooms[index] - spot.claim
