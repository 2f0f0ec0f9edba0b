"""Work that may outlast a request, each in a thread that the page polls.

A thread starts at once and shares the parsed logs and any plug-ins, so one path serves a run of
ten milliseconds and one of ten minutes.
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

log = logging.getLogger(__name__)


class Task:
    def __init__(self, serial: float) -> None:
        self.serial = serial
        self.progress = Progress(self._give_up_if_abandoned)
        self.done = threading.Event()
        self.polled = time.monotonic()
        self.result: Any = None
        self.error: Exception | None = None

    @property
    def abandoned(self) -> bool:
        return time.monotonic() - self.polled > ABANDONED_AFTER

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
            task.polled = time.monotonic()
            return task

    def _perform(self, task: Task, work: Callable[[Progress], Any]) -> None:
        try:
            with self._server.app_context():
                task.result = work(task.progress)
        except Exception as error:
            if not isinstance(error, InputError | Cancelled | PreventUpdate):
                log.exception("A task failed")
            task.error = error
        finally:
            task.done.set()
