"""Observing under a policy, and the two policies side by side."""

import math
from contextlib import suppress
from itertools import count

import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress
from .inflow import Inflow
from .ledger import Ledger, tabulate
from .model import Deadlock, Model, Record, State
from .outlook import Outlook
from .scenario import BufferScenario

MOST_FORECASTS = 1024
OTHER = {"admit-all": "forecast-aware", "forecast-aware": "admit-all"}
# The policy that was not asked for is given up beyond this much work.
_MOST_OBSERVATIONS = 3000
_MOST_DEFERRED_LEADS = 120_000


class _TooLong(Exception):
    pass


def observe(
    scenario: BufferScenario,
    inflow: Inflow,
    outlook: Outlook,
    progress: Progress,
    most_deferrals: float = math.inf,
) -> Record:
    deferrals = count(1)

    def too_risky(state: State) -> float | None:
        risk = outlook.risk(state) if outlook.ready(state) else 0.0
        if risk <= scenario.threshold:
            return None
        progress.report(progress.fraction, progress.text)  # a long wait can be cancelled
        if next(deferrals) > most_deferrals:
            raise _TooLong
        return risk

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


def compare(
    scenario: BufferScenario, inflow: Inflow, outlook: Outlook, own: Ledger, progress: Progress
) -> dict[str, pd.DataFrame]:
    """Both policies on the same inflow: their outcomes, and the other one's fill over time."""
    ledgers, other = {scenario.policy: own}, scenario.replace(policy=OTHER[scenario.policy])
    if len(own.jobs) <= _MOST_OBSERVATIONS:
        relay = Progress(lambda *_: progress.report(0.95, "Trying the other policy"))
        allowed = _MOST_DEFERRED_LEADS / (outlook.horizon * outlook.plant.tanks)
        with suppress(_TooLong):
            record = observe(other, inflow, outlook, relay, allowed)
            ledgers[other.policy] = tabulate(record, outlook.plant, inflow.step)
    rows = [{"policy": name, **ledgers[name].outcome()} for name in OTHER if name in ledgers]
    fill = ledgers[other.policy].levels if other.policy in ledgers else own.levels.iloc[:0]
    return {"policies": pd.DataFrame(rows), "other_policy": fill[["time", "fill"]]}
