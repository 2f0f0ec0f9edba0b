"""From a site and its jobs' requests to the kernels' tables."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ....core.arrays import Ints
from ....core.frames import distinct_rows
from ....sites.model import PreemptMode, Site
from ...model.requests import CPU, SHAPE, Requests
from ...model.shared import Shared
from . import arrays as a

_AS_ASKED = {
    **{a.MIN_NODES: "min_nodes", a.MAX_NODES: "max_nodes", a.TOTAL: "cpus", a.LEAST: "least_cpus"},
    **{a.MOST: "most_cpus", a.STEP: "cpus_per_task", a.PER_NODE: "memory", a.GPUS: "gpus"},
    **{a.PER_CPU: "memory_per_cpu", a.GPU_COLUMN: "gpu_column", a.EXCLUSIVE: "exclusive"},
    **{a.RESERVATION: "reservation", a.PARTITION: "partition"},
}


class Layout(Shared):
    """What never changes while one version of a site is in force."""

    def __init__(self, site: Site, requests: Requests) -> None:
        self.site, self.requests = site, requests
        every = requests.nodes
        self.members = [np.array(every.indices(each.nodes), np.int64) for each in site.partitions]
        self.present = np.isin(list(every.node_index), list(site.node_index))
        self.components = self._components()
        self.ranks, self.preempts, self.modes = _preemption(site, requests)
        preemptor = np.where(self.preempts.sum(axis=1)[self.ranks] > 0, self.ranks, -1)
        asked = requests.entries[list(SHAPE)].assign(preemptor=preemptor)
        self.shape_of = distinct_rows(asked)[0]
        self.shapes, self.pools, self.pool_sets = self._shapes(asked.drop_duplicates())
        self.words = [self._words(each) for each in range(self.components.max() + 1)]
        reservations = requests.column("reservation") + 1
        self.arena_of = (
            reservations * len(self.words) + self.components[requests.column("partition")]
        )

    def _components(self) -> Ints:
        """By partition. Those that overlap, directly or not, are of one *component*."""
        parts = len(self.members)
        owner = np.repeat(np.arange(parts), [len(nodes) for nodes in self.members])
        size, nodes = parts + len(self.present), parts + np.concatenate(self.members)
        links = coo_array((np.ones(len(owner)), (owner, nodes)), (size, size))
        labels = connected_components(links, directed=False)[1][:parts]
        return np.unique(labels, return_inverse=True)[1].astype(np.int64)

    def _shapes(self, asked: pd.DataFrame) -> tuple[Ints, Ints, Ints]:
        shapes = np.zeros((len(asked), a.RULE + 1), np.int64)
        for column, name in (_AS_ASKED | {a.PREEMPTOR: "preemptor"}).items():
            shapes[:, column] = asked[name]
        needs = asked[["least_cpus", "gpus", "gpu_column", "exclusive", "preemptor"]].assign(
            memory=asked["memory"] + asked["least_cpus"] * asked["memory_per_cpu"],
            component=self.components[asked["partition"]],
        )
        shapes[:, a.NEED] = distinct_rows(needs)[0]
        pools, done = [np.zeros(0, np.int64)], 0
        for (partition, allowed), rows in asked.groupby(["partition", "allowed"]).indices.items():
            if partition < 0:
                continue
            nodes = self.members[partition]
            if allowed >= 0:
                nodes = np.intersect1d(nodes, self.requests.allowed[allowed])
            shapes[rows, a.POOL_SET] = len(pools)
            shapes[rows, a.POOL], shapes[rows, a.POOL_END] = done, (done := done + len(nodes))
            if (ceiling := self.site.partitions[partition].max_nodes) is not None:
                shapes[rows, a.MAX_NODES] = shapes[rows, a.MAX_NODES].clip(max=ceiling)
            pools.append(nodes)
            largest = self.requests.capacity[nodes, CPU].max(initial=1)
            most = np.where(
                shapes[rows, a.EXCLUSIVE], largest, shapes[rows, a.MOST].clip(1, largest)
            )
            fewest = np.maximum(shapes[rows, a.MIN_NODES], -(-shapes[rows, a.TOTAL] // most))
            shapes[rows, a.FEWEST] = fewest.clip(1, max(len(nodes), 1))
            shapes[rows, a.SPREAD] = self.site.partitions[partition].least_loaded
            if self.site.switches and not self.site.partitions[partition].least_loaded:
                shapes[rows, a.RULE] = a.DRAGONFLY if self.site.dragonfly else a.TREE
        sets = [as_words(np.bincount(nodes, minlength=len(self.present))) for nodes in pools]
        return shapes, np.concatenate(pools), np.array(sets)

    def _words(self, component: int) -> tuple[int, int]:
        nodes = np.concatenate(
            [self.members[at] for at in np.flatnonzero(self.components == component)]
        )
        return (
            (int(nodes.min()) // a.BITS, int(nodes.max()) // a.BITS + 1) if len(nodes) else (0, 0)
        )

    def pool(self, entry: int) -> Ints:
        shape = self.shapes[self.shape_of[entry]]
        return self.pools[shape[a.POOL] : shape[a.POOL_END]]

    def by_fabric(self, nodes: Ints) -> list[Ints]:
        """Some nodes, in the sets that switches join."""
        tree = self.requests.nodes.tree
        tops = np.take(tree.tops, np.take(tree.leaves, nodes))
        return [nodes[tops == top] for top in np.unique(tops)]

    def empty(self) -> a.Tables:
        """With no job running."""
        capacity, kinds = self.requests.capacity, [n.kind for n in self.requests.nodes.each_node]
        count, resources = capacity.shape
        nodes = np.zeros((count, a.HELD + 1), np.int64)
        nodes[:, a.CPUS], nodes[:, a.FIRST] = capacity[:, CPU], self.requests.first_cpus[:-1]
        nodes[:, a.WEIGHT] = [kind.weight for kind in kinds]
        nodes[:, a.THREADS] = [1 if kind.cpus % kind.threads else kind.threads for kind in kinds]
        nodes[:, a.PLACE] = np.cumsum(self.present)
        switches = None
        if self.site.switches:
            tree = self.requests.nodes.tree
            nodes[:, a.LEAF] = tree.leaves
            switches = np.zeros((len(tree.names), a.TURN + 1), np.int64)
            switches[:, [a.PARENT, a.LEVEL, a.TOP]] = np.c_[tree.parents, tree.levels, tree.tops]
        cpus = int(capacity[:, CPU].sum())
        return a.Tables(
            nodes,
            capacity.copy(),
            np.zeros((cpus, a.AMOUNTS + resources), np.int64),
            np.zeros(cpus),
            self.shapes,
            self.pools,
            self.preempts,
            np.zeros((count, 1 + resources), np.int64),
            np.zeros((a.FAVOURED + 1, count), np.int64),
            np.zeros(1 + count, np.int64),
            switches,
        )


def as_words(flags: NDArray[Any]) -> Ints:
    """The set of the nodes that are flagged."""
    bits = np.pad(flags > 0, (0, -len(flags) % a.BITS)).reshape(-1, a.BITS)
    words: Ints = bits @ (1 << np.arange(a.BITS, dtype=np.int64))
    return words


def _preemption(
    site: Site, requests: Requests
) -> tuple[Ints, NDArray[np.bool_], list[PreemptMode]]:
    """Each entry's *rank*, which ranks may preempt which, and what then becomes of a job."""
    if site.preemption.by == "none":
        return np.zeros(len(requests.entries), np.int64), np.zeros((1, 1), bool), ["off"]
    by_qos = site.preemption.by == "qos"
    owners = site.qos if by_qos else site.partitions
    modes = [each.preempt_mode or site.preemption.mode for each in owners]
    if by_qos:
        over = [[other.name in one.preempts for other in site.qos] for one in site.qos]
    else:
        over = [[one.tier > other.tier for other in site.partitions] for one in site.partitions]
    ranks = requests.column("qos" if by_qos else "partition").clip(0)
    return ranks, np.array(over, bool) & (np.array(modes) != "off"), modes
