"""Which waiting entries are at a limit."""

import numpy as np
from numpy.typing import NDArray

from ....core.arrays import Ints
from ...allocators.shared.allocator import SharedNodes
from ...kernel.state import State


class Limited:
    def __init__(self, allocator: SharedNodes) -> None:
        self._tally, rules, layout = allocator.tally, allocator.rules, allocator.layout
        self._headroom = rules.most  # as last noted
        # Entries of one group and shape are at a limit together, so one can stand for them all.
        _, self._firsts, self._kind_of = np.unique(
            rules.group_of * len(layout.shapes) + layout.shape_of,
            return_index=True,
            return_inverse=True,
        )

    def among(self, entries: Ints, beside: bool = False) -> NDArray[np.bool_]:
        if not (self._tally.any and len(entries)):
            return np.zeros(len(entries), bool)
        if len(entries) <= len(self._firsts):
            return self._tally.reached(entries, beside) > 0
        return (self._tally.reached(self._firsts, beside) > 0)[self._kind_of[entries]]

    def note(self, state: State) -> None:
        """Journal each limit's headroom. One start may put a whole queue at a limit, so a row
        for each job would be too many."""
        headroom = self._tally.rules.most - self._tally.used
        for limit in np.flatnonzero(headroom != self._headroom).tolist():
            state.note_headroom(limit, headroom.item(limit))
        self._headroom = headroom
