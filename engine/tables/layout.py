"""Finding the table in a file: its separator and its header."""

import re
from collections import Counter
from dataclasses import dataclass

from ..core.durations import SECONDS
from ..core.errors import InputError
from .content import Content
from .names import clean, is_blank
from .rows import FIXED, RULE, SPACES, Row, text_rows
from .table import keys_of

MAX_COLUMNS = 5_000
SAMPLE_ROWS = 200
_VALUE = re.compile(r"[+\-−]?[.,]?\d[\d\s.,:/+\-TZeE']*")
_DECORATION = " \t\xa0-=+:"


@dataclass(frozen=True)
class Layout:
    separator: str
    start: int  # the line of the header, or of the first row if there is none
    header: list[str] | None
    width: int
    score: tuple[int, float]  # known names in the header; the share of rows that fit


def text_layout(content: Content, keys: set[str]) -> Layout:
    head = content.head(SAMPLE_ROWS)
    if any(map(RULE.fullmatch, head[:50])):
        separators = [FIXED]
    elif stated := re.fullmatch(r'"?sep=([,;\t|])"?', head[0].strip(" ")):
        separators, head[0] = [stated[1]], ""
    else:
        separators = [mark for mark in "\t;|," if any(mark in line for line in head)]
        separators.append(SPACES)
    layouts: list[Layout] = []
    for separator in separators:
        if separator == SPACES and any(f.score[0] > 1 or f.score[1] >= 0.7 for f in layouts):
            break  # cut at its spaces, `Submit time` would match names too
        sample: list[Row] = []
        try:
            sample.extend(text_rows("\n".join(head), separator, content.name))
        except InputError:
            if not sample:
                continue
        layout = find_layout(sample, separator, keys)
        if layout.width > 1 and not _splits_values(layout, sample):
            layouts.append(layout)
    single = find_layout([(line, [text]) for line, text in enumerate(head, 1)], "\x1f", keys)
    return max(layouts, key=lambda layout: layout.score, default=single)


def _splits_values(layout: Layout, sample: list[Row]) -> bool:
    """Whether this is one column, cut at its decimal commas or at the spaces in its cells."""
    if layout.separator not in (",", SPACES) or layout.score[0] > 1:
        return False
    rows = [cells for line, cells in sample if any(cells) and line >= layout.start]
    if layout.separator == SPACES:
        return layout.score[1] < 0.8 or not any(_VALUE.fullmatch(cell) for cell in rows[-1])
    if layout.header or not all(re.fullmatch(r"-?\d+(,\d+)?", ",".join(row)) for row in rows):
        return False
    return any(len(cells) == 1 and cells[0] for _, cells in sample)


def find_layout(sample: list[Row], separator: str, keys: set[str]) -> Layout:
    rows = [(line, [clean(cell) for cell in cells]) for line, cells in sample if is_filled(cells)]
    if not rows:
        return Layout(separator, 1, None, 0, (0, 0.0))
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
    named = matches > 0 or not has_values(cells)
    if named and separator:
        width = len(cells)
    elif not separator:
        width = max(len(cells) for _, cells in rows[index:])
    fitting = sum(len(cells) == width for _, cells in rows[index:]) / len(rows[index:])
    header = cells + [""] * (width - len(cells)) if named else None
    return Layout(separator, line, header, width, (matches, round(fitting, 1)))


def _first_row(rows: list[Row], width: int) -> int:
    """With no name to go by: the row of words just above the first full row of values."""
    filled = [sum(map(bool, cells)) for _, cells in rows]
    usual = sorted(filled)[len(filled) // 2]
    full = [
        index
        for index, (_, cells) in enumerate(rows)
        if filled[index] >= usual - (usual > 2) and len(cells) >= min(width, usual)
    ]
    valued = next((index for index in full if has_values(rows[index][1])), None)
    above = [index for index in full if valued is not None and index < valued]
    above = [index for index in above if not are_units(rows[index][1])] or above
    return above[-1] if above else full[0] if full else 0


def has_values(cells: list[str]) -> bool:
    return any(_VALUE.fullmatch(cell) for cell in cells)


def is_filled(cells: list[str]) -> bool:
    return bool("".join(cells).strip(_DECORATION))


def are_units(cells: list[str]) -> bool:
    words = [cell.strip().lower() for cell in cells if not is_blank(cell.strip())]
    pattern = r"[(\[].*[)\]]|[kmgtp]?i?b(ytes)?(/[a-z]+)?|[hms]+(:[hms]+)+|%|#|count|units?"
    return bool(words) and all(word in SECONDS or re.fullmatch(pattern, word) for word in words)
