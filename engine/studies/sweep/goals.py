"""A goal is a bound on a metric, as in `p95_wait<=2h`."""

import math
import operator
import re
from dataclasses import dataclass
from typing import Any

from ...core.arrays import Floats
from ...core.errors import InputError, unknown
from ...core.lab import Lab, Metric
from ...core.units import show
from ...sharing import as_text
from ...tables import parse_duration, parse_number

RELATIONS = {
    "<=": (operator.le, "at most"),
    ">=": (operator.ge, "at least"),
    "<": (operator.lt, "under"),
    ">": (operator.gt, "over"),
}
_EXAMPLES = {"duration": "90, 15min or 2h", "percent": "80% or 0.8"}


@dataclass(frozen=True)
class Goal:
    metric: str
    relation: str
    limit: float
    about: Metric

    def __str__(self) -> str:
        label, words = self.about.label, RELATIONS[self.relation][1]
        return f"{label[0].lower()}{label[1:]} {words} {show(self.limit, self.about.unit)}"

    @property
    def text(self) -> str:
        """What `parse_goal` reads."""
        amount = (
            f"{self.limit * 100:.12g}%" if self.about.unit == "percent" else as_text(self.limit)
        )
        return f"{self.metric}{self.relation}{amount}"

    def worst(self, values: Floats) -> float:
        """Of a setting's windows. NaN if any has no value."""
        return float(values.max() if "<" in self.relation else values.min())

    def is_met(self, value: float) -> bool:
        return bool(RELATIONS[self.relation][0](value, self.limit))


def split_goal(text: str) -> tuple[str, str, str]:
    """The metric, the relation and the limit, as typed."""
    match = re.fullmatch(
        r"\s*([\w-]+)\s*(<=|>=|<|>)(.*)", text.replace("≤", "<=").replace("≥", ">=")
    )
    if not match:
        raise InputError(
            f"'{text[:80]}' is not a goal. Write a metric, <= or >=, and a limit, as in "
            f"'makespan<=2h'. In a shell, keep the quotes.",
            "goal",
        )
    return match[1].replace("-", "_"), match[2], match[3].strip()


def parse_goal(text: str, lab: Lab[Any]) -> Goal:
    metric, relation, amount = split_goal(text)
    if metric not in lab.metrics:
        raise unknown("metric", metric, lab.metrics, "goal")
    about = lab.metrics[metric]
    limit = _limit(amount, about.unit)
    if not math.isfinite(limit):
        example = _EXAMPLES.get(about.unit, "10 or 2.5")
        raise InputError(
            f"'{amount[:40]}' is not a limit for {metric}. Write one as {example}.", "goal"
        )
    return Goal(metric, relation, limit, about)


def _limit(text: str, unit: str) -> float:
    if unit == "duration":
        return parse_duration(text)
    if unit != "percent":
        return parse_number(text)
    if text.endswith("%"):
        return parse_number(text[:-1]) / 100
    share = parse_number(text)
    return share if share <= 1 else math.nan  # a bare 80 surely does not mean 8,000%
