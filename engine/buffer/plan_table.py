"""An observing plan as its file gives it: a row an observation."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.durations import SECONDS
from ..core.errors import InputError
from ..core.intake import Intake
from ..core.quantities import Range, figure_and_word, read_if_able, refusal
from ..core.sources import Source, locate
from ..core.units import count
from ..tables import Table, read_content, read_table
from ..tables.durations import unit_in
from ..tables.names import bracketed, is_blank
from .columns import drop_total, is_dated, words_in
from .measures import measure_in
from .samples import SAMPLES

MOST_OBSERVATIONS = 5000
ALIASES = {
    "name": ("name", "observation", "observation name", "obs", "obs id", "id", "target"),
    "start": ("start", "start time", "start date", "start utc", "begin"),
    "duration": ("duration", "length"),
    "end": ("end", "end time", "end date", "end utc", "stop"),
    "rate": ("rate", "data rate", "ingest rate"),
    "work": ("work",),
    "workflow": ("workflow", "pipeline"),
}
# The unit of each figure, and what it may be. A start is counted from the plan's origin.
FIGURES = {
    "start": ("clock", Range(0, 1e9)),
    "duration": ("duration", Range(1e-3, 1e9)),
    "rate": ("TB/s", Range(0, 1e6)),
    "work": ("duration", Range(0, 1e18)),
}
_EARLIEST_DATE = 5e8  # 1985, in seconds since 1970; a smaller number is an offset


@dataclass(frozen=True, eq=False)
class Written:
    rows: pd.DataFrame  # name, FIGURES (work may be NaN), workflow (may be empty), line
    origin: float | None  # the date of time 0, if it has dates
    intake: Intake


def is_plan(name: str) -> bool:
    """Whether an input's columns are those of a plan. If it cannot be read, the run says why."""
    with suppress(InputError):
        return _has_plan_columns(locate(name, SAMPLES))
    return False


@lru_cache(maxsize=64)
def _has_plan_columns(source: Source) -> bool:
    with suppress(InputError):
        found = columns_of(table := plan_table(source))
        if found.keys() & {"work", "workflow"}:  # with one missing, it is a plan with a mistake
            return len(found.keys() - {"work", "workflow"}) >= 3
        return bool(table.find("name")) and {"start", "duration", "rate"} <= found.keys()
    return False


def plan_table(source: Source) -> Table:
    content = read_content(source.path, source.name) if source.path else None
    if content is None or content.kind in ("json", "xml"):
        raise InputError(f"'{source.name}' is not a table.")
    return read_table(content, [alias for names in ALIASES.values() for alias in names])


def columns_of(table: Table) -> dict[str, str]:
    found = {field: table.find(*names) for field, names in ALIASES.items()}
    rates = (name for name in table.header if "rate" in words_in(name))  # as in rate_gb_s
    found["rate"] = found["rate"] or next(rates, None)
    if found["duration"]:
        del found["end"]
    return {field: column for field, column in found.items() if column}


@lru_cache(maxsize=8)
def read_plan(source: Source, unit: str | None, decimal: str | None, order: str | None) -> Written:
    table = plan_table(source)
    table.decimal, columns = decimal, columns_of(table)
    for field in ("name", "start"):
        if field in columns and len(table) > 1:
            drop_total(table, columns[field])
    _require_shape(table, columns)
    start = _moments(table, columns["start"], order)
    origin = float(np.nanmin(start)) if (start > _EARLIEST_DATE).any() else None
    if origin is not None and origin <= _EARLIEST_DATE:
        raise InputError(
            f"In '{table.name}', line {table.lines[np.nanargmin(start)]} starts at an offset, but "
            "other lines give dates. Use one kind throughout."
        )
    figures = {"start": start - (origin or 0), "work": np.full(len(table), np.nan)}
    if "end" in columns:
        figures["duration"] = _moments(table, columns["end"], order) - start
    for field in columns.keys() & {"duration", "work"}:
        figures[field] = table.durations(columns[field])
    for field in ("duration", "work", *("start", "end") * (origin is None)):
        if field in columns:
            _require_units(table, columns[field])
    figures["rate"] = _rates(table, columns["rate"], unit)
    for field in FIGURES:
        _check(table, field, columns.get(field), figures[field])

    rows = pd.DataFrame({"name": _names(table, columns.get("name")), **figures})
    rows["workflow"], rows["line"] = _texts(table, columns.get("workflow")), table.lines
    if (idle := rows["work"].isna() & (rows["workflow"] == "")).any():
        raise InputError(
            f"In '{table.name}', line {rows['line'][idle].iloc[0]} has neither work nor a "
            "workflow. Give one of them; 0 means that it needs no processing."
        )
    if origin is not None and not table.zoneless:
        table.note("Dates are shown in UTC.")
    table.note_unused(columns.values())
    return Written(rows, origin, table.intake(format="observing plan", columns=columns))


def _require_shape(table: Table, columns: dict[str, str]) -> None:
    for field in ("start", "duration", "rate"):
        if field not in columns and not (field == "duration" and "end" in columns):
            table.require(field)
    if not columns.keys() & {"work", "workflow"}:
        raise InputError(
            f"The observing plan '{table.name}' does not say what processing its data needs. Add "
            "a column 'work' (seconds on a processor of speed 1) or 'workflow'. If it is a "
            "series of even steps, name the column of its inflow with --column."
        )
    if not 0 < len(table) <= MOST_OBSERVATIONS:
        raise InputError(
            f"'{table.name}' has {count(len(table))} observations. A plan needs from 1 to "
            f"{count(MOST_OBSERVATIONS)}, a row for each."
        )


def _require_units(table: Table, column: str) -> None:
    """Among times such as `6h`, a bare 7 is more likely a slip than seconds."""
    bare, cells = table.numbers(column, strict=False), table.texts(column)
    worded = np.isnan(bare) & ~table.blank(column)
    if unit_in(column) is None and worded.any() and (bare > 0).any():
        row = np.argmax(bare > 0)
        raise InputError(
            f"In '{table.name}', line {table.lines[row]}, column '{column}': '{cells[row][:60]}' "
            f"has no unit, but others do, such as '{cells[worded][0][:60]}'. Give its unit, or "
            f"put one in the header, as in '{column} (h)'."
        )


def _moments(table: Table, column: str, order: str | None) -> Floats:
    """Seconds since 1970 for dates, and otherwise the offsets themselves."""
    counted = ~np.isnan(table.numbers(column, strict=False)) | table.blank(column)
    if counted.all() or is_dated(table, column):
        return table.moments(column, order)
    days = table.each(column, _day_and_time)
    if np.isnan(days).all():
        return table.durations(column)
    others = np.where(np.isnan(days), table.texts(column), "")
    return np.where(
        np.isnan(days), replace(table, columns={column: others}).durations(column), days
    )


def _day_and_time(cell: str) -> float:
    """As the pages print a moment: `day 3 14:00`."""
    seconds = read_if_able(cell, "clock") if cell.lower().startswith("day") else None
    return np.nan if seconds is None else seconds


def terabytes_a_second(unit: str) -> float | None:
    """What 1 is worth in a unit such as `Gb/s` or `PB/day`."""
    size, _, time = re.sub(r"\s*(/|\bper\b)\s*", "/", unit).partition("/")
    seconds = SECONDS.get(time.lower(), 1.0)
    each = f"{size}/s" if time.lower() in SECONDS else unit
    worth = read_if_able(f"1 {each}", "TB/s") if unit else None
    return worth and worth / seconds


def _rates(table: Table, column: str, given: str | None) -> Floats:
    """A cell's own unit comes first, then the option's, then the header's."""
    cells = table.texts(column)
    parts = [figure_and_word(cell) for cell in cells]
    figures = np.array([figure or cell for cell, (figure, _) in zip(cells, parts, strict=True)])
    others = {name: table.texts(name) for name in table.header}
    values = replace(table, columns=others | {column: figures.astype(object)}).numbers(column)
    named = [given] if given else [bracketed(column), measure_in(column).name]
    usual = next(filter(None, map(terabytes_a_second, named)), None)
    for row, (_, word) in enumerate(parts):
        worth = terabytes_a_second(word) if word else usual
        if worth is None and (word or values[row] > 0):
            where = f"In '{table.name}', line {table.lines[row]}, the rate '{cells[row][:60]}'"
            if word:
                raise InputError(f"{where} is in no known unit. Write it as 1 TB/s or 800 Gb/s.")
            raise InputError(
                f"{where} has no unit of rate. Write it as 1 TB/s, name the column "
                "'rate (TB/s)', or choose the unit.",
                "unit",
            )
        values[row] *= worth or 1.0
    return values


def _check(table: Table, field: str, column: str | None, values: Floats) -> None:
    unit, within = FIGURES[field]
    for row, value in enumerate(values.tolist()):
        if within.holds(value) or (field == "work" and np.isnan(value)):
            continue
        where = f"In '{table.name}', line {table.lines[row]}"
        if np.isnan(value):
            raise InputError(f"{where} has no {field}. Fill it in, or remove the row.")
        if column is None:
            raise InputError(f"{where} does not end soon after it starts. Correct its times.")
        raise refusal(table.texts(column)[row], unit, f"{where}: the {field}", within, "source")


def _texts(table: Table, column: str | None) -> list[str]:
    cells = table.texts(column) if column else [""] * len(table)
    return ["" if is_blank(cell) else " ".join(cell.split()) for cell in cells]


def _names(table: Table, column: str | None) -> list[str]:
    """Edits and selections go by name, so each is made unique."""
    given = [name or str(row) for row, name in enumerate(_texts(table, column), 1)]
    taken, last, names = set(given), dict[str, int](), []
    for name, line in zip(given, table.lines.tolist(), strict=True):
        if name in last:
            while (numbered := f"{name} ({last[name] + 1})") in taken:
                last[name] += 1
            taken.add(name := numbered)
            table.adjusted.setdefault("repeated name numbered", []).append(line)
        last.setdefault(name, 1)
        names.append(name)
    return names
