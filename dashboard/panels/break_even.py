"""The run at several shares of communication: scattered, in boxes and with optical links."""

from dash import html

from ...engine.batch.lab import LAB
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.studies.break_even import break_even
from ...engine.studies.sweep.runner import Runner
from ..components.cards import figure_card, sentences, table_card
from ..figures.break_even import break_even_figure
from ..services import services
from .base import Panel


def _content(run: Run, progress: Progress) -> html.Div:
    with Runner(backend=services().sweeps) as runner:
        study = break_even(LAB.scenario_of(run), runner, progress)
    words = [html.H2("When placement pays"), sentences([*study.findings(), study.method()])]
    table = table_card(*study.rows(), id="break-even")
    return html.Div(
        [
            html.Div([html.Div(words, className="card prose"), table], className="columns"),
            figure_card("break-even", break_even_figure(study)),
        ],
        className="panel",
    )


# It takes many runs, so it is left out of a run's report.
BREAK_EVEN = Panel(
    "break-even",
    "Break-even",
    content=_content,
    applies=lambda run: (
        "slowed" in run.jobs and run.facts["topology"] != "pod" and run.metrics["jobs"] > 0
    ),
)
