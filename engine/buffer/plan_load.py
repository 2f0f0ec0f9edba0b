"""Whether a cluster keeps up with an observing plan, and the gaps that would hide that it can't."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.units import duration, percent
from .plant import plan_plant
from .programme import MEASURE, Programme
from .scenario import BufferScenario

_FULL = 1 + 1e-9
_FAR_LONGER = 2  # times the rest of the plan
_MOST_GAPS = 3  # more are the plan's rhythm, not slips


class Load(NamedTuple):
    """The time that pipelines need on average, over the time that the plan takes."""

    islands: float  # no pipeline counts for more than the whole plan: it holds only one island
    link: float
    repeated: float  # of the islands, with every pipeline counted in full

    @property
    def keeps_up(self) -> bool:
        return max(self.islands, self.link) <= _FULL

    def shared_by(self, islands: int) -> "Load":
        return Load(self.islands / islands, self.link, self.repeated / islands)

    def lag(self) -> str:
        what, load = ("link", self.link) if self.link > 1 else ("islands", self.islands)
        return (
            f"the {what} would need {percent(load)} of the plan's time, so the backlog grows as "
            "observing goes on"
        )

    def warnings(self) -> list[str]:
        said = [] if self.keeps_up else [f"This cluster cannot keep up: {self.lag()}."]
        if self.repeated > max(1, self.islands) * _FULL:
            if self.keeps_up:
                said.append("This cluster cannot keep up if the plan is repeated.")
            said.append(
                "Counting in full the pipelines that outlast the plan, the load is "
                f"{percent(self.repeated)}."
            )
        return [" ".join(said)] * bool(said)


def load_on_one_island(scenario: BufferScenario, programme: Programme) -> Load:
    rows, span, link = programme.rows, programme.span, plan_plant(scenario, MEASURE).link
    rate = scenario.surprise_rate and scenario.surprise_rate * MEASURE.per_step(1.0)
    given = {"duration": scenario.surprise_duration, "rate": rate, "work": scenario.surprise_work}
    surprises = rows.assign(**{name: value for name, value in given.items() if value is not None})
    shares = np.zeros(3)
    for each, weight in ((rows, 1), (surprises, scenario.surprises / len(rows))):
        copying = each["rate"] * each["duration"] / link
        held = copying + each["work"] / each["speed"]
        shares += weight * np.sum([*np.minimum([held, copying], span), held], axis=1) / span
    return Load(*shares.tolist())


def long_gaps(programme: Programme) -> list[str]:
    """A mistyped date stretches the plan, so that any cluster seems to keep up."""
    rows = programme.rows
    ends = (rows["start"] + rows["duration"]).to_numpy()
    gaps = rows["start"].to_numpy()[1:] - np.maximum.accumulate(ends)[:-1]
    longest = np.argsort(-gaps, kind="stable")[: min(_MOST_GAPS, 1 + len(rows) // 10)]
    rests = programme.span - gaps[longest].cumsum()
    if not len(far := np.flatnonzero(gaps[longest] > _FAR_LONGER * rests)):
        return []
    return [
        f"Nothing is observed for {duration(gaps[at])} between "
        f"{_called(rows.iloc[ends[: at + 1].argmax()])} and {_called(rows.iloc[at + 1])}, though "
        f"the rest of the plan takes {duration(rests[far[-1]])}. Check their starts: such a gap "
        "lowers the load, so that too small a cluster seems to keep up."
        for at in sorted(longest[: far[-1] + 1])
    ]


def _called(row: pd.Series) -> str:
    return f"'{row['name'][:80]}'" + f" (line {row['line']})" * bool(row["line"])
