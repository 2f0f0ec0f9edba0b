"""Under feedback, users submit their jobs in the log's order, and wait for results in between."""

from heapq import heappush

from ..model import reasons
from ..model.think_times import BREAK, MOST_DRIFT, ThinkTimes
from .state import State
from .timers import SUBMITS, Timers


class Users:
    """Only each user's next job has a timer."""

    def __init__(self, logged: ThinkTimes, state: State, timers: Timers) -> None:
        self.logged, self._state, self._timers = logged, state, timers
        self.submitted: dict[int, float] = {}
        self._ended: dict[int, float] = {}
        self._waiters: dict[int, int] = {}  # by the job that each awaits
        for first in set(range(len(logged.submit))).difference(logged.following):
            self._set_timer(first, logged.submit[first])

    def submit(self, index: int) -> bool:
        """Whether the job is submitted now. It may have been already, before a timer ran out."""
        logged, now = self.logged, self._state.now
        if index in self.submitted:
            return False
        self.submitted[index] = now
        if (other := logged.awaits[index]) in self._ended:
            self._state.log(reasons.REACTS, index, other, now - self._ended[other])
        elif other >= 0:
            del self._waiters[other]
            self._state.log(reasons.GIVES_UP, index, other, MOST_DRIFT)
        if (following := logged.following[index]) >= 0:
            if (other := logged.awaits[following]) < 0:
                self._follow(following, logged.submit[index], now)
            elif other in self._ended:
                self._follow(following, logged.end[other], self._ended[other])
            else:
                self._waiters[other] = following
                self._set_timer(following, logged.submit[following] + MOST_DRIFT)
        return True

    def left(self, index: int, as_logged: bool = False) -> None:
        """A job has left for good. However it ended, its user has a result."""
        self._ended[index] = now = self._state.now
        if (waiter := self._waiters.pop(index, None)) is not None:
            self._follow(waiter, self.logged.end[index], now)

    def _follow(self, index: int, was: float, came: float) -> None:
        """Submit a job after something that `was` at one time in the log, and `came` at another."""
        logged = self.logged.submit[index]
        time = logged if logged - was > BREAK else moved(logged, was, came)
        self._set_timer(index, min(max(time, logged - MOST_DRIFT), logged + MOST_DRIFT))

    def _set_timer(self, index: int, time: float) -> None:
        heappush(self._timers, (max(time, self._state.now), SUBMITS, index, 0))


def moved(time: float, was: float, came: float) -> float:
    """A time that keeps its distance from another. Rounding alone does not move it."""
    return time if abs(came - was) < 1e-6 else came + (time - was)
