"""From an observing plan and a scenario to a Run."""

import heapq
import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.notices import Notice
from ..core.progress import Progress
from ..core.run import Run
from ..core.units import count, rounded_up
from . import replay
from .futures import future_rows, least_possible, peaks_of, tidied
from .ledger import Ledger, tabulate
from .metrics import METRICS, PLAN_METRICS
from .model import Deadlock, Record
from .pipelines import tabulated
from .plan_edits import edit_notices
from .plan_load import load_on_one_island, long_gaps
from .plan_model import INSTANT, PlanModel
from .plant import Plant, plan_plant
from .programme import LONGEST_PIPELINE, MEASURE, Programme
from .scenario import BufferScenario
from .sizing import Sizing

_CURVE_POINTS = 1000
_SMALLEST = 1e-6  # of the plan's peak; a capacity below it was typed in another unit


def simulate_plan(scenario: BufferScenario, programme: Programme, progress: Progress) -> Run:
    plant = plan_plant(scenario, MEASURE)
    _require_link(plant, programme)
    peaks = peaks_of(scenario, progress, programme)
    sizing, future = Sizing(round(programme.span), np.sort(peaks)), _future(scenario, len(peaks))
    rows = programme.rows if future is None else future_rows(scenario, programme, future - 1)
    plant = replace(plant, runtimes=tuple(rows["runtime"]))
    demand, peak, peak_time, held = _demand(plant, rows, progress)

    safe, (low, high) = sizing.safe_capacity(scenario.risk, MEASURE.amount), sizing.usual()
    enough = rounded_up(peak, MEASURE.amount)
    given = scenario.amount("capacity", MEASURE)
    plant = replace(plant, capacity=given or max(safe, enough))
    ledger = tabulate(_observe(plant, rows, peak, progress), plant, 1.0, rows)
    jobs = ledger.jobs
    jobs["beam"], jobs["at_peak"] = _beams(jobs), held

    metrics = ledger.outcome() | {
        "overflow_risk": sizing.risk(plant.capacity),
        "capacity_needed": sizing.capacity(scenario.risk),
        "safe_capacity": safe,
        "capacity": plant.capacity,
        "plan_peak": peak,
        "peak_time": peak_time,
        "capacity_low": low,
        "capacity_high": high,
        "utilization": (jobs["end"] - jobs["copying"]).sum() / plant.islands / jobs["end"].max(),
        "pipeline_wait": (jobs["copying"] - jobs["observed"]).mean(),
    }
    del metrics["deferred"]
    events, reasons = replay.events(ledger, plant, MEASURE.amount, peak=(peak_time, enough))
    replayed = peaks[(future or 1) - 1] if future or not scenario.uncertain else None
    return Run(
        scenario=scenario,
        input=programme.intake,
        resources=replay.resources(plant, int(jobs["beam"].max()) + 1),
        jobs=jobs,
        intervals=replay.intervals(jobs, events, reasons),
        events=events,
        reasons=reasons,
        series=_series(ledger),
        metrics={name: float(metrics[name]) for name in METRICS | PLAN_METRICS if name in metrics},
        tables={
            "plan": rows.drop(columns=["line", "edited"]),
            "demand": demand,
            "levels": ledger.levels,
            "pours": ledger.pours,
            "spells": ledger.spells,
            "deferrals": ledger.deferrals,
            "sizing": sizing.curve(),
            **_workflow_tables(programme),
        },
        facts=_facts(scenario, programme, plant, future)
        | {
            "samples": len(peaks),
            "capacity_interval": list(sizing.interval(scenario.risk)),
            "sampled_peak": None if replayed is None else float(replayed),
            "telling_future": int(np.argmax(peaks == metrics["capacity_needed"])) + 1,
        },
    )


def _require_link(plant: Plant, programme: Programme) -> None:
    largest = (programme.rows["rate"] * programme.rows["duration"]).max()
    if largest > plant.link * LONGEST_PIPELINE:
        raise InputError(
            f"The link would take over 300 years to move {MEASURE.show(largest)}. Give it in TB/s.",
            "link",
        )


def _future(scenario: BufferScenario, samples: int) -> int | None:
    if scenario.uncertain and scenario.future and scenario.future > samples:
        raise InputError(
            f"Only {count(samples)} futures are sampled. Choose one of them.", "future"
        )
    return scenario.future if scenario.uncertain else None


def _demand(
    plant: Plant, rows: pd.DataFrame, progress: Progress
) -> tuple[pd.DataFrame, float, float, list[float]]:
    """From a buffer with no limit: the capacity in use over time, its peak, the first time of
    that, and what each observation then has in the fullest tank."""
    record = PlanModel(plant, rows).run(progress)
    levels = np.array(record.levels)
    needed = tidied(levels[:, 1:].max(axis=1) * plant.tanks)
    row = int(np.argmax(needed >= needed.max() * (1 - 1e-10)))
    time, tank = float(levels[row, 0]), int(levels[row, 1:].argmax())
    held = [
        rate * (min(time, stay.observed) - stay.start)
        if stay.start < time <= stay.end + INSTANT and (plant.tanks == 1 or stay.island == tank)
        else 0.0
        for stay, rate in zip(record.stays, rows["rate"], strict=True)
    ]
    # Between two rows, another tank may become the fullest.
    between = np.setdiff1d(_evenly(levels[-1, 0]) if plant.tanks > 1 else [], levels[:, 0])
    more = np.max([np.interp(between, levels[:, 0], own) for own in levels.T[1:]], axis=0)
    curve = {"time": [*levels[:, 0], *between], "needed": [*needed, *more * plant.tanks]}
    demand = pd.DataFrame(curve).sort_values("time", kind="stable", ignore_index=True)
    return demand, needed.max(), time, held


def _evenly(end: float) -> Floats:
    return np.linspace(0, end, _CURVE_POINTS)


def _observe(plant: Plant, rows: pd.DataFrame, peak: float, progress: Progress) -> Record:
    show = MEASURE.show
    if plant.capacity < peak * _SMALLEST:
        raise InputError(
            f"A capacity of {show(plant.capacity)} holds nothing of a plan that peaks at "
            f"{show(peak)}. Give a larger one.",
            "capacity",
        )
    try:
        return PlanModel(plant, rows).run(progress)
    except Deadlock as deadlock:
        raise InputError(
            f"Deadlock: while '{rows['name'][deadlock.job][:80]}' is observed, its buffer of "
            f"{show(plant.tank_capacity)} fills with observations that are not complete, so no "
            f"pipeline can free any of it. Raise the capacity (the plan peaks at {show(peak)}), "
            "or lose data when full.",
            "capacity",
        ) from None


def _beams(jobs: pd.DataFrame) -> list[int]:
    """For each observation, the first of the telescope's rows that is free."""
    beams, idle, busy = [], list[int](), list[tuple[float, int]]()
    for start, observed in zip(jobs["start"], jobs["observed"], strict=True):
        while busy and busy[0][0] <= start:
            heapq.heappush(idle, heapq.heappop(busy)[1])
        beams.append(heapq.heappop(idle) if idle else len(busy))
        heapq.heappush(busy, (observed, beams[-1]))
    return beams


def _series(ledger: Ledger) -> pd.DataFrame:
    """A value holds until the next row, so long ramps get rows of their own."""
    levels, pours = ledger.levels, ledger.pours
    times = np.union1d(levels["time"], _evenly(levels["time"].iloc[-1]))

    def flow(amounts: pd.Series) -> Floats:
        rates, changes = amounts / (pours["end"] - pours["start"]), np.zeros(len(times))
        np.add.at(changes, np.searchsorted(times, pours["start"]), rates)
        np.subtract.at(changes, np.searchsorted(times, pours["end"]), rates)
        return np.where(changes.cumsum() > 1e-12 * rates.max(), changes.cumsum(), 0.0)

    return pd.DataFrame(
        {
            "time": times,
            "fill": np.interp(times, levels["time"], levels["fill"]),
            "inflow": flow(pours["stored"] + pours["lost"]) / MEASURE.per_step(1.0),
            "lost": np.append(0, (flow(pours["lost"])[:-1] * np.diff(times)).cumsum()),
        }
    )


def _workflow_tables(programme: Programme) -> dict[str, pd.DataFrame]:
    if not programme.pipelines:
        return {}
    tables = tabulated(programme.pipelines)
    tables["tasks"]["cost"] = np.concatenate([each.costs for each in programme.pipelines])
    return tables


def _facts(
    scenario: BufferScenario, programme: Programme, plant: Plant, future: int | None
) -> dict[str, Any]:
    changes = edit_notices(scenario.edits)
    if future:
        text = f"The replay is sampled future {count(future)}, not the plan as written."
        changes.append(Notice(text, undo={"future": None}))
    needless = [] if plant.blocks else ["delay"]
    if not scenario.uncertain:
        needless += [
            "capacity_needed",
            "capacity_low",
            "capacity_high",
            "overflow_risk",
            "plan_peak",
        ]
    return {
        "unit": MEASURE.amount,
        "flow_unit": MEASURE.flow,
        "scale": MEASURE.per_step(1.0),
        "step": 1.0,
        "capacity": plant.capacity,
        "link": plant.link if math.isfinite(plant.link) else None,
        "islands": plant.islands,
        "tanks": plant.tanks,
        "period": programme.span,
        "load": list(load_on_one_island(scenario, programme).shared_by(plant.islands)),
        "long_gaps": long_gaps(programme),
        "works": [each.work for each in programme.pipelines],
        "least_possible": least_possible(programme, plant),
        "future": future,
        "needless": needless,
        "changes": [notice.plain() for notice in changes],
        **({"dates": programme.dates._asdict()} if programme.dates else {}),
    }
