"""Networks of switches, on which any free nodes can form a job.

The first side is the nodes on a leaf switch, and each other one the parts in the level above. Node
numbers run leaf by leaf. A machine that is given only by its size may leave its last part unfilled.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from itertools import accumulate, combinations
from operator import mul
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from .grid import Shape
from .network import Topology, Wiring
from .routes import Hops

if TYPE_CHECKING:
    import networkx as nx

MOST_ROUTERS, MOST_GROUPS = 64, 256


@dataclass(frozen=True)
class Switched(Topology):
    """In its `graph` the switches follow the nodes, and each has a `level`. A leaf's is 1."""

    wired = True
    kind: ClassVar[str]
    depths: ClassVar[range]  # how many sides make a shape; others only give a size
    sides: Shape
    taper: float = 1.0

    @classmethod
    def of(cls, options: Wiring) -> Topology:
        return cls(options.sides, options.taper)

    @staticmethod
    @abstractmethod
    def usual_sides(nodes: int) -> Shape: ...

    def sized(self, nodes: int) -> Self:
        return (
            self if len(self.sides) in self.depths else replace(self, sides=self.usual_sides(nodes))
        )

    @property
    def spans(self) -> list[int]:
        """The nodes under one part of each level."""
        return list(accumulate(self.sides, mul))

    def drawing(self, nodes: int) -> dict[str, Any]:
        return {"topology": self.kind, "sides": list(self.sides)}

    def in_words(self, contents: str) -> str:
        taper = f", taper {self.taper:g}" * (self.taper != 1)
        return f"a {'×'.join(map(str, self.sides))} {self.kind} ({contents}{taper})"


class FatTree(Switched):
    """Any nodes serve, under the lowest switch that can hold the job.

    The switches that share a subtree count as one, and their links upwards as one link.
    """

    kind, depths = "fat-tree", range(2, 7)

    @staticmethod
    def usual_sides(nodes: int) -> Shape:
        """Of switches with 8, 16, 32 or 64 ports, half of which face down, but all at the top."""
        down = next((n for n in (4, 8, 16) if nodes <= 2 * n**3), 32)
        if nodes <= 2 * down**2:
            return down, -(-nodes // down)
        return down, down, -(-nodes // down**2)

    def graph(self, nodes: int) -> "nx.Graph[int]":
        import networkx as nx

        links: nx.Graph[int] = nx.empty_graph(nodes)
        below = list(links)
        for level, side in enumerate(self.sides, 1):
            first = len(links)
            for at in range(0, len(below), side):
                links.add_node(switch := len(links), level=level)
                nx.add_star(links, [switch, *below[at : at + side]])
            below = list(range(first, len(links)))
        return links

    def route(self, sources: Ints, targets: Ints) -> Hops:
        """Up to the lowest common switch and down. Links go by their lower ends, level by level."""
        pairs, links, first = [], [], 0
        *spans, size = [1, *self.spans]
        for span in spans:
            apart = np.flatnonzero(sources // span != targets // span)
            pairs += [apart, apart]
            links += [first + sources[apart] // span, first + targets[apart] // span]
            first += size // span
        return Hops(np.concatenate(pairs), np.concatenate(links))

    def capacities(self) -> Floats:
        *spans, size = self.spans
        uplinks = (np.full(size // span, span / self.taper) for span in spans)
        return np.concatenate([np.ones(size), *uplinks])


class Dragonfly(Switched):
    """Any nodes serve: on one router if the job fits, or else spread over many.

    The routers of a group are all linked, and so are the groups. A group's links to the others
    are dealt out to its routers in turn.
    """

    kind, depths, packing = "dragonfly", range(3, 4), "best-fit"

    @classmethod
    def of(cls, options: Wiring) -> Topology:
        sides = options.sides
        if len(sides) == 3 and (sides[1] > MOST_ROUTERS or sides[2] > MOST_GROUPS):
            raise InputError(
                f"A dragonfly's sides are the nodes on a router, up to {MOST_ROUTERS} routers in a "
                f"group, and up to {MOST_GROUPS} groups, as in 4x8x9. Give those, or only a size.",
                "machine",
            )
        return super().of(options)

    @staticmethod
    def usual_sides(nodes: int) -> Shape:
        """A router has as many global links as nodes, and a group twice as many routers."""
        each = next((n for n in (2, 4, 8) if nodes <= 2 * n * n * (2 * n * n + 1)), 16)
        return each, 2 * each, -(-nodes // (2 * each * each))

    @property
    def lanes(self) -> int:
        """The links between two groups: several if that puts more routers to use."""
        _, routers, groups = self.sides
        return max(1, routers // max(1, groups - 1))

    def graph(self, nodes: int) -> "nx.Graph[int]":
        import networkx as nx

        each, routers, groups = self.sides
        links: nx.Graph[int] = nx.empty_graph(nodes)
        members = np.arange(nodes, nodes + routers * groups).reshape(groups, routers).tolist()
        links.add_edges_from((node, nodes + node // each) for node in range(nodes))
        ports: dict[tuple[int, int, int], int] = {}
        for group, own in enumerate(members):
            links.add_nodes_from(own, level=1, group=group)
            links.add_edges_from(combinations(own, 2))
            others = [*range(group + 1, groups), *range(group)]
            wanted = [(other, lane) for other in others for lane in range(self.lanes)]
            ports |= {(group, *port): own[at % routers] for at, port in enumerate(wanted)}
        links.add_edges_from((ports[a, b, lane], ports[b, a, lane]) for a, b, lane in ports)
        return links

    def route(self, sources: Ints, targets: Ints) -> Hops:
        """Minimal: to the router with the global link, across, and on to the target's router."""
        (each, routers, groups), size, lanes = self.sides, math.prod(self.sides), self.lanes
        here, start = np.divmod(sources // each, routers)
        there, end = np.divmod(targets // each, routers)
        lane, abroad = (sources + targets) % lanes, here != there
        exits = np.where(abroad, ((there - here - 1) % groups * lanes + lane) % routers, end)
        entries = np.where(abroad, ((here - there - 1) % groups * lanes + lane) % routers, end)

        def between(a: Ints, b: Ints, count: int) -> Ints:
            numbers: Ints = np.minimum(a, b) * count + np.maximum(a, b)
            return numbers

        legs = [
            (sources != targets, sources),
            (sources != targets, targets),
            (start != exits, size + here * routers**2 + between(start, exits, routers)),
            (entries != end, size + there * routers**2 + between(entries, end, routers)),
            (abroad, size + groups * routers**2 + between(here, there, groups) * lanes + lane),
        ]
        pairs = [np.flatnonzero(taken) for taken, _ in legs]
        return Hops(np.concatenate(pairs), np.concatenate([link[taken] for taken, link in legs]))

    def capacities(self) -> Floats:
        """Before any taper, a group's global links together carry as much as its nodes' own."""
        each, routers, groups = self.sides
        share = each * routers / self.taper / (max(1, groups - 1) * self.lanes)
        local = np.ones(groups * routers * (each + routers))
        return np.concatenate([local, np.full(groups**2 * self.lanes, share)])
