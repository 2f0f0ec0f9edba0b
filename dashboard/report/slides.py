"""What a report says of each bookmarked moment."""

from collections.abc import Sequence

from ...engine import sharing
from ...engine.core.run import Run
from ...engine.labs import get_lab
from ..moments import Slide


def tiles_of(runs: Sequence[Run]) -> list[tuple[str, str]]:
    """The headline figures of a run, or of two as `first → second`."""
    lab = get_lab(runs[0].scenario.lab)
    tiles = [
        (metric.label, " → ".join(lab.spell(run, name) for run in runs))
        for name, metric in lab.metrics.items()
        if metric.headline and all(name in run.metrics for run in runs)
    ]
    return [*tiles, ("Audit", "✓ passed" if all(run.audit.passed for run in runs) else "✗ failed")]


def provenance(slides: Sequence[Slide], first: int) -> tuple[list[str], list[str]]:
    """The assumptions behind the moments, and each one's commands. They count from `first`."""
    assumed: dict[str, list[int]] = {}
    commands = []
    for number, slide in enumerate(slides, first):
        for run in slide.runs:
            for line in (*run.input.notices, *get_lab(run.scenario.lab).assumptions(run)):
                assumed.setdefault(line, []).append(number)
        lines = [sharing.to_command(run.scenario) for run in slide.runs]
        commands.append("\n".join([f"# Moment {number}", *lines]))

    def about(numbers: list[int]) -> str:
        distinct = list(dict.fromkeys(numbers))
        return f"Moment{'s' * (len(distinct) > 1)} {', '.join(map(str, distinct))}"

    return [f"{about(numbers)}: {line}" for line, numbers in assumed.items()], commands
