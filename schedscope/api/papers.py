"""Rerunning papers from Python."""

import os
from typing import TYPE_CHECKING

import pandas as pd

from ..engine.labs import execute
from ..engine.studies.papers import find_studies, reproduction
from .runs import FilePath, Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def reproduce(study: str, trace: FilePath | None = None) -> "Reproduction":
    """Rerun a study such as `"hu-fig5"`, or all of a paper's, such as `"hu"`.

    Without a `trace` it takes the paper's log if that was fetched, and else a sample.
    """
    source = None if trace is None else os.fspath(trace)
    return Reproduction(reproduction.reproduce_all(find_studies(study), source))


class Reproduction:
    """`table` has a row a point, published beside ours, and `verdicts` a row a claim.

    `notes` says what each study ran on, and `violations` what the audits of its runs found.
    """

    def __init__(self, results: list[reproduction.Reproduction]) -> None:
        self._results = results
        self.table = pd.concat([result.table() for result in results], ignore_index=True)
        self.verdicts = pd.DataFrame([claim for result in results for claim in result.claims()])
        self.notes = list(dict.fromkeys(r.input.note for r in results if r.input.note))
        self.violations = [found for result in results for found in result.violations]

    def run(self, row: int) -> Run:
        """The whole run behind a row of `table`."""
        points = [p for result in self._results for f in result.figures for p in f.points]
        return Run(execute(points[row].scenario))

    def figures(self) -> "dict[str, Figure]":
        """Plotly figures, by study and figure, as in `"hu-fig5/wait"`."""
        from ..dashboard.figures.papers import paper_figure

        return {
            f"{result.study.name}/{figure.name}": paper_figure(result, figure)
            for result in self._results
            for figure in result.figures
        }

    def __repr__(self) -> str:
        claims = (f"{row.claim} {row.verdict.capitalize()}." for row in self.verdicts.itertuples())
        return "\n".join([*self.notes, *claims])
