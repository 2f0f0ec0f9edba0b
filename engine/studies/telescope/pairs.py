"""Pairs of a cluster and the buffer that it needs for an observing plan, and the cheapest.

Every pair is sized on the same sampled futures. Clusters grow from one island until no larger one
can need a smaller buffer, since from there on more islands only add cost, at any prices.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...buffer.futures import peaks_of
from ...buffer.lab import LAB
from ...buffer.plan_load import Load, load_on_one_island
from ...buffer.prices import PRICED, read_prices
from ...buffer.programme import MEASURE, load_programme
from ...buffer.scenario import BufferScenario
from ...buffer.sizing import Sizing
from ...buffer.words import options_of
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.recent import Recent
from ...core.run import Run
from ...core.scenario import Scenario
from ...core.units import plural

LAYOUTS = ("central", "distributed")
MOST_ISLANDS = int(BufferScenario.range_of("islands").most)
_UNLIMITED = 10**9  # islands
_NO_PART = dict.fromkeys(("capacity", "when_full", "future", *(f"{x}_price" for x in PRICED)))

# So a change of price, or opening a pair as a run, samples nothing again.
_sized: Recent[tuple[Scenario, tuple[str, ...]], Sizing] = Recent(8 * MOST_ISLANDS)


@dataclass(frozen=True, eq=False)
class Pair:
    islands: int
    layout: str
    capacity: float  # PB
    sizing: Sizing
    load: Load

    @property
    def keeps_up(self) -> bool:
        return self.load.keeps_up

    @property
    def risk(self) -> float:
        return self.sizing.risk(self.capacity)

    @property
    def usual(self) -> tuple[float, float]:
        return self.sizing.usual()


def require_plan(scenario: Scenario) -> None:
    if isinstance(scenario, BufferScenario) and not scenario.planned:
        LAB.check(scenario)  # a file that is missing or unreadable has a better message
        raise InputError(
            "This is a series, and sizing a cluster needs an observing plan: a table of name, "
            "start, duration, rate, and work or workflow. For a series, run: schedscope buffer"
        )


class Pairs:
    """`tried` have the capacity that meets the risk. `current` has the run's own."""

    def __init__(self, run: Run, progress: Progress) -> None:
        require_plan(run.scenario)
        self.run, self.base = run, options_of(run)
        self.prices = read_prices(self.base.model_dump())
        self.programme = load_programme(self.base)
        self._files = tuple(each.digest for each in LAB.locate(self.base).values())
        self._progress = progress
        self._loads = {
            x: load_on_one_island(self.base.replace(layout=x), self.programme) for x in LAYOUTS
        }
        progress.report(0, "Sizing the buffer for a cluster without limit")
        self.floor = self._safe(self._sizing(_UNLIMITED, "central", link=None))
        self._limits = [self._pair(_UNLIMITED, layout) for layout in LAYOUTS]
        self.tried: list[Pair] = []
        for islands in range(1, MOST_ISLANDS + 1):
            progress.report(islands / MOST_ISLANDS, f"Sizing for {plural(islands, 'island')}")
            settled = self.settled  # one more size shows that the curve is flat
            self.tried += [self._pair(islands, layout) for layout in LAYOUTS]
            if settled and islands > self.base.islands:
                break
        self.current = self._pair(self.base.islands, self.base.layout, run.facts["capacity"])

    @property
    def settled(self) -> bool:
        """Whether no larger cluster than those tried can need a smaller buffer."""
        central, spread = self._limits
        # Every island's share must hold the largest observation.
        largest = spread.sizing.interval(self.base.risk)[1] / _UNLIMITED
        least = max(self.floor, largest * (len(self.tried) // len(LAYOUTS) + 1))
        least = min(least, central.capacity) if central.keeps_up else least
        return any(each.keeps_up and each.capacity <= least for each in self.tried)

    @cached_property
    def island_price(self) -> float:
        """With its processors. NaN if neither has a price."""
        _, island, processor, _ = self.prices
        if island is None and processor is None:
            return math.nan
        return (island or 0) + (processor or 0) * len(self.base.processor_speeds)

    @property
    def storage_price(self) -> float:
        return math.nan if self.prices.storage is None else self.prices.storage

    @property
    def priced(self) -> bool:
        return math.isfinite(self.storage_price + self.island_price)

    def cost(self, pair: Pair) -> float:
        return pair.capacity * self.storage_price + pair.islands * self.island_price

    def ranked(self, layout: str | None = None) -> list[Pair]:
        """Those that keep up, the cheapest first, or without prices, the least buffer first."""
        able = (each for each in self.tried if each.keeps_up and layout in (None, each.layout))
        return sorted(able, key=lambda p: round(self.cost(p), 6) if self.priced else p.capacity)

    @cached_property
    def cheapest(self) -> Pair | None:
        return next(iter(self.ranked()), None) if self.priced else None

    def at(self, islands: int, layout: str) -> Pair:
        return next(each for each in self.tried if (each.islands, each.layout) == (islands, layout))

    @property
    def own(self) -> Pair:
        """`current`, as one of those tried unless it was given another capacity."""
        tried = self.at(self.base.islands, self.base.layout)
        return (
            self.current
            if self.base.capacity and self.current.capacity != tried.capacity
            else tried
        )

    def scenario(self, pair: Pair) -> BufferScenario:
        changes = {"islands": pair.islands, "layout": pair.layout, "capacity": pair.capacity}
        return self.base if pair is self.current else self.base.replace(**changes, future=None)

    def row(self, pair: Pair) -> dict[str, str | float]:
        return {
            "islands": pair.islands,
            "processors": pair.islands * len(self.base.processor_speeds),
            "layout": pair.layout,
            "capacity": pair.capacity,
            "overflow_risk": pair.risk,
            "capacity_needed": pair.sizing.capacity(self.base.risk),
            **dict(zip(("capacity_low", "capacity_high"), pair.usual, strict=True)),
            "load": pair.load.islands,
            "link_load": pair.load.link,
            "keeps_up": pair.keeps_up,
            "cost": self.cost(pair),
        }

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(map(self.row, self.tried))

    def _safe(self, sizing: Sizing) -> float:
        return sizing.safe_capacity(self.base.risk, MEASURE.amount)

    def _pair(self, islands: int, layout: str, capacity: float | None = None) -> Pair:
        sizing, load = self._sizing(islands, layout), self._loads[layout].shared_by(islands)
        return Pair(islands, layout, capacity or self._safe(sizing), sizing, load)

    def _sizing(self, islands: int, layout: str, **changes: None) -> Sizing:
        scenario = self.base.replace(**_NO_PART, **changes, layout=layout)
        scenario = scenario.model_copy(update={"islands": islands})
        if (sizing := _sized.get(key := (scenario, self._files))) is None:
            peaks = peaks_of(scenario, self._progress.steady(), self.programme)
            _sized.put(key, sizing := Sizing(round(self.programme.span), np.sort(peaks)))
        return sizing
