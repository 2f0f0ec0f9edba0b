"""The run in sentences, with every metric and the assumptions."""

from dash import html

from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.labs import get_lab
from ...engine.studies.configuration import configuration
from ...engine.studies.reporting import inapplicable, notes, spelled
from ..components.cards import finding_list, metric_name, sentences, table_card
from ..components.sites import configuration_card
from .base import Panel


def _content(run: Run, progress: Progress) -> html.Div:
    lab = get_lab(run.scenario.lab)
    lab.prepare_findings(run, progress)
    metrics = [
        (metric_name(metric), spelled(run, name))
        for name, metric in lab.metrics.items()
        if name in run.metrics and name not in inapplicable(run)
    ]
    words = [
        html.H2("Findings"),
        finding_list(lab.findings(run)),
        html.H2("Assumptions"),
        sentences([*notes(run), *lab.assumptions(run)]),
    ]
    lines = configuration_card(configuration(run.scenario))
    return html.Div(
        [
            html.Div([*lines, html.Div(words, className="card prose")], className="panel"),
            table_card(("Metric", "Value"), metrics),
        ],
        className="columns",
    )


FINDINGS = Panel("findings", "Findings", content=_content)
