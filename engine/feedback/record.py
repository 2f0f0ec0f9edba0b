"""What a simulation writes down. Its times are in the clock's ticks."""

import math
from array import array
from dataclasses import dataclass
from enum import IntEnum

import simpy

from ..core.frames import NEVER
from .clock import SECOND
from .reasons import Step


class Post(IntEnum):
    """The kinds of message. Only a batch goes from the scheduler to a processor."""

    REQUEST = 0
    BATCH = 1
    RESULT = 2
    KEEP_ALIVE = 3


@dataclass(slots=True)
class Copy:
    """A task as sent to one processor. It has several copies if it was reassigned."""

    job: int
    processor: int
    sent: float
    sent_step: int
    delivered: float = math.nan
    delivered_step: int = NEVER
    start: float = math.nan
    start_step: int = NEVER
    end: float = math.nan
    end_step: int = NEVER  # when it finished, or was lost
    received: float = math.nan
    received_step: int = NEVER
    returned: float = math.nan  # when the scheduler took the task back
    fate: str = "abandoned"  # or counted, duplicate, lost


@dataclass(slots=True)
class Message:
    kind: Post
    processor: int
    life: int  # how often the processor had started: a restart forgets everything
    copies: tuple[Copy, ...] = ()
    took: float = 0  # a result's feedback
    sent: float = 0
    sent_step: int = 0
    arrives: float = 0
    arrives_step: int = NEVER
    served: float = math.inf  # when a request was answered


@dataclass(slots=True)
class Gap:
    """A time in which a processor is up and has nothing to do."""

    processor: int
    start: float
    request: Message
    end: float = math.nan


class Record:
    def __init__(self, env: simpy.Environment) -> None:
        self.env = env
        self.step = -1
        self.latest: float = 0  # the time of that step
        self.events = array("d")  # EVENT_COLUMNS, row after row
        self.copies: list[Copy] = []
        self.messages: list[Message] = []
        self.gaps: list[Gap] = []
        self.queued: list[tuple[int, int, int]] = []  # job, and the steps of its stay in the queue
        self.waiting: list[tuple[int, int, int]] = []  # the same for a processor and its queue
        self.beliefs: list[tuple[int, int, float, bool]] = []  # step, processor, seconds, live
        self.returned: set[int] = set()  # tasks that the scheduler has ever taken back
        self.turns: list[int] = []  # the step of each of the fleet's turns that took place

    def note(self, step: Step, job: int = -1, a: int = 0, b: float = 0, c: float = 0) -> int:
        self.step, self.latest = self.step + 1, self.env.now
        self.events.extend((self.latest / SECOND, step.code, job, a, b, c))
        return self.step

    def clear(self) -> None:
        """The schedulers refer to each other, so without this the rows would linger."""
        for rows in (self.copies, self.messages, self.gaps, self.queued, self.waiting):
            rows.clear()

    def conclude(self, step: Step, tasks: int) -> None:
        """The last step. Timers that nobody obeyed may have carried the clock further."""
        self.step += 1
        self.events.extend((self.latest / SECOND, step.code, -1, 0, tasks, 0))
