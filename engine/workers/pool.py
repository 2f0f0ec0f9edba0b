"""Warm worker processes, which take turns as `places` decides."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from ..core.errors import Cancelled, InputError
from ..core.progress import Progress
from ..core.threads import POLL, begin
from ..core.units import duration
from .places import SHORT, WAITING, Lane, Places, Turn
from .plugin_copy import PluginCopy
from .process import Unusable, Work, Worker

GRACE = 1.0  # seconds that cancelled work has to give up, before its process is killed
LINGER = 0.15  # seconds to wait for a busy worker before starting another, which takes longer
IDLE_LIMIT = 300.0  # seconds between clear-outs of all idle workers but one
RETRY_AFTER = 30.0  # seconds after a worker fails to start, since the cause may pass

log = logging.getLogger(__name__)


class OverLimit(InputError):
    """The work took longer than the host allows."""


def cores() -> int:
    """The cores that this process may use, which in a container may be few."""
    from loky import cpu_count

    return int(cpu_count())


class Pool:
    """Workers start when needed. With a size of 0, work is done in the caller's thread.

    `limit` is the most seconds that a run may take, not counting its waits.
    """

    def __init__(self, size: int, limit: float | None = None) -> None:
        self.size, self.limit = size, limit
        self._places = Places(size)
        self._changed = threading.Condition()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []  # the most recently used is last: it has its log parsed
        self._starting = self._wanting = 0
        self._failure = ""  # why the last worker did not start
        self._retry_at = 0.0
        self._closed = False
        self._retiring: threading.Timer | None = None
        self._told: set[str] = set()

    def perform(
        self,
        work: Work,
        progress: Progress,
        lane: Lane = Lane.FILE,
        plugins: PluginCopy | None = None,
    ) -> Any:
        """What `work` returns. Work that uses a plug-in must be given `plugins`."""
        if self.size:
            try:
                return self._in_worker(work, progress, Turn(lane), plugins)
            except Unusable as cause:
                if str(cause) not in self._told:
                    self._told.add(str(cause))
                    log.warning("Runs stay in this process and share one core: %s.", cause)
        return work(self._timed(Turn(lane), progress, lambda: None))

    def warm(self) -> None:
        """See that a worker is ready for whatever comes next."""
        with self._changed:
            if self.size and not self._idle:
                self._grow(1)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            workers = list(self._workers)
            if self._retiring:
                self._retiring.cancel()
        for worker in workers:
            worker.end()

    def _in_worker(
        self, work: Work, progress: Progress, turn: Turn, plugins: PluginCopy | None
    ) -> Any:
        worker = None
        try:
            self._places.enter(turn, progress)
            worker = self._take(turn, progress)
            timed = self._timed(turn, progress, self.warm)
            return worker.perform(work, timed, plugins, lambda: turn.must_pause)
        finally:
            if worker and worker.busy:
                begin(lambda: self._release(worker, turn))
            else:
                self._release(worker, turn)

    def _timed(self, turn: Turn, progress: Progress, on_long: Callable[[], None]) -> Progress:
        """Passes reports on, and keeps the turn's clock."""
        last = time.monotonic()

        def watch(fraction: float, text: str) -> None:
            nonlocal last
            progress.report(fraction, text)
            timed.stopping = progress.stopping
            before, now = turn.seconds, time.monotonic()
            if text != WAITING:
                turn.seconds += now - last
            last = now
            if before < SHORT <= turn.seconds and turn.lane is not Lane.SWEEP:
                on_long()
            if self.limit and turn.seconds > self.limit and turn.lane is not Lane.BOUNDED:
                raise OverLimit(
                    f"This run was ended after {duration(self.limit)}, which is this server's "
                    "limit. Try a smaller run, or ask the host for more time."
                )

        timed = Progress(watch, curve=progress.curve)
        return timed

    def _take(self, turn: Turn, progress: Progress) -> Worker:
        since = time.monotonic()
        with self._changed:
            self._wanting += 1
        try:
            while True:
                progress.report(0, "Starting")
                with self._changed:
                    if worker := self._offer(turn, time.monotonic() - since):
                        return worker
                    self._changed.wait(POLL)
        finally:
            with self._changed:
                self._wanting -= 1

    def _offer(self, turn: Turn, waited: float) -> Worker | None:
        if self._closed:
            raise Cancelled
        # A worker takes seconds to start, so heavy runs must not use up the last that is ready.
        spared = turn.lane is Lane.FILE and not turn.placed
        while len(self._idle) > spared:
            if (worker := self._idle.pop()).alive:
                return worker
            self._workers.discard(worker)
        if not self._workers or waited > LINGER:
            self._grow(self._wanting)
        if not self._workers:
            raise Unusable(self._failure)
        return None

    def _grow(self, wanted: int) -> None:
        """Have as many as `wanted` starting."""
        if self._closed or time.monotonic() < self._retry_at:
            return
        while self._starting < wanted:
            try:
                worker = Worker()
            except OSError as error:
                self._fail(f"a worker did not start ({error})")
                return
            self._workers.add(worker)
            self._starting += 1
            threading.Thread(target=self._await_start, args=(worker,), daemon=True).start()

    def _fail(self, cause: str) -> None:
        self._failure, self._retry_at = cause, time.monotonic() + RETRY_AFTER

    def _await_start(self, worker: Worker) -> None:
        try:
            worker.wait_until_ready()
        except (EOFError, OSError):
            worker.end()
        with self._changed:
            self._starting -= 1
            if not worker.alive:
                self._fail("a worker died as it started")
            self._shelve(worker, 0)

    def _release(self, worker: Worker | None, turn: Turn) -> None:
        if worker:
            if worker.busy:
                worker.settle(GRACE)
            with self._changed:
                self._shelve(worker, len(self._idle))
        self._places.leave(turn)

    def _shelve(self, worker: Worker, position: int) -> None:
        if worker.alive:
            self._idle.insert(position, worker)
        else:
            self._workers.discard(worker)
        if len(self._idle) > 1 and not (self._retiring or self._closed):
            self._retiring = threading.Timer(IDLE_LIMIT, self._retire)
            self._retiring.daemon = True
            self._retiring.start()
        self._changed.notify_all()

    def _retire(self) -> None:
        """End all idle workers but one, to give back memory."""
        with self._changed:
            surplus, self._idle = self._idle[:-1], self._idle[-1:]
            self._workers -= set(surplus)
            self._retiring = None
        for worker in surplus:
            worker.end()
