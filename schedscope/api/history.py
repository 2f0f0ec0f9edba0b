"""A log's history from Python."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..engine.core.home import write_file
from ..engine.studies.history import history as study
from ..engine.studies.history import words
from ..engine.studies.history.question import Question
from .frames import Input, source_of
from .runs import FilePath

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def history(
    source: Input, by: str | None = None, period: str | None = None, **options: Any
) -> "History":
    """What a job log says really happened. The options are those of `schedscope history`."""
    return History(study.History(Question.open(source_of(source), by, period, options)))


class History:
    """`metrics`, and tables of `groups`, `periods` and `outcomes`. Their hours are `unit`-hours."""

    def __init__(self, past: study.History) -> None:
        self._past = past
        self.unit = past.unit
        self.metrics: dict[str, float] = past.totals
        self.groups: pd.DataFrame = past.breakdowns[past.by].table.copy()
        self.periods: pd.DataFrame = past.periods.copy()
        self.outcomes: pd.DataFrame = past.outcomes.copy()
        self.assumptions = [*words.warnings(past), *words.assumptions(past)]

    def findings(self) -> list[str]:
        return words.findings(self._past)

    def figures(self) -> "dict[str, Figure]":
        from ..dashboard.figures.history import history_figures

        return history_figures(self._past)

    def report(self, path: FilePath, title: str | None = None, notes: str = "") -> None:
        """Write one HTML file that works offline."""
        from ..dashboard.report.history import history_report

        write_file(Path(path), history_report(self._past, title, notes))

    def _repr_html_(self) -> str:
        from ..dashboard.report.notebook import history_cell

        return history_cell(self._past)

    def __repr__(self) -> str:
        return "\n".join([words.title(self._past), *self.findings()])
