"""The command of each lab: `run`, `workflow`, `buffer` and so on."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine import sharing
from ..engine.core.export import to_csv
from ..engine.core.home import write_file
from ..engine.core.lab import Lab
from ..engine.core.run import Run
from ..engine.core.units import show
from ..engine.labs import MODULES, execute, get_lab
from ..engine.studies.configuration import configuration
from ..engine.studies.reporting import (
    AUDIT_PASSED,
    about_results,
    measured,
    needless,
    notes,
    spelled,
)
from ..engine.studies.trust import is_quick, trust_in
from ..engine.studies.what_if import effect_in_words
from ..engine.traces.export import run_evalys, run_swf
from ..engine.traces.recorded import Comparison, compare_run, is_comparable
from .files import check_outputs
from .flags import (
    JsonFlag,
    PluginFlag,
    ReportFlag,
    SourceArgument,
    UnlistedPluginFlag,
    flag,
    with_options,
)
from .output import (
    audit_object,
    exit_on_violations,
    print_json,
    print_table,
    progress_bar,
    say,
    say_paragraph,
    say_trust,
    scenario_object,
    tell,
    trust_object,
)

LOG_FLAGS = ("swf", "evalys", "recorded")  # these need a job log

_OwnSource = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A file, a sample's name or a .toml scenario.")
]


def lab_command(name: str) -> Callable[..., None]:
    lab = next(lab for lab in map(get_lab, MODULES) if lab.command == name)

    def command(
        source: SourceArgument,
        as_json: JsonFlag = False,
        jobs: Annotated[Path | None, flag("OUT.csv", "Write a row for each job.")] = None,
        report: ReportFlag = None,
        save: Annotated[
            Path | None, flag("SCENARIO.toml", "Write the scenario, to run it again.")
        ] = None,
        swf: Annotated[
            Path | None, flag("OUT.swf", "Write the jobs as SWF, with simulated waits.")
        ] = None,
        evalys: Annotated[
            Path | None, flag("OUT.csv", "Write the jobs as Batsim does, for evalys.")
        ] = None,
        recorded: Annotated[
            bool, typer.Option("--recorded", help="Compare with the start times in the log.")
        ] = False,
        plugin: PluginFlag = None,
        **options: Any,
    ) -> None:
        scenario = sharing.open_scenario(source, lab.name, options)
        check_outputs(sharing.paths_of(scenario), jobs, report, save, swf, evalys)
        check_outputs([source], jobs, report, swf, evalys)  # a scenario may be saved again
        with progress_bar() as progress:
            run = execute(scenario, progress)
            # A what-if's baseline is a second run, so a long one waits to be asked for.
            obtain = cache(partial(execute, progress=progress))
            at_hand = obtain if recorded or report or is_quick(run) else None
            trust = trust_in(run, at_hand)
            effect = [] if as_json else effect_in_words(run, at_hand, trust)
            if jobs:
                lab.prepare_findings(run, progress)
                write_file(jobs, to_csv(lab.job_table(run)))
            if report:
                from ..dashboard.report.runs import run_report

                progress.report(1, "Writing the report")
                write_file(report, run_report(run, obtain=obtain))
        for path, spell in ((swf, run_swf), (evalys, run_evalys)):
            if path:
                write_file(path, spell(run))
        comparison = compare_run(run) if recorded and is_comparable(run) else None
        if recorded and not comparison:
            tell(["The log has no start times, or this run is the record: nothing to compare."])
        if save:
            write_file(save, sharing.to_toml(run.scenario, save.parent))
        tell([*notes(run), *about_results([run], faults=0)])
        lines = configuration(run.scenario)
        if as_json:
            record = {"recorded": comparison and comparison.summary()} if recorded else {}
            changes = {"configuration": lines} if lines else {}
            print_json(
                _as_object(run)
                | changes
                | record
                | ({"trust": trust_object(trust)} if trust else {})
            )
        else:
            _summarise(lab, run)
            say_paragraph(effect)
            if trust:
                say_trust(trust)
            if comparison:
                _compare(comparison)
            say_paragraph(lines)
        exit_on_violations(run.audit.violations)

    _fit_to(lab, command)
    return with_options(command, lab.scenario_type)


def _fit_to(lab: Lab[Any], command: Callable[..., None]) -> None:
    """Give the command its lab's help, and only the flags that mean something there."""
    signature = inspect.signature(command)
    parameters = dict(signature.parameters)
    if lab.name != "batch":
        for name in LOG_FLAGS:
            del parameters[name]
        source = parameters["source"].replace(annotation=_OwnSource)
        parameters["source"] = source.replace(default=lab.default_source or source.empty)
        parameters["plugin"] = parameters["plugin"].replace(annotation=UnlistedPluginFlag)
    fitted = signature.replace(parameters=list(parameters.values()))
    command.__signature__ = fitted  # type: ignore[attr-defined]
    width = max(map(len, lab.samples))
    samples = (f"  {name:{width}}  {sample.title}" for name, sample in lab.samples.items())
    # The backspace character keeps Click from filling the paragraph.
    command.__doc__ = "\n".join([lab.summary, "", "\b", "Samples:", *samples])


def _as_object(run: Run) -> dict[str, Any]:
    return {
        "scenario": scenario_object(run.scenario),
        "input": run.input.summary(),
        "metrics": measured(run.metrics),
        "audit": audit_object(run.audit.violations),
        "simulate_seconds": run.simulate_seconds,
    }


def _summarise(lab: Lab[Any], run: Run) -> None:
    say(sharing.title_of(run.scenario))
    say("\n".join(run.input.account().lines()))
    say()
    print_table(
        (metric.label, spelled(run, name))
        for name, metric in lab.metrics.items()
        if name in run.metrics and name not in needless(run)
    )
    say()
    say(f"Simulated in {show(run.simulate_seconds, 'duration')}.")
    say(f"Audit passed: {AUDIT_PASSED}" if run.audit.passed else "Audit FAILED.")
    if run.audit.checked:
        say(run.audit.checked)


def _compare(comparison: Comparison) -> None:
    say()
    print_table(comparison.sides(), ("", "Recorded", "Simulated"))
    say()
    print_table(comparison.agreement())
    say_paragraph(comparison.caveats)
