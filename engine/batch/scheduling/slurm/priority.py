"""Slurm's multifactor priority, and the order of the queue."""

import numpy as np

from ....core.arrays import Floats, Ints
from ...allocators.shared.limits import NODES, Rules
from ...allocators.shared.tables import Layout
from ...model.requests import ANY, CPU, GPU, MEMORY
from ...model.shared import Shared
from .fair_share import ShareTree

ENTRY_BITS, PRIORITY_BITS = 24, 32
ENTRY = 2**ENTRY_BITS - 1
HIGHEST = 2**PRIORITY_BITS - 1


class Priorities(Shared):
    def __init__(self, layout: Layout, rules: Rules) -> None:
        site, requests = layout.site, layout.requests
        self.weights = weights = site.priority
        self.tree = ShareTree(site)
        self._association = requests.column("association")

        def ranked(name: str, values: list[int]) -> Floats:
            top = 1 if name in weights.unnormalized else max(values) or 1
            points: Floats = getattr(weights, name) * np.array(values)[requests.column(name)] / top
            return points

        self._fixed: dict[str, Floats] = {
            "job size": weights.job_size * _size(layout, rules),
            "partition": ranked("partition", [each.job_factor for each in site.partitions]),
            "QOS": ranked("qos", [each.priority for each in site.qos]),
            "association": ranked("association", [each.priority for each in site.associations]),
            "resources": _resources(layout, rules),
            "nice": -requests.entries["nice"].to_numpy() * weights.weighted,
        }
        named = {"age": weights.age, "fair share": weights.fairshare, "job size": weights.job_size}
        named |= {"partition": weights.partition, "QOS": weights.qos}
        self.weighed = {name for name, weight in named.items() if weight}
        self._sum = np.sum(list(self._fixed.values()), axis=0)
        self._weighted, entries = weights.weighted, np.arange(len(self._sum))
        self._fixed_keys: Ints = _bands(layout) << (PRIORITY_BITS + ENTRY_BITS) | entries

    def factors(self, entries: Ints, since: Floats, at: float, shares: Floats) -> dict[str, Floats]:
        """The points from each, for jobs that have aged since some times."""
        fixed = {name: points[entries] for name, points in self._fixed.items()}
        return self._changing(entries, since, at, shares) | fixed

    def _changing(
        self, entries: Ints, since: Floats, at: float, shares: Floats
    ) -> dict[str, Floats]:
        weights = self.weights
        return {
            "age": weights.age * np.minimum(np.maximum(at - since, 0) / weights.max_age, 1),
            "fair share": weights.fairshare * shares[self._association[entries]],
        }

    def of(self, entries: Ints, since: Floats, at: float, shares: Floats) -> Ints:
        age, fair_share = self._changing(entries, since, at, shares).values()
        total = self._sum[entries] + age + fair_share
        whole: Ints = np.minimum(np.maximum(total, 1), HIGHEST).astype(np.int64)
        return whole

    def keys(self, entries: Ints, since: Floats, at: float, shares: Floats) -> Ints:
        """These sort as the queue does, unless jobs were moved. The last bits are the entry."""
        if not self._weighted:
            return self._fixed_keys[entries]
        behind = HIGHEST - self.of(entries, since, at, shares)
        keys: Ints = self._fixed_keys[entries] | behind << ENTRY_BITS
        return keys


def in_order(keys: Ints, submitted: Floats) -> Ints:
    """The order of keys, where equal priorities go by when each was really submitted."""
    return np.lexsort((keys, submitted, keys >> ENTRY_BITS))


def _size(layout: Layout, rules: Rules) -> Floats:
    site, requests = layout.site, layout.requests
    nodes = requests.column("min_nodes") / len(site.each_node)
    cpus = rules.least[layout.shape_of, CPU] / site.cpus
    size = (nodes + cpus) / 2
    if site.priority.size_relative_to_time:
        size = np.maximum(nodes, cpus) / np.maximum(requests.column("limit") / 60, 1)
    factor: Floats = np.clip(1 - size if site.priority.favor_small else size, 0, 1)
    return factor


def _resources(layout: Layout, rules: Rules) -> Floats:
    """PriorityWeightTRES: each weight times the job's share of what its partition has."""
    weights, requests = layout.site.priority, layout.requests
    points, nodes = np.zeros(len(requests.entries)), requests.column("min_nodes")
    cpus, gpus = requests.column("cpus"), nodes * requests.column("gpus")
    memory = nodes * requests.column("memory") + cpus * requests.column("memory_per_cpu")
    for name, weight in weights.tres.items():
        column = rules.columns.get(name, -1)
        if column < 0 and column != NODES:
            continue
        typed = gpus * (requests.column("gpu_column") == column)
        asked = {CPU: cpus, MEMORY: memory, GPU: gpus, NODES: nodes}.get(column, typed)
        has = (
            np.ones(len(layout.present)) if column == NODES else requests.capacity[:, column] % ANY
        )
        totals = np.array([has[members].sum() or np.inf for members in layout.members])
        whole = 1 if "tres" in weights.unnormalized else totals[requests.column("partition")]
        points += weight * asked / whole
    return points


def _bands(layout: Layout) -> Ints:
    """Before priority: a job that may preempt another, one with a reservation, a higher tier."""
    requests, below = layout.requests, np.zeros(len(layout.preempts), np.int64)
    for _ in range(min(len(below), 8)):
        below = (layout.preempts * (below[:, None] + 1)).max(axis=0)
    tiers = np.array([each.tier for each in layout.site.partitions])[requests.column("partition")]
    order = (below[layout.ranks] * 2 + (requests.column("reservation") < 0) << 33) - tiers
    bands: Ints = np.unique(order, return_inverse=True)[1].clip(max=127).astype(np.int64)
    return bands
