"""What a site's jobs ask for, and the site's nodes as numbers.

An *entry* is a job in one of its partitions. Entries are in order of submission.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.arrays import Ints
from ...sites.model import Site
from .shared import Shared

CPU, MEMORY, GPU, TYPED = range(4)  # a node's resources: from TYPED on, its GPUs of each type
ANY = 2**50  # the memory of a node whose memory is not known; the nodes of a job that sets none

# The columns of `Requests.entries` that decide where it fits.
SHAPE = (
    *("partition", "allowed", "reservation", "min_nodes", "max_nodes", "cpus", "least_cpus"),
    *("most_cpus", "cpus_per_task", "memory", "memory_per_cpu", "gpus", "gpu_column", "exclusive"),
)


@dataclass(frozen=True, eq=False)
class Requests(Shared):
    """`entries` has the SHAPE, in which `least_cpus`, `most_cpus`, `memory` and `gpus` are for
    each node, and -1 is no `partition` that the site knows, no `reservation` and any node.

    It also has `job`, `submit`, `asked_time`, `limit` (as much of that as counts against the site's
    limits), `qos`, `association`, `user`, `array`, `nice` and `requeue`. Names are places in the
    site's lists. An entry of job -1 never started: it waits from `submit` until it is `cancelled`.
    """

    nodes: Site  # with every node that any branch has
    entries: pd.DataFrame
    allowed: list[Ints]  # the nodes that have the features and names that some job asks for

    @property
    def gpu_types(self) -> list[str]:
        return self.nodes.gpu_types

    @cached_property
    def capacity(self) -> Ints:
        """A row for each node."""
        rows = {
            kind.names: (
                *(kind.cpus, kind.memory or ANY, sum(kind.gpus.values())),
                *(kind.gpus.get(name, 0) for name in self.gpu_types),
            )
            for kind in self.nodes.nodes
        }
        return np.array([rows[node.kind.names] for node in self.nodes.each_node], np.int64)

    @cached_property
    def first_cpus(self) -> Ints:
        """The number of each node's first CPU, and then the number of CPUs."""
        return np.concatenate([[0], np.cumsum(self.capacity[:, CPU])])

    @cached_property
    def _spans(self) -> tuple[list[int], list[int]]:
        job = self.entries["job"].to_numpy()
        own = np.flatnonzero(job >= 0)
        _, first, count = np.unique(job[own], return_index=True, return_counts=True)
        return own[first].tolist(), (own[first] + count).tolist()

    def of(self, job: int) -> range:
        """A job's entries."""
        first, end = self._spans
        return range(first[job], end[job])

    def column(self, name: str) -> Ints:
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, Ints]:
        return {name: column.to_numpy() for name, column in self.entries.items()}


def count_jobs(entries: pd.DataFrame, among: pd.Series | NDArray[np.bool_]) -> int:
    """How many of the run's jobs some entries are of."""
    return int(entries["job"][among & (entries["job"] >= 0)].nunique())
