"""Building tables, mostly those of a Run."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .arrays import Ints
from .run import INTERVAL_COLUMNS

NEVER = 2**31 - 1  # the step of what does not happen


def interval_table(**columns: Any) -> pd.DataFrame:
    """Takes each of INTERVAL_COLUMNS, as an array or as one value for every row."""
    return pd.DataFrame({name: columns[name] for name in INTERVAL_COLUMNS})


def under_way(starts: ArrayLike, ends: ArrayLike, at: ArrayLike) -> NDArray[np.intp]:
    """How many things have begun and not ended, at each moment. NaN means never."""
    begun, ended = (np.searchsorted(np.sort(each), at, "right") for each in (starts, ends))
    return np.asarray(begun - ended)


def distinct_rows(table: pd.DataFrame) -> tuple[Ints, list[list[Any]]]:
    """Which of the distinct rows each row is, and those, so that each is worked out once."""
    codes = table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()
    return codes, table.drop_duplicates().to_numpy().tolist()
