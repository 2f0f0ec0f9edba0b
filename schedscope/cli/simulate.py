"""The command of each lab: `run`, `workflow`, `buffer` and so on."""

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
from ..engine.labs import execute
from .flags import JsonFlag, PluginFlag, SourceArgument, with_options
from .output import intake_lines, print_json, print_table, progress_bar, say, warn


def _file(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def lab_command(lab: Lab[Any]) -> Callable[..., None]:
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
        plugin: PluginFlag = None,
        **options: Any,
    ) -> None:
        scenario = sharing.open_scenario(source, lab.name, options)
        refuse_to_overwrite(scenario.source, jobs, report, save)
        with progress_bar() as progress:
            run = execute(scenario, progress)
            if jobs:
                lab.prepare_findings(run, progress)
                write_file(jobs, to_csv(lab.job_table(run)))
            if report:
                from ..dashboard.report.runs import run_report

                progress.report(1, "Writing the report")
                write_file(report, run_report(run))
        if save:
            write_file(save, sharing.to_toml(run.scenario, save.parent))
        for notice in run.input.notices:
            warn(f"Note: {notice}")
        if as_json:
            print_json(as_object(run))
        else:
            _summarise(lab, run)
        for violation in run.audit.violations:
            warn(f"Audit: {violation}")
        if not run.audit.passed:
            raise typer.Exit(1)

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
        (metric.label, show(run.metrics[name], metric.unit))
        for name, metric in lab.metrics.items()
        if name in run.metrics
    )
    say()
    verdict = "passed" if run.audit.passed else "FAILED"
    say(f"Audit {verdict}. Simulated in {show(run.simulate_seconds, 'duration')}.")
