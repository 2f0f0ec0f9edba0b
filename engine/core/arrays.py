"""Names for the types of arrays, and what numpy lacks."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def aranges(first: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.intp]:
    """Runs of consecutive numbers, joined end to end."""
    shifts: NDArray[np.intp] = np.repeat(first - np.cumsum(lengths) + lengths, lengths)
    return shifts + np.arange(len(shifts))
