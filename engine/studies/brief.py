"""A brief: the answer to a planning question, in words for someone outside computing.

It holds only text and figures, in the order in which they are read. The page, the printed brief,
the slides and the terminal all show this one thing.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..core.scenario import Scenario

Tone = Literal["", "better", "worse"]


class Cell(NamedTuple):
    text: str
    detail: str = ""  # smaller, under it: a range, or what an option is
    tone: Tone = ""  # the text says it too


@dataclass(frozen=True)
class Table:
    header: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: str = ""  # how to read it
    chosen: int | None = None  # the row that is recommended


class Bars(NamedTuple):
    """A value for each category of a chart, with the ends of its range. Any may be NaN."""

    name: str
    values: tuple[float, ...]
    lows: tuple[float, ...]
    highs: tuple[float, ...]


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str  # of its values, in words, such as `minutes`
    categories: tuple[str, ...]
    series: tuple[Bars, ...]
    chosen: int | None = None  # the category that is recommended
    decimals: int | None = None  # by default, enough for two digits of the longest bar


@dataclass(frozen=True)
class Section:
    title: str
    sentences: tuple[str, ...] = ()
    table: Table | None = None
    chart: Chart | None = None


@dataclass(frozen=True)
class Brief:
    question: str
    basis: str  # one sentence on what the answer comes from
    recommends: bool  # if not, the headline says why none is given
    headline: str
    reasons: tuple[str, ...]
    would_change: tuple[str, ...]
    sections: tuple[Section, ...]  # the options first
    assumptions: tuple[str, ...]  # the small print
    replays: tuple[Scenario, ...]  # the two runs that are most worth watching side by side
    provisional: str = ""  # while runs are missing: how many are done

    def words(self) -> dict[str, Any]:
        """Its sentences, for JSON."""
        return {
            **{name: value for name, value in vars(self).items() if isinstance(value, str)},
            **{"reasons": self.reasons, "would_change": self.would_change},
            "findings": [line for section in self.sections for line in section.sentences],
            "assumptions": self.assumptions,
        }
