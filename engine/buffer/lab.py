"""The buffer lab, which drains at a steady rate or by scheduled workflows."""

import time
from functools import lru_cache

import pandas as pd
from threadpoolctl import ThreadpoolController

from ..core.errors import InputError
from ..core.lab import Explanation, Lab
from ..core.progress import Progress
from ..core.run import Run
from ..core.sources import locate
from . import words
from .audit import audit
from .explain import explain
from .inflow import Inflow, generate
from .inflow_options import generated
from .measured import read_series
from .measures import MEASURES, Measure
from .metrics import AMOUNTS, CURVES, METRICS
from .samples import SAMPLES
from .scenario import BufferScenario
from .simulate import simulate

_THREADS = ThreadpoolController()
_READING = ("source", "column", "unit", "decimal", "date_order", "cumulative")


def load_inflow(scenario: BufferScenario, progress: Progress) -> Inflow:
    if generated(scenario):
        return generate(scenario)
    return read_series(locate(scenario.source, SAMPLES), scenario, progress)


def measure_of(scenario: BufferScenario) -> Measure:
    """What a scenario's amounts count in. A file is read for that only once."""
    if generated(scenario):
        return MEASURES["TB/s"]
    reading = {name: getattr(scenario, name) for name in _READING}
    return _measure(BufferScenario.parse(reading | {"gaps": "previous"}))


@lru_cache(maxsize=32)
def _measure(scenario: BufferScenario) -> Measure:
    return load_inflow(scenario, Progress()).measure


class BufferLab(Lab[BufferScenario]):
    name = "buffer"
    title = "Buffer"
    command = "buffer"
    summary = "Fill a telescope's buffer, forecast its overflow, and find the capacity it needs."
    scenario_type = BufferScenario
    samples = SAMPLES
    metrics = METRICS
    curves = CURVES

    def simulate(self, scenario: BufferScenario, progress: Progress) -> Run:
        inflow = load_inflow(scenario, progress)
        began = time.perf_counter()
        with _THREADS.limit(limits=1):  # on matrices this small, threads only spin
            run = simulate(scenario, inflow, progress)
        run.simulate_seconds = time.perf_counter() - began
        return run

    def check(self, scenario: BufferScenario) -> None:
        load_inflow(scenario, Progress())

    def unit_of(self, scenario: BufferScenario, metric: str) -> str:
        return (
            measure_of(scenario).amount if metric in AMOUNTS else super().unit_of(scenario, metric)
        )

    def spell(self, run: Run, name: str) -> str:
        if name == "lost_share":
            return words.share(run.metrics[name])
        return words.amount(run, run.metrics[name]) if name in AMOUNTS else super().spell(run, name)

    def audit(self, run: Run) -> list[str]:
        return audit(run)

    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        return explain(run, job, at)

    def findings(self, run: Run) -> list[str]:
        return words.findings(run)

    def assumptions(self, run: Run) -> list[str]:
        return words.assumptions(run)

    def job_table(self, run: Run) -> pd.DataFrame:
        """Islands count from 1, as they do in `nodes`, where 0 is the telescope."""
        return super().job_table(run).assign(island=run.jobs["island"] + 1)

    def repeats(self, scenario: BufferScenario, count: int) -> list[BufferScenario]:
        if count > 1 and not generated(scenario):
            raise InputError(
                "A measured series is one history, so repeating it would only understate the "
                "noise. Sweep it once, or repeat a generated telescope.",
                "source",
            )
        return super().repeats(scenario, count)


LAB = BufferLab()
