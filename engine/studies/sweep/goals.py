"""A goal is a bound on a metric, as in `p95_wait<=2h`."""

import operator
import re
from dataclasses import dataclass, replace

from ...core.arrays import Floats
from ...core.errors import InputError, unknown
from ...core.lab import Metric
from ...core.quantities import figure_and_word, is_whole, read, spell
from ...core.scenario import Scenario, as_text
from ...core.units import in_a_sentence
from ...labs import get_lab

RELATIONS = {
    "<=": (operator.le, "at most"),
    ">=": (operator.ge, "at least"),
    "<": (operator.lt, "under"),
    ">": (operator.gt, "over"),
}


@dataclass(frozen=True)
class Goal:
    metric: str
    relation: str
    limit: float
    about: Metric

    def __str__(self) -> str:
        label, words = in_a_sentence(self.about.label), RELATIONS[self.relation][1]
        return f"{label} {words} {spell(self.limit, self.about.unit)}"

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


def parse_goal(text: str, base: Scenario) -> Goal:
    lab = get_lab(base.lab)
    metric, relation, amount = split_goal(text)
    if metric not in lab.metrics:
        raise unknown("metric", metric, lab.metrics, "goal")
    about = replace(lab.metrics[metric], unit=lab.unit_of(base, metric))
    # A count's limit need not be whole.
    unit = "number" if is_whole(about.unit) and not figure_and_word(amount)[1] else about.unit
    limit = read(amount, unit, f"The limit for {metric}", option="goal")
    if about.unit == "percent" and limit > 1 and not figure_and_word(amount)[1]:
        raise InputError(
            f"The limit for {metric} cannot be '{amount[:40]}': that would be "
            f"{spell(limit, 'percent')}. Write {amount[:40]}% if you mean so.",
            "goal",
        )
    return Goal(metric, relation, limit, about)
