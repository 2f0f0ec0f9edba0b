"""From a file's rows to a Table, accounting for each row that is not data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

import numpy as np

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.units import count
from .content import Content
from .grid import Cells, Grid
from .layout import (
    MAX_COLUMNS,
    SAMPLE_ROWS,
    Layout,
    are_units,
    find_layout,
    has_values,
    is_filled,
    text_layout,
)
from .names import TOTAL, clean, key
from .rows import SPACES, Row, sheets, text_rows
from .table import SHORT_ROW, Table

MAX_ROWS = 20_000_000
_BLOCK = 100_000  # cells


def read_table(
    content: Content,
    known: Iterable[str] = (),
    *,
    header: Sequence[str] | None = None,
    free_text: Callable[[Iterator[Row], Table, Content], Iterator[Row]] | None = None,
    strict: bool = True,
    progress: Progress | None = None,
    most: tuple[int, str] = (MAX_ROWS, "rows"),
) -> Table:
    """The table in delimited text, aligned text, a workbook or Parquet.

    `known` are column names to expect, which tell the header from titles and one sheet from the
    others. `header` names the columns of a file that has none. `free_text` mends rows that are
    separated by pipes. A row with too many cells is refused, or skipped if `strict` is false.
    `most` is how many rows there may be, and what they are; reading stops there.
    """
    keys, check = {key(name) for name in known}, partial(_check_shape, content.name, most)
    table = Table(content.name, {}, np.empty(0, np.int64), notices=list(content.notices))
    progress = progress or Progress()
    if content.kind == "parquet":
        from .parquet import parquet_columns  # slow to import, and seldom needed

        for name, cells, typed in parquet_columns(content, check, table.notices):
            progress.report(0.5, "Reading")
            name = _unique([*table.header, name])[-1]
            table.columns[name], table.lines = Cells(cells), np.arange(len(cells)) + 1
            table.typed |= {name} if typed else set()
        return table
    if content.kind == "xlsx":
        layout, rows = _best_sheet(content, keys, table)
    else:
        layout = text_layout(content, keys)
        rows = text_rows(content.text, layout.separator, content.name)
    check(0, layout.width)
    names, separator = _unique(header or layout.header or [""] * layout.width), layout.separator
    table.columns = dict.fromkeys(names)
    table.has_header, table.separator = bool(header or layout.header), separator
    first = layout.start + (layout.header is not None and header is None)
    last = content.estimated_lines() or 2**20

    def grown(count: int, line: int) -> None:
        check(count, len(names))
        progress.report(max(progress.fraction, min(0.9, line / last)), "Reading")

    grid = Grid(len(names), grown)
    if separator == "|" or (separator in (",", ";", "\t") and '"' not in content.text):
        rows = grid.sift(content.text, separator, first, (layout.header or [""])[0])
    rows = _from_line(first, rows, table, layout)
    if free_text and separator == "|":
        rows = free_text(rows, table, content)
    rows = _data_rows(rows, table, layout, strict)
    while block := list(islice(rows, _BLOCK // max(10, len(names)))):
        grid.add(block)
    table.lines, columns = grid.finish()
    table.columns = {
        name: cells
        for position, (name, cells) in enumerate(zip(table.header, columns, strict=True), 1)
        if name != f"column {position}" or not len(cells) or cells.coded[1].any()
    }
    return table


def _check_shape(name: str, most: tuple[int, str], rows: int, columns: int) -> None:
    limits = (
        (columns, MAX_COLUMNS, "columns"),
        (rows, *most),
        (rows * columns, 10 * MAX_ROWS, "cells"),
    )
    for size, limit, what in limits:
        if size > limit:
            raise InputError(
                f"'{name}' has more than the limit of {count(limit)} {what}. Use fewer."
            )


def _best_sheet(content: Content, keys: set[str], table: Table) -> tuple[Layout, Iterator[Row]]:
    found = []
    for title, rows in sheets(content):
        head = list(islice(rows, SAMPLE_ROWS))
        if (layout := find_layout(head, "", keys)).width:
            found.append((layout, title, chain(head, rows)))
    if not found:
        raise InputError(f"The workbook '{content.name}' is empty. Save it with its data.")
    layout, title, rows = max(found, key=lambda sheet: sheet[0].score[0])
    if len(found) > 1:
        table.note(f"Of the workbook's {len(found)} sheets, '{title}' was read.")
    return layout, rows


def _unique(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split())[:200] or f"column {position}"
        while name in names:
            name += f" #{position}"
        names[name] = None
    return list(names)


def _from_line(first: int, rows: Iterator[Row], table: Table, layout: Layout) -> Iterator[Row]:
    for line, cells in rows:
        if line >= first:
            return chain([(line, cells)], rows)
        # With no header to mark the start, what looks like a title may be a damaged row.
        if layout.header is None and has_values(cells):
            table.skipped.setdefault("above the table", []).append(line)
    return rows


def _data_rows(rows: Iterator[Row], table: Table, layout: Layout, strict: bool) -> Iterator[Row]:
    width, separator = len(table.columns), layout.separator
    opening, numbered = True, False
    for line, cells in rows:
        lead = cells[0].strip() if cells else ""
        if not lead[:1].isalnum() and not is_filled(cells):
            continue
        if opening and layout.header and are_units(cells):
            opening = False
            units = [cell.strip("()[] ") for cell in cells] + [""] * width
            names = [f"{n} ({u})" if u else n for n, u in zip(table.header, units, strict=False)]
            table.columns = dict(zip(_unique(names), table.columns.values(), strict=True))
            continue
        opening, reason = False, None
        if not lead.isdigit():
            if lead.startswith("#") and (len(cells) < width or separator == SPACES):
                continue
            if layout.header and lead == layout.header[0]:
                reason = "repeated header" if list(map(clean, cells)) == layout.header else None
            elif TOTAL.fullmatch(lead):
                # Among numbered rows any such word will do; among names, one may be "mean".
                gaps = len(cells) < width or "" in cells[:width]
                reason = "row of totals" if numbered or (gaps and "total" in key(lead)) else None
        numbered = lead[:1].isdigit() or bool(reason)
        if len(cells) > width:
            if not any(cell.strip() for cell in cells[width:]):
                del cells[width:]
            elif strict:
                raise InputError(
                    f"In '{table.name}', line {line} has {len(cells)} cells where {width} are "
                    "expected. Put quotes around any cell that holds the separator."
                )
            else:
                reason = "more cells than the header"
        elif len(cells) < width:
            if separator and not reason:
                table.adjusted.setdefault(SHORT_ROW, []).append(line)
            cells += [""] * (width - len(cells))
        if reason:
            table.skipped.setdefault(reason, []).append(line)
        else:
            yield line, cells
