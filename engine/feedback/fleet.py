"""The processors as they really are, which the central scheduler never sees."""

import math
from dataclasses import dataclass
from enum import IntEnum
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from .changes import parse_changes
from .scenario import FeedbackScenario


class State(IntEnum):
    ABSENT = 0  # it has not joined yet
    UP = 1
    PAUSED = 2  # silent and still, but it keeps its tasks
    DOWN = 3


class Processor(NamedTuple):
    name: str
    pace: float  # seconds for a task of size 1, at its CPU share
    latency: float


class Turn(NamedTuple):
    """A processor's state and pace from a time on."""

    time: float
    processor: int
    action: str  # an event's, or "start", or "none" if the event changes nothing
    state: State
    pace: float


@dataclass(frozen=True)
class Fleet:
    processors: list[Processor]
    turns: list[Turn]  # in order of time

    @classmethod
    def of(cls, scenario: FeedbackScenario) -> "Fleet":
        times = cycle(scenario.listed("times"))
        shares = cycle(scenario.listed("shares") or [100.0])
        latencies = cycle(scenario.listed("latencies") or [scenario.latency])
        processors = [
            Processor(name, next(times) * (100 / next(shares)), next(latencies))
            for name in scenario.names
        ]
        turns = [
            Turn(0.0, row, "start", State.UP, each.pace) for row, each in enumerate(processors)
        ]
        latest = dict(zip(scenario.names, turns, strict=True))
        for time, action, name, value in parse_changes(scenario.events):
            if action == "join":
                processors.append(Processor(name, value or 1, next(latencies)))
                latest[name] = Turn(time, len(processors) - 1, action, State.ABSENT, 0)
            was = latest[name]
            normal = processors[was.processor].pace
            state, pace = {
                "slow": (was.state, normal * (value or 1)),
                "pause": (State.PAUSED, was.pace),
                "fail": (State.DOWN, was.pace),
            }.get(action, (State.UP, normal))
            if (state, pace) == was[3:] or (was.state == State.DOWN and action != "revive"):
                action, state, pace = "none", was.state, was.pace
            latest[name] = Turn(time, was.processor, action, state, pace)
            turns.append(latest[name])
        return cls(processors, turns)

    def spells(self) -> pd.DataFrame:
        """A row a turn, which lasts until that processor's next."""
        spells = pd.DataFrame(self.turns).rename(columns={"time": "start"}).astype({"state": int})
        spells["end"] = spells.groupby("processor")["start"].shift(-1).fillna(math.inf)
        return spells


def time_in(spells: pd.DataFrame, until: float, since: float = 0) -> Floats:
    """How much of each spell lies between two times."""
    start, end = np.clip([spells["start"], spells["end"]], since, until)
    return np.asarray(end - start)


def lower_bound(spells: pd.DataFrame, sizes: Floats) -> float:
    """When the work would end with free messages and divisible tasks. Infinite if it cannot.

    It is never less than the largest task at the best pace that any processor has.
    """
    up = spells[spells["state"] == State.UP]
    start, end, rate = up["start"].to_numpy(), up["end"].to_numpy(), 1 / up["pace"].to_numpy()
    left, edges = float(sizes.sum()), np.unique([*start, *end])
    for since, until in pairwise(edges):
        speed = rate[(start <= since) & (since < end)].sum()
        if speed and left <= speed * (until - since) * (1 + 1e-9):
            return float(f"{max(since + left / speed, sizes.max() / rate.max()):.14g}")
        left -= speed * (until - since) if speed else 0
    return math.inf
