"""How a job's CPUs, memory and GPUs may be spread over nodes.

Slurm records totals and the least number of nodes, but no `#SBATCH` line. Where a job was given
more than those explain, the amounts that it was given tell what else it must have asked for.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.arrays import Floats, Ints
from ...sites.model import Site
from ..model.requests import ANY, GPU, TYPED


class _Partitions:
    """What each entry's partition has."""

    def __init__(self, site: Site, partitions: Ints) -> None:
        self.site, self._of = site, partitions
        self._kinds = [
            list({(kind := site.each_node[node].kind).names: kind for node in nodes}.values())
            for nodes in (site.indices(each.nodes) for each in site.partitions)
        ]

    def _each(self, values: Sequence[object]) -> Floats:
        return np.array(values, float)[self._of]

    def setting(self, name: str) -> Floats:
        return self._each([getattr(each, name) for each in self.site.partitions])

    def most(self, name: str) -> Floats:
        return self._each([max((getattr(k, name) for k in own), default=1) for own in self._kinds])

    def most_gpus(self, types: pd.Series) -> Floats:
        """On one node. If none has that type, of any."""
        most = [max((sum(k.gpus.values()) for k in own), default=0) for own in self._kinds]
        found = self._each(most)
        for name in self.site.gpu_types:
            typed = self._each(
                [max((k.gpus.get(name, 0) for k in own), default=0) for own in self._kinds]
            )
            found = np.where((types == name) & (typed > 0), typed, found)
        return found

    def is_a_node(self, cpus: pd.Series) -> np.ndarray:
        sizes = [(at, kind.cpus) for at, own in enumerate(self._kinds) for kind in own]
        return np.asarray(pd.MultiIndex.from_arrays([self._of, cpus]).isin(sizes))

    @cached_property
    def exclusive(self) -> np.ndarray:
        return np.asarray((self.setting("exclusive") > 0) | (not self.site.scheduling.shares_nodes))


def _completed(asked: pd.DataFrame, within: _Partitions) -> pd.DataFrame:
    """With what the allocation shows of the request, and whether the job may `spread`."""
    asked = asked.copy()
    had_nodes, had_cpus, had_memory = (asked[f"had_{n}"] for n in ("nodes", "cpus", "memory"))
    spread = had_nodes > asked["nodes"]

    # A script may set the CPUs of each task, where only the tasks were typed.
    tasks = asked["--ntasks"].fillna(asked["--ntasks-per-node"] * had_nodes)
    each = (asked["cpus"] / tasks).where(asked["cpus"] % tasks == 0)
    asked["--cpus-per-task"] = asked["--cpus-per-task"].fillna(each)

    # Beyond what whole cores explain: it took whole nodes, or CPUs came with its GPUs or memory.
    cpus = np.maximum(asked["cpus"].fillna(1), had_nodes.fillna(1))
    more = had_cpus > cpus + (within.most("threads") - 1) * had_nodes.fillna(1)
    exclusive = asked["exclusive"].astype(bool) | within.exclusive
    exclusive |= more & within.is_a_node(had_cpus / had_nodes)
    more &= ~exclusive
    times = had_cpus / cpus
    asked.loc[more, "--cpus-per-task"] = asked["--cpus-per-task"].fillna(1) * times
    asked.loc[more & (times % 1 > 0), ["--cpus-per-task", "--ntasks-per-node"]] = np.nan
    asked.loc[more, "cpus"] = had_cpus

    # Memory that grew with the nodes was asked for each, and so were GPUs.
    by_node = spread & (had_memory * asked["nodes"] == asked["memory"] * had_nodes)
    asked.loc[by_node, "--mem"] = 1
    pinned = spread & (asked["gpus"] > 0)
    asked.loc[pinned, "gpus"] = np.fmax(asked["had_gpus"], asked["gpus"])
    grown = (had_memory > asked["memory"]) & (pinned | (~exclusive & ~by_node))
    asked.loc[grown & (pinned | more | (had_nodes == 1)), "memory"] = had_memory
    for name in ("nodes", "--nodes"):
        asked.loc[pinned, name] = had_nodes
    return asked.assign(exclusive=exclusive, spread=spread & ~pinned, raised=more)


def shapes_of(
    site: Site, asked: pd.DataFrame, partitions: Ints, gpu_types: list[str]
) -> dict[str, Ints]:
    """Most of the SHAPE. `spare_gpus` are those that do not divide among the job's nodes.

    The site is the one that the jobs were written for, so that new hardware changes no request.
    """
    within = _Partitions(site, partitions)
    asked = _completed(asked, within)
    gpus, tasks, stated = asked["gpus"].fillna(0), asked["--ntasks-per-node"], asked["--nodes"]
    nodes = first = asked["nodes"].fillna(1)
    for_gpus = np.ceil(gpus / within.most_gpus(asked["gpu_type"]).clip(1))
    nodes = np.maximum(nodes, for_gpus.where(stated.isna(), 0))
    cpus = np.maximum(asked["cpus"].fillna(1), nodes)
    step = asked["--cpus-per-task"].where(lambda step: (step > 0) & (cpus % step == 0), 1)
    per_node = (tasks * step).where(tasks > 0)
    nodes = np.maximum(nodes, np.ceil(cpus / per_node).fillna(1))
    cpus = np.maximum(cpus, nodes)

    # Slurm chooses the number of nodes where only tasks were asked for, or they cannot fit.
    free = asked["--ntasks"].notna() | asked["nodes"].isna() | (cpus > nodes * within.most("cpus"))
    free = (free & stated.isna()) | asked["spread"] | (asked["--most-nodes"] > nodes)
    free &= per_node.isna() & (gpus == 0) & (cpus > step)
    # Without the command line, CPUs that divide evenly are taken to be so many for each node.
    even = ~free & (cpus % nodes == 0) & (asked["--ntasks"].isna() | (per_node * nodes == cpus))
    even &= ~asked["raised"] | (nodes == 1) | per_node.notna()
    least = np.where(even | ((nodes == 1) & ~free), cpus // nodes, np.minimum(step, cpus // nodes))
    most = np.where(even & ((nodes > 1) | per_node.notna()), least, per_node.fillna(ANY))

    total = asked["memory"]
    usual_cpu, usual_node = within.setting("memory_per_cpu"), within.setting("memory_per_node")
    by_cpu = asked["--mem-per-cpu"].notna() | (
        asked["--mem"].isna() & ((total == usual_cpu * cpus) | (free & (total != usual_node)))
    )
    for_cpu = (total // cpus).where(by_cpu, 0).where(total.notna(), np.nan_to_num(usual_cpu))
    hosts = first.where(asked["spread"] & asked["--mem"].notna(), nodes)
    for_node = (total // hosts).where(~by_cpu, 0).where(total.notna(), np.nan_to_num(usual_node))
    counted = site.scheduling.counts_memory

    floor = np.minimum(within.setting("min_nodes"), cpus // step)
    fewest = np.where(free, np.maximum(nodes, floor), nodes)
    ceiling = np.fmin(cpus // step, asked["--most-nodes"])
    each_gpus = np.maximum(gpus // nodes, gpus > 0)
    columns = {name: TYPED + at for at, name in enumerate(gpu_types)}
    shape = {
        "min_nodes": fewest,
        "max_nodes": np.where(free, np.maximum(ceiling, fewest), nodes),
        "cpus": cpus,
        "least_cpus": least,
        "most_cpus": most,
        "cpus_per_task": np.where(least % step, 1, step),
        "memory": for_node * counted,
        "memory_per_cpu": for_cpu * counted,
        "gpus": each_gpus,
        "gpu_column": asked["gpu_type"].map(columns).fillna(GPU),
        "exclusive": asked["exclusive"],
        "spare_gpus": gpus - each_gpus * nodes,
    }
    return {name: np.asarray(values).astype(np.int64) for name, values in shape.items()}
