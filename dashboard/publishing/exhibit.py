"""What a paper's figure and its table both show: quantities, over a grid of settings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...engine import sharing
from ...engine.core.arrays import Floats
from ...engine.core.errors import InputError
from ...engine.core.scenario import Scenario, as_text
from ...engine.core.sources import display_name
from ...engine.core.units import listing
from ...engine.labs import get_lab
from ..figures.points import Scale, with_unit

COLUMN, PAGE_WIDTH, PAGE_HEIGHT = 3.3, 7.0, 9.0  # inches, as in IEEE's and ACM's two columns
LONGEST_SETTING = 80  # letters of an option and its value in a caption


@dataclass(frozen=True)
class Factor:
    """Something that is varied."""

    title: str  # with the unit of the values, if they are bare numbers
    values: Sequence[str]
    positions: Sequence[float] = ()  # on an axis, if the values are amounts
    axis_title: str = ""  # with the unit of the positions
    letters: Sequence[str] = ()  # with which the values begin, and which can stand for them


@dataclass(frozen=True)
class Quantity:
    label: str
    unit: str
    values: Floats  # one a setting; NaN where there is none
    margins: Floats  # half of each interval; NaN where there is none
    signed: bool = False  # a difference

    @classmethod
    def of(
        cls,
        label: str,
        unit: str,
        values: ArrayLike,
        margins: ArrayLike = np.nan,
        signed: bool = False,
    ) -> Self:
        """From a metric's own unit, to one that suits the values."""
        raw = np.array(values, float)
        raw[~np.isfinite(raw)] = np.nan
        scale = Scale.fitting(unit, raw)
        shown = "points" if signed and unit == "percent" else scale.unit
        halves = np.broadcast_to(np.array(margins, float), raw.shape)
        return cls(label, shown, raw / scale.divisor, halves / scale.divisor, signed)

    @property
    def ends(self) -> tuple[Floats, Floats]:
        """Of each interval. Only that of a difference, or of a negative value, runs below zero."""
        floor = np.where(self.signed | (self.values < 0), -np.inf, 0)
        return np.maximum(self.values - self.margins, floor), self.values + self.margins

    @property
    def title(self) -> str:
        return with_unit(self.label, self.unit)


@dataclass(frozen=True)
class Exhibit:
    """The settings are the product of the factors' values. All of its text is plain."""

    factors: Sequence[Factor]
    quantities: Sequence[Quantity]
    subject: str  # the caption's first sentence
    intervals: str  # what they are, as in `95% intervals`; empty if there are none
    method: Sequence[str]  # the caption's other sentences
    remarks: Mapping[str, Sequence[str]] = field(default_factory=dict)  # more columns of the table
    commands: Sequence[str] = ()  # that repeat the work

    def caption(self, marks: str) -> str:
        """`marks` are what shows the intervals, as in `Error bars`."""
        intervals = [f"{marks} give {self.intervals}."] * bool(self.intervals)
        return " ".join([self.subject, *intervals, *self.method])


def without_advice(cautions: Iterable[str]) -> list[str]:
    """Each one's first sentence is the fact. The rest is for the author, not for the reader."""
    return [caution.partition(". ")[0].removesuffix(".") + "." for caution in cautions]


def unit_in(scenarios: Iterable[Scenario], metric: str) -> str:
    units = sorted({get_lab(each.lab).unit_of(each, metric) for each in scenarios})
    if len(units) > 1:
        raise InputError(
            f"These inputs count {metric} in {listing(units)}, which one axis cannot show. "
            "Choose another metric.",
            "metric",
        )
    return units[0]


def held_fixed(scenario: Scenario, varied: Collection[str]) -> str:
    """As in ` on kth (first 5000, load 1.2)`, with no path."""
    settings = sharing.quoted(scenario).settings()
    parts = [
        f"{name.replace('_', ' ')} {scenario.called(name, as_text(value))}"
        for name, value in settings.items()
        if name not in (*varied, "source", "pseudonyms")
    ]
    parts = [part[:LONGEST_SETTING] + "…" * (len(part) > LONGEST_SETTING) for part in parts]
    source = "" if "source" in varied else f" on {display_name(scenario.source)}"
    return source + f" ({', '.join(parts)})" * bool(parts)
