"""From any table with one job a row to a Draft. Every format but SWF and GWF ends up here."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...tables import Table, key
from ...tables.names import is_blank
from ...tables.options import DECIMAL_MARKS
from ..draft import Draft, Mask
from ..fields import FIELDS, SIZES, match_columns
from ..io_needs import IO_FIELDS
from ..options import Reading
from ..trace import LABELS
from .sizes import read_sizes
from .times import read_times


def draft_of(table: Table, format: str, advice: str) -> Draft:
    """A Draft with the table's rows, ready for a format to skip some before `read_columns`."""
    draft = Draft(table.name, format, table.lines, skipped=dict(table.skipped), advice=advice)
    for reason, lines in table.adjusted.items():
        draft.adjust(reason, np.isin(table.lines, lines))
    return draft


def read_columns(
    table: Table, draft: Draft, reading: Reading, units: dict[str, float] | None = None
) -> Draft:
    """Fill the draft. `units` are the seconds that the format gives to a field's bare numbers."""
    columns = draft.columns = match_columns(table, reading.columns)
    if reading.decimal:
        table.decimal = DECIMAL_MARKS[reading.decimal]
    _require_fields(table, columns, draft.advice)
    read_times(table, draft, reading, units or {})
    for name in ("job_id", *LABELS, *IO_FIELDS):
        if name in columns:
            draft.texts[name] = _labels(table, columns[name])
            if name in ("user", "partition", "queue"):
                _notice_lookalikes(draft, name)
    draft.skip(
        "never started", in_state(table, draft, "pending|pd|queued") & ~(draft["runtime"] > 0)
    )
    running = in_state(table, draft, "running|suspended")
    draft.adjust("still running, so its runtime is the time so far", running)
    read_sizes(table, draft, reading.size_by)
    draft.notices[:0] = table.notices
    return draft


def in_state(table: Table, draft: Draft, pattern: str) -> Mask:
    column = draft.columns.get("state")
    if column is None:
        return np.zeros(len(table), bool)
    return table.each(column, lambda cell: bool(re.fullmatch(pattern, key(cell))), bool)


def _labels(table: Table, column: str) -> NDArray[Any]:
    def label(cell: str) -> str:
        if cell == "-1" or (is_blank(cell) and not cell.isalpha()):
            return ""
        # A spreadsheet or pandas turns the id 17 into 17.0.
        return cell[:-2] if whole and cell.endswith(".0") else cell

    cells = table.texts(column)[:1000]
    whole = all(re.fullmatch(r"-?\d+\.0", cell) or is_blank(cell) for cell in cells)
    return table.each(column, label, object)


def _notice_lookalikes(draft: Draft, name: str) -> None:
    spellings: dict[str, str] = {}
    for label in dict.fromkeys(draft.texts[name]):
        if spellings.setdefault(label.casefold().rstrip("."), label) != label:
            draft.notices.append(
                f"Some names in '{draft.columns[name]}' differ only in case or a final period. "
                "They are kept apart."
            )
            return


def missing_fields(columns: dict[str, str]) -> list[str]:
    """Which of `submit`, `runtime` and `size` these columns cannot give."""
    has = set(columns)
    given = {
        "submit": "submit" in has or {"start", "wait"} <= has,
        "runtime": "runtime" in has or ("end" in has and bool({"start", "wait"} & has)),
        "size": bool(has & set(SIZES)),
    }
    return [name for name, present in given.items() if not present]


def _require_fields(table: Table, columns: dict[str, str], advice: str) -> None:
    missing = missing_fields(columns)
    if not missing:
        return
    if not table.has_header:
        raise InputError(
            f"'{table.name}' has no header, and is in no known format. Add a row of column names, "
            f"or give the columns by position, as in submit=2,runtime=4,size=5. {advice}",
            "columns",
        )
    phrases = {
        "submit": "no submit time",
        "runtime": "no runtime (or start and end)",
        "size": "no size (nodes or CPUs)",
    }
    asked = columns.get("requested") if "runtime" in missing else None
    aside = f" '{asked}' looks like the {FIELDS['requested'].label.lower()}." if asked else ""
    raise InputError(
        f"'{table.name}' has {' and '.join(phrases[name] for name in missing)} column. Its "
        f"columns are: {', '.join(table.header)[:300]}.{aside} If one of them is meant, name it "
        f"in the columns option, as in {missing[0]}=NAME. {advice}",
        "columns",
    )
