"""The one list of long work, from which it is followed, stopped and cancelled.

Work that may outlast a request has a thread that the page polls. The thread starts at once, so one
path serves a run of ten milliseconds and one of ten minutes. It only waits for a run, which a
worker process does, and then builds what the page shows. Other work, such as a download, is done
within its request, and is listed until that is answered.
"""

import logging
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

from dash.exceptions import PreventUpdate
from flask import Flask, g, has_request_context, request

from ..engine.core.errors import Cancelled, InputError
from ..engine.core.ownership import acting
from ..engine.core.progress import Progress

ABANDONED_AFTER = 300.0  # seconds without a poll; browsers poll hidden tabs once a minute
RELOAD = 5.0  # seconds for which a closed page's work goes on, so that a reload can join it
BY_HOST = "The host cancelled this."

log = logging.getLogger(__name__)


class Task:
    """`gone` says whether the browser has hung up. Without it, silence says so."""

    def __init__(self, kind: str, serial: float, gone: Callable[[], bool] | None = None) -> None:
        self.kind, self.serial, self._gone = kind, serial, gone
        self.client = request.remote_addr if has_request_context() else None
        self.progress = Progress(self._give_up_if_abandoned)
        self.done = threading.Event()
        self.began = time.monotonic()
        self.deadline = self.began + ABANDONED_AFTER
        self.cancelled_by_host = False
        self.result: Any = None
        self.error: Exception | None = None

    @property
    def abandoned(self) -> bool:
        return self._gone() if self._gone else time.monotonic() > self.deadline

    def _give_up_if_abandoned(self, fraction: float, text: str) -> None:
        if self.abandoned:
            raise Cancelled


class Tasks:
    """A task has a slot, whose name is its page's own name, a colon, and more."""

    def __init__(self, server: Flask) -> None:
        self._server = server
        self._tasks: dict[str, Task] = {}
        self._lock = threading.Lock()
        server.teardown_request(self._answered)

    def ensure(self, slot: str, serial: float, work: Callable[[Progress], Any]) -> Task:
        """The slot's task. A higher serial cancels the one there, and starts `work` instead."""
        with self._lock:
            self._tasks = {key: task for key, task in self._tasks.items() if not task.abandoned}
            task = self._tasks.get(slot)
            if task is None or task.serial < serial:
                if task:
                    task.progress.cancelled = True
                task = self._tasks[slot] = Task(slot.rpartition(":")[2], serial)
                given = task, work, acting.get()
                threading.Thread(target=self._perform, args=given, daemon=True).start()
            task.deadline = time.monotonic() + ABANDONED_AFTER
            return task

    def of_request(self) -> Task:
        """The task of the request at hand. A page that wants to follow it names its slot."""
        if "task" not in g:
            gone = request.environ.get("waitress.client_disconnected", bool)
            g.task = Task(request.path.removeprefix("/api/"), 0, gone)
            g.task.progress.text = ""  # the page has its own words for the request
            g.slot = request.headers.get("X-Task") or uuid.uuid4().hex
            with self._lock:
                self._tasks[g.slot] = g.task
        task: Task = g.task
        return task

    def under_way(self) -> dict[str, Task]:
        """By slot, the oldest first."""
        with self._lock:
            found = [each for each in self._tasks.items() if not each[1].done.is_set()]
        return dict(sorted(found, key=lambda each: each[1].began))

    def cancel_as_host(self, slot: str) -> None:
        if task := self.under_way().get(slot):
            task.cancelled_by_host = task.progress.cancelled = True

    def leave(self, tab: str) -> None:
        """A page has closed, so nobody will ask for its slots."""
        with self._lock:
            for slot, task in self._tasks.items():
                if slot.startswith(f"{tab}:"):
                    task.deadline = time.monotonic() + RELOAD

    def _answered(self, error: BaseException | None) -> None:
        with self._lock:
            if (task := g.pop("task", None)) and self._tasks.get(g.slot) is task:
                del self._tasks[g.slot]

    def _perform(self, task: Task, work: Callable[[Progress], Any], user: str) -> None:
        acting.set(user)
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


def why_cancelled() -> str:
    """For the request at hand."""
    return BY_HOST if "task" in g and g.task.cancelled_by_host else "Cancelled."
