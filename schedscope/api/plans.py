"""Plans from Python."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..engine.studies.plans import export
from ..engine.studies.plans.briefing import brief_of
from ..engine.studies.plans.stored import from_values, open_plan
from ..engine.studies.plans.study import Study
from ..engine.studies.sweep.runner import Runner
from .briefs import Briefed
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


class Plan(Briefed):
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
