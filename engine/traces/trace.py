"""A job log, as every reader returns it."""

from dataclasses import dataclass

import pandas as pd

from ..core.intake import Intake


@dataclass(frozen=True, eq=False)
class Trace:
    """Jobs in order of submission, in seconds from the first.

    Columns: `job_id` (unique text), `submit`, `runtime`, `size`, `requested` (as submitted, NaN if
    missing), `user`, `name`, `partition`, `queue` (text, empty if missing) and `recorded_start`
    (NaN if missing).
    """

    jobs: pd.DataFrame
    intake: Intake
    processors: int | None = None  # the machine's size, if the file states it
