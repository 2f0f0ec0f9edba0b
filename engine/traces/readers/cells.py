"""Work on some of the cells of a column."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.arrays import Flags, Floats
from ...tables import Table, key
from ...tables.names import is_blank
from ..draft import Draft

_NO_VALUE = ("unknown", "unlimited", "infinite", "partitionlimit", "never", "notset")


def among(cells: NDArray[Any], *values: str) -> Flags:
    return np.array(pd.Series(cells, dtype=object, copy=False).isin(values), bool)


def each_of(
    cells: NDArray[Any], convert: Callable[[str], Any], dtype: Any = object
) -> NDArray[Any]:
    """Like `Table.each`, for some of a column's rows."""
    codes, distinct = pd.factorize(cells)
    converted: NDArray[Any] = np.array(list(map(convert, distinct)), dtype)[codes]
    return converted


def unreadable(table: Table, draft: Draft, column: str, values: Floats) -> Flags:
    """The rows that hold something other than a value or a word for none. Notes the first."""
    rows: Flags = np.isnan(values) & draft.kept
    if not rows.any():
        return rows
    cells = table.cells(column)
    rows[rows] = ~each_of(cells[rows], _means_none, bool)
    if rows.any():
        first = int(np.argmax(rows))
        draft.notices.append(
            f"'{cells[first][:40]}' in column '{column}', line {table.lines[first]}, "
            "cannot be read."
        )
    return rows


def _means_none(cell: str) -> bool:
    word = key(cell[:40])
    cut = cell.endswith("+") and word.isalpha() and any(w.startswith(word) for w in _NO_VALUE)
    return is_blank(cell) or word in _NO_VALUE or cut or cell == "-1"
