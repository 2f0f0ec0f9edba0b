"""`schedscope history`."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd

from ..engine.core.home import write_file
from ..engine.studies.history import tables, words
from ..engine.studies.history.history import History
from ..engine.studies.history.periods import PERIODS
from ..engine.studies.history.question import BY, OPTIONS, Question
from ..engine.traces.options import TraceOptions
from .files import check_outputs
from .flags import JsonFlag, ReportFlag, SourceArgument, flag, with_options
from .output import print_json, print_table, progress_bar, say, tell, warn


def _history(
    source: SourceArgument,
    by: Annotated[str | None, flag("GROUPING", f"One of: {', '.join(BY)}.")] = None,
    period: Annotated[str | None, flag("NAME", f"One of: {', '.join(PERIODS)}.")] = None,
    machine: Annotated[
        str | None, flag("N", "The machine's size, in the unit of the jobs' sizes.")
    ] = None,
    as_json: JsonFlag = False,
    csv: Annotated[Path | None, flag("OUT.csv", "Write the table by group.")] = None,
    report: ReportFlag = None,
    **options: Any,
) -> None:
    """Show what a job log says really happened: use, waits, requests, GPUs and lost work."""
    question = Question.open(
        source, by, period, options | ({"machine": machine} if machine else {})
    )
    check_outputs([source, question.scenario.source], csv, report)
    with progress_bar() as progress:
        past = History(question, progress)
    if csv:
        write_file(csv, tables.files(past)[f"by-{past.by}.csv"])
    if report:
        from ..dashboard.report.history import history_report

        write_file(report, history_report(past))
    if as_json:
        print_json(_as_object(past))
    else:
        say(f"{words.title(past)}\n{words.subtitle(past)}\n")
        for line in words.findings(past):
            say(line)
        for name in past.breakdowns:
            say()
            header, rows = tables.group_rows(past, name, "--csv" if name == past.by else "--json")
            print_table(rows, header)
    for line in words.warnings(past):
        warn(f"Warning: {line}")
    tell([*past.record.trace.intake.changes(), *words.assumptions(past)])


history = with_options(_history, TraceOptions, only=OPTIONS)


def _as_object(past: History) -> dict[str, Any]:
    size, source, known = past.machine
    periods = past.periods.map(lambda v: v.isoformat() if isinstance(v, pd.Timestamp) else v)
    return {
        "input": past.record.trace.intake.summary() | {"selected": past.totals["jobs"]},
        "unit": past.unit,
        "machine": {"size": size, "from": source, "known": known},
        "metrics": past.totals,
        "findings": words.findings(past),
        "groups": {
            by: each.table.reset_index().to_dict("records") for by, each in past.breakdowns.items()
        },
        "outcomes": past.outcomes.reset_index().to_dict("records"),
        "period": past.period,
        "periods": periods.to_dict("records"),
        "assumptions": [*words.warnings(past), *words.assumptions(past)],
    }
