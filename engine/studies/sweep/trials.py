"""Whether a value meets a search's goals: in every window, on the whole input, and at no price."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.scenario import Scenario, Value
from ...core.units import count, plural
from ..reporting import JOBS, REJECTED, UNFINISHED
from .goals import Goal
from .outcomes import Outcome, figure
from .sweep import Sweep


@dataclass(frozen=True)
class Trial:
    value: Value
    worst: tuple[float, ...]  # for each goal, over the windows and the whole input
    scenario: Scenario  # the run that does worst on the first goal
    met: bool
    note: str  # why it does not count, whatever its figures
    whole: Outcome | None = None  # the whole input is run only once every window has passed


def judge(
    sweep: Sweep, goals: Sequence[Goal], known: Mapping[Scenario, Outcome]
) -> list[Trial | Scenario | None]:
    """For each setting: its trial, or the run that it still needs, or None if it is unfinished.

    `known` holds the runs outside the sweep: whole inputs, and the scenario as it was given.
    """
    plan = sweep.plan
    pairs = zip(plan.cells, sweep.outcomes, strict=True)
    ran = {cell.scenario: outcome for cell, outcome in pairs if outcome} | dict(known)
    free = [name for name in UNFINISHED if all(goal.metric != name for goal in goals)]
    rejected = sweep.values(REJECTED).sum(axis=1)
    surplus = (rejected - np.fmin.reduce(rejected)) * (REJECTED in free)
    found: list[Trial | Scenario | None] = []
    for row, setting in enumerate(plan.settings):
        cells = plan.cells[row * plan.windows :][: plan.windows]
        runs = {cell.scenario: ran.get(cell.scenario) for cell in cells}
        if not all(runs.values()):
            found.append(None)
            continue
        whole = plan.whole[setting]
        runs[whole] = ran.get(whole)
        note = _price(runs[whole], ran.get(plan.base), free)
        if surplus[row] > 0:
            note = f"It rejects {plural(surplus[row], 'job')} that another setting runs."
        finished = {each: outcome for each, outcome in runs.items() if each and outcome}
        trial = _trial(setting[0], finished, whole, goals, note)
        found.append(whole if trial.met and not trial.whole else trial)
    return found


def _trial(
    value: Value, runs: dict[Scenario, Outcome], whole: Scenario, goals: Sequence[Goal], note: str
) -> Trial:
    measured = [np.array([figure(each, goal.metric) for each in runs.values()]) for goal in goals]
    worst = tuple(map(Goal.worst, goals, measured))
    note = next((each.error for each in runs.values() if each.error), note)
    if not note and np.isnan(worst).any():
        some_ran = all(each.metrics.get(JOBS, 1) for each in runs.values())
        note = "The run does not report that metric." if some_ran else "No job ran."
    met = not note and all(map(Goal.is_met, goals, worst))
    scenario = list(runs)[int((measured[0] == worst[0]).argmax())]
    return Trial(value, worst, scenario, met, note, runs.get(whole))


def _price(whole: Outcome | None, given: Outcome | None, free: Sequence[str]) -> str:
    for name in free:
        if (ours := figure(whole, name)) > (theirs := figure(given, name)):
            return (
                f"It {UNFINISHED[name]} {plural(ours, 'job')}, where the scenario as it stands "
                f"{UNFINISHED[name]} {count(theirs) if theirs else 'none'}."
            )
    return ""
