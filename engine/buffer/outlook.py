"""From a forecast of the inflow to one of the level: the fan, the risk and the time of overflow."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..core.progress import Progress
from .forecast import Forecaster
from .model import State
from .paths import Array, Paths
from .plant import Plant

PATHS = 500
QUANTILES = {"low95": 0.025, "low50": 0.25, "median": 0.5, "high50": 0.75, "high95": 0.975}
MOST_LEADS = 24
_BATCH_VALUES = 1_000_000


class Outlook:
    """Samples futures from a State, supposing that observing goes on. Levels are shares of full."""

    def __init__(self, plant: Plant, forecaster: Forecaster, history: int, seed: int) -> None:
        self.plant, self.forecaster, self.history = plant, forecaster, history
        self.horizon = forecaster.horizon
        # Every forecast uses the same draws, so that the fan moves only when the facts do.
        draws = np.random.default_rng([seed, 1]).standard_normal((self.horizon, PATHS // 2))
        self._draws = np.hstack([draws, -draws])
        self._scatter_of: tuple[object, Array] = (None, self._draws)
        count = min(self.horizon, MOST_LEADS)
        self.leads = np.ceil(np.arange(1, count + 1) * self.horizon / count).astype(int)

    def ready(self, state: State) -> bool:
        return self.forecaster.ready(self.history + state.done)

    def risk(self, state: State) -> float:
        """The chance of an overflow within the horizon."""
        # Usually no future would overflow even if its quiet steps freed nothing.
        inflow = self._inflow(self.history + state.done)
        rises = np.maximum(inflow - self.plant.tank_drain / self.plant.tank_capacity, 0)
        if max(state.levels) / self.plant.tank_capacity + rises.sum(axis=0).max() < 1:
            return 0.0
        asked = [asked for asked, _ in self._walk([state])]
        return float(np.mean(np.max(asked, axis=0) > 1))

    def tables(
        self, states: Sequence[State], progress: Progress
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A row a forecast, and a row for each of its leads. Times are in steps."""
        risk, likely = np.empty(len(states)), np.empty(len(states))
        fans = np.empty((len(states), len(self.leads), len(QUANTILES)), np.float32)
        ranks = [round(share * (PATHS - 1)) for share in QUANTILES.values()]
        columns = {lead: column for column, lead in enumerate(self.leads.tolist())}
        size = max(16, _BATCH_VALUES // (PATHS * self.horizon))
        for first in range(0, len(states), size):
            progress.report(0.3 + 0.4 * first / len(states), "Forecasting")
            rows = slice(first, first + size)
            spilled, by_lead = np.zeros((len(states[rows]), PATHS), bool), []
            for lead, (asked, levels) in enumerate(self._walk(states[rows]), 1):
                spilled |= asked > 1
                by_lead.append(np.count_nonzero(spilled, axis=1))
                if lead in columns:
                    fans[rows, columns[lead]] = np.sort(levels.mean(axis=0))[:, ranks]
            counts = np.array(by_lead)
            risk[rows] = counts[-1] / PATHS
            # The median among the futures that overflow.
            likely[rows] = np.where(counts[-1], (2 * counts >= counts[-1]).argmax(0) + 1, np.nan)

        times = np.array([state.time for state in states])
        seen = [self.history + state.done for state in states]
        forecasts = {
            "time": times,
            "seen": np.array(seen, int),
            "fill": np.array([sum(state.levels) for state in states]) / self.plant.capacity,
            "risk": risk,
            "overflow_at": times + likely,
            "hurst": np.array([self.forecaster.predictor(count).hurst for count in seen]),
        }
        fan = {
            "forecast": np.repeat(np.arange(len(states)), len(self.leads)),
            "lead": np.tile(self.leads, len(states)),
            **{name: fans[..., index].ravel() for index, name in enumerate(QUANTILES)},
        }
        return pd.DataFrame(forecasts), pd.DataFrame(fan)

    def _walk(self, states: Sequence[State]) -> Iterator[tuple[Array, Array]]:
        """For each lead: what the fullest tank was asked to hold, and the levels afterwards."""
        plant, full = self.plant, self.plant.tank_capacity
        inflow = np.stack([self._inflow(self.history + state.done) for state in states], axis=1)
        now = (np.array([state.levels for state in states]).T / full).astype(np.float32)
        tank, done = np.array([(state.tank, state.done) for state in states]).T[..., None]
        paths = Paths(now[..., None].repeat(PATHS, axis=2), tank, 1.0, plant.tank_drain / full)
        booked = self._booked(states) if plant.paces else None
        for lead in range(self.horizon):
            if plant.distributed:
                paths.route((done + lead) % plant.observation == 0)
            releases = () if booked is None else booked[lead]
            yield paths.advance(inflow[lead], *releases), paths.levels

    def _inflow(self, seen: int) -> Array:
        """Sampled inflows, a row a lead. Clipping them at zero would raise their mean."""
        predictor, full = self.forecaster.predictor(seen), self.plant.tank_capacity
        if self._scatter_of[0] is not predictor:
            self._scatter_of = predictor, (predictor.spread @ self._draws / full).astype(np.float32)
        expected = (self.forecaster.expected(seen) / full).astype(np.float32)
        sampled: Array = expected[:, None] + self._scatter_of[1]
        return sampled

    def _booked(self, states: Sequence[State]) -> Array:
        """For each lead, what admitted workflows free from each tank, and how far into the step."""
        booked = np.zeros((self.horizon, 2, self.plant.tanks, len(states), 1), np.float32)
        for row, state in enumerate(states):
            for release in sorted(state.releases, reverse=True):
                lead, share = divmod(max(0.0, release.time - state.time), 1)
                if lead < self.horizon:
                    cell = booked[int(lead), :, release.tank, row, 0]
                    cell[:] = cell[0] + release.amount / self.plant.tank_capacity, share
        return booked
