"""Single flight: work that several callers want at the same time is done once.

The work has its own thread, so no caller owns it. It is cancelled when the last waiter leaves.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from ..core.progress import Progress
from ..core.threads import POLL, begin

T = TypeVar("T")


@dataclass(eq=False)
class _Call:
    progress: Progress
    outcome: Future[Any]
    waiters: int = 1


class SingleFlight:
    def __init__(self) -> None:
        self._calls: dict[str, _Call] = {}
        self._lock = threading.Lock()

    def join(self, key: str, work: Callable[[Progress], T], progress: Progress) -> T:
        """What `work` returns or raises, whoever started it under this key."""
        progress.report(progress.fraction, progress.text)  # start nothing that is cancelled
        with self._lock:
            if (call := self._calls.get(key)) and not call.outcome.done():
                call.waiters += 1
            else:
                own = Progress()
                call = self._calls[key] = _Call(own, begin(lambda: work(own)))
        try:
            while not wait([call.outcome], POLL).done:
                progress.curve = call.progress.curve
                progress.report(call.progress.fraction, call.progress.text)
                if progress.stopping and not self._stop(key, call):
                    break
            else:
                result: T = call.outcome.result()
                return result
        finally:
            self._leave(key, call)
        return _as_far_as(len(progress.curve), work, progress)

    def _stop(self, key: str, call: _Call) -> bool:
        """Only a caller who is alone may stop a search short."""
        with self._lock:
            if call.waiters == 1:
                self._close(key, call)
                call.progress.stopping = True
            return call.progress.stopping

    def _leave(self, key: str, call: _Call) -> None:
        with self._lock:
            call.waiters -= 1
            if not call.waiters or call.outcome.done():
                self._close(key, call)
                call.progress.cancelled = True

    def _close(self, key: str, call: _Call) -> None:
        if self._calls.get(key) is call:
            del self._calls[key]


def _as_far_as(points: int, work: Callable[[Progress], T], progress: Progress) -> T:
    """Repeat a search that others are still waiting for, and stop where this caller saw it."""

    def watch(fraction: float, text: str) -> None:
        progress.report(fraction, text)
        own.stopping = len(own.curve) >= points

    own = Progress(watch)
    return work(own)
