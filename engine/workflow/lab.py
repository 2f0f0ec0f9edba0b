"""The workflow lab, as the rest of SchedScope sees it."""

import numpy as np
import pandas as pd

from ..core.lab import Explanation, Lab
from ..core.notices import Notice
from ..core.progress import Progress
from ..core.run import Run
from ..core.units import count, plural
from .audit import audit
from .explain import explain
from .findings import assumptions, findings
from .metrics import CURVES, METRICS
from .prepare import load, unfitting
from .samples import SAMPLES
from .scenario import WorkflowScenario
from .simulate import simulate


class WorkflowLab(Lab[WorkflowScenario]):
    name = command = "workflow"
    title = "Workflow"
    summary = "Plan a graph of tasks onto unequal processors."
    samples = SAMPLES
    metrics = METRICS
    curves = CURVES
    scenario_type = WorkflowScenario

    def check(self, scenario: WorkflowScenario) -> None:
        load(scenario)

    def changes(self, run: Run) -> list[Notice]:
        scenario = self.scenario_of(run)
        if scenario.applies("width") and (scenario.width or 0) > len(run.jobs):
            tasks = plural(len(run.jobs), "task")
            return [
                Notice(f"The width of {count(scenario.width or 0)} is not reached with {tasks}.")
            ]
        return []

    def unfitting(self, before: WorkflowScenario, after: WorkflowScenario) -> list[str]:
        return unfitting(before, after)

    def simulate(self, scenario: WorkflowScenario, progress: Progress) -> Run:
        return simulate(scenario, progress)

    def audit(self, run: Run) -> list[str]:
        return audit(run)

    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        return explain(run, job, at)

    def findings(self, run: Run) -> list[str]:
        return findings(run, self.scenario_of(run))

    def assumptions(self, run: Run) -> list[str]:
        return assumptions(run, self.scenario_of(run))

    def job_table(self, run: Run) -> pd.DataFrame:
        """Row numbers become names, which still mean something once the table is sorted."""
        jobs = run.jobs
        return (
            super()
            .job_table(run)
            .assign(
                processor=np.array(run.resources.names)[jobs["processor"]],
                waited_for=np.append(jobs["job_id"].to_numpy(), "")[jobs["waited_for"]],
                critical=jobs.index.isin(run.facts["critical_path"]),
            )
        )


LAB = WorkflowLab()
