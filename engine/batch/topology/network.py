"""A topology: what a machine's wiring means to the audit, the pictures and the reader."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ..model.job import Allocation
from .grid import Grid, grid_of, lowest_few, nodes_of
from .layout import Layout, in_box, in_order
from .routes import Hops, dimension_order
from .shapes import shapes_for

if TYPE_CHECKING:
    import networkx as nx


class Wiring(Protocol):
    """The options of a scenario that describe its network."""

    @property
    def sides(self) -> tuple[int, ...]: ...

    @property
    def layout(self) -> str: ...

    @property
    def taper(self) -> float: ...


class Topology(ABC):
    wired: ClassVar[bool]  # whether nodes have places, so that it matters which a job gets
    boxed: ClassVar[bool] = False  # whether it is one grid, with boxes, optics and I/O nodes
    sliced: ClassVar[bool] = False  # whether a job takes a slice, which no placement can change
    noun: ClassVar[str] = "node"
    packing: ClassVar[str | None] = None  # the placement that packs jobs, if others spread them

    @classmethod
    @abstractmethod
    def of(cls, options: Wiring) -> "Topology":
        """A scenario's. It raises InputError for sides that it cannot have."""

    @classmethod
    def sides_for(cls, nodes: int) -> tuple[int, ...]:
        """What to give as the machine, for one that has so many nodes or a few more."""
        return (nodes,)

    def sized(self, nodes: int) -> "Topology":
        """With a shape for so many nodes, if the scenario gave it none."""
        return self

    def rounded(self, nodes: int) -> int:
        """How many nodes a job holds that needs so many."""
        return nodes

    def hosts(self) -> tuple[int, ...]:
        """The sets of nodes that fail together, unless each fails alone."""
        return ()

    @abstractmethod
    def graph(self, nodes: int) -> "nx.Graph[int]":
        """The links between nodes. It shares no code with placement, so that it can check it."""

    @abstractmethod
    def drawing(self, nodes: int) -> dict[str, Any]:
        """What the player needs to draw the machine."""

    @abstractmethod
    def in_words(self, contents: str) -> str:
        """The machine, given a phrase for its nodes."""

    # For jobs that communicate, a wired topology gives `route` and `capacities`.

    def route(self, sources: Ints, targets: Ints) -> Hops:
        """The links from each source to its target. A link serves both directions."""
        raise InputError(
            "This topology has no routes, so its jobs cannot communicate. Choose another, or set "
            "the communication share to 0.",
            "comm_share",
        )

    def capacities(self) -> Floats:
        """Of each link, by its number. A node's own link has 1."""
        return np.zeros(0)

    def ideal(self, count: int) -> Allocation:
        """The most compact place for so many nodes. Alone there, a job runs as it was logged."""
        return Allocation((1 << count) - 1)

    def layout(self, allocation: Allocation) -> Layout:
        """A job with optical links routes along this grid, and those links are its own."""
        return in_order(np.fromiter(nodes_of(allocation.resources), np.intp))

    def optical_links(self, allocation: Allocation) -> Sequence[Sequence[int]]:
        return allocation.links


class Flat(Topology):
    """Any free nodes serve."""

    wired = False

    def __init__(self, sides: tuple[int, ...]) -> None:
        self.sides = sides  # only for the picture

    @classmethod
    def of(cls, options: Wiring) -> Topology:
        return cls(options.sides)

    def graph(self, nodes: int) -> "nx.Graph[int]":
        import networkx as nx  # slow to import

        links: nx.Graph[int] = nx.empty_graph(nodes)
        return links

    def drawing(self, nodes: int) -> dict[str, Any]:
        return {"topology": "flat", "sides": list(self.sides or [nodes])}

    def in_words(self, contents: str) -> str:
        return f"a flat machine of {contents}"


@dataclass(frozen=True)
class Torus(Topology):
    """A job needs a box, which may wrap around.

    Node numbers run fastest along the first axis.
    """

    wired = boxed = True
    sides: tuple[int, ...]
    wraps: bool = True

    @classmethod
    def of(cls, options: Wiring) -> Topology:
        network = cls(options.sides)
        if not network.sides:
            raise InputError(
                f"A {network.kind} needs a shape. Give the machine's sides, such as 32x32.",
                "machine",
            )
        return network

    @classmethod
    def sides_for(cls, nodes: int) -> tuple[int, ...]:
        """The smallest in three dimensions with no side over twice another."""
        root = math.ceil(nodes ** (1 / 3))
        near = range(max(1, root // 2), 2 * root + 1)
        shapes = (sorted((a, b, -(-nodes // (a * b)))) for a in near for b in near)
        even = (shape for shape in shapes if shape[2] <= 2 * shape[0])
        return tuple(min(even, key=lambda shape: (math.prod(shape), shape[2])))

    @property
    def kind(self) -> str:
        return "torus" if self.wraps else "mesh"

    def graph(self, nodes: int) -> "nx.Graph[int]":
        import networkx as nx

        links: nx.Graph[int] = nx.empty_graph(nodes)
        numbers = np.arange(math.prod(self.sides)).reshape(self.sides, order="F")
        for axis, side in enumerate(self.sides):
            for line in np.moveaxis(numbers, axis, -1).reshape(-1, side).tolist():
                (nx.add_cycle if self.wraps and side > 2 else nx.add_path)(links, line)
        return links

    def drawing(self, nodes: int) -> dict[str, Any]:
        return {"topology": self.kind, "sides": list(self.sides)}

    def in_words(self, contents: str) -> str:
        return f"a {'×'.join(map(str, self.sides))} {self.kind} ({contents})"

    @property
    def grid(self) -> Grid:
        return grid_of(self.sides, self.wraps)

    def route(self, sources: Ints, targets: Ints) -> Hops:
        rings = [self.wraps and side > 2 for side in self.sides]
        return dimension_order(self.sides, rings, sources, targets)

    def capacities(self) -> Floats:
        return np.ones(len(self.sides) * math.prod(self.sides))

    def ideal(self, count: int) -> Allocation:
        shape = shapes_for(count, self.grid)[0]
        return Allocation(lowest_few(self.grid.box(shape, 0), count), 0.0, shape, 0)

    def layout(self, allocation: Allocation) -> Layout:
        """A scattered job has the grid of its ideal box."""
        if allocation.shape:
            return in_box(self.grid, allocation)
        nodes = np.flatnonzero(self.grid.to_array(allocation.resources))
        return in_order(nodes, *in_box(self.grid, self.ideal(len(nodes)))[:2])


@dataclass(frozen=True)
class Mesh(Torus):
    """A job needs a box of neighbours."""

    wraps: bool = False
