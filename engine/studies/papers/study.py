"""What a study declares: its figures, the scenario behind each point, and the paper's claims."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.run import Run
from ...core.scenario import Scenario
from .verdicts import Judgement, Position, Results


@dataclass(frozen=True)
class Measure:
    """A number read from a run, where no metric says it."""

    label: str
    unit: str  # see units.show
    read: Callable[[Run], float]


@dataclass(frozen=True)
class Point:
    series: str
    x: Position
    scenario: Scenario  # what a click opens
    published: float | None = None
    repeats: int = 1  # the value is the mean over that many of the lab's `repeats`
    read: Callable[[Run], float] | None = None  # in place of the figure's measure


@dataclass(frozen=True)
class Figure:
    name: str  # what claims call it
    title: str
    x_label: str
    measure: str | Measure  # text names one of the lab's metrics
    points: Sequence[Point]
    kind: Literal["bars", "lines"] = "bars"
    log_x: bool = False


@dataclass(frozen=True)
class Claim:
    text: str  # what the paper says, in our words
    judge: Callable[[Results], Judgement]


@dataclass(frozen=True)
class Study:
    name: str  # what `schedscope reproduce` takes
    title: str
    summary: str
    sample: str  # the input, unless another is given or one of `logs` is in the library
    figures: Callable[[str], list[Figure]]  # from the input's name
    claims: tuple[Claim, ...]
    logs: tuple[str, ...] = ()  # the archive's logs that the paper used, by their names for `fetch`
    takes_input: bool = True  # false for a worked example, which is its own input
    notes: tuple[str, ...] = ()  # where we had to choose, and where published values come from


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    authors: str
    studies: tuple[Study, ...]
