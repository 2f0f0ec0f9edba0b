"""The text of the options that describe a platform."""

import math
import re

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..tables import parse_figures, parse_number
from .platform import MOST_PROCESSORS

SLOWEST, FASTEST = 1e-9, 1e24


def parse_speeds(text: str) -> list[float]:
    """`1,1.5,2`, where `8x2` stands for eight processors of speed 2."""
    complaint = (
        "is not a speed. Give positive numbers such as 1,1.5,2, or 8x2 for eight processors of "
        "speed 2."
    )
    return parse_figures(text, "speeds", (SLOWEST, FASTEST), MOST_PROCESSORS, complaint)


def parse_links(text: str) -> Floats:
    """A square matrix, as in `0,5,1; 5,0,1; 1,1,0`. Its diagonal means nothing."""
    cells = re.split(r"[\s,;/\[\]]+", text.strip("[]; \n"))
    size = math.isqrt(len(cells))
    if size * size != len(cells):
        raise InputError(
            f"The bandwidth matrix has {len(cells)} entries, which is not a square. Give a row "
            "for each processor, as in 0,5,1; 5,0,1; 1,1,0.",
            "links",
        )
    links = np.array([parse_number(cell) for cell in cells]).reshape(size, size)
    np.fill_diagonal(links, 1.0)
    for source, target in np.argwhere(~((links >= SLOWEST) & (links <= FASTEST))).tolist():
        raise InputError(
            f"The bandwidth in row {source + 1}, column {target + 1} is "
            f"'{cells[source * size + target][:40]}'. Give a positive number of bytes a second.",
            "links",
        )
    return links
