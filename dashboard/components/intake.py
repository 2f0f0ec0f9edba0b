"""The intake report: how a log was read, and what it holds."""

from collections.abc import Mapping
from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from ...engine.core.intake import Intake
from ...engine.core.notices import Notice
from ...engine.core.run import Run
from ...engine.core.units import count
from ...engine.labs import get_lab
from ...engine.traces.formats import FORMATS
from ...engine.traces.profile import columns_used, facts
from ...engine.traces.trace import COPY_OF, Trace
from .cards import plain_table, sentences, tile


def intake_report(intake: Intake, trace: Trace) -> html.Div:
    figures = {
        "Rows read": count(intake.rows),
        "Kept as jobs": count(intake.jobs),
        **({"Joined to a job": count(sum(intake.joined.values()))} if intake.joined else {}),
        "Skipped": count(sum(intake.left_out.values())),
        "Adjustments": count(sum(intake.adjusted.values())),
    }
    if len(trace.jobs) != intake.jobs:
        reshaped = trace.counted_from or COPY_OF in trace.jobs
        figures["Replayed" if reshaped else "Selected"] = count(len(trace.jobs))
    tiles = [tile(label, value) for label, value in figures.items()]
    account: list[Component] = [html.Div(tiles, className="headline")]
    if intake.skipped or intake.adjusted:
        account.append(_reasons(intake))
    if notes := [*intake.notices, *filter(None, [trace.credit])]:
        account.append(sentences(notes))
    columns = [
        html.Span([f"{label} ", html.Code(name)]) for label, name in columns_used(intake).items()
    ]
    return html.Div(
        [
            html.Div(account, className="card prose account"),
            _pairs("Workload", {"Format": FORMATS[intake.format], **facts(trace)}),
            html.Div([html.H2("Columns used"), *columns], className="card columns-used"),
        ],
        id="intake",
        className="columns even intake",
    )


def input_notices(run: Run) -> list[Notice]:
    """For under the choice of input. A sample that was taken as it stands needs none."""
    if run.scenario.source in get_lab(run.scenario.lab).samples:
        return run.input.changes()
    account = run.input.account()
    return [replace(account, details=(*account.details, *map(Notice, run.input.notices)))]


def _reasons(intake: Intake) -> html.Table:
    return plain_table(
        ("Reason", "Rows", "Lines"),
        (
            (f"{verb.capitalize()}: {reason}", count(rows), lines)
            for verb, reason, rows, lines in intake.reasons()
        ),
    )


def _pairs(title: str, pairs: Mapping[str, str]) -> html.Div:
    terms = [part for label, text in pairs.items() for part in (html.Dt(label), html.Dd(text))]
    return html.Div([html.H2(title), html.Dl(terms)], className="card prose")
