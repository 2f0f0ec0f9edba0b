"""Choosing the stand-ins for one box together, by bounded backtracking."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..grid import Grid, lowest, nodes_of

NEAREST_TRIED = 4
RETRIES = 12


class StandIns:
    """`cells` are the job's places in a box, `holes` the busy ones, `pool` the other free nodes."""

    def __init__(self, grid: Grid, cells: int, holes: int, pool: int, terminals: int) -> None:
        self.grid = grid
        self.cells = cells
        self.holes = holes
        self.pool = pool
        self.terminals = terminals
        self.chosen: dict[int, int] = {}  # hole -> stand-in
        self._partners: dict[int, list[int]] = {}  # hole -> the nodes its stand-in aims at
        self._in_use: Counter[int] = Counter()
        self._open = holes
        self._within = [cells]  # the nodes at most 0, 1, 2, ... hops from the box

    def search(self) -> bool:
        order = self._order()
        options: list[Iterator[tuple[int, list[int]]]] = []
        retries = RETRIES
        while len(self.chosen) < len(order):
            depth = len(self.chosen)
            if depth == len(options):
                options.append(self._options(order[depth]))
            if option := next(options[depth], None):
                self._assign(order[depth], *option)
            elif depth and retries:
                retries -= 1
                options.pop()
                self._undo(order[depth - 1])
            else:
                return False
        return True

    def links(self) -> tuple[tuple[int, int], ...]:
        """The optical links, each as (stand-in, partner)."""
        return tuple(
            (node, partner)
            for hole, node in self.chosen.items()
            for partner in self._partners[hole]
        )

    def _order(self) -> list[int]:
        """Neighbouring holes follow each other, so that their stand-ins can be wired together."""
        order: list[int] = []
        left, frontier = self.holes, 0
        while left:
            hole = lowest(frontier or left)
            order.append(hole)
            left ^= 1 << hole
            frontier = (frontier | self.grid.around(hole)) & left
        return order

    def _options(self, hole: int) -> Iterator[tuple[int, list[int]]]:
        """Stand-ins that stay within the terminals, with the partners each must aim at."""
        around, limit = self.grid.around, self.terminals
        linked = around(hole) & self.cells
        later = (linked & self._open).bit_count()
        placed = beside = spent = 0
        for cell in nodes_of(linked & ~self._open):
            partner = self.chosen.get(cell, cell)
            placed |= 1 << partner
            beside |= around(partner)
            if self._in_use.get(partner, 0) >= limit:
                spent |= 1 << partner
        beside &= self.pool

        def candidates() -> Iterator[int]:
            yield from sorted(nodes_of(beside), key=lambda n: (placed & ~around(n)).bit_count())
            if not spent and placed.bit_count() <= limit:
                must_wire = placed.bit_count() + later - limit
                roomy = (
                    node
                    for node in self._nearest(self.pool ^ beside)
                    if must_wire <= 0 or (around(node) & self.pool).bit_count() >= must_wire
                )
                yield from islice(roomy, NEAREST_TRIED)

        for node in candidates():
            optical = placed & ~around(node)
            unwirable = max(0, later - (around(node) & self.pool).bit_count())
            if not optical & spent and optical.bit_count() + unwirable <= limit:
                yield node, list(nodes_of(optical))

    def _nearest(self, pool: int) -> Iterator[int]:
        hops = 0
        while pool:
            hops += 1
            if hops == len(self._within):
                self._within.append(self.grid.grown(self._within[-1]))
            yield from nodes_of(pool & self._within[hops])
            pool &= ~self._within[hops]

    def _assign(self, hole: int, node: int, partners: list[int]) -> None:
        self.chosen[hole] = node
        self._partners[hole] = partners
        self._toggle(hole, node, 1)

    def _undo(self, hole: int) -> None:
        self._toggle(hole, self.chosen.pop(hole), -1)

    def _toggle(self, hole: int, node: int, sign: int) -> None:
        self.pool ^= 1 << node
        self._open ^= 1 << hole
        self._in_use[node] += sign * len(self._partners[hole])
        for partner in self._partners[hole]:
            self._in_use[partner] += sign
