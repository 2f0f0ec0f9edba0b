"""How much the capacity that a measured series needs depends on its estimate of H."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..core.progress import Progress
from ..core.run import Run
from ..core.units import number
from .hurst import HIGHEST, LOWEST, MEMORYLESS, estimate
from .inflow import Inflow
from .measures import MEASURES
from .plant import build_plant
from .sizing import size
from .words import amount, options_of

_STEP = 0.1  # between the other values of H that are tried
_MUCH = 1.5  # the ratio of capacities across the interval, from which a longer series is advised


class Sensitivity(NamedTuple):
    used: float  # the H that the run was sized with
    interval: tuple[float, float]  # Whittle's estimate, give or take two standard errors
    needed: dict[float, float]  # by H, ascending


_known: WeakKeyDictionary[Run, Sensitivity] = WeakKeyDictionary()


def sensitivity(run: Run, progress: Progress) -> Sensitivity:
    """Every H is sized on the run's own random draws, so the differences are due to H alone."""
    if run in _known:
        return _known[run]
    scenario, inflow = options_of(run), _inflow_of(run)
    plant = build_plant(scenario, inflow, run.facts["paces"])
    used, margin = estimate(inflow.values, scenario.estimator), 2 * run.facts["hurst_error"]
    low, high = np.clip(
        run.metrics["hurst"] + np.array([-margin, margin]), LOWEST, HIGHEST
    ).tolist()
    around = np.arange(min(MEMORYLESS, round(low, 1)), 0.95, _STEP).round(1).tolist()
    apart = (h for h in around if min(abs(h - mark) for mark in (low, used, high)) > _STEP / 2)
    tried = sorted({MEMORYLESS, low, high, *filter(None, apart)} - {used})
    needed = {used: run.metrics["capacity_needed"]}
    for hurst in tried:
        progress.report(len(needed) / (len(tried) + 1), f"Sizing the buffer for H = {hurst:.2f}")
        needed[hurst] = size(scenario, inflow, plant, hurst, progress.steady()).capacity(
            scenario.risk
        )
    return _known.setdefault(run, Sensitivity(used, (low, high), dict(sorted(needed.items()))))


def in_words(run: Run, found: Sensitivity) -> str:
    low, high = found.interval
    within = [needed for hurst, needed in found.needed.items() if low <= hurst <= high]
    least, most = min(within), max(within)
    span = f"runs from {amount(run, least)} to {amount(run, most)}"
    if amount(run, least) == amount(run, most):
        span = f"stays at {amount(run, most)}"
    elif least and most > _MUCH * least:
        span += f", a factor of {number(round(most / least, 1))}"
    return (
        f"That takes H = {found.used:.2f} as exact, but the series allows {low:.2f} to {high:.2f} "
        f"(95%, by Whittle). Across that interval the best estimate {span}. With no memory "
        f"(H = 0.5) it would be {amount(run, found.needed[MEMORYLESS])}."
    ) + " A longer series would narrow this." * (most > _MUCH * least)


def _inflow_of(run: Run) -> Inflow:
    """From the run, since the file may have changed or gone."""
    facts, values = run.facts, run.tables["inflow"]["amount"].to_numpy()
    units = facts["unit"], facts["flow_unit"]
    measure = next(each for each in MEASURES.values() if (each.amount, each.flow) == units)
    return Inflow(values, facts["history"], facts["step"], measure, facts["mean_inflow"], run.input)
