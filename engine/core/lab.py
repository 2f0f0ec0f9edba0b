"""What a lab provides. Everything above the labs works through this and through Run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast

import pandas as pd

from .notices import Notice
from .progress import Progress
from .ranges import ranges_by_job
from .run import Run, Verdict
from .scenario import Scenario
from .sources import Inputs, Sample, Source
from .units import show

S = TypeVar("S", bound=Scenario)


@dataclass(frozen=True)
class Metric:
    """A figure in `Run.metrics`, or a curve in `Run.series`."""

    label: str
    unit: str  # see units.show
    help: str
    better: Literal["lower", "higher"] | None = None
    headline: bool = False
    needs: str = ""  # an option without which a run does not report it
    setback: bool = False  # usually zero; it joins the headline and comparisons when it is not
    unless_as: str = ""  # it is shown only where it differs from this metric
    leads: bool = False  # it answers the lab's question, so it comes first in the headline


class Explanation(str):
    """A sentence about one job, with its cause and the resources that illustrate it."""

    cause: str
    text: str
    resources: tuple[tuple[int, int], ...]  # lo <= r < hi
    caption: str
    reason: str  # the real scheduler's name for it

    def __new__(
        cls,
        cause: str,
        text: str,
        resources: tuple[tuple[int, int], ...] = (),
        caption: str = "",
        reason: str = "",
    ) -> Self:
        self = super().__new__(cls, text)
        self.cause, self.text, self.resources, self.caption = cause, text, resources, caption
        self.reason = reason
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.cause, self.text, self.resources, self.caption, self.reason)


class Lab(ABC, Generic[S]):
    name: ClassVar[str]
    title: ClassVar[str]
    command: ClassVar[str]
    summary: ClassVar[str]
    samples: ClassVar[Mapping[str, Sample]]  # the first is the one the page opens with
    default_source: ClassVar[str | None] = None  # with one, the command needs no SOURCE
    metrics: ClassVar[Mapping[str, Metric]]
    curves: ClassVar[Mapping[str, Metric]]
    scenario_type: type[S]

    def scenario_of(self, run: Run) -> S:
        return cast(S, run.scenario)

    def read(self, values: Mapping[str, Any], build: Callable[[Mapping[str, Any]], S]) -> S:
        """The scenario that `build` makes. A lab may first look up what only its input can say."""
        return build(values)

    def inputs(self, option: str) -> Inputs:
        """What an option that names a file may name."""
        return Inputs(self.samples, self.name)

    def locate(self, scenario: Scenario) -> dict[str, Source]:
        return {
            option: self.inputs(option).locate(name) for option, name in scenario.files().items()
        }

    @abstractmethod
    def simulate(self, scenario: S, progress: Progress) -> Run:
        """Run the engine and time it, leaving out the reading of the input."""

    @abstractmethod
    def audit(self, run: Run) -> list[str]:
        """The rules that the run breaks, judged from its output alone."""

    def verdict(self, run: Run) -> Verdict:
        """The audit. A lab that checks only a sample of something also says how much."""
        return Verdict(tuple(self.audit(run)))

    @abstractmethod
    def explain(self, run: Run, job: int, at: float | None) -> Explanation:
        """Why the job in that row was where it was at a time; with no time, its whole story."""

    @abstractmethod
    def findings(self, run: Run) -> list[str]:
        """The result in plain sentences."""

    @abstractmethod
    def assumptions(self, run: Run) -> list[str]:
        """What the reader should know before trusting the result."""

    def warnings(self, run: Run) -> list[str]:
        """What must be seen beside the figures, such as work that was left undone."""
        return []

    def changes(self, run: Run) -> list[Notice]:
        """The user's edits, and what did not take effect as it was given. `simulate` notes them."""
        return [Notice.from_plain(each) for each in run.facts.get("changes", ())]

    def unused(self, scenario: S) -> list[str]:
        """The options that are set, but that the others leave without effect."""
        return [name for name in scenario.settings() if not scenario.applies(name)]

    def check(self, scenario: S) -> None:
        """Raise InputError if the scenario's input cannot be read, without simulating."""
        self.locate(scenario)

    def carried(self, before: S, after: S) -> list[str]:
        """The options that only inputs of one kind share, if these two are of that kind."""
        return []

    def unfitting(self, before: S, after: S) -> list[str]:
        """The options that were carried over to another input, and cannot stay as they are."""
        return []

    def main_metric(self, scenario: S) -> str:
        """What a sweep plots by default."""
        return next(iter(self.metrics))

    def unit_of(self, scenario: S, metric: str) -> str:
        """What a limit on a metric is typed in."""
        return self.metrics[metric].unit

    def spell(self, run: Run, name: str) -> str:
        """A metric as people read it. A lab whose units depend on the input adds them here."""
        return show(run.metrics[name], self.metrics[name].unit)

    def prepare_findings(self, run: Run, progress: Progress) -> None:
        """Do any slow work that `findings` and `job_table` need, where it can be watched."""

    def job_table(self, run: Run) -> pd.DataFrame:
        """What `--jobs` writes."""
        return run.jobs.assign(nodes=ranges_by_job(run))

    def repeats(self, scenario: S, count: int) -> list[S]:
        """Independent versions of a scenario, over which a sweep pairs its comparisons."""
        return [scenario.replace(seed=scenario.seed + offset) for offset in range(count)]
