"""A workflow on a platform: task times, ranks, the critical path and the lower bound."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from .dag import Dag
from .platform import Platform


@dataclass(frozen=True, eq=False)
class Plan:
    """Where and when each task runs."""

    order: Ints  # the tasks as the planner placed them; parents come before their children
    processor: Ints
    start: Floats
    end: Floats

    @property
    def makespan(self) -> float:
        return float(self.end.max())

    def running_order(self) -> list[int]:
        """The tasks by start, each after its parents even when they take no time."""
        timed = np.lexsort((self.end[self.order], self.start[self.order]))
        tasks: list[int] = self.order[timed].tolist()
        return tasks


class Problem:
    def __init__(self, dag: Dag, platform: Platform) -> None:
        self.dag = dag
        self.platform = platform
        self.times: Floats = dag.cost.reshape(len(dag), -1) / platform.speeds  # [task, processor]

    @cached_property
    def mean_times(self) -> Floats:
        return np.asarray(self.times.mean(axis=1))

    @cached_property
    def up(self) -> Floats:
        """The longest path from each task to the end, the task included, at mean costs."""
        dag, delay = self.dag, self.platform.mean_delay
        return _longest(reversed(dag.by_height), dag.children, self.mean_times, delay)

    @cached_property
    def down(self) -> Floats:
        """The longest path to each task, the task left out, at mean costs."""
        dag, delay = self.dag, self.platform.mean_delay
        return _longest(dag.by_height, dag.parents, self.mean_times, delay) - self.mean_times

    @cached_property
    def critical_path(self) -> list[int]:
        """The tasks of the longest path at mean costs, first to last."""
        up, delay = self.up.tolist(), self.platform.mean_delay
        path = [max(self.dag.levels[0].tolist(), key=up.__getitem__)]
        while children := self.dag.children[path[-1]]:
            path.append(max(children, key=lambda edge: up[edge[0]] + edge[1] * delay)[0])
        return path

    @cached_property
    def path_bound(self) -> float:
        """The longest chain, with each task on its best processor and free transfers."""
        dag = self.dag
        return float(_longest(dag.by_height, dag.parents, self.times.min(axis=1), 0.0).max())

    @cached_property
    def work_bound(self) -> float:
        """All the work, shared perfectly."""
        if self.dag.cost.ndim == 1:
            return float(self.dag.cost.sum() / self.platform.speeds.sum())
        return float(self.times.min(axis=1).sum() / len(self.platform))

    @property
    def lower_bound(self) -> float:
        return max(self.path_bound, self.work_bound)

    def in_sequence(self, order: list[int], processor: list[int]) -> Plan:
        """The plan in which each processor runs its tasks in this order, as early as it can."""
        times, links, parents = self._rows
        start, end = [0.0] * len(order), [0.0] * len(order)
        free = [0.0] * len(self.platform)
        for task in order:
            here = processor[task]
            begins, into = free[here], links[here]
            for parent, data in parents[task]:
                arrives = end[parent] + data / into[processor[parent]]
                if arrives > begins:
                    begins = arrives
            start[task] = begins
            end[task] = free[here] = begins + times[task][here]
        return Plan(np.array(order), np.array(processor), np.array(start), np.array(end))

    @cached_property
    def _rows(self) -> tuple[list[list[float]], list[list[float]], list[list[tuple[int, float]]]]:
        # Lists are several times quicker than arrays to read one item at a time.
        return self.times.tolist(), self.platform.bandwidth.T.tolist(), self.dag.parents


def _longest(
    order: Iterable[int], before: list[list[tuple[int, float]]], times: Floats, delay: float
) -> Floats:
    length = times.tolist()
    for task in order:
        if before[task]:
            length[task] += max([length[other] + data * delay for other, data in before[task]])
    return np.array(length)
