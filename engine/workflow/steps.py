"""A planner's work as steps to replay: one for each task placed, or for each stage of a search."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.arrays import Ints
from ..core.frames import interval_table
from ..core.run import Kind, Reason
from .listing import ListPlan
from .problem import Plan, Problem
from .search import History

# Why a task's turn came. Sandwich alternates between its two.
_TURNS = {
    "heft": ("{job} is the ready task with the longest path ahead of it.",),
    "caeft": ("{job} is the ready task on the longest path.",),
    "sandwich": (
        "{job} is the heaviest task left at its height.",
        "{job} is the lightest task left at its height.",
    ),
    "round-robin": ("{job} is next by height.",),
}
_WON = "It goes to {a:resource} and ends at {b:duration}"
_AHEAD = _WON + ", {c:duration} sooner than anywhere else, mostly because "
# Why a processor won.
OUTCOMES = {
    "data": _AHEAD + "its data is there sooner.",
    "free": _AHEAD + "that processor is free sooner.",
    "fast": _AHEAD + "it runs faster there.",
    "tie": _WON + ". Another processor ties, and the lower number wins.",
    "alone": _WON + ". There is no other processor.",
    "turn": "It is {a:resource}'s turn, where it ends at {b:duration}. No other would be sooner.",
    "unlucky": "It is {a:resource}'s turn, where it ends at {b:duration}, though another "
    "processor would be {c:duration} sooner.",
}
_CODE = {name: code for code, name in enumerate(OUTCOMES)}


class Steps(NamedTuple):
    intervals: pd.DataFrame
    events: pd.DataFrame
    reasons: tuple[Reason, ...]
    tables: dict[str, pd.DataFrame]


def list_steps(problem: Problem, plan: ListPlan, algorithm: str) -> Steps:
    order, turns = plan.order, _TURNS[algorithm]
    outcome, margin = _outcomes(problem, plan, algorithm == "round-robin")
    step, heights = np.arange(len(order)), problem.dag.heights[order]
    turn = (step - np.searchsorted(heights, heights)) % 2 if len(turns) == 2 else 0
    events = {
        "time": np.nan,
        "reason": turn * len(OUTCOMES) + outcome[order],
        "job": order,
        "a": plan.processor[order].astype(float),
        "b": plan.end[order],
        "c": margin[order],
    }
    reasons = [Reason("place", f"{why} {where}") for why in turns for where in OUTCOMES.values()]
    offers = pd.DataFrame({"arrival": plan.arrival.ravel(), "start": plan.offer.ravel()})
    intervals = _intervals(plan, order, step, len(order))
    return Steps(intervals, pd.DataFrame(events), tuple(reasons), {"offers": offers})


def _outcomes(problem: Problem, plan: ListPlan, in_turn: bool) -> tuple[Ints, np.ndarray]:
    """For each task, why its processor beat the best of the others, and by how much."""
    task, won = np.arange(len(plan.order)), plan.processor
    if len(problem.platform) == 1:
        return np.full(len(task), _CODE["alone"]), np.zeros(len(task))
    finish = plan.offer + problem.times
    finish[task, won] = np.inf
    rival = finish.argmin(axis=1)
    margin = finish[task, rival] - plan.end
    if in_turn:
        return np.where(margin < 0, _CODE["unlucky"], _CODE["turn"]), np.abs(margin)
    faster = problem.times[task, rival] - problem.times[task, won]
    sooner = plan.offer[task, rival] - plan.start
    # A later start is the fault of whichever held the rival up: its data, or its other tasks.
    starved = plan.offer[task, rival] == plan.arrival[task, rival]
    cause = np.where(
        faster >= sooner, _CODE["fast"], np.where(starved, _CODE["data"], _CODE["free"])
    )
    return np.where(margin > 0, cause, _CODE["tie"]), margin


def search_steps(history: History) -> Steps:
    """A task's interval lasts for as long as the drafts leave it in the same place."""
    convergence = pd.DataFrame(history.stages, columns=["reason", "tried", "best", "other"])
    codes, reasons = pd.factorize(convergence.pop("reason"))
    events = convergence.astype(float).set_axis(["a", "b", "c"], axis=1)
    events = pd.DataFrame({"time": np.nan, "reason": codes, "job": -1, **events})

    (first, shown), *later = history.drafts.items()
    born, parts = np.full(len(shown.order), first), []
    for step, draft in later:
        moved = np.flatnonzero((draft.processor != shown.processor) | (draft.start != shown.start))
        parts.append(_intervals(shown, moved, born[moved], step))
        born[moved], shown = step, draft
    parts.append(_intervals(shown, np.arange(len(born)), born, len(events)))
    intervals = pd.concat(parts, ignore_index=True)
    return Steps(intervals, events, tuple(reasons), {"convergence": convergence})


def _intervals(plan: Plan, tasks: Ints, born: Ints, died: int) -> pd.DataFrame:
    where = plan.processor[tasks]
    box = {"lo": where, "hi": where + 1, "start": plan.start[tasks], "end": plan.end[tasks]}
    return interval_table(job=tasks, **box, kind=int(Kind.WORK), born=born, died=died)
