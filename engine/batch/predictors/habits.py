"""What is known of a job when it is submitted, as numbers that a learner can use."""

import math
from collections.abc import Hashable

from ..job import Job

UNKNOWN = -1.0  # below every size and time, so that a tree can split it off


class Habits:
    """The last runtimes of each user, and of each kind of job that the user submits."""

    def __init__(self) -> None:
        self._recent: dict[Hashable, tuple[float, float]] = {}

    def features(self, job: Job) -> list[float]:
        found = [_request(job), float(job.size)]
        for kind in _kinds(job):
            found += self._recent.get(kind, (UNKNOWN, UNKNOWN))
        return found

    def add(self, job: Job, runtime: float) -> None:
        for kind in _kinds(job):
            self._recent[kind] = (runtime, self._recent.get(kind, (UNKNOWN,))[0])


def _request(job: Job) -> float:
    return UNKNOWN if math.isnan(job.requested) else job.requested


def _kinds(job: Job) -> tuple[Hashable, ...]:
    user, request = job.user, _request(job)
    return user, (user, request), (user, request, job.size, job.name)
