"""What each association has used, with the past decaying. Fair share goes by this."""

import math

import numpy as np

from ....core.arrays import Floats
from ....sites.model import Partition, Priority
from ...model.requests import CPU, GPU, MEMORY, TYPED


def billing_weights(partition: Partition, gpu_types: list[str]) -> Floats:
    """For each of a node's resources, and last for the node itself."""
    weights = partition.billing or {"cpu": 1.0}
    names = {CPU: "cpu", MEMORY: "mem", GPU: "gres/gpu"}
    names |= {TYPED + at: f"gres/gpu:{name}" for at, name in enumerate(gpu_types)}
    return np.array([weights.get(name, 0.0) for name in (*names.values(), "node")])


def billed(priority: Priority, weights: Floats, amounts: Floats) -> Floats:
    costs = weights * amounts
    total: Floats = costs.max(-1) if priority.max_tres else costs.sum(-1)
    return total


def decayed(usage: Floats, rate: Floats, seconds: Floats | float, half_life: float) -> Floats:
    """Usage so many seconds later, if it grows at a rate meanwhile."""
    if not half_life:
        return usage + rate * seconds
    constant = half_life / math.log(2)
    later: Floats = usage * np.exp(-seconds / constant) - rate * constant * np.expm1(
        -seconds / constant
    )
    return later


def last_beat(time: float, priority: Priority, started: float) -> float:
    """When priorities were last worked out."""
    return (
        started + math.floor((time - started) / priority.calc_period + 1e-9) * priority.calc_period
    )


class Usage:
    def __init__(self, initial: Floats, priority: Priority, started: float) -> None:
        self.priority, self._started = priority, started
        self.beat = last_beat(0.0, priority, started)
        self.at_beat = initial.copy()
        self._usage, self._since = initial.copy(), np.zeros(len(initial))
        self._rate = np.zeros(len(initial))

    def keep_up(self, now: float) -> None:
        if now >= self.beat + self.priority.calc_period - 1e-6:
            self.beat = last_beat(now, self.priority, self._started)
            self.at_beat = self._at(self.beat)

    def change(self, association: int, rate: float, now: float) -> None:
        """A job begins or ceases to be billed at a rate."""
        self.keep_up(now)
        usage, was = self._usage.item(association), self._rate.item(association)
        seconds = now - self._since.item(association)
        if self.priority.half_life:
            constant = self.priority.half_life / math.log(2)
            usage += (usage - was * constant) * math.expm1(-seconds / constant)
        else:
            usage += was * seconds
        self._usage[association], self._since[association] = usage, now
        self._rate[association] = round(was + rate, 9)

    def follow(self, priority: Priority, now: float) -> None:
        """Other settings from now on."""
        self.keep_up(now)
        self._usage, self._since = self._at(now), np.full(len(self._since), now)
        self.priority = priority

    def _at(self, time: float) -> Floats:
        return decayed(self._usage, self._rate, time - self._since, self.priority.half_life)
