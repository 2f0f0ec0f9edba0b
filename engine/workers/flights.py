"""Work that several callers want at the same time, done once.

It runs in a thread of its own, so it belongs to none of them: it is cancelled when the last leaves.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..core.progress import Progress
from .process import POLL

T = TypeVar("T")


@dataclass(eq=False)
class _Flight:
    progress: Progress = field(default_factory=Progress)
    outcome: Future[Any] = field(default_factory=Future)
    aboard: int = 1


class Flights:
    def __init__(self) -> None:
        self._flights: dict[str, _Flight] = {}
        self._lock = threading.Lock()

    def join(self, key: str, work: Callable[[Progress], T], progress: Progress) -> T:
        """What `work` returns or raises, whoever started it under this key."""
        progress.report(progress.fraction, progress.text)  # start nothing that is cancelled
        with self._lock:
            if flight := self._flights.get(key):
                flight.aboard += 1
            else:
                flight = self._flights[key] = self._start(key, work)
        try:
            while not wait([flight.outcome], POLL).done:
                progress.curve = flight.progress.curve
                progress.report(flight.progress.fraction, flight.progress.text)
                if progress.stopping and not self._stop(key, flight):
                    break
            else:
                result: T = flight.outcome.result()
                return result
        finally:
            self._leave(key, flight)
        return _as_far_as(len(progress.curve), work, progress)

    def _start(self, key: str, work: Callable[[Progress], Any]) -> _Flight:
        def fly() -> None:
            try:
                flight.outcome.set_result(work(flight.progress))
            except BaseException as error:
                flight.outcome.set_exception(error)
            with self._lock:
                self._close(key, flight)

        flight = _Flight()
        threading.Thread(target=fly, daemon=True).start()
        return flight

    def _stop(self, key: str, flight: _Flight) -> bool:
        """Only a caller who is alone may stop a search short."""
        with self._lock:
            if flight.aboard == 1:
                self._close(key, flight)
                flight.progress.stopping = True
            return flight.progress.stopping

    def _leave(self, key: str, flight: _Flight) -> None:
        with self._lock:
            flight.aboard -= 1
            if not flight.aboard or flight.outcome.done():
                self._close(key, flight)
                flight.progress.cancelled = True

    def _close(self, key: str, flight: _Flight) -> None:
        if self._flights.get(key) is flight:
            del self._flights[key]


def _as_far_as(points: int, work: Callable[[Progress], T], progress: Progress) -> T:
    """Repeat a search that others are still waiting for, and stop where this caller saw it."""

    def watch(fraction: float, text: str) -> None:
        progress.report(fraction, text)
        own.stopping = len(own.curve) >= points

    own = Progress(watch)
    return work(own)
