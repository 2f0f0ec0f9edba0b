"""A plan holds a policy's reservations, and answers what can be done without delaying them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Protocol

from ..model.job import Allocation, Job
from .base import Allocator

Booking = tuple[float, Allocation]  # when the job takes its nodes, and which


class Listing(Protocol):
    def unlist(self, job: Job) -> None:
        """The job's booking will from now on move up without having a turn."""


class Plan(ABC):
    # Whether to backfill by time limits. A prediction that falls short puts a single reservation
    # off, and that can go on for weeks, so a promoted job's does not rest on one.
    firm = False

    def __init__(self, allocator: Allocator) -> None:
        self.allocator = allocator
        self.now = 0.0
        self.booked: dict[Job, Booking] = {}

    @abstractmethod
    def update(self, allocator: Allocator, now: float) -> bool:
        """Begin a pass. Returns whether more has happened since the last one than arrivals."""

    @abstractmethod
    def book(self, job: Job) -> tuple[float | None, Allocation]:
        """Give the job its earliest start. One that is booked already can only move up.

        The time is None if it can start now, which it then must.
        """

    @abstractmethod
    def cancel(self, job: Job) -> None:
        """Drop a booking."""

    @abstractmethod
    def squeeze_in(self, job: Job) -> tuple[Allocation, int, float] | None:
        """A place to start now that delays no booking, the reason why not, and when that is due.

        The job must then start.
        """

    def deadlines(self, sizes: list[int]) -> list[float]:
        """For each size, a time such that no job of that size can squeeze in and end later."""
        return [math.inf] * len(sizes)

    def hopefuls(self, queue: list[Job]) -> list[Job]:
        """The jobs that may squeeze in, judged by counting nodes alone."""
        return [job for job in queue if job.nodes <= self.allocator.idle and job not in self.booked]

    def deadline_after(self, refused: Job) -> float:
        """Until some job starts, none that asks for the same nodes can squeeze in and end later."""
        return math.inf

    @abstractmethod
    def in_turn(self, queue: list[Job], listing: Listing) -> Iterable[Job]:
        """The booked jobs that may move or start, in the order of the queue."""

    def next_due(self) -> float | None:
        """When a booking falls due, if there may be no other event then."""
        return None
