"""`schedscope sweep` and `schedscope search`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.core.progress import Progress
from ..engine.core.units import plural
from ..engine.labs import all_labs
from ..engine.sharing import open_scenario, paths_of, title_of
from ..engine.studies.sweep import findings as words
from ..engine.studies.sweep.axes import parse_axis
from ..engine.studies.sweep.goals import parse_goal
from ..engine.studies.sweep.partitions import partition_rows
from ..engine.studies.sweep.plan import plan_sweep, repeats_asked
from ..engine.studies.sweep.runner import Runner
from ..engine.studies.sweep.search import Search
from ..engine.studies.sweep.summary import choose_baseline, summary_table
from ..engine.studies.sweep.sweep import NOT_KEPT, Sweep
from .files import check_outputs
from .flags import JsonFlag, PluginFlag, ReportFlag, SourceArgument, flag, quantity, with_options
from .output import (
    print_first,
    print_json,
    print_table,
    say,
    say_paragraph,
    scenario_object,
    tell,
    trust_object,
    warn,
)
from .publishing import Exports, NoCaption, Wide, checked_exports, write_exports
from .running import Fresh, Out, Scheduler, Workers, resumable

MOST_SHOWN = 60  # rows of the table, and a tenth as many causes of failure

_VALUES = "a list (policy=fcfs,easy) or a range (fso=0..10, load=1..2:0.25, machine=64..1024:x2)"
Windows = Annotated[
    int, quantity("count", "Repeat over N time windows; in the other labs, N seeds.")
]
Resamples = Annotated[int | None, quantity("count", "Repeat over N resampled workloads instead.")]
LabName = Annotated[str | None, flag("NAME", "The lab that reads SOURCE. Its own flags apply.")]


def sweep(
    source: SourceArgument,
    vary: Annotated[list[str], flag("OPTION=VALUES", f"Values are {_VALUES}. May be repeated.")],
    windows: Windows = 1,
    resamples: Resamples = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    metric: Annotated[str | None, flag("NAME", "The metric to compare.")] = None,
    baseline: Annotated[
        str | None, flag("OPTION=VALUE", "What the others are paired with.")
    ] = None,
    out: Out = None,
    summary: Annotated[Path | None, flag("OUT.csv", "Write a row for each setting.")] = None,
    report: ReportFlag = None,
    export: Exports = None,
    wide: Wide = False,
    no_caption: NoCaption = False,
    as_json: JsonFlag = False,
    lab: LabName = None,
    plugin: PluginFlag = None,
    **options: Any,
) -> None:
    """Run every combination of some options' values, and compare them."""
    runner = Runner(workers, scheduler, fresh)
    base, repeats = open_scenario(source, lab, options), repeats_asked(windows, resamples)
    plan = plan_sweep(base, list(map(parse_axis, vary)), *repeats)
    view = plan.metric(metric), choose_baseline(plan, baseline)
    result = Sweep(plan)
    exports = checked_exports(export, wide or no_caption)
    check_outputs(_inputs(source, result), out, summary, report, *exports)
    _work(result.run, runner, lambda: result, out)
    if summary:
        write_file(summary, to_csv(summary_table(result, *view)))
    if report:
        from ..dashboard.report.sweeps import sweep_report

        write_file(report, sweep_report(result, *view))
    found = words.findings(result, *view)
    if as_json:
        lines = summary_table(result, *view).to_dict("records")
        print_json(_as_object(result) | {"metric": view[0], "summary": lines, "findings": found})
    else:
        _print(result, *words.summary_rows(result, *view), found)
        if waits := partition_rows(result, view[1]):
            say("")
            print_table(waits[1:][:MOST_SHOWN], waits[0])
        say_paragraph(words.best_configuration(result, view[0]))
    if exports:
        from ..dashboard.publishing.sweeps import sweep_exhibit

        write_exports(sweep_exhibit(result, *view), exports, wide, no_caption)
    _conclude(result, words.cautions(result))


def search(
    source: SourceArgument,
    vary: Annotated[list[str], flag("OPTION=VALUES", f"The candidates: {_VALUES}.")],
    goal: Annotated[list[str], flag("'METRIC<=X'", "As in 'p95_wait<=2h'. May be repeated.")],
    largest: Annotated[bool, typer.Option("--largest", help="Find the largest instead.")] = False,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Try every value.")] = False,
    windows: Windows = 1,
    resamples: Resamples = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    fresh: Fresh = False,
    out: Out = None,
    report: ReportFlag = None,
    as_json: JsonFlag = False,
    lab: LabName = None,
    plugin: PluginFlag = None,
    **options: Any,
) -> None:
    """Find the smallest value of an option that meets a goal."""
    runner, base = Runner(workers, scheduler, fresh), open_scenario(source, lab, options)
    goals = [parse_goal(text, base) for text in goal]
    axes, (windows, resampled) = list(map(parse_axis, vary)), repeats_asked(windows, resamples)
    result = Search(base, axes, goals, windows, largest, exhaustive, resampled)
    check_outputs(_inputs(source, result.sweep), out, report)
    _work(result.run, runner, lambda: result.sweep, out)
    if report:
        from ..dashboard.report.sweeps import search_report

        write_file(report, search_report(result))
    if as_json:
        answer = {"option": result.option, "value": result.value, "proven": not result.untried}
        tried = {"tried": result.table().to_dict("records"), "findings": result.findings()}
        print_json(answer | tried | _as_object(result.sweep))
    else:
        _print(result.sweep, *result.rows(), result.findings())
        say_paragraph(words.answer_configuration(result))
    _conclude(result.sweep, words.search_cautions(result.sweep))


def for_every_lab(command: Callable[..., None]) -> Callable[..., None]:
    """Every lab's flags are taken, and the help lists the first lab's."""
    for index, lab in enumerate(all_labs()):
        command = with_options(command, lab.scenario_type, hidden=index > 0)
    return command


def _inputs(source: str, result: Sweep) -> set[str]:
    return {source, *paths_of(*result.plan.whole.values())}


def _work(
    run: Callable[[Runner, Progress], None],
    runner: Runner,
    so_far: Callable[[], Sweep],
    out: Path | None,
) -> None:
    try:
        with resumable(
            runner, lambda: f"{so_far().done:,} of {len(so_far().outcomes):,} runs"
        ) as progress:
            run(runner, progress)
    except typer.Exit:
        if so_far().uses_plugin:
            warn(NOT_KEPT)
        if out and so_far().metrics:
            write_file(out, to_csv(so_far().table()))
        raise
    so_far().require_results()
    if out:
        write_file(out, to_csv(so_far().table()))


def _as_object(result: Sweep) -> dict[str, Any]:
    runs = result.table().to_dict("records")
    trusts = [
        {"scenario": scenario_object(scenario), "trust": trust_object(trust)}
        for scenario, trust in result.trusts.items()
    ]
    found = {"scenario": scenario_object(result.plan.base), "runs": runs}
    return found | ({"unchanged": trusts} if trusts else {})


def _print(result: Sweep, header: list[str], rows: list[list[str]], found: list[str]) -> None:
    say(f"{title_of(result.plan.base)}, {plural(len(result.outcomes), 'run')}\n")
    print_first(MOST_SHOWN, header, rows)
    say_paragraph(found)
    say_paragraph(words.trust(result))


def _conclude(result: Sweep, cautions: list[str]) -> None:
    tell([*result.notes, *cautions])
    for line in words.failure_lines(result)[: MOST_SHOWN // 10]:
        warn(line)
    if result.failures:
        raise typer.Exit(1)
