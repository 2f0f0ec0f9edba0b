"""Work that may outlast a request, each in a thread that the page polls.

A thread starts at once, so one path serves a run of ten milliseconds and one of ten minutes. The
thread only waits for a run, which a worker process does, and then builds what the page shows.
"""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from dash.exceptions import PreventUpdate
from flask import Flask

from ..engine.core.errors import Cancelled, InputError
from ..engine.core.progress import Progress

ABANDONED_AFTER = 300.0  # seconds without a poll; browsers poll hidden tabs once a minute
RELOAD = 5.0  # seconds for which a closed page's work goes on, so that a reload can join it

log = logging.getLogger(__name__)


class Task:
    def __init__(self, serial: float) -> None:
        self.serial = serial
        self.progress = Progress(self._give_up_if_abandoned)
        self.done = threading.Event()
        self.deadline = time.monotonic() + ABANDONED_AFTER
        self.result: Any = None
        self.error: Exception | None = None

    @property
    def abandoned(self) -> bool:
        return time.monotonic() > self.deadline

    def _give_up_if_abandoned(self, fraction: float, text: str) -> None:
        if self.abandoned:
            raise Cancelled


class Tasks:
    def __init__(self, server: Flask) -> None:
        self._server = server
        self._tasks: dict[str, Task] = {}
        self._lock = threading.Lock()

    def ensure(self, slot: str, serial: float, work: Callable[[Progress], Any]) -> Task:
        """The slot's task. A higher serial cancels the one there, and starts `work` instead."""
        with self._lock:
            self._tasks = {key: task for key, task in self._tasks.items() if not task.abandoned}
            task = self._tasks.get(slot)
            if task is None or task.serial < serial:
                if task:
                    task.progress.cancelled = True
                task = self._tasks[slot] = Task(serial)
                threading.Thread(target=self._perform, args=(task, work), daemon=True).start()
            task.deadline = time.monotonic() + ABANDONED_AFTER
            return task

    def leave(self, tab: str) -> None:
        """A page has closed, so nobody will ask for its slots, whose names start with `tab:`."""
        with self._lock:
            for slot, task in self._tasks.items():
                if slot.startswith(f"{tab}:"):
                    task.deadline = time.monotonic() + RELOAD

    def _perform(self, task: Task, work: Callable[[Progress], Any]) -> None:
        try:
            with self._server.app_context():
                task.result = work(task.progress)
        except Exception as error:
            if not isinstance(error, InputError | Cancelled | PreventUpdate):
                log.exception("A task failed")
            error.__context__ = None
            task.error = error.with_traceback(None)  # its frames may hold a whole run
        finally:
            task.done.set()
