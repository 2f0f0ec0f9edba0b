"""A long queue as columns, so that a priority is one expression over all of it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats
from ..model.job import Job

_FIELDS = ("submit", "size", "estimate", "turn")


class Waiting:
    """`waiting["submit"]` is that field of each waiting job, in the order of the queue."""

    def __init__(self, jobs: int) -> None:
        self.indices: NDArray[np.intp] = np.empty(0, np.intp)
        # By job index:
        self._jobs = np.empty(jobs, object)
        self._columns = {name: np.empty(jobs) for name in _FIELDS}
        self._user = np.empty(jobs, np.intp)
        self._users: dict[str, int] = {}

    def __getitem__(self, field: str) -> Floats:
        return self._columns[field].take(self.indices)

    def by_user(self, value: Callable[[str], float]) -> Floats:
        """Asks once for each user who has a job waiting."""
        users, names = self._user.take(self.indices), list(self._users)
        present, values = np.flatnonzero(np.bincount(users)), np.empty(len(names))
        values[present] = [value(names[user]) for user in present.tolist()]
        return values.take(users)

    def append(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            self._jobs[job.index] = job
            self._user[job.index] = self._users.setdefault(job.user, len(self._users))
            for name, column in self._columns.items():
                column[job.index] = getattr(job, name)
        self.indices = np.concatenate([self.indices, np.array([j.index for j in jobs], np.intp)])

    def clear(self) -> None:
        self.indices = self.indices[:0]

    def drop(self, gone: bytearray) -> None:
        self.indices = self.indices[~np.frombuffer(gone, bool).take(self.indices)]

    def remove(self, jobs: Sequence[Job]) -> None:
        self.indices = self.indices[~np.isin(self.indices, [job.index for job in jobs])]

    def sort(self, keys: Floats) -> list[Job] | None:
        """By key, then by arrival. Returns the jobs in their new order, if that is another."""
        turns, before, after = self["turn"], keys[:-1], keys[1:]
        if not ((after < before) | ((after == before) & (turns[1:] < turns[:-1]))).any():
            return None
        # Complex numbers sort by one part and then the other, and quickly if nearly in order.
        self.indices = self.indices.take(np.argsort(keys + 1j * turns, kind="stable"))
        jobs: list[Job] = self._jobs.take(self.indices).tolist()
        return jobs
