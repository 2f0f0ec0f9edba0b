"""Processors of unequal speed, grouped in islands, and the links between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Floats, Ints

MOST_PROCESSORS = 1024
ISLAND_SLOWDOWN = 10


@dataclass(frozen=True, eq=False)
class Platform:
    speeds: Floats
    bandwidth: Floats  # bytes a second, [from, to]; infinite from a processor to itself
    island: Ints

    @classmethod
    def of(
        cls,
        speeds: Sequence[float],
        bandwidth: float | Floats = 1e7,
        islands: int = 1,
        island_bandwidth: float | None = None,
    ) -> "Platform":
        """Split the processors, in order, into islands of nearly equal size.

        `bandwidth` is a matrix that gives every link, or one number for the links within an
        island. Those between islands are then ten times slower, unless stated.
        """
        count = len(speeds)
        island = np.arange(count) * islands // count
        links = np.array(bandwidth, dtype=float)
        if links.ndim == 0:
            between = island_bandwidth or links / ISLAND_SLOWDOWN
            links = np.where(island[:, None] == island, links, between)
        np.fill_diagonal(links, np.inf)
        return cls(np.array(speeds, dtype=float), links, island)

    def __len__(self) -> int:
        return len(self.speeds)

    @property
    def mean_delay(self) -> float:
        """Seconds a byte, averaged over pairs of distinct processors."""
        pairs = len(self) * (len(self) - 1)
        return float((1 / self.bandwidth).sum() / pairs) if pairs else 0.0
