"""Many possible futures of the buffer at once, a step at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Paths:
    """`levels` has a row a tank; its other axes run over the futures."""

    def __init__(self, levels: Array, tank: Array, capacity: float, drain: float) -> None:
        self.levels, self.capacity, self.drain = levels, capacity, drain
        self._numbers = np.arange(len(levels), dtype=np.int8).reshape(-1, *[1] * (levels.ndim - 1))
        self._aim(np.broadcast_to(tank.astype(np.int8), levels.shape[1:]))

    def route(self, starting: Array | bool = True) -> None:
        """Where an observation starts, send it to the emptiest tank."""
        if len(self.levels) > 1 and np.any(starting):
            # Several times quicker than argmin along a short first axis.
            lowest, emptiest = self.levels[0], np.zeros(self.tank.shape, np.int8)
            for number, level in enumerate(self.levels[1:], 1):
                np.maximum(emptiest, (level < lowest) * np.int8(number), out=emptiest)
                lowest = np.minimum(lowest, level)
            self._aim(np.where(starting, emptiest, self.tank))

    def advance(
        self, inflow: Array, freed: Array | None = None, when: Array | None = None
    ) -> Array:
        """Take a step, and return what the fullest tank was asked to hold during it.

        Workflows free the amounts `freed` after the share `when` of the step.
        """
        levels = self.levels
        poured = inflow * self._open if len(levels) > 1 else inflow
        if freed is None:
            levels += poured
            levels -= self.drain
            asked: Array = levels.max(axis=0)
        else:
            before = levels + poured * when
            levels += poured - freed - np.maximum(before - self.capacity, 0)
            asked = np.maximum(before, levels).max(axis=0)
        levels.clip(0, self.capacity, out=levels)
        return asked

    def _aim(self, tank: Array) -> None:
        self.tank = tank
        self._open = (self._numbers == tank).astype(self.levels.dtype)
