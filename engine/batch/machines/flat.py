"""A machine on which only the number of free nodes matters."""

from ..job import Job, Spot
from ..placement.base import Planned
from .base import Machine, Shadow


class _Counts(dict[int, Spot]):
    def __missing__(self, nodes: int) -> Spot:
        return self.setdefault(nodes, Spot(nodes))


class FlatMachine(Machine):
    """Any free nodes serve."""

    def __init__(self, nodes: int) -> None:
        self.nodes = self.empty = nodes
        self.common = min
        self.count = int
        self._spots = _Counts()

    def fit(self, job: Job, room: int, at: float, running: Planned) -> Spot | None:
        return self._spots[job.nodes] if job.nodes <= room else None

    def shadow(
        self, job: Job, now: float, room: int, running: Planned, kept: Spot | None
    ) -> Shadow:
        room -= job.nodes
        for end, _, claim in running:
            if room >= 0 and end > now:
                break
            now = end
            room += claim
        return now, self._spots[job.nodes], room
