"""A plug-in topology: any NetworkX graph, with a placement, routes and a picture of its own."""

import math
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ..model.job import Allocation
from ..model.shared import Shared
from .grid import mask_of, nodes_of
from .kinds import TOPOLOGIES
from .network import Topology, Wiring
from .routes import Hops

if TYPE_CHECKING:
    import networkx as nx

MOST_VERTICES, MOST_LINKS = 4096, 100_000  # the hops between all pairs are kept
CENTRES = 16  # the default placement tries so many
LAID_OUT = 150  # a larger graph is drawn on a lattice, where no two nodes overlap


class Network(Topology, Shared):
    """Subclass this to wire nodes your own way. Any free nodes can form a job."""

    wired = True
    name = ""  # as registered
    nodes = 0
    _links: "nx.Graph[int]"

    def build(self, nodes: int) -> "nx.Graph[Any]":
        """A connected graph with at least so many nodes, the same each time.

        A vertex with `switch=True` only carries traffic, as do any nodes too many. A vertex may
        have a `pos` (x, y), and an edge a `capacity`.
        """
        raise NotImplementedError

    def choose(self, size: int, free: list[int]) -> Iterable[int]:
        """So many of the free nodes, which are numbered in the graph's order: the closest."""
        hops = self.hops[np.ix_(free[:: -(-len(free) // CENTRES)], free)]
        nearest = np.argsort(hops, axis=1, kind="stable")[:, :size]
        best = np.take_along_axis(hops, nearest, axis=1).sum(axis=1).argmin()
        return [free[at] for at in nearest[best].tolist()]

    @property
    def hops(self) -> NDArray[np.int16]:
        """`hops[a, b]` is the number of links between two nodes."""
        return self._paths[0]

    # The rest is what the engine asks of a topology.

    @classmethod
    def of(cls, options: Wiring) -> Topology:
        network: Network = TOPOLOGIES.build(options.layout, options)
        network.name = options.layout
        return network

    def sized(self, nodes: int) -> Self:
        import networkx as nx

        if self.nodes:
            return self
        if nodes > MOST_VERTICES:
            raise self._fault(f"may have {MOST_VERTICES:,} nodes, not {nodes:,}", "Use fewer")
        graph: object = self.build(nodes)
        if type(graph) is not nx.Graph:
            raise self._fault(f"built a {type(graph).__name__}", "Return a networkx.Graph")
        own = [vertex for vertex in graph if not graph.nodes[vertex].get("switch")][:nodes]
        if len(own) < nodes:
            raise self._fault(f"built {len(own):,} of {nodes:,} nodes", "Build them all")
        if len(graph) > MOST_VERTICES or graph.number_of_edges() > MOST_LINKS:
            limits = f"{MOST_VERTICES:,} vertices or {MOST_LINKS:,} edges"
            raise self._fault(f"has over {limits}", "Use a smaller machine")
        if not nx.is_connected(graph):
            raise self._fault("is not connected", "Link all of its parts")
        numbers = {vertex: at for at, vertex in enumerate(dict.fromkeys([*own, *graph]))}
        twin = copy(self)
        twin.nodes, twin._links = nodes, nx.relabel_nodes(graph, numbers)
        return twin

    def _fault(self, what: str, cure: str) -> InputError:
        return InputError(f"The topology {self.name} {what}. {cure}.", "topology")

    def place(self, size: int, free: int) -> int:
        offered = list(nodes_of(free))
        chosen = list(self.choose(size, offered.copy()))
        if len(chosen) != size or len(set(offered).intersection(chosen)) != size:
            raise self._fault(f"chose {str(chosen)[:80]}", f"Return {size:,} of the free nodes")
        return mask_of(map(int, chosen))

    def graph(self, nodes: int) -> "nx.Graph[int]":
        return self._links

    @cached_property
    def _paths(self) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
        """From each node to each vertex: the hops, and the vertex before the last."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import shortest_path

        count = len(self._links)
        edges = coo_array((np.ones(len(self._ends)), tuple(self._ends.T)), (count, count))
        hops, before = shortest_path(
            edges.tocsr(), "D", False, True, unweighted=True, indices=np.arange(self.nodes)
        )
        return hops.astype(np.int16), before.astype(np.int16)

    @property
    def _ends(self) -> Ints:
        """Of each link, in order."""
        return np.array(sorted(map(sorted, self._links.edges)), np.intp).reshape(-1, 2)

    @cached_property
    def _keys(self) -> Ints:
        return np.asarray(self._ends @ [MOST_VERTICES, 1])

    def route(self, sources: Ints, targets: Ints) -> Hops:
        """One shortest path for each pair, walked back from the target."""
        left, at = np.arange(len(sources)), targets
        pairs, keys = [left[:0]], [left[:0]]
        while (going := at != sources[left]).any():
            left, at = left[going], at[going]
            before = self._paths[1][sources[left], at].astype(np.intp)
            pairs.append(left)
            keys.append(np.minimum(at, before) * MOST_VERTICES + np.maximum(at, before))
            at = before
        return Hops(np.concatenate(pairs), np.searchsorted(self._keys, np.concatenate(keys)))

    def capacities(self) -> Floats:
        given = [self._links[a][b].get("capacity", 1) for a, b in self._ends.tolist()]
        if not all(isinstance(each, int | float | np.number) and each > 0 for each in given):
            raise self._fault("has a capacity that is not above 0", "Give a number, such as 1")
        return np.array(given, float)

    def ideal(self, count: int) -> Allocation:
        return Allocation(mask_of(Network.choose(self, count, list(range(self.nodes)))))

    def drawing(self, nodes: int) -> dict[str, Any]:
        points = self._positions()
        graph = {"points": points.round(4).tolist(), "links": self._ends.tolist()}
        return {"topology": "graph", "network": self.name, "graph": graph}

    def _positions(self) -> Floats:
        import networkx as nx

        links, count = self._links, len(self._links)
        places: Any = nx.get_node_attributes(links, "pos")
        if len(places) == count:
            try:
                points = np.array([places[vertex] for vertex in range(count)], float)
                return np.asarray_chkfinite(points.reshape(count, 2))
            except (TypeError, ValueError):
                raise self._fault("has a pos that is no point", "Give two numbers") from None
        if count <= LAID_OUT:
            places = nx.kamada_kawai_layout(links, weight=None)
            return np.array([places[vertex] for vertex in range(count)])
        # The two directions in which the hops from a few nodes vary most.
        hops = self.hops[np.linspace(0, self.nodes - 1, 32, dtype=int)].astype(float)
        x, y = np.linalg.svd(hops - hops.mean(axis=1, keepdims=True), full_matrices=False)[2][:2]
        rows, column = math.ceil(math.sqrt(count / 2)), np.argsort(np.argsort(x))
        rank = np.argsort(np.lexsort((y, column // rows)))
        return np.column_stack(np.divmod(rank, rows)).astype(float)

    def in_words(self, contents: str) -> str:
        return f"the network {self.name} ({contents})"
