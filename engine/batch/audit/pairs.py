"""Which points lie in which spans, without comparing every point with every span."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import aranges

AT_ONCE = 2**18  # pairs
MOST_PAIRS = 2**22  # beyond this, a check takes a sample
Rows = NDArray[np.intp]


def _reach(points: NDArray[Any], since: NDArray[Any], until: NDArray[Any]) -> tuple[Rows, Rows]:
    first = np.searchsorted(points, since)
    return first, np.maximum(first, np.searchsorted(points, until))


def count_pairs(points: NDArray[Any], since: NDArray[Any], until: NDArray[Any]) -> int:
    first, last = _reach(np.sort(points), since, until)
    return int((last - first).sum())


def pairs(
    points: NDArray[Any], since: NDArray[Any], until: NDArray[Any]
) -> Iterator[tuple[Rows, Rows]]:
    """Each point and span with `since <= point < until`. All of a point's come in one batch."""
    order = np.argsort(points, kind="stable")
    first, last = _reach(points[order], since, until)
    size = len(points) + 1
    total = np.cumsum(np.cumsum(np.bincount(first, None, size) - np.bincount(last, None, size)))
    cuts = np.searchsorted(total, np.arange(AT_ONCE, total[-1], AT_ONCE)).tolist()
    for low, high in zip([0, *cuts], [*cuts, len(points)], strict=True):
        spans = np.flatnonzero((first < high) & (last > low))
        begin = np.maximum(first[spans], low)
        lengths = np.minimum(last[spans], high) - begin
        yield order[aranges(begin, lengths)], np.repeat(spans, lengths)
