"""A job log, as every reader returns it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..core.arrays import Floats
from ..core.intake import Intake

AS_READ = ["job_id", "submit", "runtime", "size", "requested"]
LABELS = ("user", "name", "partition", "queue")


@dataclass(frozen=True, eq=False)
class Trace:
    """Jobs in order of submission, in seconds from the first.

    Columns: `job_id` (unique text), `submit`, `runtime`, `size`, `requested` (as submitted, NaN if
    missing), `user`, `name`, `partition`, `queue` (text, empty if missing) and `recorded_start`
    (NaN if missing). Under a load factor, `recorded_start - submit` is still the recorded wait.
    `io_count` and `io_pins` (text) are there only if the file or an edit has them.
    """

    jobs: pd.DataFrame
    intake: Intake
    processors: int | None = None  # the machine's size, if the file states it
    origin: float | None = None  # time 0 in seconds since 1970, if the file has dates
    zone: str = "UTC"  # in which a person would read those dates
    credit: str = ""
    titles: dict[str, dict[str, str]] = field(default_factory=dict)  # queue -> "1" -> "express"
    whole: "Trace | None" = None  # the file's trace, if this one is a selection from it

    @cached_property
    def recorded_peak(self) -> int | None:
        """The most processors that the log shows in use at once."""
        ran = self.jobs[self.jobs["recorded_start"].notna()]
        start = ran["recorded_start"]
        return int(usage(start, start + ran["runtime"], ran["size"])[1].max()) if len(ran) else None


def usage(start: ArrayLike, end: ArrayLike, size: ArrayLike) -> tuple[Floats, Floats]:
    """Each time at which use changes, and the processors in use from then on."""
    # Rounding keeps a job that starts as another ends from overlapping it by 1e-12 s.
    times, slot = np.unique(np.concatenate([start, end]).round(4), return_inverse=True)
    sizes = np.asarray(size, float)
    return times, np.bincount(slot, np.concatenate([sizes, -sizes])).cumsum()
