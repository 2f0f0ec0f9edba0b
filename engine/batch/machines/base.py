"""Machines answer one question: where can this job run, given this free room?

A *room* is a number of nodes on a flat machine and a set of nodes on a mesh or torus (see
`Spot`). Policies treat both alike through the methods here.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from .. import reasons
from ..job import Job, Spot
from ..placement.base import Planned

# The time at which a job can take a spot, the spot, and the room that is left over then.
Shadow = tuple[float, Spot, int]


class Refusal(NamedTuple):
    """Why a job can never run: one of `reasons.REJECTIONS`, and the figures in its sentence."""

    reason: int
    a: int
    b: int = 0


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

    def refusal(self, job: Job) -> Refusal | None:
        if self.can_ever_hold(job.nodes):
            return None
        why = reasons.TOO_LARGE if job.nodes > self.nodes else reasons.NO_SHAPE
        return Refusal(why, job.nodes, self.nodes)

    def holds(self, room: int, spot: Spot) -> bool:
        return self.common(room, spot.claim) == spot.claim
