"""Arrays for the browser. assets/player/replay.js unpacks them into typed arrays."""

import base64
import json
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from plotly.io.json import to_json_plotly

_WHOLE = {"i1": 2**7, "i2": 2**15, "i4": 2**31}  # type -> the least magnitude that it cannot hold


class Packed(dict[str, str]):
    """An array as text. `packed` is the type that it travels in, and `as` the one it arrives as."""


def pack(values: ArrayLike) -> Packed:
    """Numbers as an Int32Array if they are integers and small enough, else as a Float64Array."""
    array = np.asarray(values)
    integers = array.dtype.kind in "biu"
    array = array if integers else array.astype(float, copy=False)
    largest = max(-float(array.min(initial=0)), float(array.max(initial=0)))
    wire = next((name for name, limit in _WHOLE.items() if largest < limit), "f8")
    content = np.ascontiguousarray(array, f"<{wire}")
    if not integers and wire != "f8" and (content != array).any():
        wire, content = "f8", np.ascontiguousarray(array, "<f8")
    arrives = "i4" if integers and wire != "f8" else "f8"
    return Packed(
        {"packed": wire, "as": arrives, "base64": base64.b64encode(content.data).decode()}
    )


def to_json(payload: Any) -> str:
    """JSON that may hold figures and NumPy values, and is safe inside a script element."""
    # Plotly's encoder makes several passes over its text, which megabytes of base64 do not need.
    if isinstance(payload, Packed):
        return "{" + ",".join(f'"{key}":"{text}"' for key, text in payload.items()) + "}"
    if isinstance(payload, dict):
        pairs = (f"{to_json(str(key))}:{to_json(value)}" for key, value in payload.items())
        return "{" + ",".join(pairs) + "}"
    if isinstance(payload, str):
        return json.dumps(payload).replace("<", "\\u003c")
    return str(to_json_plotly(payload, engine="json"))


def pack_table(table: pd.DataFrame) -> dict[str, Any]:
    """Column name -> a typed array, or a list of strings."""
    return {
        str(name): pack(column)
        if pd.api.types.is_numeric_dtype(column)
        else column.fillna("").astype(str).tolist()
        for name, column in table.items()
    }
