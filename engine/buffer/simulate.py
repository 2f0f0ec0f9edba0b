"""From an inflow and a scenario to a Run."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ..core.progress import Progress
from ..core.run import Run
from . import replay
from .backtest import backtest, scores
from .forecast import Forecaster
from .hurst import estimate, rescaled_range, whittle, whittle_error
from .inflow import Inflow
from .ledger import tabulate
from .metrics import METRICS, forecast_quality, warning
from .outlook import Outlook
from .pipelines import makespans, plan_workflows
from .plant import Plant, build_plant, horizon_of
from .policies import MOST_FORECASTS, compare, observe
from .scenario import BufferScenario
from .sizing import size


def simulate(scenario: BufferScenario, inflow: Inflow, progress: Progress) -> Run:
    plans = plan_workflows(scenario, progress) if scenario.by_workflows else {}
    plant = build_plant(scenario, inflow, makespans(plans["tasks"]) if plans else ())
    forecaster = Forecaster(inflow.values, horizon_of(scenario, plant), scenario.estimator)
    outlook = Outlook(plant, forecaster, inflow.history, scenario.seed)
    record = observe(scenario, inflow, outlook, progress)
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
        "safe_capacity": sizing.safe_capacity(scenario.risk, inflow.measure.amount),
        "hurst_used": used,
        "hurst": hurst,
        "hurst_rs": ranges.hurst,
        "capacity": plant.capacity,
        "warning": warning(forecasts, outcome["first_overflow"], scenario.threshold),
        "peak_risk": forecasts["risk"].max(),
        "final_risk": forecasts["risk"].iloc[-1],
    }
    horizon = forecaster.horizon * inflow.step
    events, reasons = replay.events(ledger, plant, inflow.measure.amount, (forecasts, horizon))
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
            **compare(scenario, inflow, outlook, ledger, progress),
            **plans,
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
