"""How a log's users react to their jobs' ends.

Each user submits in the log's order. A job follows the last of their jobs that ended since their
previous submission, or else that submission, by the same time as in the log. So a run that
reproduces the recorded schedule has exactly the log's submissions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .shared import Shared

TOGETHER = 60.0  # seconds between two submissions of one batch, whatever else ends meanwhile
BREAK = 6 * 3600.0  # a longer gap is a night or a day off, and no think time
MOST_DRIFT = 7 * 86400.0  # between a submission and its time in the log, either way


@dataclass(frozen=True, eq=False)
class ThinkTimes(Shared):
    """Each by job, with the times of the log. Where there is no such job, it is -1."""

    submit: Sequence[float]
    end: Sequence[float]  # NaN if it is not recorded
    user: Sequence[int]  # -1 for a job that keeps its time, whatever happens to others
    following: Sequence[int]  # the job that its user submitted next
    awaits: Sequence[int]  # the job whose result its user waited for
