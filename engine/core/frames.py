"""Building the tables of a Run."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from .run import INTERVAL_COLUMNS

NEVER = 2**31 - 1  # the step of what does not happen


def interval_table(**columns: Any) -> pd.DataFrame:
    """Takes each of INTERVAL_COLUMNS, as an array or as one value for every row."""
    return pd.DataFrame({name: columns[name] for name in INTERVAL_COLUMNS})


def under_way(starts: ArrayLike, ends: ArrayLike, at: ArrayLike) -> NDArray[np.intp]:
    """How many things have begun and not ended, at each moment. NaN means never."""
    begun, ended = (np.searchsorted(np.sort(each), at, "right") for each in (starts, ends))
    return np.asarray(begun - ended)
