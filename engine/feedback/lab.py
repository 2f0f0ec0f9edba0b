"""The feedback lab, as the rest of SchedScope sees it."""

import numpy as np
import pandas as pd

from ..core.lab import Explanation, Lab
from ..core.notices import Notice
from ..core.progress import Progress
from ..core.run import Run
from ..core.units import duration, listing
from .audit import audit
from .changes import parse_changes
from .explain import explain
from .findings import assumptions, findings, what_is_left
from .metrics import CURVES, METRICS
from .samples import SAMPLES
from .scenario import FeedbackScenario
from .simulate import simulate
from .workload import load


class FeedbackLab(Lab[FeedbackScenario]):
    name = command = "feedback"
    title = "Feedback"
    summary = "Feed tasks to unequal processors, knowing only what their messages say."
    samples = SAMPLES
    default_source = "equal-tasks"
    metrics = METRICS
    curves = CURVES
    scenario_type = FeedbackScenario

    def check(self, scenario: FeedbackScenario) -> None:
        load(scenario)

    def simulate(self, scenario: FeedbackScenario, progress: Progress) -> Run:
        return simulate(scenario, progress)

    def audit(self, run: Run) -> list[str]:
        return audit(run, self.scenario_of(run))

    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        return explain(run, job, at)

    def findings(self, run: Run) -> list[str]:
        return findings(run, self.scenario_of(run))

    def assumptions(self, run: Run) -> list[str]:
        return assumptions(self.scenario_of(run))

    def warnings(self, run: Run) -> list[str]:
        return what_is_left(run)

    def changes(self, run: Run) -> list[Notice]:
        end = run.events["time"].max()
        late = [each for each in parse_changes(self.scenario_of(run).events) if each.time > end]
        said = (
            f"The run ends at {duration(end)}, before {listing([*map(str, late)], 3)} can happen."
        )
        return [Notice(said)] if late else []

    def job_table(self, run: Run) -> pd.DataFrame:
        """`nodes` is the processor whose result counted, from 0. An undone task has none."""
        row = run.jobs["processor"].to_numpy()
        names = np.array([*run.resources.names, ""])
        return run.jobs.assign(processor=names[row], nodes=np.where(row < 0, "", row.astype(str)))


LAB = FeedbackLab()
