"""Plans from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..engine.core.home import write_file
from ..engine.studies.plans import export
from ..engine.studies.plans.briefing import brief_of
from ..engine.studies.plans.stored import from_values, open_plan
from ..engine.studies.plans.study import Study
from ..engine.studies.sweep.runner import Runner
from .runs import FilePath


def plan(
    plan: FilePath | Mapping[str, Any],
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
) -> "Plan":
    """Run a plan, from its file or from a dictionary with the same keys."""
    given = from_values(plan, Path()) if isinstance(plan, Mapping) else open_plan(Path(plan))
    study = Study(given)
    with Runner(workers, scheduler, fresh) as runner:
        study.run(runner)
    return Plan(study)


class Plan:
    """The `recommended` option's name, or None, and tables of `options`, `groups` and `runs`."""

    def __init__(self, study: Study) -> None:
        brief = brief_of(study)
        assert brief, "a finished study has one"
        self._brief = brief
        self.recommended = export.recommended(study)
        self.options = export.options_table(study)
        self.groups = export.groups_table(study)
        self.runs = export.runs_table(study)
        self.assumptions = [*brief.assumptions, *study.notes]

    def findings(self) -> list[str]:
        return [self._brief.headline, *self._brief.reasons]

    def report(self, path: FilePath) -> None:
        """Write the brief as one HTML file, which works offline and prints on two pages."""
        from ..dashboard.report.brief import brief_report

        write_file(Path(path), brief_report(self._brief))

    def slides(self, path: FilePath) -> None:
        """Write the brief as a PowerPoint file."""
        from ..dashboard.report.powerpoint import brief_slides

        write_file(Path(path), brief_slides(self._brief))

    def _repr_html_(self) -> str:
        from ..dashboard.report.brief import brief_report
        from ..dashboard.report.page import framed

        return framed(brief_report(self._brief))

    def __repr__(self) -> str:
        return "\n".join([self._brief.question, *self.findings()])
