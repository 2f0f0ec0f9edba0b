"""The row of figures above the replay, and how each has moved."""

from collections.abc import Mapping

from dash import html

from ...engine.core.lab import Metric
from ...engine.core.run import Run
from ...engine.core.units import show
from ...engine.studies.compare import change_in_words, verdict_on
from ...engine.studies.reporting import (
    AUDIT,
    headline_metrics,
    inapplicable,
    measured,
    ruled_out,
    spelled,
)
from ...engine.traces.trust.verdict import Trust
from .cards import tile
from .controls import data
from .trust import about_audit, trust_tile


def headline(
    run: Run, before: Mapping[str, float] | None = None, since: str = "", trust: Trust | None = None
) -> list[html.Div]:
    """`before` holds the figures to compare with, and `since` says whose they are."""
    was = measured(before or {})
    tiles = [
        _tile(run, name, metric, was.get(name), since)
        for name, metric in headline_metrics(run.scenario.lab, run.metrics, before or {}).items()
        if name in run.metrics.keys() - ruled_out(run)
        and (name not in inapplicable(run) or was.get(name))
    ]
    passed = run.audit.passed
    audit = tile(
        AUDIT,
        "✓ passed" if passed else "✗ failed",
        tone="" if passed else "worse",
        id="audit",
        title=about_audit(run),
    )
    if trust is None:
        return [*tiles, audit]
    return [*tiles, trust_tile(trust), *[audit] * (not passed)]


def _tile(run: Run, name: str, metric: Metric, was: float | None, since: str) -> html.Div:
    value, change, title = measured(run.metrics)[name], [], metric.help
    if was is not None and (words := change_in_words(was, value, metric)):
        against = f"The change is from {show(was, metric.unit)} {since}."
        tone, title = verdict_on(was, value, metric), f"{title} {against}"
        change.append(html.Span(words, className=f"change {tone}", title=against))
    about = {"id": f"metric-{name}", "title": title, **data(value=repr(float(value)))}
    return tile(metric.label, spelled(run, name), *change, **about)
