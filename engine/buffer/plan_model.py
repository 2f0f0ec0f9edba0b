"""A telescope that follows a plan. The clock counts seconds, and observations may overlap.

When a full buffer blocks it, every observation in progress pauses, and later ones run late until
a gap in the plan lets it catch up.
"""

import heapq
import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import simpy

from ..core.arrays import Floats, Ints
from ..core.progress import Progress
from .model import Buffer, Deadlock, Pour, Process, Record, Stay
from .plant import Plant

INSTANT = 1e-6  # seconds; times that are closer differ only by rounding
_BRIM = 1 + 1e-9  # a tank that is exactly large enough does not overflow


def observed_at(start: Floats, duration: Floats) -> Floats:
    """Rounded, so that an observation ends just as the next one starts."""
    return (start + duration).round(6)


def emptiest(owed: Floats, total: Floats | float) -> Ints:
    """The first tank that owes the least room, to what it holds and to what is on its way."""
    least: Ints = (owed <= owed.min(axis=-1, keepdims=True) + 1e-12 * total).argmax(axis=-1)
    return least


@dataclass
class _Observing:
    tank: int
    start: float
    since: float  # when its present stretch began
    full: bool = False
    paused: bool = False
    stored: float = 0.0


class PlanModel(Buffer):
    def __init__(self, plant: Plant, rows: pd.DataFrame) -> None:
        start = rows["start"].to_numpy()
        observed = observed_at(start, rows["duration"].to_numpy())
        self.rates, self.times = rows["rate"].tolist(), np.append(observed, start)
        self.amounts: Floats = rows["rate"].to_numpy() * (observed - start)
        super().__init__(plant, float(self.amounts.sum()))
        self.observing: dict[int, _Observing] = {}
        self.stays: dict[int, Stay] = {}
        self.ends: list[tuple[float, int]] = []  # a heap of the booked pipelines

    def run(self, progress: Progress) -> Record:
        record = super().run(progress)
        record.stays = [self.stays[job] for job in sorted(self.stays)]
        record.pours.sort(key=lambda pour: (pour.start, pour.job))
        return record

    def _telescope(self, progress: Progress) -> Process:
        late, count = 0.0, len(self.rates)
        for done, turn in enumerate(np.argsort(self.times, kind="stable").tolist()):
            if done % 128 == 0:
                progress.report(0.15 * done / count, "Observing")
            planned = float(self.times[turn])
            if late and not self.observing:
                late = max(0.0, self.env.now - planned)
            late += yield from self._pour_until(planned + late)
            (self._complete if turn < count else self._start)(turn % count)

    def _start(self, job: int) -> None:
        now, owed = self.env.now, np.zeros(self.plant.tanks)
        if self.plant.tanks > 1:
            for other, each in self.observing.items():
                owed[each.tank] += self.amounts[other]
            for release in self.releases.values():
                owed[release.tank] += release.amount * (release.time > now + INSTANT)
        self.observing[job] = _Observing(int(emptiest(owed, self.amounts.sum())), now, now)

    def _complete(self, job: int) -> None:
        self._close_stretch(job)
        done = self.observing.pop(job)
        self.filling = [0.0] * self.plant.tanks
        self.stays[job] = self._book(job, done.tank, done.start, done.stored)
        heapq.heappush(self.ends, (self.stays[job].end, job))

    def _pour_until(self, due: float) -> Generator[simpy.Event, Any, float]:
        """Go on in stretches over which the rates are steady. Returns the time spent blocked."""
        capacity, blocked, env = self.plant.tank_capacity, 0.0, self.env
        while (left := due + blocked - env.now) > INSTANT / 2:
            began, rates = env.now, [0.0] * self.plant.tanks
            for job, each in self.observing.items():
                rates[each.tank] += self.rates[job]
            until_freed = self._next_release() - began
            fills_in = {
                tank: (capacity - level) / rate
                for tank, (level, rate) in enumerate(zip(self.levels, rates, strict=True))
                if rate and level + rate * min(left, until_freed) > capacity * _BRIM
            }
            full = {tank for tank in fills_in if self.levels[tank] == capacity}
            paused = bool(full) and self.plant.blocks
            self._open_stretches(full, paused)
            self.filling = [0.0 if paused or k in full else rate for k, rate in enumerate(rates)]
            if paused:
                self._require_release(full)
                yield self.freed
                blocked += env.now - began
                continue
            span, tank = min(((fills_in[k], k) for k in fills_in.keys() - full), default=(left, -1))
            yield self.freed if tank < 0 and until_freed <= left else env.timeout(span)
            self._catch_up()
            if tank >= 0:
                self.levels[tank] = capacity
            self._note_levels()
        return blocked

    def _next_release(self) -> float:
        while self.ends and self.ends[0][1] not in self.releases:
            heapq.heappop(self.ends)
        return self.ends[0][0] if self.ends else math.inf

    def _require_release(self, full: set[int]) -> None:
        stuck = full - {release.tank for release in self.releases.values()}
        for job, each in self.observing.items():
            if each.tank in stuck and self.rates[job]:
                raise Deadlock(job)

    def _open_stretches(self, full: set[int], paused: bool) -> None:
        for job, each in self.observing.items():
            refused = each.tank in full and self.rates[job] > 0
            if (each.full, each.paused) != (refused, paused):
                self._close_stretch(job)
                each.full, each.paused = refused, paused

    def _close_stretch(self, job: int) -> None:
        each, now = self.observing[job], self.env.now
        came = 0.0 if each.paused else self.rates[job] * (now - each.since)
        stored, lost = (0.0, came) if each.full else (came, 0.0)
        if now > each.since:
            pour = Pour(job, 0, each.tank, each.since, now, stored, lost, each.full)
            self.record.pours.append(pour)
        each.since, each.stored = now, each.stored + stored
