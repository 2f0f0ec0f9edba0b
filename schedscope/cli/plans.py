"""`schedscope plan`."""

from pathlib import Path
from typing import Annotated

import typer

from ..engine.core.errors import InputError
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.sharing import paths_of
from ..engine.studies.plans.briefing import brief_of
from ..engine.studies.plans.export import as_object, runs_table
from ..engine.studies.plans.stored import open_plan
from ..engine.studies.plans.study import Study
from ..engine.studies.sweep.runner import Runner
from .briefs import Report, Slides, print_brief, write_brief
from .files import check_outputs
from .flags import JsonFlag, PluginFlag
from .output import print_json, scenario_object, tell, trust_object, warn
from .running import Fresh, Out, Scheduler, Workers, resumable


def plan(
    file: Annotated[Path, typer.Argument(metavar="PLAN.toml", help="The baseline and options.")],
    report: Report = None,
    slides: Slides = None,
    out: Out = None,
    as_json: JsonFlag = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    plugin: PluginFlag = None,
) -> None:
    """Compare options with a baseline on many plausible workloads, and recommend one."""
    runner = Runner(workers, scheduler, fresh)
    try:
        study = Study(open_plan(file))
    except InputError as error:  # whose option is a key of the file, and no flag
        raise InputError(str(error)) from None
    scenarios = [each.scenario for each in study.candidates]
    check_outputs({str(file), *paths_of(*scenarios)}, report, slides, out)
    with resumable(runner, lambda: f"{len(study.outcomes):,} runs") as progress:
        study.run(runner, progress)
    brief = brief_of(study)
    assert brief, "a finished study has one"
    write_brief(brief, report, slides)
    if out:
        write_file(out, to_csv(runs_table(study)))
    if as_json:
        about = {"scenario": scenario_object(study.base), "trust": trust_object(study.trust)}
        print_json(as_object(study, brief) | about)
    else:
        print_brief(brief)
    tell(study.notes)
    for cause in study.errors:
        warn(f"A run failed: {cause}")
    if study.errors:
        raise typer.Exit(1)
