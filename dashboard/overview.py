"""The Gantt of a whole run as a coarse grid, to stand behind the window that is loaded."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.core.run import Kind, Run

COLUMNS, ROWS = 1024, 160


def sample_schedule(run: Run, until: float) -> NDArray[np.int32]:
    """The job that works at the centre of each cell, or -1. Resources run down and time across."""
    height = min(ROWS, run.resources.count)
    row_height, column_width = run.resources.count / height, until / COLUMNS

    def first_centre(name: str, cell: float) -> NDArray[Any]:
        centres: NDArray[Any] = np.ceil(run.intervals[name].to_numpy() / cell - 0.5)
        return centres.astype(np.int32)

    top, bottom = first_centre("lo", row_height), first_centre("hi", row_height)
    left, right = first_centre("start", column_width), first_centre("end", column_width)
    seen = (run.intervals["kind"].to_numpy() == Kind.WORK) & (top < bottom) & (left < right)
    cells = np.full((height, COLUMNS), -1, np.int32)
    columns = (run.intervals["job"].to_numpy(), top, bottom, left, right)
    for job, a, b, c, d in zip(*(column[seen].tolist() for column in columns), strict=True):
        cells[a:b, c:d] = job
    return cells
