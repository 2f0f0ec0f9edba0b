"""The row of figures above the replay, and how each has moved."""

from collections.abc import Mapping

from dash import html

from ...engine.core.lab import Metric
from ...engine.core.run import Run
from ...engine.core.units import show
from ...engine.labs import get_lab
from ...engine.studies.compare import change_in_words, verdict_on
from .cards import tile
from .controls import data


def headline(
    run: Run, before: Mapping[str, float] | None = None, since: str = ""
) -> list[html.Div]:
    """`before` holds the figures to compare with, and `since` says whose they are."""
    metrics = get_lab(run.scenario.lab).metrics
    tiles = [
        _tile(run, name, metric, (before or {}).get(name), since)
        for name, metric in metrics.items()
        if metric.headline and name in run.metrics
    ]
    passed = run.audit.passed
    about = "An independent check of the finished schedule found no broken rule."
    verdict = tile(
        "Audit",
        "✓ passed" if passed else "✗ failed",
        tone="better" if passed else "worse",
        id="audit",
        title=about if passed else " ".join(run.audit.violations),
    )
    return [*tiles, verdict]


def _tile(run: Run, name: str, metric: Metric, was: float | None, since: str) -> html.Div:
    value, spelled = run.metrics[name], get_lab(run.scenario.lab).spell(run, name)
    change = []
    if was is not None and (words := change_in_words(was, value, metric)):
        change.append(
            html.Span(
                words,
                className=f"change {verdict_on(was, value, metric)}",
                title=f"{show(was, metric.unit)} {since}",
            )
        )
    about = {"id": f"metric-{name}", "title": metric.help, **data(value=repr(float(value)))}
    return tile(metric.label, spelled, *change, **about)


def warnings_of(run: Run) -> list[html.P]:
    """What must not be missed: a failed audit, a time limit, and jobs that did not run."""
    lines = [f"Audit: {violation}" for violation in run.audit.violations[:3]]
    if rejected := run.metrics.get("rejected"):
        lines.append(
            f"This machine can never hold {show(rejected, 'job')}, so the figures leave them out."
        )
    lines += get_lab(run.scenario.lab).warnings(run)
    return [html.P(line, className="warning") for line in lines]
