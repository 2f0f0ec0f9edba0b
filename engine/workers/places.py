"""Whose work may go on, so that long work cannot keep short work waiting.

There are `size` places, given in order of arrival. Work without a place may still begin, since
most work is short. If it outlasts its head start it is paused, and goes on when it has a place.
Paused work keeps its process, so each lane may have only a few without a place.
"""

import threading
from dataclasses import dataclass
from enum import Enum, auto

from ..core.progress import Progress
from ..core.threads import POLL

SHORT = 1.0  # seconds for which the next in a lane waits, so that a burst needs few processes
HEAD_START = 10.0  # seconds
MOST_UNPLACED = 4  # in each lane
WAITING = "Waiting for other runs to end"


class Lane(Enum):
    """A full lane holds up no other."""

    BOUNDED = auto()  # uploads, and samples and lessons as they come: never paused or timed
    SAMPLE = auto()  # a sample with other settings, or a visitor's lesson
    FILE = auto()  # a run on someone's file
    SWEEP = auto()  # begins only with a place


@dataclass(eq=False)
class Turn:
    lane: Lane
    admitted: bool = False
    placed: bool = False
    seconds: float = 0.0  # of work so far

    @property
    def must_pause(self) -> bool:
        return not self.placed and self.lane is not Lane.BOUNDED and self.seconds > HEAD_START


class Places:
    def __init__(self, size: int) -> None:
        self._size = size
        self._turns: list[Turn] = []
        self._changed = threading.Condition()

    def enter(self, turn: Turn, progress: Progress) -> None:
        """Wait until the work may begin. Call `leave` afterwards, even if this raises."""
        with self._changed:
            self._turns.append(turn)
            self._deal()
        while not turn.admitted:
            progress.report(0, WAITING)
            with self._changed:
                self._changed.wait_for(lambda: turn.admitted, POLL)
                self._deal()

    def leave(self, turn: Turn) -> None:
        with self._changed:
            self._turns.remove(turn)
            self._deal()
            self._changed.notify_all()

    def _deal(self) -> None:
        unplaced = [turn for turn in self._turns if not turn.placed]
        free = self._size - len(self._turns) + len(unplaced)
        for turn in unplaced[:free]:
            turn.placed = turn.admitted = True
        for lane in set(Lane) - {Lane.SWEEP}:
            for turn in [each for each in unplaced[free:] if each.lane is lane][:MOST_UNPLACED]:
                turn.admitted = True
                if turn.seconds < SHORT:
                    break
