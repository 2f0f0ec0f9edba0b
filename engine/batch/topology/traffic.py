"""What a job's messages put on each link, and how much that slows it. See docs/networks.md.

    slowdown = 1 - share + share x (latency x hops + (1 - latency) x congestion)

`hops` is the mean length of its routes, and `congestion` the load on its busiest link. Each is a
multiple of the same figure in the job's ideal place, and at least 1.

Under `neighbours`, each pair of neighbours in the job's box exchanges a load of 1. With no box, its
nodes fill a compact grid in order. Under `all-to-all`, each node spreads 1 over the others. Under
`io`, the whole job sends 1. An optical link is one private hop.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Flags, Floats, Ints
from ..model.job import Allocation
from ..model.shared import Shared
from .layout import Layout
from .network import Topology
from .routes import dimension_order

PATTERNS = NEIGHBOURS, ALL_TO_ALL, IO = "neighbours", "all-to-all", "io"
MIXED = "mixed"
EVERY_PAIR = 128  # in a larger all-to-all job, each node talks to a sample of the others
FEWEST_PARTNERS = 32


class Communication(NamedTuple):
    share: float  # of a job's logged runtime
    pattern: str
    latency: float  # the part of that share which grows with hops; the rest grows with load
    seed: int

    def patterns(self, jobs: int) -> list[str]:
        """By job. They do not depend on the machine or the schedule."""
        if self.pattern != MIXED:
            return [self.pattern] * jobs
        drawn = np.random.default_rng(self.seed).integers(len(PATTERNS), size=jobs)
        return [PATTERNS[each] for each in drawn]

    def slowdown(self, hops: Floats, congestion: Floats) -> Floats:
        extra = self.latency * (hops - 1).clip(0) + (1 - self.latency) * (congestion - 1).clip(0)
        slowdown: Floats = 1 + self.share * extra
        return slowdown.round(9)  # so that floating-point error slows no job


class Load(NamedTuple):
    """Of one job while it communicates."""

    links: Ints  # the wired ones that it uses
    amounts: Floats  # on each, as a share of its capacity
    hops: float
    peak: float  # on its busiest link, wired or optical


class Traffic(Shared):
    def __init__(
        self, topology: Topology, nodes: int, io_nodes: tuple[int, ...], model: Communication
    ) -> None:
        self.topology, self.nodes, self.io_nodes, self.model = topology, nodes, io_nodes, model
        self.capacities = topology.capacities()
        self._ideals: dict[tuple[str, int], tuple[float, float]] = {}

    def ideal(self, pattern: str, count: int) -> tuple[float, float]:
        """The hops and the peak load with which so many nodes take their logged time."""
        if (pattern, count) not in self._ideals:
            load = self._within(pattern, self.topology.ideal(count))
            self._ideals[pattern, count] = load.hops, load.peak
        return self._ideals[pattern, count]

    def load(self, pattern: str, allocation: Allocation) -> Load:
        """Of a job with two nodes or more."""
        if pattern != IO or not self.io_nodes:
            return self._within(pattern, allocation)
        layout = self.topology.layout(allocation)
        nodes = layout.nodes[layout.used]
        amounts = np.full(len(nodes), 1 / len(nodes))
        return self._routed(nodes, self._nearest_io[nodes], amounts, np.zeros(0), 1.0)

    @cached_property
    def _nearest_io(self) -> Ints:
        import networkx as nx  # slow to import

        nearest = np.arange(self.nodes)
        cells = nx.voronoi_cells(self.topology.graph(self.nodes), set(self.io_nodes))
        for io_node in self.io_nodes:
            nearest[[each for each in cells[io_node] if each in range(self.nodes)]] = io_node
        return nearest

    def _within(self, pattern: str, allocation: Allocation) -> Load:
        """Of the messages between a job's own nodes."""
        layout = self.topology.layout(allocation)
        sources, targets, amount = self._messages(pattern, layout)
        nodes, total = layout.nodes, amount * len(sources)
        if not (links := self.topology.optical_links(allocation)):
            amounts = np.full(len(sources), amount)
            return self._routed(nodes[sources], nodes[targets], amounts, np.zeros(0), total)

        # They follow the job's grid, each step of which is optical or else takes the wires.
        steps = dimension_order(layout.sides, layout.rings, sources, targets)
        counts = np.bincount(steps.link)
        used = np.flatnonzero(counts)
        lower, upper = nodes[used % len(nodes)], nodes[_upper_cells(layout)[0].ravel()[used]]
        aimed = np.array(links)
        optical = np.isin(lower * self.nodes + upper, aimed @ [[self.nodes, 1], [1, self.nodes]])
        amounts, wired = amount * counts[used].astype(float), ~optical
        return self._routed(lower[wired], upper[wired], amounts[wired], amounts[optical], total)

    def _routed(
        self, sources: Ints, targets: Ints, amounts: Floats, optical: Floats, total: float
    ) -> Load:
        hops = self.topology.route(sources, targets)
        carried = np.bincount(hops.link, amounts[hops.pair])
        links = np.flatnonzero(carried)
        shares = carried[links] / self.capacities[links]
        peak = max(shares.max(initial=0), optical.max(initial=0))
        return Load(links, shares, float(carried.sum() + optical.sum()) / total, float(peak))

    def _messages(self, pattern: str, layout: Layout) -> tuple[Ints, Ints, float]:
        """From which cells to which, and how much each pair sends."""
        cells = np.flatnonzero(layout.used)
        count = len(cells)
        if pattern == NEIGHBOURS:
            upper, linked = _upper_cells(layout)
            axis, lower = np.nonzero(linked & layout.used & layout.used[upper])
            above = upper[axis, lower]
            return np.concatenate([lower, above]), np.concatenate([above, lower]), 0.5
        if pattern == IO:  # with no I/O nodes, the job's first node does all its I/O
            return cells, np.full(count, cells[0]), 1 / count
        ahead = np.arange(1, count)
        if count > EVERY_PAIR:  # one partner from each of so many equal parts of the job
            parts = max(FEWEST_PARTNERS, EVERY_PAIR**2 // count)
            edges = np.linspace(1, count, parts + 1).astype(np.intp)
            ahead = np.random.default_rng([self.model.seed, count]).integers(edges[:-1], edges[1:])
        partners = (np.arange(count)[:, None] + ahead) % count
        return cells.repeat(len(ahead)), cells[partners.ravel()], 1 / len(ahead)


def _upper_cells(layout: Layout) -> tuple[Ints, Flags]:
    """By axis and cell: the next cell up, and whether the grid joins the two."""
    cells, upper, linked, stride = np.arange(len(layout.nodes)), [], [], 1
    for side, ring in zip(layout.sides, layout.rings, strict=True):
        last = cells // stride % side == side - 1
        upper.append(cells + stride * np.where(last, 1 - side, 1))
        linked.append(~last | ring)
        stride *= side
    return np.array(upper), np.array(linked)
