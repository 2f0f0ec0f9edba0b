"""Work in a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")

POLL = 0.05  # seconds between looks at work that goes on elsewhere


def begin(work: Callable[[], T]) -> Future[T]:
    """Unlike an executor's, the thread does not keep the program from ending."""
    outcome: Future[T] = Future()

    def perform() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(perform,), daemon=True).start()
    return outcome


def interruptibly(work: Callable[[], T]) -> T:
    """For a long call into C, during which Python would put off Ctrl-C."""
    outcome = begin(work)
    while not wait([outcome], POLL).done:  # on Windows, an endless wait is deaf too
        pass
    return outcome.result()
