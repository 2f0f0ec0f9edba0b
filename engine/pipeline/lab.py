"""The registered buffer lab, which drains at a rate or by scheduled workflows."""

from statistics import fmean

from ..buffer.inflow import Inflow
from ..buffer.lab import BufferLab
from ..buffer.simulate import simulate
from ..core.audit import first_few
from ..core.progress import Progress
from ..core.run import Run
from ..core.units import percent
from ..workflow.listing import TITLES
from .audit import faults
from .plans import makespans, plan_workflows
from .scenario import PipelineScenario


class PipelineLab(BufferLab[PipelineScenario]):
    scenario_type = PipelineScenario

    def drain(self, scenario: PipelineScenario, inflow: Inflow, progress: Progress) -> Run:
        if not scenario.by_workflows:
            return super().drain(scenario, inflow, progress)
        plans = plan_workflows(scenario, progress)
        run = simulate(scenario, inflow, progress, makespans(plans["tasks"]))
        run.tables |= plans
        return run

    def audit(self, run: Run) -> list[str]:
        return super().audit(run) + (first_few(faults(run)) if run.facts["paces"] else [])

    def findings(self, run: Run) -> list[str]:
        found, scenario = super().findings(run), self.scenario_of(run)
        if scenario.by_workflows and scenario.algorithm != "heft":
            extra = fmean(run.facts["paces"]) - 1
            found.append(
                f"Planned by {TITLES[scenario.algorithm]}, a workflow takes {percent(abs(extra))} "
                f"{'more' if extra > 0 else 'less'} time than by HEFT."
            )
        return found

    def assumptions(self, run: Run) -> list[str]:
        found = super().assumptions(run)
        if self.scenario_of(run).by_workflows:
            found += [
                "An island runs one workflow at a time, for a time in proportion to its data, and "
                "frees that data only at the end. The drain is what the islands reach under HEFT.",
                "A forecast counts only on the workflows of complete observations, so a horizon "
                "longer than a workflow overstates the risk.",
            ]
        return found


LAB = PipelineLab()
