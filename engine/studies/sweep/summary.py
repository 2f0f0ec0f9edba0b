"""Each setting's mean over the windows, and its paired difference from a baseline."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError, unknown
from ...core.scenario import Value
from ..reporting import LONGEST_WAIT, SLOWDOWNS
from .axes import spell
from .plan import Plan, Setting, as_number
from .privacy import concealed
from .sweep import Sweep

CONFIDENCE = 0.95
SLIGHT = 0.02  # a smaller share of a figure is no reason to prefer an option, however certain
BASELINE, SAME, NOISE, ONCE = "baseline", "no difference", "within the noise", "not repeated"
Baseline = tuple[str, Value]  # a varied option, and the value that its others are compared with


@dataclass(frozen=True)
class Estimate:
    """A mean with its Student's t interval, whose ends are NaN for fewer than two values."""

    count: int
    mean: float
    low: float
    high: float


def estimate(values: Floats, confidence: float = CONFIDENCE) -> Estimate:
    values = values[np.isfinite(values)]
    count = len(values)
    mean = float(values.mean()) if count else math.nan
    if count < 2:
        return Estimate(count, mean, math.nan, math.nan)
    from scipy.special import stdtrit  # slow to import, and every command imports this module

    half = float(stdtrit(count - 1, (1 + confidence) / 2) * values.std(ddof=1) / math.sqrt(count))
    return Estimate(count, mean, mean - half, mean + half)


@dataclass(frozen=True)
class Gap:
    """A paired difference, and the figure that it departs from."""

    difference: Estimate
    level: float

    @property
    def beyond_chance(self) -> bool:
        return self.difference.low > 0 or self.difference.high < 0

    @property
    def sign(self) -> int:
        """0 unless the difference is beyond chance, and large enough to matter."""
        mean = self.difference.mean
        return (
            int(np.sign(mean)) * (abs(mean) > SLIGHT * abs(self.level)) if self.beyond_chance else 0
        )

    @property
    def share(self) -> float:
        return self.difference.mean / abs(self.level) if self.level else math.nan


def gap(ours: Floats, theirs: Floats, confidence: float = CONFIDENCE) -> Gap:
    with np.errstate(invalid="ignore"):
        gaps = ours - theirs
    return Gap(estimate(gaps, confidence), estimate(theirs[np.isfinite(gaps)]).mean)


@dataclass(frozen=True)
class Line:
    setting: Setting
    value: Estimate
    against: Setting  # the same setting, with the baseline's value
    difference: Estimate  # over the windows that both finished
    change: float  # the mean difference, as a share of the baseline in those windows
    verdict: str


def choose_baseline(plan: Plan, text: str | None = None) -> Baseline:
    """From `option=value`. By default, the first value of the first option that is not a number."""
    if not text:
        names = [name for name, values in plan.values.items() if len(values) > 1] or [*plan.values]
        rivals = [name for name in names if name != "source" and not plan.is_numeric(name)]
        option = (rivals or [name for name in names if name != "source"] or names)[0]
        return option, plan.values[option][0]
    option, equals, wanted = (part.strip() for part in text.partition("="))
    option = option.replace("-", "_")
    if not equals or option not in plan.values:
        example = "{}={}".format(*map(spell, choose_baseline(plan)))
        raise InputError(
            f"'{text[:80]}' is not a baseline. Name a varied option and one of its values, "
            f"as in {example}.",
            "baseline",
        )
    meant: list[Value] = [wanted]
    with suppress(InputError):
        asked, _ = concealed(plan.base.varied(**{option: wanted}), plan.axes)
        meant.append(getattr(asked, option))
    for value in plan.values[option]:
        number = as_number(value)
        same = number is not None and number == as_number(wanted)
        if same or spell(value) in map(spell, meant):
            return option, value
    raise unknown(f"swept {option}", wanted, map(spell, plan.values[option]), "baseline")


def summarise(sweep: Sweep, metric: str, baseline: Baseline | None = None) -> list[Line]:
    """A line a setting. Its rival differs from it only in the baseline's option."""
    plan = sweep.plan
    option, value = baseline or choose_baseline(plan)
    place = list(plan.values).index(option)
    rows = dict(zip(plan.settings, sweep.values(metric), strict=True))
    better, lines = plan.lab.metrics[metric].better, []
    for setting, own in rows.items():
        against = (*setting[:place], value, *setting[place + 1 :])
        paired = gap(own, rows[against])
        verdict = BASELINE if setting == against else _verdict(paired.difference, better)
        level = estimate(own)
        if level.low < 0 and not (own < 0).any():  # Student's t knows of no floor
            level = replace(level, low=0.0)
        lines.append(Line(setting, level, against, paired.difference, paired.share, verdict))
    return lines


def _verdict(difference: Estimate, better: str | None) -> str:
    if not difference.count:
        return ""
    if difference.mean == 0 and not difference.high > 0:
        return SAME
    if difference.count == 1:
        return ONCE
    if difference.low <= 0 <= difference.high:
        return NOISE
    direction = "lower" if difference.mean < 0 else "higher"
    return direction if better is None else "better" if direction == better else "worse"


def summary_table(sweep: Sweep, metric: str, baseline: Baseline | None = None) -> pd.DataFrame:
    rows: list[dict[str, Any]] = [
        dict(zip(sweep.plan.values, line.setting, strict=True))
        | {"runs": line.value.count, "mean": line.value.mean}
        | {"low": line.value.low, "high": line.value.high, "difference": line.difference.mean}
        | {"difference_low": line.difference.low, "difference_high": line.difference.high}
        | {"change": line.change, "verdict": line.verdict}
        for line in summarise(sweep, metric, baseline)
    ]
    table = pd.DataFrame(rows)
    if metric in SLOWDOWNS:
        table[LONGEST_WAIT] = list(sweep.longest_waits().values())
    return sweep.plan.exported(table)
