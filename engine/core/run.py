"""A Run is what any lab's engine returns: intervals, an event log, series and metrics.

The replay cursor is a *step*: a row number in `events`, meaning "that event and all before it
have happened". An interval is *live* for the steps `born <= step < died`.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields
from enum import IntEnum
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from .errors import InputError
from .intake import Intake
from .scenario import Scenario
from .units import Dates, clock, fill_template

EVENT_COLUMNS = ("time", "reason", "job", "a", "b", "c")
INTERVAL_COLUMNS = ("job", "lo", "hi", "start", "end", "kind", "born", "died")


class Kind(IntEnum):
    """What an interval stands for."""

    WORK = 0
    SETUP = 1  # resources are held, but the job is not computing yet
    PLAN = 2  # a reservation; with lo = -1 it is for any `hi` resources
    DOWN = 3  # resources are out of service; its job is -1
    RESERVED = 4  # the same, known ahead and not yet begun
    LOST = 5  # work that was stopped, and thrown away


class Reason(NamedTuple):
    """A kind of step, and the sentence for it. `units.fill_template` lists the placeholders."""

    kind: str
    template: str


@dataclass(frozen=True)
class Resources:
    """The rows of the Gantt chart."""

    count: int
    noun: str = "node"
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """What the audit found."""

    violations: tuple[str, ...]
    checked: str = ""  # a sentence on how much was looked at

    @property
    def passed(self) -> bool:
        return not self.violations


@dataclass(eq=False)
class Run:
    """A finished run. Other tables refer to a job by its row number in `jobs`."""

    scenario: Scenario
    input: Intake
    resources: Resources
    jobs: pd.DataFrame  # job_id, start, end; submit, user and size where they mean something
    intervals: pd.DataFrame  # INTERVAL_COLUMNS; resources lo <= r < hi
    events: pd.DataFrame  # EVENT_COLUMNS; `reason` indexes `reasons`, job is -1 for none
    reasons: tuple[Reason, ...]
    series: pd.DataFrame  # `time`, then a column a curve; each value holds until the next row
    metrics: dict[str, float]
    clock: Literal["time", "steps"] = "time"  # a planner's steps have no time: it is NaN
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # the lab's own
    facts: dict[str, Any] = field(default_factory=dict)  # the lab's own; must be plain JSON
    audit: Verdict = Verdict(("The run has not been audited.",))
    simulate_seconds: float = 0.0

    @property
    def dates(self) -> Dates | None:
        return Dates(**self.facts["dates"]) if "dates" in self.facts else None

    def when(self, time: float) -> str:
        """A moment of this run, in words."""
        return clock(time, self.dates)

    def job_row(self, job_id: object) -> int:
        rows = np.flatnonzero(self.jobs["job_id"].to_numpy() == str(job_id))
        if not len(rows):
            raise InputError(f"This run has no job '{job_id}'. Its ids are in the job_id column.")
        return int(rows[0])

    def step_at(self, time: float) -> int:
        """The last step at or before `time`, or -1 if there is none."""
        return int(np.searchsorted(self.events["time"].to_numpy(), time, side="right")) - 1

    def steps_of(self, *kinds: str) -> np.ndarray:
        """The steps whose reasons are of these kinds."""
        wanted = np.array([reason.kind in kinds for reason in self.reasons])
        return np.flatnonzero(wanted.take(self.events["reason"].to_numpy()))

    def live(self, step: int) -> pd.DataFrame:
        """The intervals that are in force at a step."""
        return self.intervals[(self.intervals["born"] <= step) & (step < self.intervals["died"])]

    def describe(self, step: int) -> str:
        """The step, in a sentence."""
        event = self.events.iloc[step]
        return fill_template(
            self.reasons[int(event["reason"])].template,
            {key: float(event[key]) for key in ("job", "a", "b", "c")},
            self.jobs["job_id"].array,
            self.resources.names,
            self.dates,
        )

    def to_plain(self) -> dict[str, Any]:
        """Only arrays and built-in types, so that a stored run outlives changes to classes."""
        plain = {item.name: getattr(self, item.name) for item in fields(self)}
        return plain | {
            "scenario": self.scenario.settings(),
            "input": asdict(self.input),
            "resources": asdict(self.resources),
            "reasons": [tuple(reason) for reason in self.reasons],
            "audit": asdict(self.audit),
            "tables": {name: _columns(table) for name, table in self.tables.items()},
            **{name: _columns(plain[name]) for name in _FRAMES},
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any], scenario_type: type[Scenario]) -> "Run":
        rebuilt: dict[str, Any] = {
            "scenario": scenario_type.parse(plain["scenario"]),
            "input": Intake(**plain["input"]),
            "resources": Resources(**plain["resources"]),
            "reasons": tuple(Reason(*reason) for reason in plain["reasons"]),
            "audit": Verdict(**plain["audit"]),
            "tables": {name: pd.DataFrame(table) for name, table in plain["tables"].items()},
            **{name: pd.DataFrame(plain[name]) for name in _FRAMES},
        }
        return cls(**(plain | rebuilt))


def common_dates(runs: Iterable[Run]) -> Dates | None:
    """Runs on one clock have dates only if they begin at one moment."""
    first, *rest = (run.dates for run in runs)
    return first if first and all(each and each.origin == first.origin for each in rest) else None


_FRAMES = ("jobs", "intervals", "events", "series")


def _columns(frame: pd.DataFrame) -> dict[str, Any]:
    """Text keeps its storage, which pandas would otherwise choose afresh."""
    return {
        str(name): column.array if column.dtype == "str" else column.to_numpy()
        for name, column in frame.items()
    }
