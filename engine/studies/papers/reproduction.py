"""Running a study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...core.notices import Notice
from ...core.progress import Progress
from ...core.run import Run
from ...core.scenario import Scenario
from ...core.units import show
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
    changes: tuple[Notice, ...] = ()  # what became of the input's rows

    @property
    def verdicts(self) -> list[tuple[str, Judgement]]:
        return [(claim.text, claim.judge(self.results)) for claim in self.study.claims]

    def claims(self) -> list[dict[str, str]]:
        return [
            {"study": self.study.name, "claim": claim}
            | {"verdict": str(judgement.verdict), "evidence": judgement.evidence}
            for claim, judgement in self.verdicts
        ]

    def ours(self, figure: Figure, point: Point) -> float:
        return self.results.value(figure.name, point.series, point.x)

    def opened(self, figure: Figure, point: Point) -> str:
        """A point that is a mean opens only its first run, which has a figure of its own."""
        if point.repeats == 1:
            return ""
        first = self.results.samples(figure.name, point.series, point.x)[0]
        return f"the first of {point.repeats}, which gives {show(first, measure_of(figure).unit)}"

    def points(self) -> list[dict[str, Any]]:
        return [
            {
                "study": self.study.name,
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


def ours_heading(figure: Figure) -> str:
    runs = max(point.repeats for point in figure.points)
    return "Ours" if runs == 1 else f"Ours, mean of {runs} runs"


def reproduce_all(
    studies: Sequence[Study],
    trace: str | None = None,
    progress: Progress | None = None,
    run_of: Callable[[Scenario, Progress], Run] = execute,
) -> list[Reproduction]:
    """Studies share the runs that they have in common."""
    progress = progress or Progress()
    drafts = [_Draft(study, choose_input(study, trace)) for study in studies]
    scenarios = dict.fromkeys(scenario for draft in drafts for scenario in draft.readers)
    for done, scenario in enumerate(scenarios):
        # A run is read as soon as it ends, so that only one is in memory at a time.
        run = run_of(scenario, _part(progress, done, len(scenarios)))
        for draft in drafts:
            draft.read(scenario, run)
    return [draft.finished() for draft in drafts]


class _Draft:
    def __init__(self, study: Study, chosen: Input) -> None:
        self.study, self.input, self.figures = study, chosen, study.figures(chosen.source)
        self.readers: dict[Scenario, list[tuple[Key, int, Callable[[Run], float]]]] = {}
        self.values: dict[Key, list[float]] = {}
        self.violations: list[str] = []
        self.changes: list[Notice] = []
        for figure in self.figures:
            for point in figure.points:
                self._expect(figure, point)

    def _expect(self, figure: Figure, point: Point) -> None:
        key, read = (figure.name, point.series, point.x), point.read or measure_of(figure).read
        if key in self.values:
            raise ValueError(f"The study {self.study.name} declares the point {key} twice.")
        self.values[key] = [0.0] * point.repeats
        repeats = get_lab(point.scenario.lab).repeats(point.scenario, point.repeats)
        for index, scenario in enumerate(repeats):
            self.readers.setdefault(scenario, []).append((key, index, read))

    def read(self, scenario: Scenario, run: Run) -> None:
        if scenario in self.readers:
            self.violations += run.audit.violations
            if self.study.takes_input:
                self.changes = self.changes or run.input.changes()
            for key, index, read in self.readers[scenario]:
                self.values[key][index] = float(read(run))

    def finished(self) -> Reproduction:
        results = Results({key: tuple(samples) for key, samples in self.values.items()})
        found = tuple(self.violations), tuple(self.changes)
        return Reproduction(self.study, self.input, self.figures, results, *found)


def _part(whole: Progress, done: int, total: int) -> Progress:
    text = f"Run {done + 1} of {total}"
    whole.report(done / total, text)
    return Progress(lambda fraction, _: whole.report((done + fraction) / total, text))
