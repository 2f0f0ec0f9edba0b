"""A table of text cells, and its columns as numbers, durations and moments."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.durations import SECONDS, TWO_PARTS, parse_duration
from ..core.errors import InputError
from ..core.intake import Intake
from ..core.numbers import decimal_marks, is_number, parse_number
from . import dates
from .durations import unit_in
from .grid import Cells
from .names import as_escaped, bracketed, is_blank, key

SHORT_ROW = "fewer cells than the header"
_ELAPSED = re.compile(r"\d (s$|days?\b)")  # a time since some start, as a timedelta is written
_SERIAL_1970 = 25569  # a spreadsheet counts days from 1900
_SERIALS = (36526, 55153)  # the years 2000 to 2050


@dataclass(eq=False)
class Table:
    """Columns of cleaned text. A file with no header has `column 1`, `column 2` and so on.

    The readers of values give NaN for a blank cell. They refuse any other cell that they cannot
    read, unless `strict` is false: then that is NaN too, and `blank` tells the two apart.
    """

    name: str
    columns: dict[str, Any]  # Cells, or NumPy arrays of text; `texts` gives the latter
    lines: NDArray[np.int64]
    has_header: bool = True
    separator: str = ""  # empty where cells were never text, as in a workbook
    decimal: str | None = None  # "." or ","; None infers it
    skipped: dict[str, list[int]] = field(default_factory=dict)  # reason -> lines
    adjusted: dict[str, list[int]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    typed: set[str] = field(default_factory=set)  # columns stored as numbers, so never in doubt
    zoneless: set[str] = field(default_factory=set)  # columns whose dates were only taken as UTC

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def header(self) -> list[str]:
        return list(self.columns)

    def find(self, *aliases: str) -> str | None:
        """The column for the first alias that has one, ignoring case, punctuation and units."""
        for alias in aliases:
            if alias in self.columns:
                return alias
            wanted = {key(alias), key(as_escaped(alias))}
            for name in self.columns:
                if wanted & {*keys_of(name)}:
                    return name
        return None

    def require(self, *aliases: str) -> str:
        found = self.find(*aliases)
        if found is None:
            raise InputError(
                f"'{self.name}' has no '{aliases[0]}' column. Its columns are: "
                f"{', '.join(self.header)[:400]}. Add one, or rename the one that is meant."
            )
        return found

    def texts(self, column: str) -> NDArray[Any]:
        texts: NDArray[Any] = self.columns[column][:]
        return texts

    def each(self, column: str, convert: Callable[[str], Any], dtype: Any = float) -> NDArray[Any]:
        """Convert a column, one call for each distinct cell."""
        codes, distinct = self.cells(column).coded
        return np.array(list(map(convert, distinct)), dtype)[codes]

    def blank(self, column: str) -> NDArray[np.bool_]:
        return self._scaled(column, is_blank, 0.0) > 0

    def numbers(self, column: str, strict: bool = True) -> Floats:
        mark = self.decimal_mark(column)
        values = self._scaled(column, lambda cell: parse_number(cell, mark))
        return self._checked(column, values, "a number", strict)

    def durations(self, column: str, unit: float | None = None, strict: bool = True) -> Floats:
        """Seconds. Bare numbers count in `unit` seconds, else as the name says, else in seconds."""
        unit = unit or unit_in(column)
        cells = self._distinct(column)
        short = next(filter(TWO_PARTS.fullmatch, cells), None)
        if unit is None and short and not any(cell.count(":") > 1 for cell in cells):
            raise InputError(
                f"{self._quote(column, short)} could be hours and minutes, or minutes and seconds. "
                f"Give its unit, or name the column '{column} (hh:mm)' or '{column} (mm:ss)'.",
                "units",
            )
        if unit is None and bracketed(column) and not any(":" in cell for cell in cells):
            self.note(f"'{column}' names no known unit, so its numbers were read as seconds.")
        mark = self.decimal_mark(column)
        values = self._scaled(column, lambda cell: parse_duration(cell, unit or 1, mark), unit or 1)
        return self._checked(column, values, "a length of time", strict)

    def moments(
        self,
        column: str,
        order: str | None = None,
        zone: str | None = None,
        unit: float | None = None,
        strict: bool = True,
        year: int | None = None,
    ) -> Floats:
        """Seconds since 1970 for dates; a column of plain numbers keeps its own origin.

        `order` is `day-first` or `month-first`. A date with no offset is in `zone`, else in UTC.
        `year` is that of the table's earliest date, for dates such as `Mar  3 16:46`.
        """
        whole = self.cells(column).split[0]
        # A word such as Unknown stands among numbers and dates alike, so it has no say.
        cells = [cell for cell in self._distinct(column)[:200] if any(map(str.isdigit, cell))]
        counts = min(200, len(set(whole[whole >= 0][:5000])))
        if counts + 2 * sum(map(is_number, cells)) > len(cells):
            values = self._counted_moments(column, unit or unit_in(column))
        else:
            values = self._dated_moments(column, order, zone, unit or unit_in(column), year)
        return self._checked(column, values, "a date or a time", strict)

    def decimal_mark(self, column: str) -> str:
        """The mark that the column proves, else the one that the rest of the table does."""
        if self.decimal or column in self.typed:
            return "." if column in self.typed else str(self.decimal)
        proofs, doubtful = decimal_marks(self._distinct(column))
        if len(proofs) == 2:
            raise InputError(
                f"{self._quote(column, proofs[','])} has a decimal comma, but '{proofs['.']}' has "
                "a decimal point. Use one mark throughout.",
                "decimal",
            )
        if proofs or not doubtful:
            return next(iter(proofs), ".")
        if "." in doubtful and self.separator != ";":
            usual = "."
        else:
            usual = "." if self.separator in (",", "") else ""
        heads = ([*filter(None, cells[:2000])] for cells in self.columns.values())
        numeric = (head for head in heads if 2 * sum(map(is_number, head)) > len(head))
        proofs, _ = decimal_marks(cell for head in numeric for cell in head)
        mark = next(iter(proofs)) if len(proofs) == 1 else usual
        if not mark:
            raise InputError(
                f"{self._quote(column, doubtful)} could have a decimal mark or a thousands "
                "separator. Say which mark is the decimal one, or save the numbers ungrouped.",
                "decimal",
            )
        if mark not in doubtful:
            self.note(f"In '{column}', {doubtful} was read as {parse_number(doubtful, mark):g}.")
        return mark

    def note(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.append(notice)

    def note_unused(self, used: Collection[str]) -> None:
        if unused := [name for name in self.columns if name not in used]:
            self.note(f"These columns were not used: {', '.join(unused)[:300]}.")

    def skip(self, rows: list[int], reason: str) -> None:
        """Take rows out, and account for them."""
        if rows:
            self.skipped.setdefault(reason, []).extend(self.lines[rows].tolist())
            kept = np.delete(np.arange(len(self)), rows)
            self.columns = {name: cells[kept] for name, cells in self.columns.items()}
            self.lines = self.lines[kept]

    def intake(self, **more: Any) -> Intake:
        """The account of the rows, once the columns have been read."""
        notices = tuple(self.notices)
        return Intake.by_line(len(self), self.skipped, self.adjusted, notices=notices, **more)

    def _counted_moments(self, column: str, unit: float | None) -> Floats:
        values = self.numbers(column, strict=False)
        known = values[values > 0]
        if not len(known):
            return values
        serial = _SERIALS[0] <= known.min() and known.max() < _SERIALS[1]
        if unit is None and serial:
            seconds = known * 86400
            if (abs(seconds - seconds.round()) > 0.05).any() or (known.round(4) == known).all():
                if (values == 0).any():
                    return values  # a clock that starts at 0
                cell = self.columns[column][np.argmax(values > 0)]
                raise InputError(
                    f"{self._quote(column, cell)} could be seconds, or a spreadsheet's count of "
                    f"days. Give its unit, or name the column '{column} (s)' or '{column} (days)'.",
                    "units",
                )
            self.note(f"'{column}' was read as spreadsheet dates, which count days.")
        if serial and unit in (None, SECONDS["d"]):
            return np.where(values > 0, ((values - _SERIAL_1970) * 86400).round(1), np.nan)
        typical = float(np.median(known))
        if unit is None and typical > 1e11:
            if 1.97e13 < typical < 2.1e13:  # digits run together, as in 20240513233000
                return self.each(column, lambda cell: dates.parse_date(cell)[0])
            name = "ms" if typical < 1e14 else "us" if typical < 1e17 else "ns"
            self.note(f"'{column}' was read as {name} since 1970.")
            unit = SECONDS[name]
        return values if unit is None else (values * unit).round(6)

    def _dated_moments(
        self, column: str, order: str | None, zone: str | None, unit: float | None, year: int | None
    ) -> Floats:
        codes, distinct = self.cells(column).coded
        day_first = (order or self._date_order(column)) == "day-first"
        values, zoned = dates.parse_dates(distinct.tolist(), day_first)
        values, zoned = values[codes], zoned[codes]
        unread = self.columns[column][np.isnan(values)].tolist()
        dateless = next(filter(dates.DATELESS.fullmatch, unread), None)
        if dateless and unit is None and len(unread) * 2 > len(values):
            raise InputError(
                f"{self._quote(column, dateless)} lacks a full date. Export the times with their "
                "day, month and year.",
                "dates",
            )
        if yearless := next(filter(dates.YEARLESS.fullmatch, unread), None):
            if year is not None:
                values = np.where(np.isnan(values), self._in_year(column, order, year), values)
            elif len(unread) * 2 > len(values):
                raise InputError(
                    f"{self._quote(column, yearless)} has no year. Give the year of the earliest "
                    "date, or export the times with their year.",
                    "year",
                )
        local = ~zoned & ~np.isnan(values)
        if np.isnan(values).all() and (unit or any(map(_ELAPSED.search, distinct[:50]))):
            return self.durations(column, unit, strict=False)
        if zone:
            values[local] -= dates.offsets_in(values[local], zone)
        elif local.any() and zoned.any():
            self.note(f"Only some times in '{column}' give a time zone; the rest were read as UTC.")
        if local.any() and not zone:
            self.zoneless.add(column)
        return values

    def _in_year(self, column: str, order: str | None, year: int) -> Floats:
        """All such columns are placed together: a job may be the only one to end in January."""
        heads = {name: cells[:2000] for name, cells in self.columns.items()}
        names = [n for n in heads if n == column or any(map(dates.YEARLESS.fullmatch, heads[n]))]
        leap = Table(
            self.name, {n: self.each(n, dates.in_leap_year, object) for n in names}, self.lines
        )
        times = np.array([leap.moments(name, order, strict=False) for name in names])
        if not np.isnan(times).all():
            times = dates.from_year(times, year)
        if np.nanmax(times, initial=0) >= dates.parse_date(f"{year + 1}-01-01")[0]:
            self.note(f"The dates have no year, and were read as running on from {year}.")
        placed: Floats = times[names.index(column)]
        return placed

    def _date_order(self, column: str) -> str:
        proofs, doubtful = dates.date_orders(self._distinct(column))
        if not proofs and not doubtful:
            return "day-first"
        everything = (cell for name in self.columns for cell in self._distinct(name))
        cells = [cell for cell in everything if dates.YEAR_LAST.match(cell)]
        proofs = proofs or dates.date_orders(cells)[0]
        if len(proofs) == 2:
            raise InputError(
                f"The dates in '{self.name}' mix day-first ('{proofs['day-first']}') and "
                f"month-first ('{proofs['month-first']}'). Export them as year-month-day.",
                "date_order",
            )
        if proofs or not doubtful:
            return next(iter(proofs), "day-first")
        days = {found[0] for found in map(dates.YEAR_LAST.match, cells) if found}
        if "." in doubtful[:3] or len(days) == 1:  # on a single day, both orders give the same gaps
            self.note(f"Dates such as '{doubtful}' were read as day-first.")
            return "day-first"
        raise InputError(
            f"{self._quote(column, doubtful)} could be day-first or month-first, and no date in "
            "the file settles it. Choose the date order, or export dates as year-month-day.",
            "date_order",
        )

    def cells(self, column: str) -> Cells:
        cells = self.columns[column]
        if not isinstance(cells, Cells):
            cells = self.columns[column] = Cells(pa.array(cells, pa.large_string()))
        return cells

    def _distinct(self, column: str) -> NDArray[Any]:
        """All but the whole numbers."""
        return self.cells(column).split[1].coded[1]

    def _scaled(self, column: str, convert: Callable[[str], float], scale: float = 1.0) -> Floats:
        """As `each`, but a whole number is only multiplied by `scale`."""
        whole, others = self.cells(column).split
        values = (whole * scale).round(9) if scale % 1 else whole * scale
        codes, distinct = others.coded
        values[np.isnan(whole)] = np.array(list(map(convert, distinct)), float)[codes]
        return values

    def _quote(self, column: str, cell: str) -> str:
        line = self.lines[np.argmax(self.texts(column) == cell)]
        return f"In '{self.name}', line {line}, column '{column}': '{cell[:60]}'"

    def _checked(self, column: str, values: Floats, what: str, strict: bool) -> Floats:
        if strict and np.isnan(values).any():
            for cell in self.columns[column][np.isnan(values)]:
                if not is_blank(cell):
                    raise InputError(f"{self._quote(column, cell)} is not {what}. Correct it.")
        return values


@lru_cache(maxsize=8192)
def keys_of(name: str) -> tuple[str, ...]:
    """The keys that a column answers to, with and without its unit or remark."""
    bare, remark = key(name), key(bracketed(name))
    if not remark:
        unit = r"(?i:([\s_/-]+in)?[\s_/-]+[a-z]+$)|(?<=[a-z])[A-Z][a-z]+$"
        return (bare, key(re.sub(unit, "", name))) if unit_in(name) else (bare,)
    qualified = (bare + remark, remark + bare)
    # `Runtime (requested)` is not the runtime.
    return qualified if re.search("req|limit|estim", remark) else (bare, *qualified)
