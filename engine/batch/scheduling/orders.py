"""The order of the queue."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.registry import Registry
from ..model.job import Job
from .waiting import Waiting


class Order:
    """Subclass this to sort the queue your own way. Lower keys go first, ties by arrival."""

    ages = True  # whether a job's key can change while it waits

    @property
    def remembers(self) -> bool:
        """Whether keys depend on the jobs that ran before."""
        kind = type(self)
        return kind.started is not Order.started or kind.finished is not Order.finished

    def key(self, job: Job, now: float) -> float:
        raise NotImplementedError

    def started(self, job: Job, now: float) -> None:
        """Called when a job takes its nodes."""

    def finished(self, job: Job, now: float) -> None:
        """Called when a job frees its nodes."""


class _Fixed(Order):
    ages = False


class Fifo(_Fixed):
    """Oldest first."""

    def key(self, job: Job, now: float) -> float:
        return job.turn


class Lifo(_Fixed):
    """Newest first."""

    def key(self, job: Job, now: float) -> float:
        return -job.turn


class Biggest(_Fixed):
    """Most processors first."""

    def key(self, job: Job, now: float) -> float:
        return -job.size


class Smallest(_Fixed):
    """Fewest processors first."""

    def key(self, job: Job, now: float) -> float:
        return job.size


class Shortest(_Fixed):
    """Shortest estimate first."""

    def key(self, job: Job, now: float) -> float:
        return job.estimate


class Saf(_Fixed):
    """Smallest area first: estimate × size."""

    def key(self, job: Job, now: float) -> float:
        return job.estimate * job.size


class Priority(Order):
    """An order that ages, and can work out its keys for a whole queue at once."""

    def keys(self, waiting: Waiting, now: float) -> Floats:
        raise NotImplementedError


class Wfp(Priority):
    """Largest (wait / estimate)³ × size first."""

    def key(self, job: Job, now: float) -> float:
        return -(((now - job.submit) / (job.estimate or 1.0)) ** 3) * job.size

    def keys(self, waiting: Waiting, now: float) -> Floats:
        estimate = np.where(waiting["estimate"], waiting["estimate"], 1.0)
        keys: Floats = -(((now - waiting["submit"]) / estimate) ** 3) * waiting["size"]
        return keys


class FairShare(Priority):
    """The user with the least recent use first; use halves in a week."""

    DECAY = math.log(2) / (7 * 86400)

    def __init__(self) -> None:
        self._accounts: dict[str, tuple[float, int, float]] = {}  # use, processors held, as of

    def key(self, job: Job, now: float) -> float:
        return self._use(job.user, now)

    def keys(self, waiting: Waiting, now: float) -> Floats:
        return waiting.by_user(lambda user: self._use(user, now))

    def _use(self, user: str, now: float) -> float:
        use, held, since = self._accounts.get(user, (0.0, 0, now))
        lost = -math.expm1(-self.DECAY * (now - since))
        return use * (1 - lost) + held * lost / self.DECAY

    def started(self, job: Job, now: float) -> None:
        self._hold(job, now, job.size)

    def finished(self, job: Job, now: float) -> None:
        self._hold(job, now, -job.size)

    def _hold(self, job: Job, now: float, change: int) -> None:
        held = self._accounts[job.user][1] if job.user in self._accounts else 0
        self._accounts[job.user] = (self.key(job, now), held + change, now)


ORDERS: Registry[type[Order]] = Registry(
    "queue order",
    {
        "fifo": Fifo,
        "lifo": Lifo,
        "biggest": Biggest,
        "smallest": Smallest,
        "shortest": Shortest,
        "saf": Saf,
        "wfp": Wfp,
        "fair-share": FairShare,
    },
)
