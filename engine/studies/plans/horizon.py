"""When a goal stops being met, as demand grows."""

import math
from dataclasses import dataclass, field

import numpy as np

QUARTERS = 4  # in a year; a horizon is found to one of them
AHEAD_WORKLOADS = 10  # that are run with more demand, each several times


@dataclass
class Crossing:
    """For one option on one workload. It looks a year further each time, and then halves."""

    last: int  # the furthest quarter to look at
    met: dict[int, bool] = field(default_factory=dict)  # by quarter

    @property
    def next(self) -> int | None:
        """The quarter to try, or None once it is found."""
        good = max((quarter for quarter, met in self.met.items() if met), default=-1)
        bad = min((quarter for quarter, met in self.met.items() if not met), default=None)
        if bad is None:
            return 0 if good < 0 else min(good + QUARTERS, self.last) if good < self.last else None
        return (good + bad) // 2 if bad - good > 1 else None

    @property
    def years(self) -> float:
        """Until the first quarter that misses the goal. It is infinite if none does."""
        return min((q / QUARTERS for q, met in self.met.items() if not met), default=math.inf)


def spread(years: list[float]) -> tuple[float, float, float]:
    """The earliest, the middle and the latest, leaving out a tenth at each end."""
    ordered, cut = sorted(years), len(years) // 10
    return ordered[cut], float(np.quantile(ordered, 0.5, method="lower")), ordered[-1 - cut]
