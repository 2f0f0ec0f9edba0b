"""The free room from now on, given the running jobs and the reservations."""

import math
from bisect import bisect_left

from ..cluster import Cluster
from ..job import Job, Spot


def span(job: Job) -> float:
    # A plan of no length would hold nothing, and others could be planned across it.
    return job.estimate or 1.0


class Profile:
    """`rooms[i]` is free from `times[i]` until `times[i + 1]`, and `idle[i]` counts it."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.times, self.rooms = [cluster.now], [cluster.free]
        for end, _, claim in cluster.running:
            if end > self.times[-1]:
                self.times.append(end)
                self.rooms.append(self.rooms[-1])
            self.rooms[-1] += claim
        self.idle = list(map(cluster.machine.count, self.rooms))
        self.times.append(math.inf)

    def book(self, job: Job, time: float, spot: Spot, sign: int = 1) -> None:
        claim, nodes, rooms, idle = sign * spot.claim, sign * job.nodes, self.rooms, self.idle
        for index in range(self._split(time), self._split(time + spot.delay + span(job))):
            rooms[index] -= claim
            idle[index] -= nodes

    def lift(self, job: Job, time: float, spot: Spot) -> None:
        self.book(job, time, spot, -1)

    def _split(self, time: float) -> int:
        index = bisect_left(self.times, time)
        if self.times[index] != time:
            self.times.insert(index, time)
            self.rooms.insert(index, self.rooms[index - 1])
            self.idle.insert(index, self.idle[index - 1])
        return index

    def earliest(self, job: Job, before: float = math.inf) -> tuple[float, Spot] | None:
        """The first time and spot at which the job fits throughout and begins before `before`."""
        times, rooms, idle = self.times, self.rooms, self.idle
        common, nodes, length = self.cluster.machine.common, job.nodes, span(job)
        first = 0
        while times[first] < before:
            time, last = times[first], first
            while idle[last] >= nodes and times[last + 1] < time + length:
                last += 1
            if idle[last] < nodes:
                first = last + 1
                continue
            # A time at which nothing comes free is no better than the one before it.
            if not first or common(rooms[first], rooms[first - 1]) != rooms[first]:
                spot = self._fit(job, first, time + length)
                if spot and spot.delay:
                    spot = self._fit(job, first, time + spot.delay + length)
                if spot and time + spot.delay < before:
                    return time, spot
            first += 1
        return None

    def _fit(self, job: Job, first: int, until: float) -> Spot | None:
        machine, room = self.cluster.machine, self.rooms[first]
        for later in self.rooms[first + 1 : bisect_left(self.times, until)]:
            room = machine.common(room, later)
        return machine.fit(job, room, self.times[first], self.cluster.running)
