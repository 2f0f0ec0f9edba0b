"""The run's log: how it was read, and its record beside the simulation."""

from functools import partial

from dash import html
from plotly.graph_objects import Figure

from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import plural
from ...engine.studies.trust import trust_in
from ...engine.traces.load import trace_of
from ...engine.traces.recorded import Comparison, compare_run, is_comparable
from ..components.cards import figure_grid, table_card
from ..components.intake import intake_report
from ..components.trust import trust_card
from ..figures.workload import recorded_figures, workload_figures
from ..services import services
from .base import Panel


def _report(run: Run, progress: Progress) -> html.Div:
    trace = trace_of(run, progress)
    parts = [intake_report(run.input, trace), figure_grid(workload_figures(trace))]
    return html.Div(parts, className="panel")


INPUT = Panel("input", "Input", content=_report)


def _comparison(run: Run) -> Comparison:
    comparison = compare_run(run)
    assert comparison, "the panel applies"
    return comparison


def _figures(run: Run, progress: Progress) -> dict[str, Figure]:
    return recorded_figures(_comparison(run))


def _content(run: Run, progress: Progress) -> html.Div:
    comparison = _comparison(run)
    trust = trust_in(run, partial(services().cache.run, progress=progress))
    assert trust, "the panel applies"
    tables = [
        table_card(
            (plural(len(comparison.waits), "job"), "Recorded", "Simulated"), comparison.sides()
        ),
        table_card(("Agreement", ""), comparison.agreement()),
    ]
    parts = [
        *trust_card([*trust.sentences(), *comparison.caveats], trust.table()),
        figure_grid(recorded_figures(comparison)),
        html.Div(tables, className="figures"),
    ]
    return html.Div(parts, className="panel")


RECORDED = Panel(
    "recorded",
    "Recorded against simulated",
    _figures,
    content=_content,
    applies=is_comparable,
    places_figures=True,
)
