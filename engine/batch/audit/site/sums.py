"""Sums over many groups and moments at once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ....core.arrays import aranges
from ..pairs import Rows


def spread(first: NDArray[Any], end: NDArray[Any]) -> tuple[Rows, Rows]:
    """Every member of the ranges `first <= member < end`: its range, and the member."""
    return np.repeat(np.arange(len(first)), end - first), aranges(first, end - first)


def matches(keys: NDArray[Any], among: NDArray[Any]) -> tuple[Rows, Rows]:
    """Every pair of places at which the two are equal."""
    order = np.argsort(among, kind="stable")
    bounds = (np.searchsorted(among[order], keys, side) for side in ("left", "right"))
    owner, at = spread(*bounds)
    return owner, order[at]


def paired(high: ArrayLike, low: ArrayLike) -> NDArray[np.int64]:
    """One number that sorts as the two would."""
    return np.asarray((np.asarray(high, np.int64) << 32) + np.asarray(low, np.int64))


class Levels:
    """What each group holds after any step, when each row holds from one step until another."""

    def __init__(self, group: Rows, born: Rows, died: Rows, amounts: NDArray[Any]) -> None:
        keys = np.concatenate([paired(group, born), paired(group, died)])
        order = np.argsort(keys)
        self._keys = keys[order]
        # Each group ends with nothing, so one running sum serves them all.
        self._sums = np.zeros((len(keys) + 1, *amounts.shape[1:]), np.int64)
        np.cumsum(np.concatenate([amounts, -amounts])[order], axis=0, out=self._sums[1:])

    def at(self, group: ArrayLike, step: ArrayLike) -> NDArray[np.int64]:
        return self._sums[np.searchsorted(self._keys, paired(group, step), "right")]


def merged(group: NDArray[Any], born: Rows, died: Rows) -> tuple[Rows, Rows, Rows]:
    """The stretches in which a group has any row: one of its rows, and the two steps."""
    order = np.lexsort((born, group))
    numbers = np.cumsum(np.diff(group[order], prepend=-1) != 0)
    reach = np.maximum.accumulate(paired(numbers, died[order]))
    opens = paired(numbers, born[order]) > np.append(-1, reach)[:-1]
    return order[opens], born[order[opens]], reach[np.roll(opens, -1)] % 2**32


class Spans:
    """Stretches of time on nodes."""

    def __init__(self, node: Rows, start: NDArray[Any], end: NDArray[Any]) -> None:
        self._times = np.unique(np.concatenate([start, end]))
        self._starts, self._ends = (
            np.sort(paired(node, np.searchsorted(self._times, each))) for each in (start, end)
        )

    def meeting(self, node: Rows, since: ArrayLike, until: ArrayLike) -> Rows:
        """How many on each node begin before `until`, and end after `since`."""
        begun = paired(node, np.searchsorted(self._times, until, "left"))
        over = paired(node, np.searchsorted(self._times, since, "right"))
        return np.searchsorted(self._starts, begun) - np.searchsorted(self._ends, over)

    def at(self, node: Rows, time: ArrayLike) -> Rows:
        return self.meeting(node, time, np.nextafter(time, np.inf))
