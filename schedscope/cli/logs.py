"""`schedscope inspect` and `schedscope fetch`, and what `run` adds for job logs."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.core.home import write_file
from ..engine.core.quantities import Range
from ..engine.core.sources import display_name
from ..engine.core.units import count
from ..engine.sharing import open_scenario
from ..engine.traces import archive, export, profile
from ..engine.traces.formats import FORMATS
from ..engine.traces.load import default_processors, load_trace
from ..engine.traces.options import TraceOptions
from .files import check_outputs
from .flags import JsonFlag, SourceArgument, flag, quantity, with_options
from .output import print_json, progress_bar, say, tell


def _inspect(
    source: SourceArgument,
    as_json: JsonFlag = False,
    jobs: Annotated[Path | None, flag("OUT.csv", "Write ids, times and sizes, as read.")] = None,
    table: Annotated[Path | None, flag("OUT.csv", "Write all that was read.")] = None,
    swf: Annotated[Path | None, flag("OUT.swf", "Write them as SWF.")] = None,
    **options: Any,
) -> None:
    """Show how a job log is read, and what it holds."""
    scenario = open_scenario(source, "batch", options)
    assert isinstance(scenario, TraceOptions)
    check_outputs([source, scenario.source], jobs, table, swf)
    with progress_bar() as progress:
        trace = load_trace(scenario, progress)
    intake = profile.account(trace)
    if jobs:
        write_file(jobs, export.jobs_csv(trace))
    if table:
        write_file(table, export.full_csv(trace))
    if swf:
        write_file(swf, export.to_swf(trace.jobs, trace))
    tell(intake.notices)
    if as_json:
        processors, origin = default_processors(trace)
        workload = {
            "processors": processors,
            "processors_from": origin,
            "span": trace.jobs["submit"].iloc[-1],
            "offered_load": profile.offered_load(trace),
        }
        print_json({"input": intake.summary(), "workload": workload})
        return
    say(f"{display_name(scenario.source)}: {FORMATS[intake.format]}")
    say("\n".join(intake.account().lines()))
    if intake.selected != intake.jobs:
        say(f"Selected: {count(len(trace.jobs))}.")
    _pairs(profile.facts(trace).items())
    _pairs(profile.columns_used(intake).items())
    if trace.credit:
        say(f"\n{trace.credit}")


inspect = with_options(
    _inspect, TraceOptions, only=[n for n in TraceOptions.options() if n != "seed"]
)


def fetch(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Without it, the logs are listed.")
    ] = None,
    timeout: Annotated[
        float, quantity("duration", "Give up after this long a silence.", Range(0.1, 3600))
    ] = archive.TIMEOUT,
) -> None:
    """Download a log from the Parallel Workloads Archive into the library."""
    if name is None:
        say("Logs in the Parallel Workloads Archive. Download one with: schedscope fetch NAME")
        _pairs(
            (short, f"{log.stem:24}{log.title}" + (" (fetched)" if archive.fetched(log) else ""))
            for short, log in archive.LOGS.items()
        )
        return
    with progress_bar() as progress:
        entry = archive.fetch(name, progress, timeout)
    say(f"{entry.credit}\nPlease acknowledge both in anything that you publish.")
    say(f"It is in the library. Replay it with: schedscope run {shlex.quote(entry.name)}")


def _pairs(pairs: Iterable[tuple[str, str]]) -> None:
    say()
    for label, text in pairs:
        say(f"{label:17}{text}")
