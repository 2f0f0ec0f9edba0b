"""What a search leaves behind: a stage for each step that the user can scrub to."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..core.run import Reason
from .problem import Plan

MOST_KEPT_TASKS = 200_000  # summed over the drafts kept for replay
FEWEST_DRAFTS = 8


class Stage(NamedTuple):
    reason: Reason
    tried: int  # generations or evaluations so far
    best: float  # the makespan of the plan in the lead
    other: float  # the population's mean makespan, or the makespan of the plan tried


@dataclass
class History:
    """Past a limit on memory, only every second draft is kept, then every fourth, and so on."""

    stages: list[Stage] = field(default_factory=list)
    drafts: dict[int, Plan] = field(default_factory=dict)  # stage -> the plan that took the lead
    offered: int = 0
    stopped_at: int | None = None
    _stride: int = 1

    @property
    def plan(self) -> Plan:
        return next(reversed(self.drafts.values()))

    def add(self, stage: Stage, leader: Plan | None = None) -> None:
        if leader is not None:
            if (self.offered - 1) % self._stride:
                self.drafts.popitem()  # it was kept only while it was the latest
            if len(self.drafts) >= max(FEWEST_DRAFTS, MOST_KEPT_TASKS // len(leader.order)):
                self.drafts = dict(list(self.drafts.items())[::2])
                self._stride *= 2
            self.drafts[len(self.stages)] = leader
            self.offered += 1
        self.stages.append(stage)
