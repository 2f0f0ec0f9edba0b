"""The buffer lab. Its input is a series of even steps, or an observing plan."""

import hashlib
import time
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import pandas as pd
from threadpoolctl import ThreadpoolController

from ..core.errors import InputError
from ..core.lab import Explanation, Lab
from ..core.progress import Progress
from ..core.run import Run
from ..core.scenario import Scenario
from ..core.sources import Inputs, Source, locate
from . import plan_words, words
from .audit import audit
from .explain import explain
from .inflow import Inflow, generate
from .inflow_options import generated
from .measured import read_series
from .measures import MEASURES, Measure
from .metrics import AMOUNTS, CURVES, METRICS, PLAN_METRICS
from .plan_files import PLANS
from .plan_run import simulate_plan
from .programme import MEASURE, load_programme, workflows_of, written_plan
from .samples import SAMPLES
from .scenario import BufferScenario
from .simulate import simulate

_THREADS = ThreadpoolController()
_OBSERVATORY = ("Buffer", "Drain", "Uncertainty", "Prices")
_READING = ("source", "column", "unit", "decimal", "date_order", "cumulative")


def load_inflow(scenario: BufferScenario, progress: Progress) -> Inflow:
    if generated(scenario):
        return generate(scenario)
    return read_series(locate(scenario.source, SAMPLES), scenario, progress)


def measure_of(scenario: BufferScenario) -> Measure:
    """What a scenario's amounts count in. A file is read for that only once."""
    if generated(scenario):
        return MEASURES["TB/s"]
    if scenario.planned:
        return MEASURE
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
    metrics = METRICS | PLAN_METRICS
    curves = CURVES

    def inputs(self, option: str) -> Inputs:
        return PLANS

    def locate(self, scenario: Scenario) -> dict[str, Source]:
        """A plan's result also depends on the content of the workflows that it names."""
        found = super().locate(scenario)
        if isinstance(scenario, BufferScenario) and scenario.planned:
            with suppress(InputError):  # the run says why
                named = workflows_of(scenario, written_plan(scenario)[0]).values()
                digest = hashlib.sha256(" ".join(each.digest for each in named).encode())
                found["workflows"] = replace(found["source"], digest=digest.hexdigest()[:16])
        return found

    def simulate(self, scenario: BufferScenario, progress: Progress) -> Run:
        read = load_programme(scenario) if scenario.planned else load_inflow(scenario, progress)
        began = time.perf_counter()
        with _THREADS.limit(limits=1):  # on matrices this small, threads only spin
            if isinstance(read, Inflow):
                run = simulate(scenario, read, progress)
            else:
                run = simulate_plan(scenario, read, progress)
        run.simulate_seconds = time.perf_counter() - began
        return run

    def check(self, scenario: BufferScenario) -> None:
        if scenario.planned:
            load_programme(scenario)
        else:
            load_inflow(scenario, Progress())

    def carried(self, before: BufferScenario, after: BufferScenario) -> list[str]:
        """Plans share an observatory. A series has units of its own."""
        if not (before.planned and after.planned):
            return []
        options = before.options().items()
        return [name for name, each in options if each.group in _OBSERVATORY and name != "future"]

    def main_metric(self, scenario: BufferScenario) -> str:
        return "safe_capacity" if scenario.planned else super().main_metric(scenario)

    def unit_of(self, scenario: BufferScenario, metric: str) -> str:
        return (
            measure_of(scenario).amount if metric in AMOUNTS else super().unit_of(scenario, metric)
        )

    def spell(self, run: Run, name: str) -> str:
        if name == "peak_time":
            return run.when(run.metrics[name])
        if name == "plan_peak":
            return plan_words.needed(run, run.metrics[name])
        if name == "lost_share":
            return words.share(run.metrics[name])
        return words.amount(run, run.metrics[name]) if name in AMOUNTS else super().spell(run, name)

    def audit(self, run: Run) -> list[str]:
        return audit(run)

    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        return explain(run, job, at)

    def findings(self, run: Run) -> list[str]:
        return plan_words.findings(run) if words.is_planned(run) else words.findings(run)

    def warnings(self, run: Run) -> list[str]:
        return plan_words.warnings(run) if words.is_planned(run) else []

    def assumptions(self, run: Run) -> list[str]:
        return plan_words.assumptions(run) if words.is_planned(run) else words.assumptions(run)

    def job_table(self, run: Run) -> pd.DataFrame:
        """Islands count from 1. In `nodes`, they come after the telescope's beams."""
        return super().job_table(run).assign(island=run.jobs["island"] + 1)

    def repeats(self, scenario: BufferScenario, count: int) -> list[BufferScenario]:
        if count > 1 and scenario.planned and not scenario.uncertain:
            raise InputError(
                "Nothing in this plan is uncertain, so repeating it shows nothing new. Sweep it "
                "once, or give it an error in rates or runtimes, or surprises.",
                "source",
            )
        if count > 1 and not (generated(scenario) or scenario.planned):
            raise InputError(
                "A measured series is one history, so repeating it would only understate the "
                "noise. Sweep it once, or repeat a generated telescope.",
                "source",
            )
        return super().repeats(scenario, count)


LAB = BufferLab()
