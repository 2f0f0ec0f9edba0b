"""What the telescope produces in each step of observing."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from ..core.intake import Intake
from .measures import MEASURES, Measure
from .noise import fractional_noise
from .samples import TELESCOPES
from .scenario import BufferScenario

HOUR = 3600.0
GENERATED_HISTORY = 512


@dataclass(frozen=True)
class Inflow:
    values: Floats  # amounts per step, the history first
    history: int
    step: float  # seconds
    measure: Measure
    mean: float  # the telescope's nominal mean, or the series' own
    intake: Intake

    @property
    def observed(self) -> Floats:
        """The values that pass through the buffer."""
        return self.values[self.history :]

    @property
    def scale(self) -> float:
        """From the unit of the series and the drain to an amount per step."""
        return self.measure.per_step(self.step)


def noisy(
    scenario: BufferScenario, mean: float, steps: int, paths: int, rng: np.random.Generator
) -> Floats:
    noise = fractional_noise(scenario.hurst, steps, paths, rng)
    return (mean * (1 + scenario.deviation * noise)).clip(0)


def generate(scenario: BufferScenario) -> Inflow:
    step, measure = scenario.step or HOUR, MEASURES["TB/s"]
    history = GENERATED_HISTORY if scenario.history is None else scenario.history
    mean = TELESCOPES[scenario.source].rate * measure.per_step(step)
    count = history + scenario.steps
    values = noisy(scenario, mean, count, 1, np.random.default_rng(scenario.seed))[0]
    clipped = int((values == 0).sum())
    adjusted = {"negative noise clipped at zero": clipped} if clipped else {}
    intake = Intake(count, count, adjusted=adjusted, format="generated", selected=scenario.steps)
    return Inflow(values, history, step, measure, mean, intake)
