"""A plan's figures, with a row for each candidate and a column for each workload."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...batch.results.node_time import NodeTime
from ...core.arrays import Floats
from ..sweep.outcomes import Outcome, figure
from .candidates import Candidate
from .costs import Meter, Yearly, span_of


@dataclass(frozen=True, eq=False)
class Results:
    """Only of the workloads that every candidate has finished. A run that failed gives NaN."""

    candidates: Sequence[Candidate]
    outcomes: Sequence[Sequence[Outcome]]
    meter: Meter

    @property
    def workloads(self) -> int:
        return len(self.outcomes[0])

    def error(self, row: int) -> str:
        return next((each.error for each in self.outcomes[row] if each.error), "")

    def values(self, metric: str) -> Floats:
        return np.array([[figure(each, metric) for each in row] for row in self.outcomes])

    def groups(self, column: str) -> dict[str, float]:
        """Their jobs in a workload of the baseline, the most first."""
        jobs: Counter[str] = Counter()
        for each in self.outcomes[0]:
            jobs.update({name: int(n) for name, (n, _) in each.queued.get(column, {}).items()})
        return {name: total / self.workloads for name, total in jobs.most_common()}

    def queued(self, column: str, name: str) -> Floats:
        def of(each: Outcome) -> float:
            found = None if each.error else each.queued.get(column, {}).get(name)
            return found[1] if found else math.nan

        return np.array([list(map(of, row)) for row in self.outcomes])

    def kinds(self, row: int, workload: int) -> list[NodeTime]:
        each = self.outcomes[row][workload]
        kinds = () if each.error else each.node_time
        return [NodeTime(int(n), int(c), int(m), int(g), *times) for n, c, m, g, *times in kinds]

    def yearly(self, name: str) -> Floats:
        return self._yearly[:, :, Yearly._fields.index(name)]

    @cached_property
    def _yearly(self) -> Floats:
        found = np.full((len(self.candidates), self.workloads, len(Yearly._fields)), math.nan)
        for workload in range(self.workloads):
            ran = {row: k for row in range(len(found)) if (k := self.kinds(row, workload))}
            span = max(map(span_of, ran.values()), default=0)
            for row, kinds in ran.items():
                found[row, workload] = self.meter.yearly(self.candidates[row], kinds, span)
        return found
