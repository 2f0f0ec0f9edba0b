"""What every part of a plan's brief is written from."""

from dataclasses import dataclass
from functools import cached_property

from ...core.arrays import Floats
from ...core.money import money
from ...labs import get_lab
from ..sweep.summary import Gap, gap
from .decision import Decision
from .phrases import name_of, quoted
from .results import Results
from .study import Study


@dataclass(frozen=True, eq=False)
class Reading:
    """Of a study at one moment. A candidate is known by its row, and the baseline's is 0."""

    study: Study
    results: Results
    decision: Decision

    @property
    def rows(self) -> list[int]:
        """The options that ran."""
        return [row for row in range(1, len(self.study.candidates)) if not self.results.error(row)]

    @property
    def chosen(self) -> int | None:
        return self.decision.chosen

    @property
    def leading(self) -> list[int]:
        """The options that ran, those most worth a word first."""
        ranked = [row for row in self.decision.ranked if row]
        return list(dict.fromkeys([*ranked, *self.rows]))

    @property
    def measure(self) -> str:
        return name_of(self.study.plan.measure)

    @property
    def unit(self) -> str:
        return get_lab("batch").metrics[self.study.plan.measure].unit

    @property
    def worse(self) -> int:
        """The sign of a change for the worse."""
        return -1 if get_lab("batch").metrics[self.study.plan.measure].better == "higher" else 1

    @cached_property
    def values(self) -> Floats:
        return self.results.values(self.study.plan.measure)

    def effect(self, row: int, against: int = 0) -> Gap:
        return gap(self.values[row], self.values[against])

    def yearly(self, figure: str, row: int, against: int = 0) -> Gap:
        return gap(*self.results.yearly(figure)[[row, against]])

    def name(self, row: int) -> str:
        return quoted(self.study.candidates[row].name)

    def money(self, amount: float) -> str:
        return money(amount, self.study.plan.costs.currency)
