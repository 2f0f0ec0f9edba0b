"""The one table of a plan's options, and the chart beside it."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.units import capitalised, number
from ...traces.groups import GROUPINGS
from ..brief import Bars, Cell, Chart, Section, Table, Tone
from ..reporting import LONGEST_WAIT, SLOWDOWNS
from ..sweep.summary import estimate, gap
from .candidates import Candidate
from .decision import meeting
from .horizon import spread
from .phrases import (
    between,
    change,
    change_range,
    goal_in_words,
    rough,
    roughly,
    signed,
    time_unit,
)
from .reading import Reading
from .who import label_of, main_groups

NARROW = 0.1  # a range within this share of a figure shows that it stays about the same


def options(r: Reading) -> Section:
    column, names = main_groups(r.results)
    candidates, goal, horizons = r.study.candidates, r.study.goal, r.study.horizons()
    rows = range(len(candidates))
    columns = {Cell("Option"): [Cell(each.name, _what(each)) for each in candidates]}
    if any(each.price for each in candidates):
        prices = (r.money(each.price) if each.price else "–" for each in candidates)
        columns[Cell("To buy")] = list(map(Cell, prices))
    columns[Cell("To run", "a year")] = [_running(r, row) for row in rows]
    columns[Cell(capitalised(r.measure), "all jobs")] = [
        _cell(r.values, row, r.unit, r.worse) for row in rows
    ]
    if r.study.plan.measure in SLOWDOWNS:
        longest = r.results.values(LONGEST_WAIT)
        columns[Cell("Longest wait")] = [_cell(longest, row, "duration", 1) for row in rows]
    for name in names:
        waits = r.results.queued(column, name)
        header = Cell(label_of(column, name), GROUPINGS[column].noun)
        columns[header] = [_cell(waits, row, "duration", 1) for row in rows]
    if goal and horizons:
        columns[Cell("Goal is missed")] = [_horizon(r, years) for years in horizons]
    elif goal:
        met = (f"{times} of {r.results.workloads}" for times in meeting(goal, r.results))
        columns[Cell("Goal is met")] = [Cell(each, "trials") for each in met]
    body = [
        (cells[0], *[Cell("–")] * (len(cells) - 1)) if r.results.error(row) else cells
        for row, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    caption = f"Each {GROUPINGS[column].noun}'s column is its average wait. " if names else ""
    caption += "A partition is a part of the cluster with its own queue. " * (column == "partition")
    caption += (
        f"Under each figure is the range in which its change from {r.name(0)} very likely lies "
        "(95%). “Same” means no clear change, and at most 10%. “Unclear” may go either way."
    )
    if goal:
        caption += f" The goal is that {goal_in_words(goal)}."
    table = Table(tuple(columns), tuple(body), caption, r.chosen)
    return Section("The options", (), table, _chart(r) if r.rows else None)


def _what(candidate: Candidate) -> str:
    """Nothing, where its name says it all."""
    name, what = candidate.name.lower(), candidate.what.lower()
    return "" if what in (name, f"buy {name}") else candidate.what


def _cell(values: Floats, row: int, unit: str, worse: int) -> Cell:
    own, effect = estimate(values[row]), gap(values[row], values[0])
    if not own.count:
        return Cell("–")
    text = roughly(own.mean, unit)
    if not row:
        return Cell(text, between(max(0, own.low), own.high, unit) if own.count > 1 else "")
    if math.isnan(effect.difference.low) or not (effect.difference.low or effect.difference.high):
        return Cell(text, "same" * (effect.difference.count > 1))
    if not effect.sign:
        widest = max(-effect.difference.low, effect.difference.high)
        same = widest <= NARROW * abs(effect.level)
        return Cell(text, "same" if same else f"unclear: {change_range(effect, unit)}")
    tone: Tone = "worse" if effect.sign == worse else "better"
    return Cell(f"{text} ({change(effect, unit)})", change_range(effect, unit), tone)


def _running(r: Reading, row: int) -> Cell:
    money, carbon = r.yearly("running", row), r.yearly("carbon", row)
    if not row:
        return Cell(r.money(rough(money.level)), f"{number(rough(carbon.level / 1000))} t CO₂")
    if not money.sign:
        return Cell("same")
    tonnes = signed(number(rough(carbon.difference.mean / 1000)))
    return Cell(signed(r.money(rough(money.difference.mean))), f"{tonnes} t CO₂")


def life(years: float) -> str:
    return "1 year" if years == 1 else f"{number(years)} years"


def after(years: float, lifetime: float) -> str:
    """As in `in 15 months`."""
    if math.isinf(years):
        return f"after {life(lifetime)}"
    if not years:
        return "now"
    return f"in {years * 12:.0f} months" if years < 2 else f"in {number(years)} years"


def _horizon(r: Reading, years: list[float]) -> Cell:
    first, middle, last = (after(each, r.study.plan.costs.lifetime) for each in spread(years))
    span = "in all but a few trials" if first == last else f"{first} to {last}".replace("in ", "")
    return Cell(capitalised(middle), span)


def _chart(r: Reading) -> Chart:
    rows = [0, *r.rows]
    size, unit = (0.01, "percent") if r.unit == "percent" else (1.0, "")
    if r.unit == "duration":
        size, unit = time_unit(max(60, r.values[rows].mean(axis=1).max()))
    level = r.values[0].mean()
    # The ranges are those of the changes, so two bars can be judged by whether those overlap.
    gaps = [r.effect(row).difference for row in rows]
    figures = (level + np.array([(each.mean, each.low, each.high) for each in gaps])).clip(0)
    figures[0, 1:] = math.nan
    bars = Bars(capitalised(r.measure), *map(tuple, (figures.T / size).tolist()))
    names = tuple(r.study.candidates[row].name for row in rows)
    chosen = None if r.chosen is None else rows.index(r.chosen)
    title = f"{bars.name}, with its likely range"
    return Chart(title, unit.replace("min", "minutes"), names, (bars,), chosen)
