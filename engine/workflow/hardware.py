"""The text of the options that describe a platform."""

import math
import re

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.lists import read_figures, split_list
from ..core.quantities import Range, read
from .platform import MOST_PROCESSORS

SLOWEST, FASTEST = 1e-9, 1e24
_RANGE = Range(SLOWEST, FASTEST)


def parse_speeds(text: str) -> list[float]:
    """`1,1.5,2`, where `8x2` stands for eight processors of speed 2."""
    return read_figures(text, "number", "A speed", _RANGE, MOST_PROCESSORS, "speeds")


def parse_links(text: str) -> Floats:
    """A square matrix, as in `0,5,1; 5,0,1; 1,1,0`. Its diagonal means nothing."""
    rows = re.split(r"[;\[\]\n]+|/(?!s)", text)
    items = (item for row in rows for item in split_list(row))
    cells = [cell for item in items for cell in re.split(r"\s+(?![a-zA-Z]+/s)", item) if cell]
    size = math.isqrt(len(cells))
    if size * size != len(cells) or not cells:
        raise InputError(
            f"The bandwidth matrix has {len(cells)} entries, which is not a square. Give a row "
            "for each processor, as in 0,5,1; 5,0,1; 1,1,0.",
            "links",
        )
    links = np.ones((size, size))
    for source, target in np.argwhere(~np.eye(size, dtype=bool)).tolist():
        name = f"The bandwidth in row {source + 1}, column {target + 1}"
        links[source, target] = read(cells[source * size + target], "B/s", name, _RANGE, "links")
    return links
