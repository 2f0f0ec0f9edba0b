"""Which option to recommend, if any."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ...core.arrays import Floats
from ...labs import get_lab
from ...traces.trust import verdict as verdicts
from ...traces.trust.verdict import Trust
from ..reporting import UNFINISHED
from ..sweep.goals import Goal
from ..sweep.summary import gap
from .model import Plan
from .results import Results

RELIABLY = 0.9  # the share of the workloads on which an option must meet a goal
MOST_DOUBTED = 0.5  # of a gain, that may fall in groups whose waits the model gets wrong


class Answer(Enum):
    CHOICE = auto()
    TIE = auto()
    POOR_MATCH = auto()
    NONE_WILL_DO = auto()
    NO_CHOICE = auto()  # the options differ in what befalls the centre, so only effects are told


class Out(Enum):
    """Why a candidate is not in the running."""

    FAILED = auto()
    OTHER_CIRCUMSTANCES = auto()
    OVER_BUDGET = auto()
    NO_PRICE = auto()
    LEAVES_WORK = auto()
    MISSES_GOAL = auto()


@dataclass(frozen=True, eq=False)
class Decision:
    answer: Answer
    ranked: list[int]  # those in the running, the best first
    tied: list[int]  # the best, and any that cannot be told from it
    out: dict[int, Out]
    scores: Floats  # by candidate and workload; lower is better

    @property
    def chosen(self) -> int | None:
        return self.ranked[0] if self.answer is Answer.CHOICE else None


def scores_of(plan: Plan, results: Results) -> Floats:
    if plan.choose == "cheapest":
        return results.yearly("total")
    higher = get_lab("batch").metrics[plan.measure].better == "higher"
    return results.values(plan.measure) * (-1 if higher else 1)


def meeting(goal: Goal, results: Results) -> list[int]:
    """For each candidate, on how many workloads it meets the goal."""
    return [sum(map(goal.is_met, row)) for row in results.values(goal.metric)]


def decide(plan: Plan, results: Results, goal: Goal | None, trust: Trust | None) -> Decision:
    """The best must beat every other. That keeps the intervals' level, however many there are."""
    scores, rivals = scores_of(plan, results), _rivals(results)
    out = {row: Out.OTHER_CIRCUMSTANCES for row in range(len(scores)) if row not in rivals}
    out |= {row: why for row in rivals if (why := _out(plan, results, goal, row, rivals[0]))}
    out |= {row: Out.FAILED for row in range(len(scores)) if results.error(row)}
    ranked = sorted((row for row in rivals if row not in out), key=lambda row: scores[row].mean())
    tied = [row for row in ranked if not gap(scores[ranked[0]], scores[row]).sign]
    if _is_poor(trust) or (ranked and _is_doubted(results, trust, ranked)):
        answer = Answer.POOR_MATCH
    elif len(rivals) == 1:
        answer = Answer.NO_CHOICE
    else:
        answer = Answer.TIE if tied[1:] else Answer.CHOICE if tied else Answer.NONE_WILL_DO
    return Decision(answer, ranked, tied, out, scores)


def _rivals(results: Results) -> list[int]:
    """The most candidates that face the same circumstances."""
    alike: dict[object, list[int]] = {}
    for row, candidate in enumerate(results.candidates):
        alike.setdefault(candidate.circumstances, []).append(row)
    return max(alike.values(), key=len)


def _out(plan: Plan, results: Results, goal: Goal | None, row: int, first: int) -> Out | None:
    price, cheapest = results.candidates[row].price, plan.choose == "cheapest"
    if np.isnan(price) and (cheapest or plan.budget is not None):
        return Out.NO_PRICE
    if plan.budget is not None and price > plan.budget:
        return Out.OVER_BUDGET
    # Either shortens the waits of the rest.
    for undone in map(results.values, UNFINISHED):
        if gap(undone[row], undone[first]).sign > 0:
            return Out.LEAVES_WORK
    if cheapest and goal and meeting(goal, results)[row] < RELIABLY * results.workloads:
        return Out.MISSES_GOAL
    return None


def _is_poor(trust: Trust | None) -> bool:
    """A log with no starts, or no waiting, shows no match at all. The brief says so."""
    passable = (verdicts.QUIET, verdicts.WHAT_IF)
    return bool(trust and trust.supports == verdicts.NEITHER and trust.verdict not in passable)


def _is_doubted(results: Results, trust: Trust | None, ranked: list[int]) -> bool:
    """Whether the best two differ mostly in partitions that do not match the record."""
    if not (trust and trust.by and ranked[1:]):
        return False
    wrong = {group.name for group in trust.groups if group.verdict in verdicts.OFF}
    shifts = {
        name: jobs * abs(np.nan_to_num(gap(*waits[ranked[:2]]).difference.mean))
        for name, jobs in results.groups(trust.by).items()
        for waits in [results.queued(trust.by, name)]
    }
    return bool(sum(shifts.get(name, 0) for name in wrong) > MOST_DOUBTED * sum(shifts.values()))
