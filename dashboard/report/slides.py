"""What a report says of each bookmarked moment."""

from collections.abc import Sequence
from typing import Any

from ...engine import sharing
from ...engine.core.run import Run
from ...engine.labs import get_lab
from ...engine.studies.reporting import AUDIT, AUDIT_PASSED, headline_metrics, notices, spelled
from ...engine.studies.trust import in_words, labels_of
from ...engine.traces.trust.verdict import LABEL, Trust
from ..moments import Slide


def tiles_of(runs: Sequence[Run], trusts: Sequence[Trust | None] = ()) -> list[tuple[str, str]]:
    """The headline figures of a run, or of two as `first → second`."""
    metrics = headline_metrics(runs[0].scenario.lab, *(run.metrics for run in runs))
    tiles = [
        (metric.label, " → ".join(spelled(run, name) for run in runs))
        for name, metric in metrics.items()
        if all(name in run.metrics for run in runs)
    ]
    if any(trusts):
        tiles.append((LABEL, " → ".join(labels_of(trusts))))
    return [*tiles, (AUDIT, "✓ passed" if all(run.audit.passed for run in runs) else "✗ failed")]


def heading_of(
    runs: Sequence[Run], labels: Sequence[str], trusts: Sequence[Trust | None]
) -> dict[str, Any]:
    """What stands above a moment's replay. Each of two labels begins with its run's letter."""
    letters = [label[:1] for label in labels]
    told = [notice.without_undo().plain() for notice in notices(runs, letters)]
    return {"labels": labels, "tiles": tiles_of(runs, trusts), "notices": told}


def small_print(run: Run) -> list[str]:
    """What a report's reader should know of a run's input, its model and its audit."""
    assumed = get_lab(run.scenario.lab).assumptions(run)
    passed = [f"The audit passed: {AUDIT_PASSED}"] * run.audit.passed
    return [*run.input.notices, *assumed, *passed, *filter(None, [run.audit.checked])]


def provenance(slides: Sequence[Slide], first: int) -> tuple[list[str], list[str]]:
    """The assumptions behind the moments, and each one's commands. They count from `first`."""
    assumed: dict[str, list[int]] = {}
    commands = []
    for number, slide in enumerate(slides, first):
        trusted = in_words(slide.trusts, [label[:1] for label in slide.labels])
        for line in (*trusted, *(line for run in slide.runs for line in small_print(run))):
            assumed.setdefault(line, []).append(number)
        lines = [sharing.to_command(run.scenario) for run in slide.runs]
        commands.append("\n".join([f"# Moment {number}", *lines]))

    def about(numbers: list[int]) -> str:
        distinct = list(dict.fromkeys(numbers))
        return f"Moment{'s' * (len(distinct) > 1)} {', '.join(map(str, distinct))}"

    return [f"{about(numbers)}: {line}" for line, numbers in assumed.items()], commands
