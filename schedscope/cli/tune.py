"""`schedscope tune`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.batch.scenario import BatchScenario
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.core.units import plural
from ..engine.sharing import open_scenario, paths_of, to_command
from ..engine.studies.sweep.axes import parse_axis
from ..engine.studies.sweep.runner import Runner
from ..engine.studies.tune import words
from ..engine.studies.tune.tuning import EARLIER, LATER, Tuning
from .files import check_outputs
from .flags import JsonFlag, PluginFlag, SourceArgument, flag, with_options
from .output import (
    print_first,
    print_json,
    say,
    say_paragraph,
    scenario_object,
    tell,
)
from .running import Fresh, Scheduler, Workers, resumable

MOST_SHOWN = 10  # settings


def _tune(
    source: SourceArgument,
    longest_wait: Annotated[
        str | None,
        flag("LIMIT", "A time, or a multiple of the current setting's longest wait. Default: 2x."),
    ] = None,
    split: Annotated[
        str | None, flag("TIME", "Where the later part begins: a time or a date. Default: halfway.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        flag("OPTION=VALUES", "Other values to try, or another option. May be repeated."),
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    out: Annotated[Path | None, flag("OUT.csv", "Write a row for each setting.")] = None,
    as_json: JsonFlag = False,
    plugin: PluginFlag = None,
    **options: Any,
) -> None:
    """Choose settings on the earlier part of a log, and judge them on the later part.

    The scenario's flags give the current setting.
    """
    runner, base = Runner(workers, scheduler, fresh), open_scenario(source, None, options)
    tuning = Tuning(base, split, longest_wait, list(map(parse_axis, vary or ())))
    check_outputs({source, *paths_of(base)}, out)
    with resumable(runner, lambda: plural(len(tuning.outcomes), "run")) as progress:
        tuning.run(runner, progress)
    if out:
        write_file(out, to_csv(words.table(tuning)))
    if as_json:
        print_json(_as_object(tuning))
    else:
        _print(tuning)
    tell([*words.assumptions(tuning), *words.cautions(tuning)])
    if tuning.sweep and tuning.sweep.failures:
        raise typer.Exit(1)


tune = with_options(_tune, BatchScenario)


def _as_object(tuning: Tuning) -> dict[str, Any]:
    return {
        "answer": words.answer(tuning),
        "chosen": tuning.chosen and tuning.changes(tuning.chosen),
        "verdict": words.verdict(tuning),
        "configuration": words.configuration(tuning),
        "findings": words.findings(tuning) + words.trust(tuning),
        "scenario": scenario_object(tuning.base),
        "split": tuning.cut,
        **{
            name: {"jobs": tuning.jobs[part], "limit": tuning.limit(part)}
            for part, name in zip((EARLIER, LATER), words.PARTS, strict=True)
        },
        "settings": words.table(tuning).to_dict("records"),
    }


def _print(tuning: Tuning) -> None:
    say(words.answer(tuning))
    say_paragraph(words.configuration(tuning))
    say_paragraph([*words.findings(tuning), ""])
    print_first(MOST_SHOWN, *words.rows(tuning))
    say_paragraph(words.trust(tuning))
    if tuning.chosen:
        say(f"\nTo run the later part:\n{to_command(tuning.tried[tuning.chosen][LATER])}")
