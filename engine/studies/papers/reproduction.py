"""Running a study."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...core.progress import Progress
from ...core.run import Run
from ...core.scenario import Scenario
from ...labs import execute, get_lab
from .inputs import Input, choose_input
from .study import Figure, Measure, Point, Study
from .verdicts import Judgement, Position, Results

Key = tuple[str, str, Position]


@dataclass(frozen=True)
class Reproduction:
    study: Study
    input: Input
    figures: list[Figure]
    results: Results
    violations: tuple[str, ...]  # what the audits of its runs found

    @property
    def verdicts(self) -> list[tuple[str, Judgement]]:
        return [(claim.text, claim.judge(self.results)) for claim in self.study.claims]

    def ours(self, figure: Figure, point: Point) -> float:
        return self.results.value(figure.name, point.series, point.x)

    def points(self) -> list[dict[str, Any]]:
        return [
            {
                "figure": figure.name,
                "series": point.series,
                "x": point.x,
                "measure": measure_of(figure).label,
                "published": point.published,
                "ours": self.ours(figure, point),
                "scenario": {"lab": point.scenario.lab, **point.scenario.settings()},
            }
            for figure in self.figures
            for point in figure.points
        ]

    def table(self) -> pd.DataFrame:
        """A row a point."""
        return pd.DataFrame(self.points()).drop(columns="scenario")


def measure_of(figure: Figure) -> Measure:
    if isinstance(name := figure.measure, Measure):
        return name
    metric = get_lab(figure.points[0].scenario.lab).metrics[name]
    return Measure(metric.label, metric.unit, lambda run: run.metrics[name])


def reproduce(
    study: Study, trace: str | None = None, progress: Progress | None = None
) -> Reproduction:
    progress, chosen = progress or Progress(), choose_input(study, trace)
    figures = study.figures(chosen.source)

    # A run is read as soon as it ends, so that only one is in memory at a time.
    readers: dict[Scenario, list[tuple[Key, int, Callable[[Run], float]]]] = {}
    values: dict[Key, list[float]] = {}
    for figure in figures:
        for point in figure.points:
            key, read = (figure.name, point.series, point.x), point.read or measure_of(figure).read
            if key in values:
                raise ValueError(f"The study {study.name} declares the point {key} twice.")
            values[key] = [0.0] * point.repeats
            repeats = get_lab(point.scenario.lab).repeats(point.scenario, point.repeats)
            for index, scenario in enumerate(repeats):
                readers.setdefault(scenario, []).append((key, index, read))

    violations: list[str] = []
    for done, (scenario, wanted) in enumerate(readers.items()):
        run = execute(scenario, _part(progress, done, len(readers)))
        violations += run.audit.violations
        for key, index, read in wanted:
            values[key][index] = float(read(run))
    results = Results({key: tuple(samples) for key, samples in values.items()})
    return Reproduction(study, chosen, figures, results, tuple(violations))


def _part(whole: Progress, done: int, total: int) -> Progress:
    text = f"Run {done + 1} of {total}"
    whole.report(done / total, text)
    return Progress(lambda fraction, _: whole.report((done + fraction) / total, text))
