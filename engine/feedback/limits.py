"""Keep-alives go on for as long as a run does, so they are what can make it endless."""

import math

import pandas as pd

from ..core.errors import InputError
from ..core.units import duration
from .clock import SECOND, ticks
from .fleet import State, time_in
from .scenario import FeedbackScenario

MOST_KEEP_ALIVES = 500_000


class Allowance:
    """Refuses a run as soon as it is plain that it needs too many keep-alives."""

    def __init__(self, scenario: FeedbackScenario, spells: pd.DataFrame) -> None:
        self._interval, self._spent = scenario.keep_alive, 0
        self._up = spells[spells["state"] == State.UP]
        self._settled = spells.groupby("processor")["start"].max().tolist()
        self._safe = MOST_KEEP_ALIVES * self._interval / len(self._settled)

    def require(self, until: float) -> None:
        """The run will last at least this many seconds."""
        if until <= self._safe:
            return
        needed = time_in(self._up, until).sum() / self._interval
        if needed > MOST_KEEP_ALIVES:
            enough = 10 ** math.ceil(math.log10(10 * needed * self._interval / MOST_KEEP_ALIVES))
            raise InputError(
                f"This run would last {duration(until)} or more, and send over "
                f"{MOST_KEEP_ALIVES:,} keep-alives. Send one every {enough:g} s, or shorten the "
                "run.",
                "keep_alive",
            )
        self._safe = until

    def expect(self, processor: int, start: float, end: float) -> None:
        """A processor holds a task for these nanoseconds, unless a later event cuts that short."""
        if end > self._safe * SECOND and start >= ticks(self._settled[processor]):
            self.require(end / SECOND)

    def spend(self) -> None:
        self._spent += 1
        if self._spent > MOST_KEEP_ALIVES:
            raise InputError(
                f"This run sends over {MOST_KEEP_ALIVES:,} keep-alives. Send one every "
                f"{100 * self._interval:g} s, or shorten the run.",
                "keep_alive",
            )
