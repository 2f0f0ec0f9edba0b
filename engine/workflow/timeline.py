"""The idle time of one processor."""

from bisect import bisect_left
from math import inf


class Timeline:
    """Gaps in order of time, the last of them endless.

    A gap that even the shortest task would not fit is forgotten, which keeps searches short.
    """

    def __init__(self, shortest: float) -> None:
        self._shortest = shortest
        self._opens = [0.0]
        self._closes = [inf]

    def first_fit(self, ready: float, duration: float) -> float:
        """The earliest start, from `ready` on, of an idle stretch of this length."""
        opens, closes = self._opens, self._closes
        gap = bisect_left(closes, ready + duration)
        if opens[gap] <= ready:
            return ready
        while opens[gap] + duration > closes[gap]:
            gap += 1
        return opens[gap]

    def book(self, start: float, end: float) -> None:
        gap = bisect_left(self._closes, end)
        sides = (self._opens[gap], start), (end, self._closes[gap])
        kept = [side for side in sides if side[0] + self._shortest <= side[1]]
        self._opens[gap : gap + 1] = [opens for opens, _ in kept]
        self._closes[gap : gap + 1] = [closes for _, closes in kept]
