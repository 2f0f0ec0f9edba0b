"""What has happened so far. It is only ever appended to.

Rows are kept as packed bytes, since a million tuples would take far more memory and time.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from copy import copy
from struct import Struct
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...core.run import EVENT_COLUMNS
from ..model.job import Allocation, Job

# Native layouts pack quickest. These need no padding.
STEP = Struct("diiddd")  # EVENT_COLUMNS
RESERVATION = Struct("qddqq?")
SKIP, SKIP_COLUMNS = Struct("diii"), ("time", "step", "entry", "reason")
HEADROOM, HEADROOM_COLUMNS = Struct("dqd"), ("time", "limit", "headroom")
RESERVATION_COLUMNS = ("job", "time", "until", "born", "died", "unlisted")


class Downtime(NamedTuple):
    """An outage that has begun, on the nodes that it really took."""

    start: float
    end: float
    nodes: int
    planned: bool
    born: int  # its step
    kind: str = ""  # of a site's event


class Journal:
    def __init__(self) -> None:
        self.events = bytearray()
        # For each segment, which is one attempt of a job to run:
        self.allocations: list[Allocation] = []
        self.planned_ends: list[float] = []
        self.resized: dict[int, tuple[int, float]] = {}  # segment -> its size and its stretch
        # For each reservation that has ended:
        self.reservations = bytearray()
        self.reserved: list[Allocation] = []

        self.skips = bytearray()  # each change in why a site's scheduler passes an entry over
        self.headroom = bytearray()  # and in what its passes leave under a limit

        self.downtime: list[Downtime] = []
        self.restored: dict[int, int] = {}  # row in `downtime` -> the step at which it ended
        self.down: list[tuple[float, int]] = []  # time, nodes out of service
        self.fragmented: list[tuple[float, int]] = []  # time, nodes idle for want of a box
        # The head of the queue as each pass saw it, unless that is the order of arrival:
        self._queue_steps = array("i")
        self._queue_jobs = array("i")
        self._queues: list[tuple[int, list[Job], int]] = []  # not packed yet

    @property
    def steps(self) -> int:
        return len(self.events) // STEP.size

    def past(self) -> Iterator[tuple[float, int, int]]:
        """The time, reason and job of each step so far."""
        return (step[:3] for step in STEP.iter_unpack(bytes(self.events)))

    def event_columns(self) -> dict[str, NDArray[Any]]:
        return _columns(self.events, STEP, EVENT_COLUMNS)

    def reservation_columns(self) -> dict[str, NDArray[Any]]:
        return _columns(self.reservations, RESERVATION, RESERVATION_COLUMNS)

    def skip_columns(self) -> dict[str, NDArray[Any]]:
        return _columns(self.skips, SKIP, SKIP_COLUMNS)

    def headroom_columns(self) -> dict[str, NDArray[Any]]:
        return _columns(self.headroom, HEADROOM, HEADROOM_COLUMNS)

    def note_queue(self, step: int, head: list[Job], count: int) -> None:
        """From this step on, the queue begins with the first so many of these jobs."""
        if len(self._queues) >= 1024:
            self._pack_queues()
        self._queues.append((step, head, count))

    def lengthen_queue(self, by: int, rest: Sequence[Job] = ()) -> None:
        """Some jobs have left the head that was last noted, so more of it is needed."""
        if self._queues:
            step, head, count = self._queues[-1]
            self._queues[-1] = (
                step,
                list(dict.fromkeys([*head, *rest])) if rest else head,
                count + by,
            )

    def queue_columns(self) -> dict[str, NDArray[Any]]:
        self._pack_queues()
        return {"step": np.array(self._queue_steps), "job": np.array(self._queue_jobs)}

    def _pack_queues(self) -> None:
        # A pass that logged nothing has the same step as the next, which replaces it.
        heads = {step: head[:count] for step, head, count in self._queues}
        if heads:
            outdated = slice(bisect_left(self._queue_steps, next(iter(heads))), None)
            del self._queue_steps[outdated], self._queue_jobs[outdated]
        steps = np.repeat(
            np.array(list(heads), np.intc), np.array(list(map(len, heads.values())), int)
        )
        self._queue_steps.frombytes(steps.tobytes())
        self._queue_jobs.fromlist([job.index for head in heads.values() for job in head])
        self._queues.clear()

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = copy(self)
        vars(twin).update({name: copy(rows) for name, rows in vars(self).items()})
        return twin


def _columns(rows: bytearray, row: Struct, names: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    """No view is kept in a variable, where a profiler could hold it and stop the rows growing."""
    fields = list(zip(names, row.format, strict=True))
    return {name: np.frombuffer(rows, fields)[name].copy() for name in names}
