"""Comparing runs from Python."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..engine.core.home import write_file
from ..engine.studies import compare as study
from ..engine.studies.divergence import first_difference
from ..engine.studies.networks import network_caveats
from ..engine.studies.pseudonyms import has_pseudonyms, runs_under
from ..engine.studies.trust import basis_of, in_words, trusts_of
from ..engine.traces.trust.verdict import Trust
from .publishing import export
from .runs import FilePath, Replay, Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def compare(baseline: Run, *others: Run) -> "Comparison":
    """Compare up to five runs of one lab with a baseline. If one has pseudonyms, all do."""
    return Comparison(baseline, *others)


class Comparison:
    """`metrics` covers every run. The rest compares the second run with the baseline."""

    def __init__(self, *runs: Run) -> None:
        study.check_comparable([run.lab for run in runs])
        given = [run._run for run in runs]
        self._runs = runs_under(given, any(has_pseudonyms(run.scenario) for run in given))
        self.metrics: pd.DataFrame = study.metric_table(self._runs)
        self.jobs: pd.DataFrame = study.job_changes(*self._runs[:2])
        self.first_difference = first_difference(*self._runs[:2])

    @cached_property
    def trust(self) -> list[Trust | None]:
        """Each run's `trust`."""
        return trusts_of(self._runs)

    def by(self, column: str) -> pd.DataFrame:
        """Who gains and loses, by "user", "size", "account", "partition", "qos" or "queue"."""
        return study.changes_by(self.jobs, column)

    def findings(self) -> list[str]:
        trusts = self.trust[:2]
        found = study.findings(self._runs[0], self._runs[1], trust=basis_of(*trusts))
        return network_caveats(self._runs[:2], "AB") + found + in_words(trusts, "AB")

    def figures(self) -> "dict[str, Figure]":
        from ..dashboard.figures.comparison import comparison_figures

        return comparison_figures(self._runs, trust=basis_of(*self.trust[:2]))

    def report(self, path: FilePath, title: str | None = None, notes: str = "") -> None:
        """Write one HTML file that works offline and replays both runs on one clock."""
        from ..dashboard.report.comparisons import comparison_report

        write_file(Path(path), comparison_report(self._runs, title, notes))

    def export(
        self,
        path: FilePath,
        metric: str | Sequence[str] = (),
        *,
        wide: bool = False,
        caption: bool = True,
    ) -> str:
        """As `Sweep.export`, for one or more metrics. By default, the headline's."""
        from ..dashboard.publishing.comparisons import comparison_exhibit

        metrics = [metric] if isinstance(metric, str) else metric
        return export(comparison_exhibit(self._runs, metrics), path, wide, caption)

    def replay(self) -> Replay:
        """For a notebook: the whole report with its replay, which adds megabytes to the file."""
        from ..dashboard.report.comparisons import comparison_report

        return Replay(comparison_report(self._runs))

    def _repr_html_(self) -> str:
        from ..dashboard.report.notebook import runs_cell

        return runs_cell(self._runs, self.trust, study.all_findings(self._runs, self.trust))

    def __repr__(self) -> str:
        return str(self.metrics.to_string())
