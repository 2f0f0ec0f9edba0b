"""The order of the queue."""

import math
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.registry import Registry
from ..model.job import Job
from .waiting import Waiting


class Order:
    """Subclass this to sort the queue your own way. Lower keys go first, ties by arrival."""

    ages = True  # whether a job's key can change while it waits
    _at_once = False  # whether `Priority.keys` agrees with `key`

    def __init_subclass__(cls, **arguments: Any) -> None:
        """The short cuts that a base class takes need not hold for a key that replaces its own."""
        super().__init_subclass__(**arguments)
        if cls.__module__ != __name__:
            for name, safe in (("ages", True), ("_at_once", False)):
                nearest = next(own for own in map(vars, cls.__mro__) if own.keys() & {name, "key"})
                if name not in nearest:
                    setattr(cls, name, safe)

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

    _at_once = True

    def keys(self, waiting: Waiting, now: float) -> Floats:
        raise NotImplementedError


class Wfp(Priority):
    """Largest (wait / estimate)³ × size first."""

    exponent: float = 3

    def key(self, job: Job, now: float) -> float:
        weight: float = ((now - job.submit) / (job.estimate or 1.0)) ** self.exponent
        return -weight * job.size

    def keys(self, waiting: Waiting, now: float) -> Floats:
        estimate = np.where(waiting["estimate"], waiting["estimate"], 1.0)
        keys: Floats = -(((now - waiting["submit"]) / estimate) ** self.exponent) * waiting["size"]
        return keys


class FairShare(Priority):
    """The user with the least recent use first; use halves in a week."""

    half_life: float = 7 * 86400

    def __init__(self) -> None:
        self._accounts: dict[str, tuple[float, int, float]] = {}  # use, processors held, as of
        self._decay = math.log(2) / self.half_life

    def key(self, job: Job, now: float) -> float:
        return self._use(job.user, now)

    def keys(self, waiting: Waiting, now: float) -> Floats:
        return waiting.by_user(lambda user: self._use(user, now))

    def _use(self, user: str, now: float) -> float:
        use, held, since = self._accounts.get(user, (0.0, 0, now))
        lost = -math.expm1(-self._decay * (now - since))
        return use * (1 - lost) + held * lost / self._decay

    def started(self, job: Job, now: float) -> None:
        self._hold(job, now, job.size)

    def finished(self, job: Job, now: float) -> None:
        self._hold(job, now, -job.size)

    def _hold(self, job: Job, now: float, change: int) -> None:
        held = self._accounts[job.user][1] if job.user in self._accounts else 0
        self._accounts[job.user] = (self._use(job.user, now), held + change, now)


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
