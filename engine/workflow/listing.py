"""List schedulers: put the tasks in an order, then place each one for good."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats
from .dag import Dag
from .problem import Plan, Problem
from .timeline import Timeline


@dataclass(frozen=True, eq=False)
class ListPlan(Plan):
    """A plan with what each processor offered each task when its turn came: [task, processor]."""

    arrival: Floats  # when the task's data would be there
    offer: Floats  # when the task would start


def round_robin(problem: Problem) -> ListPlan:
    """Deal the tasks out in turn, by height, whatever they cost."""
    return place(problem, problem.dag.by_height, in_turn=True)


def heft(problem: Problem) -> ListPlan:
    """Take the task with the longest path ahead of it; put it where it finishes first."""
    return place(problem, by_priority(problem.dag, problem.up))


def caeft(problem: Problem) -> ListPlan:
    """Take the task on the longest path of all; put it where it finishes first."""
    return place(problem, by_priority(problem.dag, problem.up + problem.down))


def sandwich(problem: Problem) -> ListPlan:
    """Alternate the heaviest and lightest tasks of each height; put each where it ends first."""
    weight = _comparable(problem.mean_times)
    order: list[int] = []
    for level in problem.dag.levels:
        ranked = level[np.argsort(-weight[level], kind="stable")].tolist()
        order += (ranked[~(turn // 2) if turn % 2 else turn // 2] for turn in range(len(ranked)))
    return place(problem, order)


LIST_SCHEDULERS: dict[str, Callable[[Problem], ListPlan]] = {
    "heft": heft,
    "caeft": caeft,
    "sandwich": sandwich,
    "round-robin": round_robin,
}
TITLES = {"heft": "HEFT", "caeft": "CAEFT", "sandwich": "sandwich", "round-robin": "round robin"}


def by_priority(dag: Dag, priority: Floats) -> list[int]:
    """Always the ready task of greatest priority, ties in input order."""
    key = (-_comparable(priority)).tolist()
    waiting = [len(parents) for parents in dag.parents]
    ready = sorted((key[task], task) for task in dag.levels[0].tolist())
    order = []
    while ready:
        _, task = heapq.heappop(ready)
        order.append(task)
        for child, _ in dag.children[task]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (key[child], child))
    return order


def place(problem: Problem, order: list[int], in_turn: bool = False) -> ListPlan:
    """Give each task the gap in which it finishes first, ties to the lower processor.

    With `in_turn`, the processors take the tasks by turns instead, each after its last one.
    """
    times, links, parents = problem.times, problem.platform.bandwidth, problem.dag.parents
    tasks, count = times.shape
    arrival, offer = np.zeros((tasks, count)), np.empty((tasks, count))
    timelines = [Timeline(shortest) for shortest in times.min(axis=0).tolist()]
    free = np.zeros(count)
    processor, end = [0] * tasks, [0.0] * tasks
    for turn, task in enumerate(order):
        ready, durations = arrival[task], times[task]
        for parent, data in parents[task]:
            np.maximum(ready, end[parent] + data / links[processor[parent]], out=ready)
        if in_turn:
            offer[task] = np.maximum(ready, free)
            chosen = turn % count
            end[task] = free[chosen] = offer[task, chosen] + durations[chosen]
        else:
            starts = list(map(Timeline.first_fit, timelines, ready.tolist(), durations.tolist()))
            offer[task] = starts
            finishes = offer[task] + durations
            chosen = int(finishes.argmin())
            end[task] = float(finishes[chosen])
            timelines[chosen].book(starts[chosen], end[task])
        processor[task] = chosen
    start = offer[np.arange(tasks), processor]
    return ListPlan(np.array(order), np.array(processor), start, np.array(end), arrival, offer)


def _comparable(ranks: Floats) -> Floats:
    # Sums that differ only by rounding error must tie, whatever the unit of time.
    return np.asarray(np.round(ranks / (ranks.max() or 1.0), 11), dtype=np.float64)
