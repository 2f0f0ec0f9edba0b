"""A workflow: tasks with costs, and edges that carry data. Tasks are numbered in input order."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError

MOST_TASKS = 100_000
_MOST_NAMED = 12


@dataclass(frozen=True, eq=False)
class Dag:
    """Building one checks that it has no cycle."""

    ids: tuple[str, ...]
    groups: tuple[str, ...]  # the kind of each task, such as the program that it runs
    cost: Floats  # seconds at speed 1: one a task, or a row a task with a column a processor
    parent: Ints  # these three have an entry for each edge
    child: Ints
    data: Floats
    data_in_seconds: bool = False  # edges state a transfer time, not bytes
    processors: tuple[str, ...] = ()  # the names of the columns of `cost`
    heights: Ints = field(init=False)  # 1 for a task with no parent

    def __post_init__(self) -> None:
        object.__setattr__(self, "heights", self._heights())

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def parents(self) -> list[list[tuple[int, float]]]:
        """For each task, its parents and the data that each sends it."""
        return self._neighbours(self.child, self.parent)

    @cached_property
    def children(self) -> list[list[tuple[int, float]]]:
        return self._neighbours(self.parent, self.child)

    @cached_property
    def by_height(self) -> list[int]:
        """The tasks by height and then input order, so parents come before their children."""
        order: list[int] = np.argsort(self.heights, kind="stable").tolist()
        return order

    @cached_property
    def levels(self) -> list[Ints]:
        """The tasks of each height."""
        return np.split(np.array(self.by_height), np.cumsum(np.bincount(self.heights)[1:-1]))

    def scaled(self, factor: float | Floats) -> "Dag":
        """The same graph with its costs multiplied, by one factor or by one a task."""
        return replace(self, cost=(self.cost.T * factor).T)

    def _neighbours(self, own: Ints, other: Ints) -> list[list[tuple[int, float]]]:
        found: list[list[tuple[int, float]]] = [[] for _ in self.ids]
        for task, neighbour, data in zip(
            own.tolist(), other.tolist(), self.data.tolist(), strict=True
        ):
            found[task].append((neighbour, data))
        return found

    def _heights(self) -> Ints:
        waiting = [len(parents) for parents in self.parents]
        heights = [1] * len(self)
        reached = [task for task, count in enumerate(waiting) if not count]
        for task in reached:
            for child, _ in self.children[task]:
                heights[child] = max(heights[child], heights[task] + 1)
                waiting[child] -= 1
                if not waiting[child]:
                    reached.append(child)
        if len(reached) < len(self):
            raise self._cycle_error(waiting)
        return np.array(heights, dtype=np.int64)

    def _cycle_error(self, waiting: list[int]) -> InputError:
        # Every task left waiting has a waiting parent, so walking up must come round.
        task = next(task for task, count in enumerate(waiting) if count)
        walked: dict[int, int] = {}
        while task not in walked:
            walked[task] = len(walked)
            task = next(parent for parent, _ in self.parents[task] if waiting[parent])
        cycle = [task, *reversed(list(walked)[walked[task] + 1 :])]
        names = [self.ids[member] for member in cycle[:_MOST_NAMED]]
        if len(cycle) > _MOST_NAMED:
            names.append(f"({len(cycle) - _MOST_NAMED:,} more)")
        return InputError(
            f"The workflow has a cycle: {' -> '.join([*names, names[0]])}. A task cannot wait "
            "for itself, so remove one of these dependencies.",
            "source",
        )
