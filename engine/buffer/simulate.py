"""From an inflow and a scenario to a Run."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.run import Run
from . import replay
from .backtest import backtest, scores
from .forecast import Forecaster
from .hurst import estimate, rescaled_range, whittle, whittle_error
from .inflow import Inflow
from .ledger import Ledger, tabulate
from .metrics import METRICS, forecast_quality, warning
from .model import Deadlock, Model, Record, State
from .outlook import Outlook
from .plant import Plant, build_plant, horizon_of
from .scenario import BufferScenario
from .sizing import size

MOST_FORECASTS = 1024
MOST_COMPARED = 2000  # observations, beyond which the other policy is not run as well
OTHER = {"admit-all": "forecast-aware", "forecast-aware": "admit-all"}


def simulate(
    scenario: BufferScenario, inflow: Inflow, progress: Progress, paces: Sequence[float] = ()
) -> Run:
    plant = build_plant(scenario, inflow, paces)
    forecaster = Forecaster(inflow.values, horizon_of(scenario, plant), scenario.estimator)
    outlook = Outlook(plant, forecaster, inflow.history, scenario.seed)
    record = _observe(scenario, inflow, outlook, progress)
    ledger = tabulate(record, plant, inflow.step)

    states = [state for state in record.states if outlook.ready(state)]
    states = states[:: -math.ceil(len(states) / (2 * MOST_FORECASTS))][::-1]
    forecasts, fan = outlook.tables(states, progress)
    forecasts[["time", "overflow_at"]] *= inflow.step
    trials = backtest(forecaster, forecasts["seen"].unique().tolist())
    standings = scores(trials)

    ranges, hurst = rescaled_range(inflow.values), whittle(inflow.values)
    used = hurst if scenario.estimator == "whittle" else estimate(inflow.values, "rs")
    sizing = size(scenario, inflow, plant, used, progress)
    outcome = ledger.outcome()
    metrics = outcome | forecast_quality(standings)
    metrics |= {
        "overflow_risk": sizing.risk(plant.capacity),
        "capacity_needed": sizing.capacity(scenario.risk),
        "hurst": hurst,
        "hurst_rs": ranges.hurst,
        "capacity": plant.capacity,
        "warning": warning(forecasts, outcome["first_overflow"], scenario.threshold),
        "peak_risk": forecasts["risk"].max(),
        "final_risk": forecasts["risk"].iloc[-1],
    }
    horizon = forecaster.horizon * inflow.step
    events, reasons = replay.events(ledger, forecasts, plant, inflow.measure.amount, horizon)
    fitted = np.exp(ranges.intercept) * ranges.blocks**ranges.hurst
    return Run(
        scenario=scenario,
        input=inflow.intake,
        resources=replay.resources(plant),
        jobs=ledger.jobs,
        intervals=replay.intervals(ledger.jobs, events, reasons),
        events=events,
        reasons=reasons,
        series=replay.series(ledger, forecasts, inflow),
        metrics={name: float(metrics[name]) for name in METRICS},
        tables={
            "inflow": pd.DataFrame({"amount": inflow.values}),
            "levels": ledger.levels,
            "pours": ledger.pours,
            "spells": ledger.spells,
            "deferrals": ledger.deferrals,
            "forecasts": forecasts,
            "fan": fan,
            "backtest": trials,
            "scores": standings,
            "rescaled_range": pd.DataFrame(
                {"block": ranges.blocks, "ratio": ranges.ratios, "fitted": fitted}
            ),
            "sizing": sizing.curve(),
            **_policies(scenario, inflow, outlook, ledger, progress),
        },
        facts=_facts(inflow, plant)
        | {
            "horizon": horizon,
            "hurst_error": whittle_error(hurst, len(inflow.values)),
            "period": sizing.period * inflow.step,
            "samples": len(sizing.peaks),
            "capacity_interval": list(sizing.interval(scenario.risk)),
        },
    )


def _observe(
    scenario: BufferScenario, inflow: Inflow, outlook: Outlook, progress: Progress
) -> Record:
    def too_risky(state: State) -> float | None:
        risk = outlook.risk(state) if outlook.ready(state) else 0.0
        return risk if risk > scenario.threshold else None

    plant, gate = outlook.plant, too_risky if scenario.policy == "forecast-aware" else None
    every = math.ceil(len(inflow.observed) / MOST_FORECASTS)
    try:
        return Model(plant, inflow.observed, gate, every).run(progress)
    except Deadlock as deadlock:
        show = inflow.measure.show
        amount = inflow.observed[deadlock.job * plant.observation :][: plant.observation].sum()
        raise InputError(
            f"Deadlock: observation {deadlock.job + 1} brings {show(amount)}, but its buffer holds "
            f"{show(plant.tank_capacity)}, and its workflow cannot start until all of it is "
            "stored. Raise the capacity, shorten the observations, or lose data when full.",
            "capacity",
        ) from None


def _policies(
    scenario: BufferScenario, inflow: Inflow, outlook: Outlook, own: Ledger, progress: Progress
) -> dict[str, pd.DataFrame]:
    """Both policies on the same inflow: their outcomes, and their fills over time."""
    ledgers = {scenario.policy: own}
    if len(own.jobs) <= MOST_COMPARED:
        progress.report(0.95, "Trying the other policy")
        other = scenario.model_copy(update={"policy": OTHER[scenario.policy]})
        record = _observe(other, inflow, outlook, Progress())
        ledgers[other.policy] = tabulate(record, outlook.plant, inflow.step)
    rows = [{"policy": name, **ledgers[name].outcome()} for name in OTHER if name in ledgers]
    rival = ledgers.get(OTHER[scenario.policy])
    fill = rival.levels if rival else own.levels.iloc[:0]
    return {"policies": pd.DataFrame(rows), "other_policy": fill[["time", "fill"]]}


def _facts(inflow: Inflow, plant: Plant) -> dict[str, Any]:
    """Flows are amounts per step. Dividing one by `scale` gives it in `flow_unit`."""
    return {
        "unit": inflow.measure.amount,
        "flow_unit": inflow.measure.flow,
        "scale": inflow.scale,
        "step": inflow.step,
        "history": inflow.history,
        "mean_inflow": inflow.mean,
        "capacity": plant.capacity,
        "drain": plant.drain,
        "throughput": plant.throughput,
        "link": plant.link if math.isfinite(plant.link) else None,
        "islands": plant.islands,
        "tanks": plant.tanks,
        "paces": list(plant.paces),
    }
