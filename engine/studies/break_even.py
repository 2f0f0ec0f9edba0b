"""From what share of communication compact placement, or optical links, beat scattering."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ..batch.lab import LAB
from ..batch.options.machine import is_wired
from ..batch.results.traffic.convexity import throughout
from ..batch.scenario import BatchScenario
from ..core.errors import InputError, unknown
from ..core.progress import Progress
from ..core.units import listing, percent, show
from .reporting import WAITS, nothing_ran, undone
from .sweep.outcomes import Outcome
from .sweep.runner import Runner

SHARES = (0.0, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0)
METRIC = "mean_response"
SCATTERED = "Scattered"


def contenders(scenario: BatchScenario) -> dict[str, BatchScenario]:
    """Scattering comes first. With no terminals given, the optics are full."""
    if not is_wired(scenario):
        raise InputError(
            "On a flat machine placement changes nothing, so there is no break-even. Give the "
            "machine a shape, such as 8x16, or a topology.",
            "machine",
        )
    if scenario.network.sliced:
        raise InputError(
            "On a pod no job can be scattered, so there is no break-even. Choose another topology.",
            "topology",
        )
    base = throughout(scenario, "placement", "fso").replace(fso=0, traffic=False)
    compact = base.replace(placement=None) if base.scatters else base
    found = {SCATTERED: base.replace(placement="scattered")}
    if not compact.network.boxed:
        return found | {"Topology-aware placements": compact}
    optical = compact.replace(fso=scenario.fso or 2 * len(scenario.sides))
    return found | {"Boxes": compact, f"Optical links (FSO {optical.fso})": optical}


@dataclass(frozen=True)
class BreakEven:
    scenario: BatchScenario
    metric: str
    shares: list[float]  # ascending
    outcomes: dict[str, list[Outcome]]  # by contender, at each share

    @property
    def rivals(self) -> list[str]:
        return [name for name in self.outcomes if name != SCATTERED]

    def table(self) -> pd.DataFrame:
        """The metric, with a row for each share and a column for each contender."""
        values = {name: [o.metrics[self.metric] for o in of] for name, of in self.outcomes.items()}
        return pd.DataFrame(values, pd.Index(self.shares, name="comm_share"))

    def rows(self) -> tuple[list[str], list[list[str]]]:
        unit, table = LAB.metrics[self.metric].unit, self.table()
        rows = [[percent(at), *(show(v, unit) for v in row)] for at, *row in table.itertuples()]
        return ["Communication share", *table], rows

    def _lead(self, name: str) -> np.ndarray:
        table = self.table()
        alike = np.isclose(table[SCATTERED], table[name], 1e-9, 0)
        return np.where(alike, 0.0, table[SCATTERED] - table[name])

    def _first_win(self, name: str) -> int:
        """The first share from which it is always ahead. With none, this is past the last."""
        return int(np.flatnonzero(self._lead(name) <= 0).max(initial=-1)) + 1

    def share(self, name: str) -> float | None:
        """From which it stays ahead, on a straight line between the two shares around it."""
        first = self._first_win(name)
        if first == len(self.shares):
            return None
        around = slice(max(0, first - 1), first + 1)
        return float(np.interp(0, self._lead(name)[around], self.shares[around]))

    def findings(self) -> list[str]:
        return [line for name in self.rivals for line in (self._verdict(name), *self._caveat(name))]

    def _verdict(self, name: str) -> str:
        shares, first = [percent(each) for each in self.shares], self._first_win(name)
        on = f"on {LAB.metrics[self.metric].label.lower()}"
        early = [shares[at] for at in np.flatnonzero(self._lead(name)[:first] > 0)]
        if (share := self.share(name)) is None:
            if early:
                return (
                    f"{name} have no break-even: they beat scattering {on} at {listing(early)}, "
                    f"but not at a communication share of {shares[-1]}."
                )
            return (
                f"{name} have no break-even: they beat scattering {on} at no communication share "
                f"that was tried, from {shares[0]} to {shares[-1]}."
            )
        if not first:
            return (
                f"{name} beat scattering {on} at every communication share that was tried, from "
                f"{shares[0]} to {shares[-1]}."
            )
        about = f"of about {percent(round(share, 2))}" if round(share, 2) else "above 0%"
        return (
            f"{name} beat scattering {on} from a communication share {about}: not at "
            f"{shares[first - 1]}, but at {shares[first]}"
            + " and at each larger share that was tried" * (first + 1 < len(shares))
            + (f". They are also ahead at {listing(early)}." if early else ".")
        )

    def _caveat(self, name: str) -> list[str]:
        """Leaving work undone shortens waits, so say where the side that is ahead does so."""
        for at, lead in enumerate(self._lead(name)):
            ahead, behind = (name, SCATTERED) if lead > 0 else (SCATTERED, name)
            if price := undone(*(self.outcomes[each][at].metrics for each in (ahead, behind))):
                return [
                    f"That is not like for like: at {percent(self.shares[at])}, the run "
                    f"“{ahead}” {price} than “{behind}”."
                ]
        return []

    def method(self) -> str:
        return (
            f"Each point is one replay of the same jobs, with the pattern "
            f"{self.scenario.comm_pattern} and {percent(self.scenario.comm_latency)} of "
            "communication bound by latency. The model is our own, and is fitted to no machine."
        )

    def notes(self) -> list[str]:
        every = (note for each in self.outcomes.values() for o in each for note in o.notes)
        return list(dict.fromkeys(every))


def break_even(
    scenario: BatchScenario,
    runner: Runner,
    progress: Progress,
    shares: Sequence[float] = SHARES,
    metric: str = METRIC,
) -> BreakEven:
    if (metric := metric.replace("-", "_")) not in WAITS:
        raise unknown("metric for a break-even", metric, WAITS, "metric")
    if len(shares := sorted(set(shares))) < 2:
        raise InputError("A break-even needs two shares or more, as in 0,10%,50%.", "shares")
    sides = contenders(scenario)
    runs = [side.replace(comm_share=share) for side, share in product(sides.values(), shares)]
    done: dict[int, Outcome] = {}

    def pulse(news: str) -> None:
        progress.report(len(done) / len(runs), f"{len(done)} of {len(runs)} runs")

    for position, outcome in runner.outcomes(runs, pulse):
        if outcome.error:
            raise InputError(outcome.error)
        if nothing_ran(outcome.metrics):
            raise InputError("No job ran, so there is no break-even. Choose a larger machine.")
        done[position] = outcome
        pulse("")
    ordered = (done[position] for position in range(len(runs)))
    outcomes = {name: [next(ordered) for _ in shares] for name in sides}
    return BreakEven(scenario, metric, shares, outcomes)
