"""A plan's figures as someone outside computing would say them, and no finer than they are."""

import math

from ...core.units import count, in_a_sentence, number, show
from ...labs import get_lab
from ..sweep.goals import RELATIONS, Goal
from ..sweep.summary import Estimate, Gap

_SPANS = ((2 * 86400, 86400, "days"), (100 * 60, 3600, "hours"), (60, 60, "min"), (0, 1, "s"))
_NAMES = {
    **dict.fromkeys(("mean_queued", "mean_wait"), "average wait"),
    "p95_wait": "wait of the unluckiest 1 job in 20",
    "utilization": "share of the machine in use",
}


def rough(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def time_unit(seconds: float) -> tuple[int, str]:
    """The seconds in the unit that suits so long a time, and its name."""
    return next((size, name) for least, size, name in _SPANS if abs(seconds) >= least)


def roughly(value: float, unit: str = "duration") -> str:
    if unit != "duration" or not math.isfinite(value):
        return show(rough(value, 3), unit)
    size, name = time_unit(value)
    return f"{number(rough(value / size)) if size > 1 else count(value)} {name}"


def between(low: float, high: float, unit: str = "duration") -> str:
    first, last = roughly(low, unit), roughly(high, unit)
    if first == last:
        return f"about {first}"
    (figure, _, word), (_, _, other) = first.partition(" "), last.partition(" ")
    return f"{figure if word == other else first} to {last}"


def signed(text: str) -> str:
    return text.replace("-", "−") if text[0] in "-−" else f"+{text}"


def whole_percent(share: float) -> str:
    return f"{count(abs(share) * 100)}%"


def change(gap: Gap, unit: str = "duration") -> str:
    """As in `−40%`. A change from next to nothing is given in its own unit."""
    if not abs(gap.share) < 10:
        return signed(roughly(gap.difference.mean, unit))
    return "−+"[gap.share > 0] + whole_percent(gap.share)


def change_range(gap: Gap, unit: str = "duration") -> str:
    least = max(gap.difference.low, -gap.level)  # no figure falls below zero
    ends = (Estimate(1, end, end, end) for end in (least, gap.difference.high))
    return " to ".join(change(Gap(end, gap.level), unit) for end in ends)


def size_of(each: Estimate, unit: str = "duration") -> str:
    """Of a difference that is beyond chance: `10 min (likely 7 to 13 min)`."""
    low, high = sorted((abs(each.low), abs(each.high)))
    size, span = roughly(abs(each.mean), unit), between(low, high, unit)
    return size if span == f"about {size}" else f"{size} (likely {span})"


def name_of(metric: str) -> str:
    label = get_lab("batch").metrics[metric].label
    return _NAMES.get(metric, in_a_sentence(label))


def goal_in_words(goal: Goal) -> str:
    limit = f"{RELATIONS[goal.relation][1]} {show(goal.limit, goal.about.unit)}"
    if goal.metric == "p95_wait" and "<" in goal.relation:
        return f"19 jobs in 20 wait {limit}"
    return f"the {name_of(goal.metric)} is {limit}"


def quoted(name: str) -> str:
    return f"“{name}”"
