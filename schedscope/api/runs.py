"""Running one scenario from Python."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..engine import sharing
from ..engine.batch.lab import LAB as BATCH
from ..engine.batch.scenario import BatchScenario
from ..engine.core import run as engine
from ..engine.core.errors import InputError, unknown
from ..engine.core.home import write_file
from ..engine.core.lab import Explanation
from ..engine.core.scenario import Scenario
from ..engine.feedback.explain import explain_processor
from ..engine.labs import execute, get_lab
from ..engine.studies.reporting import headline_metrics, measured, notices, spelled
from ..engine.studies.trust import trust_in
from ..engine.traces.trust.verdict import Trust, trust_of
from .frames import Input, kept_beside, source_of

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

FilePath = str | os.PathLike[str]


def simulate(source: Input, lab: str | None = None, **options: Any) -> "Run":
    """Run a file, a DataFrame, a sample, a fetched trace or a saved `.toml` scenario.

    `lab` defaults to the source's own, and for a file to "batch". The options are the command
    line's, with underscores: `simulate("gaia.swf.gz", machine="32x32", fso_delay=1)`.
    Bad input raises `InputError`.

    A DataFrame's columns may hold datetimes, timedeltas or categories, and a named index counts as
    a column.
    """
    return _run(sharing.open_scenario(source_of(source), lab, options))


def _run(scenario: Scenario) -> "Run":
    run = Run(execute(scenario))
    if getattr(scenario, "pseudonyms", False):
        # The run quotes its filters by pseudonyms, which suit only its log.
        run._as_asked = scenario
    return run


class Replay:
    """A report, which a notebook shows in its cell."""

    def __init__(self, page: str) -> None:
        self._page = page

    def _repr_html_(self) -> str:
        from ..dashboard.report.page import framed

        return framed(self._page)

    def __repr__(self) -> str:
        return "<Replay: a notebook shows it. Elsewhere, use report(path).>"


class Run:
    """A finished, audited run of any lab.

    `scenario`, `input` and `metrics` are dictionaries, as in `--json`. `audit` has `passed`,
    `violations`, and in `checked` how much of a batch run it looked at.
    """

    def __init__(self, run: engine.Run) -> None:
        self._run, self._as_asked = run, run.scenario
        self._lab = get_lab(run.scenario.lab)
        self.lab = self._lab.name
        self.scenario: dict[str, Any] = run.scenario.model_dump()
        self.input: dict[str, Any] = run.input.summary()
        self.metrics: dict[str, float] = measured(run.metrics)
        self.audit = run.audit
        self.simulate_seconds = run.simulate_seconds

    @cached_property
    def notices(self) -> list[str]:
        """What was adjusted, skipped or left undone, as the page and the report say it."""
        return [notice.in_a_line() for notice in notices([self._run], faults=None)]

    @cached_property
    def trust(self) -> Trust | None:
        """How close the waits come to those that the log records, or None if it records none.

        A what-if runs its unchanged scenario for this, whose verdict is then `trust.baseline`.
        """
        return trust_in(self._run)

    @cached_property
    def jobs(self) -> pd.DataFrame:
        """A row a job, as `--jobs` writes it."""
        return self._lab.job_table(self._run).reset_index(drop=True)

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row a step: its time, kind and job. `describe` gives the reason."""
        run, events = self._run, self._run.events
        kinds = dict(enumerate(reason.kind for reason in run.reasons))
        columns = {
            "time": events["time"],
            "kind": events["reason"].map(kinds),
            "job_id": events["job"].map(run.jobs["job_id"]),
        }
        return pd.DataFrame(columns).rename_axis("step")

    @property
    def series(self) -> pd.DataFrame:
        """The curves. Each value holds until the next row."""
        return self._run.series.copy()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The lab's own tables, by name."""
        tables = {name: table.copy() for name, table in self._run.tables.items()}
        if (rows := self._run.jobs.get("row")) is not None:  # held jobs arrived out of order
            for table in (each for each in tables.values() if "job" in each):
                table["job"] = table["job"].map(rows)
        return tables

    def describe(self, step: int) -> str:
        """What happened at a step, and why."""
        if not -len(self._run.events) <= step < len(self._run.events):
            raise InputError(f"This run's steps are 0 to {len(self._run.events) - 1}, not {step}.")
        return self._run.describe(step)

    def explain(self, job: str | int, at: float | None = None) -> Explanation:
        """Why a job is where it is at a time, or with no time, the story of its wait.

        The result is the sentence, and also has `.cause` and the `.resources` that show it.
        """
        return self._lab.explain(self._run, self._run.job_row(job), at)

    def explain_processor(self, name: str, at: float) -> Explanation:
        """What a processor of a feedback run is doing at a time, and if it is idle, why."""
        names = self._run.resources.names
        if self.lab != "feedback":
            raise InputError("Only a feedback run explains its processors. Use explain(job).")
        if name not in names:
            raise unknown("processor", str(name), names[:40])
        return explain_processor(self._run, names.index(name), at)

    def findings(self) -> list[str]:
        """The result in plain sentences."""
        return self._lab.findings(self._run) + (self.trust.sentences() if self.trust else [])

    def vary(self, **options: Any) -> "Run":
        """Run the same scenario with some options changed. `machine="+25%"` grows this run's."""
        return _run(self._as_asked.varied(**options))

    def branch(self, at: float | str, **options: Any) -> "Run":
        """Run the same until `at`, and with other settings from then on.

        `at` is seconds, or a moment as the clock prints it.
        """
        if not isinstance(self._run.scenario, BatchScenario):
            raise InputError("Only a batch run can branch. Use vary() to change the whole run.")
        if isinstance(at, str):
            at = BATCH.moment(self._run.scenario, at)
        return Run(execute(self._run.scenario.branched(at, **options)))

    def save(self, path: FilePath) -> None:
        """Write the scenario as TOML, and a DataFrame that it ran as Parquet beside it."""
        scenario = kept_beside(self._run.scenario, Path(path))
        write_file(Path(path), sharing.to_toml(scenario, Path(path).parent))

    def figures(self) -> "dict[str, Figure]":
        """The run's Plotly figures, by name."""
        from ..dashboard.views import figures_of

        return figures_of(self._run)

    def report(self, path: FilePath, title: str | None = None, notes: str = "") -> None:
        """Write one HTML file that works offline and still replays."""
        from ..dashboard.report.runs import run_report

        write_file(Path(path), run_report(self._run, title, notes))

    def replay(self) -> "Replay":
        """For a notebook: the whole report with its replay, which adds megabytes to the file."""
        from ..dashboard.report.runs import run_report

        return Replay(run_report(self._run))

    def _repr_html_(self) -> str:
        from ..dashboard.report.notebook import runs_cell

        return runs_cell([self._run], [self.trust], self.findings())

    def __repr__(self) -> str:
        figures = ", ".join(
            f"{metric.label.lower()} {spelled(self._run, name)}"
            for name, metric in headline_metrics(self.lab, self._run.metrics).items()
        )
        if trust := trust_of(self._run):
            figures += f"; against the record: {trust.verdict}"
        return f"<Run {sharing.title_of(self._run.scenario)}: {figures}>"
