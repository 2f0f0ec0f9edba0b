"""Which column of a table holds the inflow, and in which step each row falls."""

import re
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError, unknown
from ..core.units import duration, number
from ..tables import Content, Table, key, parse_number
from ..tables.dates import parse_date
from ..tables.durations import unit_in

VALUES = ("inflow", "ingest", "value", "rate", "bytes", "volume", "amount", "traffic")
_CLOCKS = ("timestamp", "datetime", "date", "time", "t", "ts", "epoch", "start")
# Columns that count rows, with the seconds that one count lasts where the name says.
_COUNTERS = {
    **{"second": 1.0, "minute": 60.0, "hour": 3600.0, "day": 86400.0, "week": 604800.0},
    **{"year": 31557600.0, "step": None, "index": None, "row": None, "rownames": None},
}
KNOWN = (*VALUES, *_CLOCKS, *_COUNTERS)
_JITTER = 0.25  # of a step: months differ in length, and samplers run late


@dataclass(frozen=True)
class Timing:
    """Row `order[i]` of the table belongs in step `slots[i]`."""

    order: Ints
    slots: Ints
    seconds: float | None = None


def time_column(table: Table, inflow: str | None) -> str | None:
    others = [name for name in table.header if name != inflow]
    if len(table.header) == 1:
        return None
    names = (*_CLOCKS, *_COUNTERS, *(f"{name}s" for name in _COUNTERS))
    named = [found for name in names if (found := table.find(name)) in others]
    dated = [name for name in others if is_dated(table, name)]
    if found_first := [name for name in named if name in dated] + dated + named:
        return found_first[0]
    first = table.header[0]
    rising = (np.diff(table.numbers(first, strict=False)) > 0).all()
    return first if first == "column 1" and first in others and rising else None


def chosen_column(table: Table, wanted: str) -> str:
    found = table.find(wanted) or table.find(f"column {wanted}")
    if found is None:
        raise unknown("column", wanted, table.header[:40], "column")
    return found


def value_column(table: Table, clock: str | None) -> str:
    others = [name for name in table.header if name != clock]
    numeric = [name for name in others if _is_numeric(table, name)]
    named = [name for name in numeric if set(words_in(name)) & {*VALUES, "values"}]
    for candidates in (named, numeric):
        if len(candidates) == 1:
            return candidates[0]
    cause = "several columns" if numeric else "no column"
    raise InputError(
        f"'{table.name}' has {cause} of numbers that could be the inflow. Its columns are: "
        f"{', '.join(table.header)[:400]}. Name the one that is meant as the column.",
        "column",
    )


def drop_total(table: Table, clock: str) -> None:
    """A spreadsheet's last row may hold the sum, with a word in place of the time."""
    if key(table.texts(clock)[-1]) in ("total", "grandtotal", "sum", "mean", "average"):
        table.skip([-1], "row of totals")


def timing_by_line(table: Table, content: Content) -> Timing:
    """In a file of one column, an empty line between values is a missing value."""
    rows = np.arange(len(table))
    if len(table.header) > 1:
        return Timing(rows, rows)
    text = content.text.split("\n")
    remarks = [line for line, cell in enumerate(text, 1) if cell.lstrip().startswith("#")]
    remarks += [line for lines in table.skipped.values() for line in lines]
    lines = table.lines - np.searchsorted(np.unique(remarks), table.lines)
    spacing = max(1, np.diff(lines).min(initial=2))  # a double-spaced file has no gaps
    return Timing(rows, (lines - lines[0]) // spacing)


def timing_by_clock(table: Table, clock: str, date_order: str | None) -> Timing:
    times, seconds = _times(table, clock, date_order)
    if np.isnan(times).any():
        raise InputError(
            f"In '{table.name}', line {table.lines[np.isnan(times).argmax()]} has no '{clock}'. "
            "Fill it in, or remove the row."
        )
    order = np.argsort(times, kind="stable")
    if (np.diff(order) < 0).any():
        table.note(f"The rows were sorted by '{clock}'.")
    apart = np.diff(times[order])
    usual = float(np.median(apart[apart > 0])) if apart.any() else 1.0
    counts = np.round(apart / usual)
    uneven = (counts == 0) | (np.abs(apart / usual - counts) > _JITTER)
    if uneven.any():
        at = int(uneven.argmax())
        pair = f"lines {table.lines[order[at]]} and {table.lines[order[at + 1]]}"
        if apart[at] == 0:
            raise InputError(
                f"In '{table.name}', {pair} have the same '{clock}'. Keep one row for each time; "
                "if the clocks went back, export the times in UTC."
            )
        spell = (lambda span: duration(span * seconds)) if seconds else number
        raise InputError(
            f"In '{table.name}', {pair} are {spell(apart[at])} apart, but most rows are "
            f"{spell(usual)} apart. Resample the series to even steps."
        )
    slots = np.cumsum(np.append(0, counts.clip(max=1e9))).astype(np.int64)
    return Timing(order, slots, float(f"{usual * seconds:.9g}") if seconds else None)


def _times(table: Table, clock: str, date_order: str | None) -> tuple[Floats, float | None]:
    """The column, and the seconds in its unit if it has one."""
    if is_dated(table, clock):
        hours = table.find("time", "hour")
        if hours and hours != clock and not is_dated(table, hours):
            of_day = table.durations(hours, 3600.0)
            return table.moments(clock, date_order) + of_day, 1.0
        return table.moments(clock, date_order), 1.0
    counter = key(clock).removesuffix("s")
    if counter in _COUNTERS or unit_in(clock):
        return table.numbers(clock), unit_in(clock) or _COUNTERS[counter]
    counts = table.numbers(clock, strict=False)
    # Bare numbers that go up by one are row numbers, unless they are seconds since 1970.
    if not np.isnan(counts[0]) and np.nanmedian(np.abs(np.diff(counts))) == 1 and counts[0] < 1e8:
        return table.numbers(clock), None
    if not _is_numeric(table, clock):
        return table.durations(clock), 1.0
    # A series that starts near zero counts seconds, however far it runs.
    return table.moments(clock, unit=1.0 if np.nanmin(counts) < 30_000 else None), 1.0


def words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def _opening(table: Table, column: str) -> list[str]:
    return [cell for cell in table.texts(column)[:200] if cell]


def _is_numeric(table: Table, column: str) -> bool:
    cells = _opening(table, column)
    read = sum(not np.isnan([parse_number(cell, mark) for mark in ".,"]).all() for cell in cells)
    return 2 * read > len(cells)


def is_dated(table: Table, column: str) -> bool:
    cells = _opening(table, column)[:20]
    read = sum(
        not np.isnan([parse_date(cell, way)[0] for way in (True, False)]).all() for cell in cells
    )
    return 2 * read > len(cells) and not _is_numeric(table, column)
