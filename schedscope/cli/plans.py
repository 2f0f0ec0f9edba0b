"""`schedscope plan`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..engine.core.errors import InputError
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.sharing import paths_of, to_command
from ..engine.studies.brief import Brief, Cell
from ..engine.studies.plans.briefing import brief_of
from ..engine.studies.plans.export import as_object, runs_table
from ..engine.studies.plans.stored import open_plan
from ..engine.studies.plans.study import Study
from ..engine.studies.sweep.runner import Runner
from .files import check_outputs
from .flags import JsonFlag, PluginFlag, flag
from .output import print_json, print_table, say, scenario_object, tell, trust_object, warn
from .running import Fresh, Out, Scheduler, Workers, resumable


def plan(
    file: Annotated[Path, typer.Argument(metavar="PLAN.toml", help="The baseline and options.")],
    report: Annotated[Path | None, flag("OUT.html", "Write the two-page brief.")] = None,
    slides: Annotated[Path | None, flag("OUT.pptx", "Write it as PowerPoint slides.")] = None,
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
    if report:
        from ..dashboard.report.brief import brief_report

        write_file(report, brief_report(brief))
    if slides:
        from ..dashboard.report.powerpoint import brief_slides

        write_file(slides, brief_slides(brief))
    if out:
        write_file(out, to_csv(runs_table(study)))
    if as_json:
        about = {"scenario": scenario_object(study.base), "trust": trust_object(study.trust)}
        print_json(as_object(study, brief) | about)
    else:
        _print(brief)
    tell(study.notes)
    for cause in study.errors:
        warn(f"A run failed: {cause}")
    if study.errors:
        raise typer.Exit(1)


def _print(brief: Brief) -> None:
    say("\n".join([brief.question, brief.basis, "", brief.headline, *brief.reasons]))
    if brief.would_change:
        say("\n".join(["", "What would change this", *brief.would_change]))
    for section in brief.sections:
        say("\n".join(["", section.title, *section.sentences]))
        if table := section.table:
            rows = (line for row in table.rows for line in _lines(row))
            print_table([*_lines(table.header), *rows])
            if table.caption:
                say(table.caption)
    say("\n".join(["", *brief.assumptions, "", "To watch:", *map(to_command, brief.replays)]))


def _lines(cells: tuple[Cell, ...]) -> Iterator[list[str]]:
    yield [cell.text for cell in cells]
    if any(cell.detail for cell in cells):
        yield [f"  {cell.detail}" for cell in cells]
