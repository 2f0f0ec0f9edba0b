"""What capacity keeps the risk of overflow under a target?

A buffer overflows exactly when one without a limit would pass its capacity. So the peaks of an
unlimited buffer, over many sampled inflows, give the risk for every capacity at once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # its subpackages load when first used

from ..core.arrays import Floats
from ..core.progress import Progress
from ..core.units import rounded_up
from .forecast import WINDOW
from .inflow import Inflow, noisy
from .inflow_options import generated
from .noise import fractional_noise
from .paths import Paths
from .plant import Plant
from .scenario import BufferScenario

LONGEST_DEFAULT = 8760
_USUAL = 0.9  # the share of the samples within `Sizing.usual`
_BATCH_VALUES = 4_000_000
_CURVE_POINTS = 120

Sampler = Callable[[int, int, np.random.Generator], Floats]  # steps, paths -> a row a path


@dataclass(frozen=True)
class Sizing:
    period: int
    peaks: Floats  # ascending

    def risk(self, capacity: float) -> float:
        return float(np.mean(self.peaks > capacity))

    def capacity(self, risk: float) -> float:
        """The least capacity that at most this share of the samples pass."""
        passing = min(max(math.floor(risk * len(self.peaks) + 1e-9), 0), len(self.peaks) - 1)
        return float(self.peaks[-1 - passing])

    def interval(self, risk: float) -> tuple[float, float]:
        """A 95% interval for `capacity`, for the error that comes from sampling alone."""
        # How many samples pass the true capacity is binomial, whatever the peaks' distribution.
        count = len(self.peaks)
        chances = scipy.special.bdtr(np.arange(count), count, risk)
        few, many = np.searchsorted(chances, [0.025, 0.975]).tolist()
        return self.capacity(many / count), self.capacity((few - 1) / count)

    def safe_capacity(self, risk: float, unit: str) -> float:
        """One that meets the risk when it is typed back in: the interval's top, rounded up."""
        return rounded_up(self.interval(risk)[1], unit)

    def usual(self) -> tuple[float, float]:
        """The capacities between which most samples' needs lie."""
        return self.capacity((1 + _USUAL) / 2), self.capacity((1 - _USUAL) / 2)

    def curve(self) -> pd.DataFrame:
        """Risk against capacity, with points crowded toward both ends."""
        reach = math.log(len(self.peaks))
        risks = scipy.special.expit(np.linspace(reach, -reach, _CURVE_POINTS))
        capacities = np.unique([self.capacity(risk) for risk in risks])
        return pd.DataFrame({"capacity": capacities, "risk": list(map(self.risk, capacities))})


def sample_count(risk: float) -> int:
    """Enough for some twenty samples to pass the capacity that is sought."""
    return max(2000, math.ceil(20 / risk))


def size(
    scenario: BufferScenario, inflow: Inflow, plant: Plant, hurst: float, progress: Progress
) -> Sizing:
    period = scenario.period or min(len(inflow.observed), LONGEST_DEFAULT)
    count = sample_count(scenario.risk)
    batch = max(2, _BATCH_VALUES // (WINDOW + period * (plant.tanks if plant.paces else 1)))
    sample, rng = _sampler(scenario, inflow, hurst), np.random.default_rng([scenario.seed, 2])
    found = []
    for first in range(0, count, batch):
        progress.report(0.7 + 0.25 * first / count, "Sizing the buffer")
        found.append(peaks(plant, sample(period, min(batch, count - first), rng)))
    return Sizing(period, np.sort(np.concatenate(found)))


def peaks(plant: Plant, inflows: Floats) -> Floats:
    """For each row of inflows, the least capacity with which nothing overflows."""
    count, steps = inflows.shape
    by_step = np.ascontiguousarray(inflows.T)
    paths = Paths(np.zeros((plant.tanks, count)), np.zeros(count, int), math.inf, plant.tank_drain)
    islands = _Islands(plant, steps, count) if plant.paces else None
    highest = np.zeros(count)
    for job, first in enumerate(range(0, steps, plant.observation)):
        paths.route()
        end = min(steps, first + plant.observation)
        for step in range(first, end):
            releases = (islands.freed[step], islands.when[step] % 1) if islands else ()
            np.maximum(highest, paths.advance(by_step[step], *releases), out=highest)
        if islands:
            islands.book(job, end, by_step[first:end].sum(axis=0).clip(0), paths)
    return highest * plant.tanks


class _Islands:
    """When the workflows of each sampled future end, by step. The last row is "later"."""

    def __init__(self, plant: Plant, steps: int, count: int) -> None:
        self.plant, self.every = plant, np.arange(count)
        self.freed = np.zeros((steps + 1, plant.tanks, count))
        self.when = np.ones_like(self.freed)
        self.free, self.link_free = np.zeros((plant.islands, count)), np.zeros(count)

    def book(self, job: int, now: int, stored: Floats, paths: Paths) -> None:
        plant = self.plant
        island = paths.tank if plant.distributed else self.free.argmin(axis=0)
        begins = np.maximum(self.free[island, self.every], now)
        if math.isfinite(plant.link):
            begins = self.link_free = np.maximum(begins, self.link_free) + stored / plant.link
        end = self.free[island, self.every] = begins + stored * plant.work(job)
        cell = np.minimum(end, len(self.freed) - 1).astype(int), paths.tank, self.every
        self.freed[cell] += stored
        self.when[cell] = np.minimum(self.when[cell], end % 1)
        # Sums and differences leave specks that would decide which empty tank is emptiest.
        paths.levels[paths.levels < 1e-9 * stored] = 0


def _sampler(scenario: BufferScenario, inflow: Inflow, hurst: float) -> Sampler:
    if generated(scenario):
        return lambda steps, paths, rng: noisy(scenario, inflow.mean, steps, paths, rng)

    # With long memory a series says little about its true mean, and understates its variance.
    # So each sample has a past too, and strays from that past's mean as the next period might.
    past = inflow.values[-WINDOW:]
    deviation = past.std() / math.sqrt(1 - len(past) ** (2 * hurst - 2))

    def sample(steps: int, paths: int, rng: np.random.Generator) -> Floats:
        noise = fractional_noise(hurst, len(past) + steps, paths, rng)
        strays = noise[:, len(past) :] - noise[:, : len(past)].mean(axis=1, keepdims=True)
        drawn: Floats = past.mean() + deviation * strays
        return drawn

    return sample
