"""The backfill plan of one pass, as the scheduler uses it."""

from collections.abc import Iterator

import numpy as np

from ....core.arrays import Floats, Ints
from . import arrays as a
from .allocator import SharedNodes
from .tables import as_words

MOST_LEVELS = 64
MOST_CELLS = 2**22  # of times at which nodes are ready
_UNRESERVED = np.zeros(0), np.zeros(0, np.int64)


class Planner:
    def __init__(self, allocator: SharedNodes) -> None:
        self._allocator, layout = allocator, allocator.layout
        nodes, words = len(layout.present), layout.pool_sets.shape[1]
        rows = min(int(layout.shapes[:, a.NEED].max()) + 1, MOST_CELLS // nodes)
        levels = min(MOST_LEVELS, 3 + nodes // 4)
        self._rate = (levels - 2) / layout.site.scheduling.bf_window
        self._readiness = a.Readiness(
            np.full((rows, 3), -1, np.int64),
            np.zeros((rows, nodes)),
            np.zeros((rows, levels, words), np.int64),
            layout.pool_sets,
            np.zeros(nodes),
        )
        self._plan = self._empty_plan(0)
        self._kinds: dict[tuple[int, float], int] = {}
        self._bounds, self._left = np.zeros(64), np.zeros(len(layout.members), np.int64)
        self._booked = np.ones(nodes, bool)
        self._sets: dict[int, Ints] = {}  # of reservations' nodes

    def kind(self, entry: int, limit: float) -> int:
        """Jobs of one kind fail alike."""
        kind = self._kinds.setdefault(
            (self._allocator.layout.shape_of.item(entry), limit), len(self._kinds)
        )
        if kind == len(self._bounds):
            self._bounds = np.zeros(2 * kind)
        return kind

    def apart(self, entries: Ints) -> Iterator[Ints]:
        """Those that compete for the same nodes, in the same reservation or in none."""
        layout = self._allocator.layout
        arenas = layout.arena_of.take(entries)
        for arena in dict.fromkeys(arenas.tolist()):
            yield entries[arenas == arena]

    def begin(
        self, entry: int, jobs: int, now: float, window: float, resolution: float, depth: int
    ) -> None:
        """For so many jobs that compete with this one. Each partition books for `depth` of them."""
        allocator, layout = self._allocator, self._allocator.layout
        shape = layout.shapes[layout.shape_of.item(entry)]
        component = layout.components.item(shape.item(a.PARTITION))
        self._pass = a.Pass(
            float(now),
            float(now + window),
            float(resolution),
            self._rate,
            int(now * self._rate),
            *layout.words[component],
        )
        spans, reserved = self._reserved(shape.item(a.RESERVATION))
        if (slots := 2 * jobs + len(spans) + 1) > len(self._plan.times):
            self._plan = self._empty_plan(2 * slots)
        allocator.kernels.begin(self._plan, self._pass, allocator.closed, spans, reserved)
        self._left.fill(depth)
        self.forget()

    def _reserved(self, own: int) -> tuple[Floats, Ints]:
        """The start and end of each reservation of others, and their sets."""
        allocator, spans, sets = self._allocator, list[float](), []
        for event in allocator.of_others(own, allocator.reservations):
            if event.nodes not in self._sets:
                self._sets[event.nodes] = as_words(allocator.flags(event.nodes))
            spans += event.start, event.end
            sets.append(self._sets[event.nodes])
        return (np.array(spans, float), np.concatenate(sets)) if spans else _UNRESERVED

    def forget(self) -> None:
        """What could not start may now, as jobs have been preempted."""
        self._bounds.fill(0)

    def next_start(
        self, entries: Ints, limits: Floats, kinds: Ints, books: np.ndarray
    ) -> tuple[int, int, a.Access]:
        """Book for the entries in turn until one can start now.

        Returns its place, or -1; the place of the last that might start now; and where it may go.
        """
        allocator = self._allocator
        waiting = a.Waiting(
            *(
                allocator.layout.shape_of.take(entries),
                allocator.planned(entries, limits),
                kinds,
                books,
                self._bounds,
                self._left,
            ),
            *map(np.array, allocator.ends),  # copies, since an array with a view cannot grow
        )
        at, last = allocator.kernels.next_start(
            allocator.tables, self._readiness, self._plan, self._pass, waiting, self._booked
        )
        return at, last, a.Access(allocator.closed, self._booked)

    def _empty_plan(self, slots: int) -> a.Plan:
        words = self._readiness.pools.shape[1]
        return a.Plan(
            np.zeros(1, np.int64),
            np.zeros(slots),
            np.zeros(slots, np.int64),
            np.zeros((slots, words), np.int64),
            np.zeros(slots, bool),
            np.zeros((a.WITNESS + 1, words), np.int64),
        )
