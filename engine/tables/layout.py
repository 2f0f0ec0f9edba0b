"""Finding the table in a file: its separator, its header, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.units import count
from .content import Content
from .durations import SECONDS
from .names import clean, is_blank, key
from .rows import FIXED, RULE, SPACES, Row, sheets, text_rows
from .table import Table, keys_of

MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
_SAMPLE = 200
_BLOCK = 2_000
_VALUE = re.compile(r"[+\-−]?[.,]?\d[\d\s.,:/+\-TZeE']*")
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average|mean):?|\(\d+ rows?\)")
_DECORATION = " \t\xa0-=+:"


@dataclass(frozen=True)
class _Layout:
    separator: str
    start: int  # the line of the header, or of the first row if there is none
    header: list[str] | None
    width: int
    score: tuple[int, float]  # known names in the header; the share of rows that fit


def read_table(
    content: Content,
    known: Iterable[str] = (),
    *,
    header: Sequence[str] | None = None,
    free_text: Sequence[str] = (),
    strict: bool = True,
    progress: Progress | None = None,
    most: tuple[int, str] = (MAX_ROWS, "rows"),
) -> Table:
    """The table in delimited text, aligned text or a workbook.

    `known` are column names to expect, which tell the header from titles and one sheet from the
    others. `header` names the columns of a file that has none. A row with too many cells gives
    them to the `free_text` column; without one it is refused, or skipped if `strict` is false.
    `most` is how many rows there may be, and what they are; reading stops there.
    """
    keys = {key(name) for name in known}
    notices = list(content.notices)
    if content.kind == "xlsx":
        books = [(title, list(islice(rows, _SAMPLE)), rows) for title, rows in sheets(content)]
        found = [(_layout(sample, "", keys), title, sample, rest) for title, sample, rest in books]
        found = [item for item in found if item[0].width]
        if not found:
            raise InputError(f"The workbook '{content.name}' is empty. Save it with its data.")
        layout, title, sample, rest = max(found, key=lambda item: item[0].score[0])
        if len(found) > 1:
            notices.append(f"Of the workbook's {len(found)} sheets, '{title}' was read.")
        rows: Iterator[Row] = chain(sample, rest)
    else:
        layout = _text_layout(content, keys)
        rows = text_rows(content.text, layout.separator, content.name)
    if layout.width > MAX_COLUMNS:
        raise InputError(
            f"'{content.name}' has more than the limit of {count(MAX_COLUMNS)} columns. "
            "Put each record on a line of its own."
        )
    names = _unique(header or layout.header or [""] * layout.width)
    empty = np.empty(0, object)
    table = Table(content.name, dict.fromkeys(names, empty), np.empty(0, np.int64), notices=notices)
    table.has_header, table.separator = bool(header or layout.header), layout.separator
    first = layout.start + (layout.header is not None and header is None)
    data = _data_rows(_from_line(first, rows, table, layout), table, layout, free_text, strict)
    _fill(table, _at_most(data, *most, table.name), content.text.count("\n") + 1, progress)
    return table


def _text_layout(content: Content, keys: set[str]) -> _Layout:
    head = content.head(_SAMPLE)
    if any(map(RULE.fullmatch, head[:50])):
        separators = [FIXED]
    elif stated := re.fullmatch(r'"?sep=([,;\t|])"?', head[0].strip(" ")):
        separators, head[0] = [stated[1]], ""
    else:
        separators = [mark for mark in "\t;|," if any(mark in line for line in head)]
        separators.append(SPACES)
    layouts: list[_Layout] = []
    for separator in separators:
        if separator == SPACES and any(f.score[0] > 1 or f.score[1] >= 0.7 for f in layouts):
            break  # cut at its spaces, `Submit time` would match names too
        sample: list[Row] = []
        try:
            sample.extend(text_rows("\n".join(head), separator, content.name))
        except InputError:
            if not sample:
                continue
        layout = _layout(sample, separator, keys)
        if layout.width > 1 and not _splits_values(layout, sample):
            layouts.append(layout)
    single = _layout([(line, [text]) for line, text in enumerate(head, 1)], "\x1f", keys)
    return max(layouts, key=lambda layout: layout.score, default=single)


def _splits_values(layout: _Layout, sample: list[Row]) -> bool:
    """Whether this is one column, cut at its decimal commas or at the spaces in its cells."""
    if layout.separator not in (",", SPACES) or layout.score[0] > 1:
        return False
    rows = [cells for line, cells in sample if cells and line >= layout.start]
    if layout.separator == SPACES:
        return layout.score[1] < 0.8 or not any(_VALUE.fullmatch(cell) for cell in rows[-1])
    if layout.header or not all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in rows):
        return False
    return any(len(cells) == 1 for _, cells in sample)


def _layout(sample: list[Row], separator: str, keys: set[str]) -> _Layout:
    rows = [(line, [clean(cell) for cell in cells]) for line, cells in sample if _filled(cells)]
    if not rows:
        return _Layout(separator, 1, None, 0, (0, 0.0))
    widths = Counter(len(cells) for _, cells in reversed(rows))
    width = max(widths, key=lambda size: (size > 1 and widths[size] * 3 >= len(rows), widths[size]))
    names = [
        len({found for cell in cells[:MAX_COLUMNS] for found in keys_of(cell[:200])} & keys)
        for _, cells in rows[:50]
    ]
    index = names.index(max(names))
    if not names[index] or (names[index] == 1 and len(rows[index][1]) != width and separator):
        index = _first_row(rows, width if separator else 0)
    line, cells = rows[index]
    matches = names[index] if index < len(names) else 0
    named = matches > 0 or not _has_values(cells)
    if named and separator:
        width = len(cells)
    elif not separator:
        width = max(len(cells) for _, cells in rows[index:])
    fitting = sum(len(cells) == width for _, cells in rows[index:]) / len(rows[index:])
    header = cells + [""] * (width - len(cells)) if named else None
    return _Layout(separator, line, header, width, (matches, round(fitting, 1)))


def _first_row(rows: list[Row], width: int) -> int:
    """With no name to go by: the row of words just above the first full row of values."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    full = [
        index
        for index, (_, cells) in enumerate(rows)
        if filled[index] >= usual - (usual > 2) and len(cells) >= min(width, usual)
    ]
    valued = next((index for index in full if _has_values(rows[index][1])), None)
    above = [index for index in full if valued is not None and index < valued]
    above = [index for index in above if not _are_units(rows[index][1])] or above
    return above[-1] if above else full[0] if full else 0


def _has_values(cells: list[str]) -> bool:
    return any(_VALUE.fullmatch(cell) for cell in cells)


def _filled(cells: list[str]) -> bool:
    return bool("".join(cells).strip(_DECORATION))


def _are_units(cells: list[str]) -> bool:
    words = [cell.strip().lower() for cell in cells if not is_blank(cell.strip())]
    pattern = r"[(\[].*[)\]]|[kmgtp]?i?b(ytes)?(/[a-z]+)?|[hms]+(:[hms]+)+|%|#|count|units?"
    return bool(words) and all(word in SECONDS or re.fullmatch(pattern, word) for word in words)


def _unique(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell.split())[:200] or f"column {position}"
        while name in names:
            name += f" #{position}"
        names[name] = None
    return list(names)


def _from_line(first: int, rows: Iterator[Row], table: Table, layout: _Layout) -> Iterator[Row]:
    for line, cells in rows:
        if line >= first:
            return chain([(line, cells)], rows)
        # With no header to mark the start, what looks like a title may be a damaged row.
        if layout.header is None and _has_values(cells):
            table.skipped.setdefault("above the table", []).append(line)
    return rows


def _data_rows(
    rows: Iterator[Row], table: Table, layout: _Layout, free_text: Sequence[str], strict: bool
) -> Iterator[Row]:
    width, separator = len(table.columns), layout.separator
    free = table.header.index(found) if (found := table.find(*free_text)) else None
    opening, numbered = True, False
    for line, cells in _rejoined(rows, width) if separator == "|" and free is not None else rows:
        lead = cells[0].strip() if cells else ""
        if not lead[:1].isalnum() and not _filled(cells):
            continue
        if opening and layout.header and _are_units(cells):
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
            if free is not None and separator == "|":
                end = free + len(cells) - width + 1
                cells[free:end] = [separator.join(cells[free:end])]
                table.adjusted.setdefault("separator inside a name", []).append(line)
            elif not any(cell.strip() for cell in cells[width:]):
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
                table.adjusted.setdefault("fewer cells than the header", []).append(line)
            cells += [""] * (width - len(cells))
        if reason:
            table.skipped.setdefault(reason, []).append(line)
        else:
            yield line, cells


def _rejoined(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """Mend rows that an unquoted line break cut in two."""
    held: Row | None = None
    for line, cells in rows:
        if held and len(held[1]) + len(cells) - 1 <= width and len(held[1][-1]) < 4096:
            line, cells = held[0], [*held[1][:-1], f"{held[1][-1]} {cells[0]}", *cells[1:]]
        elif held:
            yield held
        held = (line, cells) if 1 < len(cells) < width else None
        if held is None:
            yield line, cells
    if held:
        yield held


def _at_most(rows: Iterator[Row], most: int, what: str, name: str) -> Iterator[Row]:
    yield from islice(rows, most)
    if next(rows, None):
        raise InputError(f"'{name}' has more than the limit of {count(most)} {what}. Use fewer.")


def _fill(table: Table, rows: Iterator[Row], expected: int, progress: Progress | None) -> None:
    """Store a block at a time, with one object for equal cells, to keep memory small."""
    lines, blocks, total = [], [], 0
    while block := list(islice(rows, max(1, _BLOCK * 10 // max(10, len(table.columns))))):
        total += len(block)
        if total * len(table.columns) > 10 * MAX_ROWS:
            raise InputError(
                f"'{table.name}' has more than the limit of {count(10 * MAX_ROWS)} cells. "
                "Export a shorter period or fewer columns."
            )
        if progress:
            progress.report(min(0.9, total / max(expected, 2 * total * (expected == 1))), "Reading")
        lines.append(np.array([line for line, _ in block]))
        grid = np.array([cells for _, cells in block], object)
        codes, distinct = pd.factorize(grid.ravel())
        blocks.append(np.array(list(map(clean, distinct)), object)[codes].reshape(grid.shape))
    if blocks:
        table.lines = np.concatenate(lines)
        for position, name in enumerate(table.header):
            table.columns[name] = np.concatenate([grid[:, position] for grid in blocks])
            if name == f"column {position + 1}" and not table.columns[name].any():
                del table.columns[name]
