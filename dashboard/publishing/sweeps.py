"""A sweep as a paper shows it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...engine.batch.scenario import BatchScenario
from ...engine.buffer.lab import measure_of
from ...engine.buffer.scenario import AMOUNTS, BufferScenario
from ...engine.core.amounts import SIZES, converted, handiest
from ...engine.core.errors import InputError
from ...engine.core.quantities import TIMES
from ...engine.core.units import in_a_sentence, listing, plural
from ...engine.studies.reporting import LONGEST_WAIT, SLOWDOWNS
from ...engine.studies.sweep.findings import cautions, renamings
from ...engine.studies.sweep.plan import Plan
from ...engine.studies.sweep.repeat import sweep_command
from ...engine.studies.sweep.summary import BASELINE, CONFIDENCE, Baseline, Estimate, summarise
from ...engine.studies.sweep.sweep import Sweep
from ...engine.traces.load import load_whole
from ..figures.points import Scale, with_unit
from .exhibit import Exhibit, Factor, Quantity, held_fixed, unit_in, without_advice

# What a number with no unit counts in.
_BARE = {"duration": "s", "clock": "s", "minutes": "min", "percent": "%"}
_BARE |= dict.fromkeys(("count", "number", "id"), "")
_REPEATS = {"window": "consecutive time window", "workload": "resampled workload", "seed": "seed"}


def sweep_exhibit(sweep: Sweep, metric: str, baseline: Baseline) -> Exhibit:
    """The summary's means, and where runs were repeated, its paired differences."""
    plan, lines = sweep.plan, summarise(sweep, metric, baseline)
    label, noun = plan.lab.metrics[metric].label, plan.repeat_noun
    counts = [line.value.count for line in lines]
    if not any(counts):
        raise InputError(
            f"No finished run of this sweep measured {metric}. Choose another metric, or finish "
            "the sweep.",
            "metric",
        )
    unit, repeated = unit_in(plan.whole.values(), metric), max(counts) > 1

    def quantity(name: str, estimates: Sequence[Estimate], signed: bool = False) -> Quantity:
        means, margins = zip(*((e.mean, e.high - e.mean) for e in estimates), strict=True)
        return Quantity.of(name, unit, means, margins, signed)

    quantities, remarks = [quantity(label, [line.value for line in lines])], {}
    method = [] if repeated else ["Each setting ran once, so there are no intervals."]
    if any(line.value.low == 0 < line.value.mean for line in lines):
        method.append("Where a mean’s interval would run below zero, it ends at zero.")
    if any(line.verdict != BASELINE and line.difference.count > 1 for line in lines):
        option, rival = plan.base.options()[baseline[0]], plan.show(*baseline)
        rival = rival if option.choices else f"{in_a_sentence(option.label)} {rival}"
        gaps = [
            replace(line.difference, high=math.nan) if line.verdict == BASELINE else line.difference
            for line in lines
        ]
        quantities.append(quantity(f"Difference from {rival}", gaps, signed=True))
        rest = ", with the other options equal" * (len(plan.values) > 1)
        method.append(f"Differences are paired {noun} by {noun}{rest}.")
    if metric in SLOWDOWNS:
        longest = list(sweep.longest_waits().values())
        quantities.append(Quantity.of(plan.lab.metrics[LONGEST_WAIT].label, "duration", longest))
        method += [f"The longest wait is the greatest in any {noun}."] * repeated
    if failed := len(sweep.failures):
        method.append(f"Failed runs count in nothing: {failed:,} of {len(plan.cells):,}.")
    over = plural(plan.windows, _REPEATS[noun])
    if set(counts) != {plan.windows} and plan.windows > 1:
        over = f"up to {over}"
        remarks[f"{noun.capitalize()}s"] = [*map(str, counts)]
    by = listing([in_a_sentence(plan.axis_title(option)) for option in plan.values])
    return Exhibit(
        [_factor(plan, option) for option in plan.values],
        quantities,
        f"{label} by {by}{held_fixed(plan.quotable, plan.values)}"
        + f", as the mean of {over}" * (plan.windows > 1)
        + ".",
        f"{CONFIDENCE:.0%} confidence intervals (Student’s t), each taken alone" * repeated,
        [*method, *renamings(plan), *without_advice(cautions(sweep))],
        remarks,
        [sweep_command(plan, metric, baseline)],
    )


def _factor(plan: Plan, option: str) -> Factor:
    values, place = plan.values[option], list(plan.values).index(option)
    title, names = plan.axis_title(option), [plan.show(option, value) for value in values]
    sizes = {setting[place]: each.magnitude(option) for setting, each in plan.whole.items()}
    amounts = [size for value in values if (size := sizes.get(value))]
    numbers, units = list(plan.numbers(option).values()), {unit for unit, _ in amounts}
    if option == "machine" and numbers:
        title = with_unit(title, _counted_in(plan))
    if not (plan.base.unit_of(option) and len(units) == 1 and len(set(amounts)) == len(values)):
        return Factor(title, names, numbers if len(set(numbers)) == len(values) else (), title)
    unit, positions = units.pop(), [size for _, size in amounts]
    if isinstance(plan.base, BufferScenario) and option in AMOUNTS and unit in SIZES:
        unit = measure_of(plan.base).unit_of(option)  # bare numbers count in the series' unit
    if (unit := unit.removeprefix("in ")) in SIZES:
        handy = handiest(max(positions), unit)[1]
        scale = Scale(converted(1, handy, unit), handy)
    else:
        scale = Scale.fitting("duration" if unit in TIMES else unit, positions)
    if numbers and unit == "percent":
        names = [f"{100 * share:.9g}" for share in positions]
    return Factor(
        with_unit(title, _BARE.get(unit, unit)) if numbers else title,
        names,
        () if unit == "id" else [position / scale.divisor for position in positions],
        with_unit(title, scale.unit),
    )


def _counted_in(plan: Plan) -> str:
    """What a machine's size counts, which its log decides."""
    nouns = {
        "cabinets" if each.cabinet > 1 else f"{each.size_noun(load_whole(each))}s"
        for each in plan.whole.values()
        if isinstance(each, BatchScenario)
    }
    return " or ".join(sorted(nouns))
