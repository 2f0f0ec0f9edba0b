"""Arrays for the browser. assets/player/replay.js unpacks them into typed arrays."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def pack(values: ArrayLike) -> dict[str, str]:
    """Numbers as an Int32Array if they are whole and small enough, else as a Float64Array."""
    array = np.asarray(values)
    whole = array.dtype.kind in "biu" and np.abs(array.astype(np.int64)).max(initial=0) < 2**31
    content = np.ascontiguousarray(array, "<i4" if whole else "<f8").tobytes()
    return {"packed": "i4" if whole else "f8", "base64": base64.b64encode(content).decode()}


def pack_table(table: pd.DataFrame) -> dict[str, Any]:
    """Column name -> a typed array, or a list of strings."""
    return {
        str(name): pack(column)
        if pd.api.types.is_numeric_dtype(column)
        else column.fillna("").astype(str).tolist()
        for name, column in table.items()
    }
