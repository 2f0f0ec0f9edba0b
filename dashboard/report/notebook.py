"""What a notebook's cell shows. It is saved with the notebook, so no log may make it large."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...engine import sharing
from ...engine.core.run import Run
from ...engine.core.units import duration, plural, show
from ...engine.labs import get_lab
from ...engine.studies import compare
from ...engine.studies.history import tables
from ...engine.studies.history import words as history_words
from ...engine.studies.history.history import History
from ...engine.studies.reporting import MOST_FINDINGS, notices
from ...engine.studies.sweep import findings as words
from ...engine.studies.sweep.summary import Baseline
from ...engine.studies.sweep.sweep import Sweep
from ...engine.traces.trust.verdict import Trust
from ..figures.theme import COLOURS
from ..figures.timeline import overview, time_span
from .slides import headlines_of
from .standalone import TEMPLATES

MOST_ROWS, MOST_CURVES, POINTS = 30, 3, 160


@dataclass(frozen=True)
class Spark:
    """A small curve for each run, as an SVG path in a box 100 high."""

    label: str
    lines: list[str]


def runs_cell(runs: Sequence[Run], trusts: Sequence[Trust | None], findings: Sequence[str]) -> str:
    """Of one run, or of several that are compared."""
    lab, alone = get_lab(runs[0].scenario.lab), len(runs) == 1
    labels = [""] if alone else compare.labels(runs)
    table = [row[alone:] for row in headlines_of(runs, labels, trusts)]
    end = max(time_span(run)[1] for run in runs)
    drawn = [
        n
        for n in lab.curves
        if all(n in r.series for r in runs) and any(r.series[n].any() for r in runs)
    ]
    told = notices(runs, [label[:1] for label in labels])
    return _cell(
        sharing.title_of(runs[0].scenario) if alone else f"{lab.title}: {len(runs)} runs compared",
        table,
        [notice.in_a_line() for notice in told],
        findings,
        ".replay() shows the whole report here, with its replay; .report(path) saves it.",
        sparks=[_spark(runs, name, end) for name in drawn[:MOST_CURVES]],
        span=duration(end),
        letters=[label[:1] for label in labels],
    )


def sweep_cell(sweep: Sweep, metric: str, baseline: Baseline) -> str:
    header, rows = words.summary_rows(sweep, metric, baseline)
    cut = f"The first {MOST_ROWS} of {len(rows):,} settings. " * (len(rows) > MOST_ROWS)
    return _cell(
        f"{sharing.title_of(sweep.plan.base)}, {plural(len(sweep.outcomes), 'run')}",
        [header, *rows[:MOST_ROWS]],
        [*words.cautions(sweep), *words.failure_lines(sweep)],
        words.findings(sweep, metric, baseline),
        f"{cut}.summary() has a row a setting, and .table a row a run.",
    )


def history_cell(history: History) -> str:
    header, rows = tables.group_rows(history, history.by, ".groups")
    return _cell(
        f"{history_words.title(history)}. {history_words.subtitle(history)}",
        [header, *rows],
        [notice.in_a_line() for notice in history_words.notices(history)],
        history_words.findings(history),
        ".figures() has its figures; .report(path) saves the whole report.",
    )


def _spark(runs: Sequence[Run], name: str, end: float) -> Spark:
    curve = get_lab(runs[0].scenario.lab).curves[name]
    steps = [
        overview(run.series["time"].to_numpy(), run.series[name].fillna(0).to_numpy(float), POINTS)
        for run in runs
    ]
    top = max(values.max(initial=0) for _, values in steps) or 1
    lines = []
    for times, values in steps:
        x, y = np.rint(times / end * 600), np.rint(100 - values / top * 100)
        lines.append(
            "".join(
                f"{'H' if n else 'M'}{a:.0f}{'V' if n else ' '}{b:.0f}"
                for n, (a, b) in enumerate(zip(x, y, strict=True))
            )
        )
    return Spark(f"{curve.label}, 0 to {show(top, curve.unit)}", lines)


def _cell(
    title: str,
    table: Sequence[Sequence[str]],
    told: Sequence[str],
    findings: Sequence[str],
    more: str,
    **drawing: object,
) -> str:
    return TEMPLATES.get_template("notebook.html").render(
        title=title,
        table=table,
        notices=told,
        findings=findings,
        more=more,
        most=MOST_FINDINGS,
        colours=COLOURS,
        **drawing,
    )
