"""Questions that take a number: its value, and how near a typed answer must come."""

import math
from dataclasses import dataclass

from ..core import quantities
from ..core.errors import InputError
from ..core.stored import located
from ..core.units import percent, show
from .formulas import Formulas, split_unit

USUAL_TOLERANCE = 0.01


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    within: float  # in the same unit
    tolerance: str  # in words that do not give the value away; empty if it must be exact
    spelled: str

    def accepts(self, typed: str) -> bool:
        """Raises InputError if it cannot be read."""
        return _near(quantities.read(typed, self.unit, "The answer"), self.value, self.within)


def _near(one: float, other: float, within: float) -> bool:
    return abs(one - other) <= within + 1e-9 * max(1, abs(other))


def work_out(number: str, tolerance: str | None, formulas: Formulas) -> Figure:
    """`number` is a formula with its unit. A tolerance in % is a share of the value."""
    formula, unit = split_unit(number)
    if not formulas.evidence(formula):
        raise InputError(f"'{formula}' asks nothing of a run. Make it name a result.")
    value, unit = formulas.number(formula), unit or _unit_of(formula, formulas)
    if unit == "memory":
        raise InputError("Memory cannot be typed as an answer. Ask for a plain number of GB.")
    if quantities.is_whole(unit) and not math.isclose(value, round(value), abs_tol=1e-9):
        raise InputError(f"'{formula}' is {value:g}, which is not whole. Use the unit number.")
    with located("tolerance"):
        within, words = _tolerance(tolerance, value, unit)
    # The answer that is printed must count as right when it is typed back in.
    spelled = show(value, unit)
    printed = quantities.read_if_able(spelled, unit)
    if printed is None or not _near(printed, value, within):
        spelled = quantities.spell(float(f"{value:.10g}"), unit)
    return Figure(value, unit, within, words, spelled)


def _unit_of(formula: str, formulas: Formulas) -> str:
    run, _, name = formula.strip().partition(".")
    metric = formulas.results(run).lab.metrics.get(name) if run.isidentifier() else None
    return metric.unit if metric and metric.unit in ("duration", "percent") else "number"


def _tolerance(text: str | None, value: float, unit: str) -> tuple[float, str]:
    if text is None and quantities.is_whole(unit):
        return 0.0, ""
    if text is None or text.endswith("%"):
        limits = quantities.Range(0, 1, below=True)
        share = quantities.read(text, "percent", "It", limits) if text else USUAL_TOLERANCE
        return abs(value) * share, f"{percent(share)} of the answer" * bool(share)
    if unit == "percent":
        points = quantities.read(text, "points", "It", quantities.Range(0))
        return points / 100, f"{points:g} points" * bool(points)
    within = quantities.read(text, unit, "It", quantities.Range(0))
    return within, quantities.spell(within, unit) * bool(within)
