"""What a report says of each bookmarked moment."""

from collections.abc import Collection, Sequence
from typing import Any

from ...engine import sharing
from ...engine.core.notices import Notice, attributed
from ...engine.core.run import Run
from ...engine.labs import get_lab
from ...engine.studies.reporting import (
    AUDIT,
    AUDIT_PASSED,
    headline_metrics,
    inapplicable,
    notes,
    notices,
    spelled,
)
from ...engine.studies.trust import in_words, labels_of
from ...engine.traces.trust.verdict import LABEL, Trust
from ..moments import Slide


def _headlines(runs: Sequence[Run], trusts: Sequence[Trust | None]) -> dict[str, list[str]]:
    """Each headline figure's label, and its value in each run."""
    metrics = headline_metrics(runs[0].scenario.lab, *(run.metrics for run in runs))
    figures = {
        metric.label: [spelled(run, name) for run in runs]
        for name, metric in metrics.items()
        if all(name in run.metrics for run in runs) and name not in inapplicable(*runs)
    }
    return figures | ({LABEL: labels_of(trusts)} if any(trusts) else {})


def _audited(*runs: Run) -> str:
    return "✓ passed" if all(run.audit.passed for run in runs) else "✗ failed"


def tiles_of(runs: Sequence[Run], trusts: Sequence[Trust | None] = ()) -> list[tuple[str, str]]:
    """The headline figures of a run, or of two as `first → second`."""
    tiles = [(label, " → ".join(values)) for label, values in _headlines(runs, trusts).items()]
    return [*tiles, (AUDIT, _audited(*runs))]


def headlines_of(
    runs: Sequence[Run], labels: Sequence[str], trusts: Sequence[Trust | None]
) -> list[list[str]]:
    """The same for more runs: a header, then a row a run."""
    columns = {"Run": labels, **_headlines(runs, trusts), AUDIT: [*map(_audited, runs)]}
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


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
    return [*notes(run), *assumed, *passed, *filter(None, [run.audit.checked])]


def small_print_of(runs: Sequence[Run], letters: Sequence[str]) -> list[str]:
    """For runs that are compared. What holds for only some of them says which."""
    each = [small_print(run) for run in runs]
    shared = [line for line in each[0] if all(line in lines for lines in each)]
    own = [[Notice(line) for line in lines if line not in shared] for lines in each]
    return [*shared, *(notice.text for notice in attributed(own, letters))]


def provenance(
    slides: Sequence[Slide], first: int, said: Collection[str]
) -> tuple[list[str], list[str]]:
    """What the moments assume beyond `said`, and each one's commands. They count from `first`."""
    assumed: dict[str, list[int]] = {}
    commands = []
    for number, slide in enumerate(slides, first):
        letters = [label[:1] for label in slide.labels]
        for line in (*in_words(slide.trusts, letters), *small_print_of(slide.runs, letters)):
            if line not in said:
                assumed.setdefault(line, []).append(number)
        lines = [sharing.to_command(run.scenario) for run in slide.runs]
        commands.append("\n".join([f"# Moment {number}", *lines]))

    def about(numbers: list[int]) -> str:
        distinct = list(dict.fromkeys(numbers))
        return f"Moment{'s' * (len(distinct) > 1)} {', '.join(map(str, distinct))}"

    return [f"{about(numbers)}: {line}" for line, numbers in assumed.items()], commands
