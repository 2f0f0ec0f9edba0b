"""A pod of cubes, after Google's TPU v4.

A cube is a 4x4x4 mesh of chips, and a host drives a 2x2x1 square of them. Chips are numbered cube
by cube, fastest along a cube's first axis. A job's *slice* is a box inside one cube, or whole cubes
that are joined face to face into a torus of its own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.units import plural
from ..model.job import Allocation
from .grid import Grid, Shape, grid_of
from .layout import Layout, in_box
from .network import Topology, Wiring
from .routes import Hops, dimension_order
from .shapes import factorisations, shapes_for

if TYPE_CHECKING:
    import networkx as nx

SIDE = 4
CUBE = SIDE**3
HOST = (2, 2, 1)
HOSTS = CUBE // math.prod(HOST)  # in a cube
ONE_CUBE = grid_of((SIDE,) * 3, False)


@cache
def boxes_for(chips: int) -> tuple[Shape, ...]:
    """The smallest that hold so many chips inside a cube, most compact first."""
    size = next(n for n in range(chips, CUBE + 1) if any(factorisations(n, ONE_CUBE.sides)))
    return tuple(shape for shape in shapes_for(size, ONE_CUBE) if math.prod(shape) == size)


@cache
def torus_of(cubes: int) -> Shape:
    """The most compact, in chips."""
    shape = min(factorisations(cubes, (cubes,) * 3), key=lambda shape: (sum(shape), shape))
    return tuple(SIDE * side for side in shape)


@dataclass(frozen=True)
class Pod(Topology):
    """Cubes of 64 chips. Optical switches join any whole ones into a torus for a job."""

    wired = sliced = True
    noun = "chip"
    switched: ClassVar[bool] = True
    cubes: int

    @classmethod
    def of(cls, options: Wiring) -> Topology:
        chips = math.prod(options.sides)
        if options.sides and chips % CUBE:
            raise InputError(
                f"A pod is made of cubes of {CUBE} chips, so it cannot have {chips:,}. Give a "
                f"multiple of {CUBE}, such as {cls.sides_for(chips)[0]:,}.",
                "machine",
            )
        return cls(chips // CUBE)

    @classmethod
    def sides_for(cls, nodes: int) -> tuple[int, ...]:
        return (nodes + -nodes % CUBE,)

    def sized(self, nodes: int) -> "Pod":
        return type(self)(nodes // CUBE)

    @property
    def grid(self) -> Grid:
        """The last axis only counts the cubes."""
        return grid_of((*ONE_CUBE.sides, self.cubes), False)

    def rounded(self, nodes: int) -> int:
        if nodes < CUBE:
            return math.prod(boxes_for(nodes)[0]) if nodes else 0
        return self.sides_for(nodes)[0] if nodes <= self.cubes * CUBE else nodes

    def hosts(self) -> tuple[int, ...]:
        corners = (n for n in range(CUBE) if not np.mod(ONE_CUBE.coordinates(n), HOST).any())
        squares = [ONE_CUBE.box(HOST, corner) for corner in corners]
        return tuple(square << CUBE * cube for cube in range(self.cubes) for square in squares)

    def graph(self, nodes: int) -> "nx.Graph[int]":
        """The wires inside the cubes. The links between their faces belong to a slice."""
        import networkx as nx

        cube = nx.grid_graph([SIDE] * 3)
        links: nx.Graph[int] = nx.disjoint_union_all([cube] * (nodes // CUBE))
        return links

    def drawing(self, nodes: int) -> dict[str, Any]:
        name = f"Pod of {plural(self.cubes, 'cube')}" + " in fixed blocks" * (not self.switched)
        return {"topology": "pod", "network": name, "sides": [nodes], "switched": self.switched}

    def in_words(self, contents: str) -> str:
        joined = "joined by optical switches" if self.switched else "in fixed blocks"
        return f"a pod of {plural(self.cubes, 'cube')} {joined} ({contents})"

    def route(self, sources: Ints, targets: Ints) -> Hops:
        """Inside a cube. A slice of whole cubes routes along its `layout`."""
        return dimension_order(self.grid.sides, [False] * 4, sources, targets)

    def capacities(self) -> Floats:
        return np.ones(4 * self.grid.size)

    def ideal(self, count: int) -> Allocation:
        if (chips := self.rounded(count)) < CUBE:
            return Allocation(ONE_CUBE.box(shape := boxes_for(chips)[0], 0), 0.0, shape, 0)
        return Allocation((1 << chips) - 1, 0.0, torus_of(chips // CUBE), 0)

    def layout(self, allocation: Allocation) -> Layout:
        """A slice's cubes fill its torus in order of their numbers."""
        shape = allocation.shape
        if math.prod(shape) < CUBE:
            return Layout(
                shape, (False,) * 3, *in_box(self.grid, allocation._replace(shape=(*shape, 1)))[2:]
            )
        corners = np.flatnonzero(self.grid.to_array(allocation.resources))[::CUBE]
        outer, inner = np.divmod(np.unravel_index(range(math.prod(shape)), shape, order="F"), SIDE)
        cube = np.ravel_multi_index(outer, [side // SIDE for side in shape], order="F")
        nodes = corners[cube] + np.array(ONE_CUBE.strides) @ inner
        return Layout(shape, (True,) * 3, nodes, np.ones(len(nodes), bool))

    def optical_links(self, allocation: Allocation) -> Sequence[Sequence[int]]:
        """Each chip on the upper face of a slice's cube is joined to the next cube's lower face."""
        shape, links = allocation.shape, []
        chips = self.layout(allocation).nodes.reshape(shape, order="F")
        for axis in range(3 if chips.size >= CUBE else 0):
            faces = np.arange(SIDE - 1, shape[axis], SIDE)
            ends = (chips.take(at, axis, mode="wrap").ravel() for at in (faces, faces + 1))
            links += np.column_stack(list(ends)).tolist()
        return links


@dataclass(frozen=True)
class FixedPod(Pod):
    """The same cubes with no switches. A job needs an aligned block of 1, 2, 4, ... of them."""

    switched = False

    def rounded(self, nodes: int) -> int:
        if CUBE < nodes <= self.cubes * CUBE:
            return min(1 << (nodes - 1).bit_length(), self.cubes * CUBE)
        return super().rounded(nodes)
