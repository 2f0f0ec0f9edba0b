"""Sweeps and goal searches from Python."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..engine.core.errors import InputError
from ..engine.core.home import write_file
from ..engine.core.progress import Progress
from ..engine.labs import execute
from ..engine.sharing import open_scenario
from ..engine.studies.sweep import findings as words
from ..engine.studies.sweep import search as searches
from ..engine.studies.sweep import sweep as sweeps
from ..engine.studies.sweep.axes import Axis, axis_of, parse_axis
from ..engine.studies.sweep.goals import parse_goal
from ..engine.studies.sweep.plan import plan_sweep, repeats_asked
from ..engine.studies.sweep.runner import Runner
from ..engine.studies.sweep.summary import choose_baseline, summary_table
from .frames import Input, source_of
from .publishing import export
from .runs import FilePath, Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Vary = Mapping[str, Any] | Sequence[str]
Listener = Callable[[float, str], None]


def axes_of(vary: Vary) -> list[Axis]:
    if isinstance(vary, Mapping):
        return [axis_of(option, values) for option, values in vary.items()]
    return [parse_axis(text) for text in ([vary] if isinstance(vary, str) else vary)]


def sweep(
    source: Input,
    vary: Vary,
    *,
    windows: int = 1,
    resamples: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Listener | None = None,
    lab: str | None = None,
    **options: Any,
) -> "Sweep":
    """Run every combination of the values in `vary`, such as `{"policy": ["fcfs", "easy"]}`.

    `windows` repeats each over time windows of a log, or over seeds in the other labs, and
    `resamples` over so many resampled workloads instead. Runs go to `workers` local processes, or
    to the Dask `scheduler` at that address. Finished runs that use no plug-in are kept, so an
    interrupted call resumes when repeated, unless it is `fresh`. `progress` is called with the
    share done and a few words. The other options are those of `simulate`.
    """
    base = open_scenario(source_of(source), lab, options)
    result = sweeps.Sweep(plan_sweep(base, axes_of(vary), *repeats_asked(windows, resamples)))
    with Runner(workers, scheduler, fresh) as runner:
        result.run(runner, Progress(progress))
    result.require_results()
    return Sweep(result)


def search(
    source: Input,
    vary: Vary,
    goal: str | Sequence[str],
    *,
    largest: bool = False,
    exhaustive: bool = False,
    windows: int = 1,
    resamples: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Listener | None = None,
    lab: str | None = None,
    **options: Any,
) -> "Search":
    """Find the smallest value of one option that meets a goal, such as `"p95_wait<=2h"`.

    Several goals must all be met, and in every window. `largest` looks for the largest value
    instead, and `exhaustive` tries every one. The other arguments are those of `sweep`.
    """
    base = open_scenario(source_of(source), lab, options)
    goals = [parse_goal(g, base) for g in ([goal] if isinstance(goal, str) else goal)]
    windows, resampled = repeats_asked(windows, resamples)
    result = searches.Search(base, axes_of(vary), goals, windows, largest, exhaustive, resampled)
    with Runner(workers, scheduler, fresh) as runner:
        result.run(runner, Progress(progress))
    return Search(result)


class Sweep:
    """`table` has a row a run, as `--out` writes it; `failures` has those that failed.

    The columns are the varied options, `window` (from 1), every metric, the options that set the
    window apart, and `error`. A metric that shares its name with such an option ends in `_result`.
    """

    def __init__(self, result: sweeps.Sweep) -> None:
        self._sweep, self._plan = result, result.plan
        self.table = result.table()
        self.failures = self.table[self.table["error"] != ""]

    def summary(self, metric: str | None = None, baseline: str | None = None) -> pd.DataFrame:
        """A row a setting: its mean, and its paired difference from a baseline like `"fso=0"`."""
        return summary_table(self._sweep, *self._view(metric, baseline))

    def findings(self, metric: str | None = None, baseline: str | None = None) -> list[str]:
        """The result in plain sentences."""
        found = words.findings(self._sweep, *self._view(metric, baseline))
        found += words.trust(self._sweep)
        return found + words.cautions(self._sweep) + words.failure_lines(self._sweep)

    def run(self, row: int) -> Run:
        """The whole run behind a row of `table`."""
        cell = self._plan.cells[row]
        if cell.scenario is None:
            raise InputError(cell.error)
        return Run(execute(cell.scenario))

    def figures(
        self, metric: str | None = None, baseline: str | None = None
    ) -> "dict[str, Figure]":
        """Plotly figures, by name."""
        from ..dashboard.figures.sweeps import sweep_figures

        return sweep_figures(self._sweep, *self._view(metric, baseline))

    def report(
        self,
        path: FilePath,
        title: str | None = None,
        notes: str = "",
        metric: str | None = None,
        baseline: str | None = None,
    ) -> None:
        """Write one HTML file that works offline."""
        from ..dashboard.report.sweeps import sweep_report

        html = sweep_report(self._sweep, *self._view(metric, baseline), title, notes)
        write_file(Path(path), html)

    def export(
        self,
        path: FilePath,
        metric: str | None = None,
        baseline: str | None = None,
        *,
        wide: bool = False,
        caption: bool = True,
    ) -> str:
        """Write a figure (.pdf, .svg) or a LaTeX table (.tex) for a paper, and give its caption.

        It is one column wide, or two if `wide`. `caption=False` leaves a figure's out.

        The numeric option with most values runs along the axis. The others become series, and
        then panels. A PDF embeds TrueType fonts, and an SVG has outlines. The same input gives
        the same bytes under one version of Matplotlib. A long table is split into several.
        """
        from ..dashboard.publishing.sweeps import sweep_exhibit

        exhibit = sweep_exhibit(self._sweep, *self._view(metric, baseline))
        return export(exhibit, path, wide, caption)

    def _view(self, metric: str | None, baseline: str | None) -> tuple[str, tuple[str, Any]]:
        return self._plan.metric(metric), choose_baseline(self._plan, baseline)

    def _repr_html_(self) -> str:
        from ..dashboard.report.notebook import sweep_cell

        return sweep_cell(self._sweep, *self._view(None, None))

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.table):,} runs. {' '.join(self.findings())}>"


class Search:
    """`value` is the answer or None, `tried` has a row a value, and `sweep` holds their runs.

    `proven` says that every value which would be a better answer was tried.
    """

    def __init__(self, result: searches.Search) -> None:
        self._search = result
        self.value = result.value
        self.proven = not result.untried
        self.tried = result.table()
        self.sweep = Sweep(result.sweep)

    def findings(self) -> list[str]:
        """The result in plain sentences."""
        return self._search.findings() + words.trust(self._search.sweep)

    def figures(self) -> "dict[str, Figure]":
        """Plotly figures of the points tried, by the metric of each goal."""
        from ..dashboard.figures.searches import search_figures

        return search_figures(self._search)

    def report(self, path: FilePath, title: str | None = None, notes: str = "") -> None:
        """Write one HTML file that works offline."""
        from ..dashboard.report.sweeps import search_report

        write_file(Path(path), search_report(self._search, title, notes))

    def __repr__(self) -> str:
        return f"<Search: {' '.join(self.findings())}>"
