"""The run in sentences, with every metric and the assumptions."""

from dash import html

from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.labs import get_lab
from ..components.cards import plain_table, sentences
from ..views.base import Panel


def _content(run: Run, progress: Progress) -> html.Div:
    lab = get_lab(run.scenario.lab)
    lab.prepare_findings(run, progress)
    metrics = [
        (html.Span(metric.label, title=metric.help), lab.spell(run, name))
        for name, metric in lab.metrics.items()
        if name in run.metrics
    ]
    words = [
        html.H2("Findings"),
        sentences(lab.findings(run)),
        html.H2("Assumptions"),
        sentences([*run.input.notices, *lab.assumptions(run)]),
    ]
    return html.Div(
        [
            html.Div(words, className="card prose"),
            html.Div(plain_table(("Metric", "Value"), metrics), className="card"),
        ],
        className="columns",
    )


FINDINGS = Panel("findings", "Findings", content=_content)
