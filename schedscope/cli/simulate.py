"""The command of each lab: `run`, `workflow`, `buffer` and so on."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine import sharing
from ..engine.core.errors import InputError
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.core.lab import Lab
from ..engine.core.run import Run
from ..engine.core.units import show
from ..engine.labs import MODULES, execute, get_lab
from ..engine.traces.export import run_evalys, run_swf
from ..engine.traces.recorded import Comparison, compare_run
from .flags import JsonFlag, PluginFlag, SourceArgument, with_options
from .output import intake_lines, print_json, print_table, progress_bar, say, warn

LOG_FLAGS = ("swf", "evalys", "recorded")  # these need a job log


def _file(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def lab_command(name: str) -> Callable[..., None]:
    lab = next(lab for lab in map(get_lab, MODULES) if lab.command == name)

    def command(
        source: SourceArgument,
        as_json: JsonFlag = False,
        jobs: Annotated[
            Path | None, _file("--jobs", "OUT.csv", "Write a row for each job.")
        ] = None,
        report: Annotated[
            Path | None, _file("--report", "OUT.html", "Write a report that replays offline.")
        ] = None,
        save: Annotated[
            Path | None, _file("--save", "SCENARIO.toml", "Write the scenario, to run it again.")
        ] = None,
        swf: Annotated[
            Path | None, _file("--swf", "OUT.swf", "Write the jobs as SWF, with simulated waits.")
        ] = None,
        evalys: Annotated[
            Path | None, _file("--evalys", "OUT.csv", "Write the jobs as Batsim does, for evalys.")
        ] = None,
        recorded: Annotated[
            bool, typer.Option("--recorded", help="Compare with the start times in the log.")
        ] = False,
        plugin: PluginFlag = None,
        **options: Any,
    ) -> None:
        scenario = sharing.open_scenario(source, lab.name, options)
        refuse_to_overwrite(scenario.source, jobs, report, save, swf, evalys)
        refuse_to_overwrite(source, jobs, report, swf, evalys)  # a scenario may be saved again
        with progress_bar() as progress:
            run = execute(scenario, progress)
            if jobs:
                lab.prepare_findings(run, progress)
                write_file(jobs, to_csv(lab.job_table(run)))
            if report:
                from ..dashboard.report.runs import run_report

                progress.report(1, "Writing the report")
                write_file(report, run_report(run))
        for path, spell in ((swf, run_swf), (evalys, run_evalys)):
            if path:
                write_file(path, spell(run))
        comparison = compare_run(run) if recorded else None
        if recorded and not comparison:
            warn("Note: the log has no start times, so there is no record to compare with.")
        if save:
            write_file(save, sharing.to_toml(run.scenario, save.parent))
        for notice in (*run.input.notices, *lab.warnings(run)):
            warn(f"Note: {notice}")
        if as_json:
            record = {"recorded": comparison and comparison.summary()} if recorded else {}
            print_json(as_object(run) | record)
        else:
            _summarise(lab, run)
            if comparison:
                _compare(comparison)
        for violation in run.audit.violations:
            warn(f"Audit: {violation}")
        if not run.audit.passed:
            raise typer.Exit(1)

    if lab.name != "batch":
        signature = inspect.signature(command)
        shared = [p for name, p in signature.parameters.items() if name not in LOG_FLAGS]
        if lab.default_source:
            shared[0] = shared[0].replace(default=lab.default_source)
        command.__signature__ = signature.replace(parameters=shared)  # type: ignore[attr-defined]
    command.__doc__ = lab.summary
    return with_options(command, lab.scenario_type)


def refuse_to_overwrite(source: str, *outputs: Path | None) -> None:
    for output in outputs:
        if output and output.is_file() and Path(source).is_file() and output.samefile(source):
            raise InputError(f"'{output}' is the input, and would be lost. Choose another name.")


def as_object(run: Run) -> dict[str, Any]:
    return {
        "scenario": {"lab": run.scenario.lab, **run.scenario.model_dump()},
        "input": run.input.summary(),
        "metrics": run.metrics,
        "audit": {"passed": run.audit.passed, "violations": run.audit.violations},
        "simulate_seconds": run.simulate_seconds,
    }


def _summarise(lab: Lab[Any], run: Run) -> None:
    say(sharing.title_of(run.scenario))
    for line in intake_lines(run.input):
        say(line)
    say()
    print_table(
        (metric.label, lab.spell(run, name))
        for name, metric in lab.metrics.items()
        if name in run.metrics
    )
    say()
    verdict = "passed" if run.audit.passed else "FAILED"
    say(f"Audit {verdict}. Simulated in {show(run.simulate_seconds, 'duration')}.")


def _compare(comparison: Comparison) -> None:
    say()
    print_table(comparison.sides(), ("", "Recorded", "Simulated"))
    say()
    print_table(comparison.agreement())
    say("\n".join(("", comparison.verdict, *comparison.caveats)))
