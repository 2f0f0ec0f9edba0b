"""The buffer as a fluid, in SimPy. The clock counts steps.

Levels are exact: they change linearly between the moments that are recorded.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import simpy

from ..core.arrays import Floats
from ..core.progress import Progress
from .plant import Plant

Process = Generator[simpy.Event, Any, None]
_DUST = 1e-12  # shares of a tank or of a step that are only rounding


class Release(NamedTuple):
    """A workflow that is booked, and the data that its end will free."""

    time: float
    tank: int
    amount: float


class State(NamedTuple):
    """All that a forecast may know at one moment."""

    time: float
    done: int  # steps of observing that are complete
    levels: tuple[float, ...]
    tank: int  # where the observation in progress goes
    releases: tuple[Release, ...]


class Pour(NamedTuple):
    """A stretch of one step's data. The tank is full if `full`, and `lost` never got in."""

    job: int
    step: int
    tank: int
    start: float
    end: float
    stored: float
    lost: float
    full: bool


class Stay(NamedTuple):
    """One observation, from the telescope to the moment its data is freed."""

    start: float
    observed: float
    copying: float
    processing: float
    end: float
    island: int


class Deferral(NamedTuple):
    job: int
    start: float
    end: float
    risk: float


@dataclass
class Record:
    stays: list[Stay] = field(default_factory=list)
    pours: list[Pour] = field(default_factory=list)
    deferrals: list[Deferral] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    levels: list[tuple[float, ...]] = field(default_factory=list)  # the time, then each tank


class Deadlock(Exception):
    """An observation waits for room that only its own workflow could free."""

    def __init__(self, job: int) -> None:
        self.job = job


# Returns the risk for which the next observation must wait, or None to admit it.
Gate = Callable[[State], float | None]


class Buffer(ABC):
    """The tanks and the islands. A subclass is the telescope, which sets `filling` and books."""

    def __init__(self, plant: Plant, total: float) -> None:
        self.plant, self.env, self.record = plant, simpy.Environment(), Record()
        self.levels, self.filling, self.updated = [0.0] * plant.tanks, [0.0] * plant.tanks, 0.0
        self.releases: dict[int, Release] = {}
        self.freed = self.env.event()
        self.island_free, self.link_free = [0.0] * plant.islands, 0.0
        self.speck = _DUST * min(plant.tank_capacity, total)

    def run(self, progress: Progress) -> Record:
        self._note_levels()
        self.env.process(self._telescope(progress))
        self.env.run()
        return self.record

    @abstractmethod
    def _telescope(self, progress: Progress) -> Process: ...

    def _book(self, job: int, tank: int, start: float, stored: float) -> Stay:
        """Islands work first come, first served, so the end is known once observing is over."""
        plant, now, free = self.plant, self.env.now, self.island_free
        island = tank if plant.distributed else free.index(min(free))
        if plant.pipelined:
            copying = max(now, free[island], self.link_free)
            processing = copying + stored / plant.link
            end = processing + plant.runtime(job, stored)
            if math.isfinite(plant.link):
                self.link_free = processing
            self.releases[job] = Release(end, tank, stored)
        else:
            copying = processing = max(start, free[island])
            end = max(processing, now + self.levels[tank] / plant.tank_drain)
        free[island] = end
        self.env.process(self._process(job, end))
        return Stay(start, now, copying, processing, end, island)

    def _process(self, job: int, end: float) -> Process:
        yield self.env.timeout(end - self.env.now)
        self._note_levels()
        if release := self.releases.pop(job, None):
            self.levels[release.tank] -= release.amount
            self._note_levels()
            self.freed.succeed()
            self.freed = self.env.event()

    def _catch_up(self) -> None:
        elapsed, self.updated = self.env.now - self.updated, self.env.now
        capacity, drain = self.plant.tank_capacity, self.plant.tank_drain
        for tank, level in enumerate(self.levels):
            level += (self.filling[tank] - drain) * elapsed
            self.levels[tank] = 0.0 if level < self.speck else min(level, capacity)

    def _note_levels(self) -> None:
        self._catch_up()
        row = (self.env.now, *self.levels)
        if not self.record.levels or row != self.record.levels[-1]:
            self.record.levels.append(row)


class Model(Buffer):
    """A series: the telescope takes its observations in order, and pours each step evenly."""

    def __init__(
        self, plant: Plant, values: Floats, gate: Gate | None = None, watch_every: int = 1
    ) -> None:
        super().__init__(plant, float(values.sum()))
        self.values, self.gate, self.watch_every = values.tolist(), gate, watch_every
        self.tank, self.done = 0, 0
        # Asking again is pointless until about a step's worth of data has left.
        self.patience = max(1, int(values.mean() / plant.throughput))

    def _telescope(self, progress: Progress) -> Process:
        length = self.plant.observation
        for job, first in enumerate(range(0, len(self.values), length)):
            if job % 64 == 0:
                progress.report(0.3 * first / len(self.values), "Observing")
            yield from self._await_admission(job)
            start, poured = self.env.now, len(self.record.pours)
            self.tank = self.levels.index(min(self.levels))
            for amount in self.values[first : first + length]:
                self._watch()
                yield from self._pour(job, amount)
                self.done += 1
            stored = sum(pour.stored for pour in self.record.pours[poured:])
            self.record.stays.append(self._book(job, self.tank, start, stored))
        self.record.states.append(self._state())

    def _await_admission(self, job: int) -> Process:
        # An empty buffer cannot get any safer, so waiting longer would be waiting for ever.
        while self.gate and any(self.levels) and (risk := self.gate(self._state())) is not None:
            self._watch()
            now = self.env.now
            self.record.deferrals.append(Deferral(job, now, now + self.patience, risk))
            yield self.env.timeout(self.patience)
            self._note_levels()

    def _pour(self, job: int, amount: float) -> Process:
        """Take in one step's amount, in stretches over which the rates are steady."""
        capacity, drain = self.plant.tank_capacity, self.plant.tank_drain
        rise, left, due = amount - drain, 1.0, self.env.now + 1
        while left > _DUST:
            began, level = self.env.now, self.levels[self.tank]
            full = rise > 0 and level == capacity
            speed = drain / amount if full and self.plant.blocks else 1.0
            if speed == 0 and all(each.tank != self.tank for each in self.releases.values()):
                raise Deadlock(job)
            span = left / speed if speed else math.inf
            brim = capacity if rise > 0 else 0.0
            turns = bool(rise) and level != brim and (brim - level) / rise < span
            if turns:
                span = (brim - level) / rise
            # Aiming at the step's end keeps rounding from piling up in the clock.
            wait = due - began if speed == 1 and not turns else span

            self.filling[self.tank] = drain if full else amount
            timer = self.env.timeout(max(0.0, wait)) if speed else self.env.event()
            yield (timer | self.freed) if self.releases else timer
            if not timer.processed:
                span, turns = min(span, self.env.now - began), False
            self._catch_up()
            if turns:
                self.levels[self.tank] = brim
            self._note_levels()

            stored = self.filling[self.tank] * span
            lost = amount * span - stored if full and not self.plant.blocks else 0.0
            pour = Pour(job, self.done, self.tank, began, self.env.now, stored, lost, full)
            self.record.pours.append(pour)
            left -= speed * span
            if speed < 1:
                due = self.env.now + left
        self.filling[self.tank] = 0.0

    def _watch(self) -> None:
        states = self.record.states
        if self.done % self.watch_every == 0 and (not states or states[-1].time < self.env.now):
            states.append(self._state())

    def _state(self) -> State:
        releases = tuple(self.releases.values())
        return State(self.env.now, self.done, tuple(self.levels), self.tank, releases)
