"""When nodes are out of service."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from .shared import Shared


class Outage(NamedTuple):
    start: float
    end: float
    nodes: int  # a set, with a bit for each node


KNOWN_AHEAD = ("reservation", "maintenance")


class Event(NamedTuple):
    """Something in a site's calendar. Only those KNOWN_AHEAD are known before they begin."""

    start: float
    end: float
    nodes: int
    kind: str  # reservation, maintenance, down, drain, or absent until a branch adds the nodes
    reservation: int = -2  # the place in the site's list, by which jobs name it


@dataclass(frozen=True)
class Failures:
    """Each node fails at random, independently of the others and of what it runs."""

    nodes: int  # or hosts
    mtbf: float  # a node's mean time between failures
    repair: float
    requeues: int  # how often a job goes back to the queue before it is lost
    seed: int
    since: float = 0.0  # a warm-up has none, and so moves none
    hosts: tuple[int, ...] = ()  # the nodes of each, where they fail together

    def after(self, time: float, number: int) -> Outage:
        """The next failure. Each has its own seed, so every policy meets the same ones."""
        random = Random(f"{self.seed} failure {number}")
        start = max(time, self.since) + random.expovariate(self.nodes / self.mtbf)
        which = random.randrange(self.nodes)
        return Outage(start, start + self.repair, self.hosts[which] if self.hosts else 1 << which)


class PowerSaving(NamedTuple):
    after: float  # how long a node is idle before it is switched off
    wake_time: float


@dataclass(frozen=True)
class Calendar(Shared):
    """Maintenance is known from the start of a run. A failure is known only once it begins."""

    maintenance: tuple[Outage, ...] = ()  # soonest first
    failures: Failures | None = None
    events: tuple[Event, ...] = ()
    requeue_delay: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.maintenance or self.failures or self.events)
