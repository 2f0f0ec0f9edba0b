"""The convex lab, as the rest of SchedScope sees it."""

import pandas as pd

from ..core.lab import Explanation, Lab
from ..core.progress import Progress
from ..core.run import Run
from .audit import audit
from .explain import explain
from .findings import assumptions, findings, warnings
from .metrics import CURVES, METRICS
from .prepare import load, recorded_instance
from .samples import SAMPLES
from .scenario import ConvexScenario
from .simulate import simulate


class ConvexLab(Lab[ConvexScenario]):
    name = command = "convex"
    title = "Convex"
    summary = "Give each job an interval of a line or ring that holds its I/O nodes."
    samples = SAMPLES
    metrics = METRICS
    curves = CURVES
    scenario_type = ConvexScenario

    def check(self, scenario: ConvexScenario) -> None:
        load(scenario)

    def simulate(self, scenario: ConvexScenario, progress: Progress) -> Run:
        return simulate(scenario, progress)

    def audit(self, run: Run) -> list[str]:
        return audit(run)

    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        return explain(run, job, at)

    def findings(self, run: Run) -> list[str]:
        return findings(run, self.scenario_of(run))

    def warnings(self, run: Run) -> list[str]:
        return warnings(run, self.scenario_of(run))

    def assumptions(self, run: Run) -> list[str]:
        return assumptions(run, self.scenario_of(run))

    def job_table(self, run: Run) -> pd.DataFrame:
        """`io` becomes a count and `pins` a list, since a spreadsheet takes `@2` for a formula."""
        table, jobs = super().job_table(run), recorded_instance(run).jobs
        pins = [" ".join(map(str, job.pins)) for job in jobs]
        table.insert(table.columns.get_loc("io") + 1, "pins", pins)
        return table.assign(io=[job.io_needed for job in jobs])


LAB = ConvexLab()
