"""A user's series: one amount for each of a run of even steps."""

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.sources import Source
from ..core.units import count, number, plural
from ..tables import Table, read_content, read_table, unless_workflow
from ..tables.options import blaming_options_of
from . import columns
from .hurst import SHORTEST
from .inflow import HOUR, Inflow
from .inflow_options import MOST_STEPS
from .measures import MEASURES, measure_in
from .scenario import LARGEST, BufferScenario


def read_series(source: Source, scenario: BufferScenario, progress: Progress) -> Inflow:
    with blaming_options_of(scenario):
        return _read(source, scenario, progress)


def _read(source: Source, scenario: BufferScenario, progress: Progress) -> Inflow:
    assert source.path is not None
    content = unless_workflow(read_content(source.path, source.name))
    if content.kind in ("json", "xml"):
        raise InputError(
            f"'{source.name}' is {content.kind.upper()}, but a series is a table with a row for "
            "each step. Export it as CSV."
        )
    known = (*columns.KNOWN, *filter(None, [scenario.column]))
    table = read_table(content, known, progress=progress)
    table.decimal = scenario.decimal
    _require_length(source.name, len(table))

    column = columns.chosen_column(table, scenario.column) if scenario.column else None
    clock = columns.time_column(table, column)
    column = column or columns.value_column(table, clock)
    if clock:
        columns.drop_total(table, clock)
        timing = columns.timing_by_clock(table, clock, scenario.date_order)
    else:
        timing = columns.timing_by_line(table, content)
    measure = MEASURES[scenario.unit] if scenario.unit else measure_in(column)
    row_seconds = scenario.step or timing.seconds or HOUR
    if not scenario.step and not timing.seconds:
        table.note("The file does not say how long a step is, so each row was taken as one hour.")

    values = _combined(_filled(table, column, timing, scenario), table, scenario)
    _require_length(source.name, len(values))
    _require_variety(table, column, values)
    history = scenario.history or 0
    if not values[history:].any():
        raise InputError(
            f"A history of {plural(history, 'step')} leaves no inflow of the {count(len(values))} "
            f"steps in '{source.name}' to simulate. Shorten it.",
            "history",
        )
    values = values * measure.per_step(row_seconds)
    named = {"inflow": column} | ({"time": clock} if clock else {})
    kind = "xlsx" if content.kind == "xlsx" else "table"
    intake = table.intake(format=kind, columns=named, selected=len(values) - history)
    step = row_seconds * scenario.combine
    return Inflow(values, history, step, measure, float(values.mean()), intake)


def _filled(table: Table, column: str, timing: columns.Timing, scenario: BufferScenario) -> Floats:
    """A value for every step. A gap is never filled from later values: forecasts would see them."""
    steps = int(timing.slots[-1]) + 1
    if steps > 2 * len(table):
        widest = table.lines[timing.order[np.diff(timing.slots).argmax() + 1]]
        raise InputError(
            f"'{table.name}' has gaps in more than half of its steps, the longest just before "
            f"line {widest}. Check the time there, or keep one unbroken period."
        )
    values = np.full(steps, np.nan)
    values[timing.slots] = table.numbers(column)[timing.order]
    lines = table.lines[timing.order][np.searchsorted(timing.slots, np.arange(steps))]
    absent = ~np.isin(np.arange(steps), timing.slots)
    if scenario.cumulative:
        values, lines, absent = np.diff(values), lines[1:], absent[1:]
        table.note("The running total was turned into its increases, so it has one step fewer.")

    gaps = ~(values >= 0)
    if not gaps.any():
        return values
    if scenario.gaps == "refuse":
        first = int(gaps.argmax())
        fault = f"line {lines[first]} has no value"
        if absent[first]:
            fault = f"a row is missing or empty before line {lines[first]}"
        elif values[first] < 0:
            fault = f"line {lines[first]} gives a negative inflow, {number(values[first])}"
        raise InputError(
            f"'{table.name}' has gaps in {count(gaps.sum())} of its {count(len(values))} steps: "
            f"{fault}. Correct the file, or set gaps to 'previous' or 'zero'.",
            "gaps",
        )
    values[gaps] = 0.0
    if scenario.gaps == "previous":
        values = values[np.maximum.accumulate(np.where(gaps, 0, np.arange(len(values))))]
    how = "the previous value" if scenario.gaps == "previous" else "zero"
    table.adjusted[f"gap filled with {how}"] = lines[gaps].tolist()
    return values


def _combined(values: Floats, table: Table, scenario: BufferScenario) -> Floats:
    steps, spare = divmod(len(values), scenario.combine)
    if steps > MOST_STEPS:
        raise InputError(
            f"'{table.name}' has {count(steps)} steps, and the limit is {count(MOST_STEPS)}. "
            f"Combine at least {-(-len(values) // MOST_STEPS)} rows into each step.",
            "combine",
        )
    if spare:
        table.note(f"The last {plural(spare, 'row')} did not make a whole step and went unused.")
    combined: Floats = values[: len(values) - spare].reshape(steps, scenario.combine).sum(axis=1)
    return combined


def _require_length(name: str, steps: int) -> None:
    if steps < SHORTEST:
        raise InputError(
            f"'{name}' is too short: it has {plural(steps, 'step')}, and estimating H needs at "
            f"least {SHORTEST}. Use a longer period or shorter steps. An observing plan may have "
            "any length, and has the columns name, start, duration, rate and work."
        )


def _require_variety(table: Table, column: str, values: Floats) -> None:
    if np.ptp(values) <= 1e-9 * values.max():
        raise InputError(
            f"The series in '{table.name}' is constant: every step of '{column}' is "
            f"{number(values[0])}, so it has no Hurst exponent and nothing to forecast. Check "
            "that it is the right column.",
            "column",
        )
    if not 1 / LARGEST < values.max() < LARGEST:
        raise InputError(
            f"The values of '{column}' in '{table.name}' reach {values.max():g}, which is out of "
            "range. Check them, or write them in another unit."
        )
    if (np.diff(values) >= 0).all():
        table.note(
            f"'{column}' never falls, so it may be a running total. If it is, turn on "
            "'cumulative': any running total has H near 1."
        )
