"""On a site, a submitted job joins the queue only once nothing holds it."""

from heapq import heappush
from typing import Protocol

from ..model import reasons
from ..model.job import Job
from .state import State
from .timers import ADMITS, Timers
from .users import Users


class Holds(Protocol):
    due: list[tuple[float, int]]  # when to ask again about a job
    accrues: dict[int, float]

    def reason(self, index: int, now: float) -> tuple[int, float] | None: ...
    def move(self, index: int, by: float) -> None: ...
    def started(self, index: int, now: float) -> None: ...
    def ended(self, index: int, now: float, as_logged: bool) -> None: ...


class Admission:
    def __init__(self, holds: Holds, state: State, timers: Timers, users: Users | None) -> None:
        self.holds, self._state, self._timers, self._users = holds, state, timers, users
        self.held: dict[int, tuple[Job, int]] = {}  # by job: the last step's reason

    def admit(self, job: Job) -> None:
        """Queue a job, or hold it."""
        state, index = self._state, job.index
        why, figure = self.holds.reason(index, state.now) or (None, 0)
        was = self.held.pop(index, None)
        if why in reasons.HOLDS:
            self.held[index] = job, why
            if not was or was[1] != why:
                state.log(why, index, figure)
            self.set_timers()
            return
        arrival = reasons.ELIGIBLE if was else reasons.SUBMIT
        state.log(arrival, index, job.nodes, job.estimate, state.now - job.submit)
        if why:
            state.log(why, index, figure)
        if why or state.rejects(job):
            self.left(index, False)
        else:
            state.since[index] = self.holds.accrues.pop(index, state.now)
            state.requeue(job)

    def try_again(self, index: int) -> None:
        if index in self.held:
            self.admit(self.held[index][0])

    def left(self, index: int, as_logged: bool) -> None:
        """A job has left for good, which others may have waited for."""
        self._state.since.pop(index, None)
        self.holds.ended(index, self._state.now, as_logged)
        self.set_timers()
        if self._users:
            self._users.left(index)

    def set_timers(self) -> None:
        while self.holds.due:
            time, index = self.holds.due.pop()
            heappush(self._timers, (time, ADMITS, index, 0))
