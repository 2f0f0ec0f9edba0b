"""Simulated time. It counts whole nanoseconds, so that ties are exact."""

from collections import deque
from collections.abc import Callable
from typing import Any

import simpy

SECOND = 10**9


def ticks(seconds: float) -> int:
    return round(seconds * SECOND)


def after(env: simpy.Environment, delay: float, action: Callable[[Any], None]) -> simpy.Event:
    """Call `action` with the returned event once the delay has passed."""
    timer = env.timeout(delay)
    timer.callbacks.append(action)
    return timer


class Stopwatch:
    """The mean time of the latest few tasks, or 0 before the first."""

    def __init__(self, memory: int) -> None:
        self._latest: deque[float] = deque(maxlen=memory)
        self.mean = 0.0

    def add(self, took: float) -> None:
        self._latest.append(took)
        self.mean = sum(self._latest) / len(self._latest)
