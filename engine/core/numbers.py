"""Numbers, with either decimal mark and with or without thousands separators."""

import math
import re
from collections.abc import Iterable

_SHAPES = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}


def parse_number(value: object, decimal: str = ".") -> float:
    """A finite number from a cell or a JSON value, else NaN."""
    if isinstance(value, str):
        text = value.strip().replace("−", "-")
        if "\\" in text:  # the thousands separators of a file in Windows-1252
            text = text.replace("\\xa0", " ").replace("\\x92", "'").strip()
        if not _SHAPES[decimal].fullmatch(text):
            return math.nan
        value = text.translate(_PLAIN[decimal])
    elif isinstance(value, bool) or not isinstance(value, int | float):
        return math.nan
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return math.nan
    # Nothing real lies outside these bounds, and within them products and ratios stay finite.
    return 0.0 if abs(number) < 1e-100 else number if abs(number) < 1e100 else math.nan


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return not all(math.isnan(parse_number(cell, mark)) for mark in ".,")


def decimal_marks(cells: Iterable[str]) -> tuple[dict[str, str], str | None]:
    """Each mark that some cell proves, with that cell; and a cell such as 1,234 that has two
    readings."""
    proofs: dict[str, str] = {}
    doubtful = None
    for cell in cells:
        if "." in cell or "," in cell:
            fitting = [mark for mark in ".," if not math.isnan(parse_number(cell, mark))]
            if len(fitting) == 1:
                proofs.setdefault(fitting[0], cell)
            elif fitting:
                doubtful = doubtful or cell
    return proofs, doubtful
