"""`schedscope compare`."""

from functools import cache, partial
from typing import Annotated

import typer

from ..engine.core.errors import InputError
from ..engine.core.home import write_file
from ..engine.core.units import count, duration
from ..engine.labs import execute
from ..engine.sharing import open_scenario, paths_of
from ..engine.studies import compare as study
from ..engine.studies.configuration import configurations
from ..engine.studies.networks import on_all_networks
from ..engine.studies.pseudonyms import alike
from ..engine.studies.reporting import measured, notes, notices
from ..engine.studies.trust import in_words, trusts_of
from .files import check_outputs
from .flags import JsonFlag, PluginFlag, ReportFlag, flag
from .output import (
    exit_on_violations,
    print_json,
    print_table,
    progress_bar,
    say,
    say_paragraph,
    scenario_object,
    tell,
    trust_object,
)
from .publishing import Exports, NoCaption, Wide, checked_exports, write_exports


def compare(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Inputs or .toml scenarios, the baseline first."),
    ],
    changes: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="OPTION=VALUE", help="Add the baseline, so changed."),
    ] = None,
    networks: Annotated[
        bool,
        typer.Option("--networks", help="Run one log on every network. --with then changes all."),
    ] = False,
    by: Annotated[
        list[str] | None,
        flag("GROUPING", "List who gains and loses: user, size, account, partition, qos or queue."),
    ] = None,
    as_json: JsonFlag = False,
    report: ReportFlag = None,
    export: Exports = None,
    wide: Wide = False,
    no_caption: NoCaption = False,
    metric: Annotated[
        list[str] | None,
        flag("NAME", "What --export shows. May be repeated. Default: the headline."),
    ] = None,
    plugin: PluginFlag = None,
) -> None:
    """Compare up to six runs of one lab. --by sets the second against the first."""
    scenarios = [open_scenario(source, None, {}) for source in sources]
    for change in changes or ():
        option, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"'{change[:80]}' lacks an '='. Write it like policy=fcfs.", "with")
        changed = scenarios[0].varied(**{option: value})
        scenarios = [changed, *scenarios[1:]] if networks else [*scenarios, changed]
    if networks:
        if len(sources) > 1:
            raise InputError("--networks compares one log with itself. Give only one.")
        scenarios = on_all_networks(scenarios[0])
    study.check_comparable([scenario.lab for scenario in scenarios])
    if (hidden := alike(scenarios)) != scenarios:
        tell(["One of the runs has pseudonyms, so all of them do."])
        scenarios = hidden
    exports = checked_exports(export, wide or no_caption or bool(metric))
    check_outputs([*sources, *paths_of(*scenarios)], report, *exports)
    with progress_bar() as progress:
        runs = [execute(scenario, progress) for scenario in scenarios]
        obtain = cache(partial(execute, progress=progress))
        trusts = trusts_of(runs, obtain)
    jobs, letters = study.job_changes(*runs[:2]), [study.letter(i) for i in range(len(runs))]
    columns = by or study.grouped_by(jobs) * as_json
    tables = {column: study.changes_by(jobs, column.lower()) for column in columns}
    findings = study.all_findings(runs, trusts)
    if report:
        from ..dashboard.report.comparisons import comparison_report

        write_file(report, comparison_report(runs, obtain=obtain))
    tell(dict.fromkeys(note for run in runs for note in notes(run)))
    tell(notices(runs, letters))
    lines = configurations([run.scenario for run in runs], letters)
    if as_json:
        each = [
            {"scenario": scenario_object(run.scenario), "metrics": measured(run.metrics)}
            | ({"trust": trust_object(trust)} if trust else {})
            for run, trust in zip(runs, trusts, strict=True)
        ]
        groups = {name: table.reset_index().to_dict("records") for name, table in tables.items()}
        print_json(
            {"runs": each, "findings": findings, "by": groups}
            | ({"configuration": lines} if lines else {})
        )
    else:
        say("\n".join([*study.labels(runs), ""]))
        rows = (
            [metric.label, *(f"{change} {value}".strip() for value, change, _ in cells)]
            for metric, cells in study.metric_rows(runs)
        )
        print_table(rows, ("", *letters))
        say_paragraph(in_words(trusts, letters))
        say_paragraph(findings)
        say_paragraph(lines)
        for column, table in tables.items():
            say()
            rows = (
                [str(name), count(total), duration(change), count(gain), count(lose)]
                for name, total, change, gain, lose in table.itertuples()
            )
            print_table(rows, (column, "Jobs", "Mean change in B", "Gain", "Lose"))
    if exports:
        from ..dashboard.publishing.comparisons import comparison_exhibit

        write_exports(comparison_exhibit(runs, metric or ()), exports, wide, no_caption)
    exit_on_violations([violation for run in runs for violation in run.audit.violations])
