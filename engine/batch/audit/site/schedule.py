"""A site's run as arrays: who held what of which node, and under which version of the site."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ....core.arrays import Flags
from ....core.run import Run
from ....sites.hosts import expand
from ....sites.model import Partition, Site
from ...model.requests import ANY, CPU, MEMORY
from ..pairs import Rows
from .sums import Levels, paired


def columns(table: pd.DataFrame) -> SimpleNamespace:
    return SimpleNamespace(**{name: column.to_numpy() for name, column in table.items()})


def malformed(run: Run) -> Iterator[str]:
    """The tables refer to each other rightly, and the order of steps is the order in time."""
    segments, shares = columns(run.tables["segments"]), run.tables["shares"]
    times, owners = run.events["time"].to_numpy(), run.tables["requests"]["job"].to_numpy()
    if (np.diff(times) < 0).any():
        yield "The run's steps are not in order of time."

    def is_at(step: Rows, time: NDArray[Any]) -> Flags:
        return np.asarray(
            (step >= 0) & (step < len(times)) & (times.take(step, mode="clip") == time)
        )

    ran, nodes = segments.taken_step >= 0, len(Site(**run.facts["site"]).each_node)
    timely = (
        is_at(segments.submit_step, segments.eligible)
        & is_at(segments.taken_step, segments.taken)
        & is_at(segments.start_step, segments.start)
        & ((segments.start_step == segments.taken_step) | ("off" in run.tables))
        & is_at(segments.end_step, segments.end)
        & (segments.submit_step < segments.taken_step)
        & (segments.taken_step < segments.end_step)
    )
    unreal = ~shares["node"].between(0, nodes - 1) | (shares < 0).any(axis=1)
    unreal |= (shares["cpus"] == 0) | pd.Index(
        paired(shares["segment"], shares["node"])
    ).duplicated()
    rows = np.arange(len(ran))
    for broken, complaint in (
        (segments.end_step < 0, "was left waiting or running"),
        (ran & ~timely, "has times that are not those of its steps"),
        (
            ran
            & ((segments.entry < 0) | (owners.take(segments.entry, mode="clip") != segments.job)),
            "ran on the request of another",
        ),
        (
            ran != np.isin(rows, shares["segment"]),
            "ran without nodes, or had nodes and did not run",
        ),
        (np.isin(rows, shares["segment"][unreal]), "holds a share of a node that does not exist"),
    ):
        for name in run.jobs["job_id"].array[segments.job[broken]]:
            yield f"Job {name} {complaint}."


class Schedule:
    """A *share* is what one segment held of one node."""

    def __init__(self, run: Run) -> None:
        self.run, facts, shares = run, run.facts, run.tables["shares"]
        self.site = Site(**facts["site"])  # the last version, which has every node
        self.sites = [*(Site(**plain) for _, plain in facts["earlier_sites"]), self.site]
        self._since = [*(since for since, _ in facts["earlier_sites"]), facts["site_since"]]
        self.names, self.events = run.jobs["job_id"].array, columns(run.events)
        self.segments, self.entries = (columns(run.tables[n]) for n in ("segments", "requests"))
        self.ran = self.segments.taken_step >= 0
        self.version = self.version_at(self.segments.taken)

        kinds = [node.kind for node in self.site.each_node]
        self.gpu_types = types = sorted({n for kind in self.site.nodes for n in kind.gpus} - {""})
        self.capacity = np.array(
            [
                (k.cpus, k.memory or ANY, sum(k.gpus.values()), *(k.gpus.get(n, 0) for n in types))
                for k in kinds
            ]
        )
        self.threads = np.array([1 if k.cpus % k.threads else k.threads for k in kinds])

        self.segment, self.node = (shares[n].to_numpy(np.intp) for n in ("segment", "node"))
        self.held = shares.drop(columns=["segment", "node"]).to_numpy(np.int64)
        self.entry = self.segments.entry[self.segment]
        self.born = self.segments.taken_step[self.segment]
        self.died = self.segments.end_step[self.segment]
        self.hosts = self.total(None)
        self.totals = np.column_stack([self.total(column) for column in self.held.T])

    def version_at(self, time: ArrayLike) -> Rows:
        return np.searchsorted(self._since[1:], time, "right")

    def total(self, of_shares: NDArray[Any] | None) -> NDArray[np.int64]:
        """By segment."""
        return np.bincount(self.segment, of_shares, len(self.ran)).astype(np.int64)

    def any(self, of_shares: Flags) -> Flags:
        return self.total(of_shares) > 0

    def blame(self, *checks: tuple[Flags, str]) -> Iterator[str]:
        """Each check flags segments. Those that did not run are passed over."""
        for broken, complaint in checks:
            for row in np.flatnonzero(broken & self.ran):
                yield f"Job {self.name_of(row)} {complaint}."

    def name_of(self, segment: int | np.intp) -> str:
        return str(self.names[self.segments.job[segment]])

    def asked(self, name: str) -> NDArray[Any]:
        """A column of the requests, by segment."""
        return np.asarray(getattr(self.entries, name)[self.segments.entry])

    def request(self, entry: int) -> SimpleNamespace:
        return SimpleNamespace(**{name: each[entry] for name, each in vars(self.entries).items()})

    def of_partition(self, setting: Callable[[Site, Partition], float | None]) -> NDArray[Any]:
        """By segment, as it was at its start. None becomes NaN, which breaks no bound."""
        table = [[setting(site, each) for each in site.partitions] for site in self.sites]
        return np.asarray(np.array(table, float)[self.version, self.asked("partition")])

    @cached_property
    def in_use(self) -> Levels:
        """By node."""
        return Levels(self.node, self.born, self.died, self.held)

    @cached_property
    def members(self) -> Flags:
        """By version, partition and node. A last partition, with none, is the unknown one."""
        table = np.zeros((len(self.sites), len(self.site.partitions) + 1, len(self.capacity)), bool)
        for version, site in enumerate(self.sites):
            for number, partition in enumerate(site.partitions):
                table[version, number, self.site.indices(partition.nodes)] = True
        return table

    @cached_property
    def _allowed(self) -> NDArray[np.int64]:
        table = self.run.tables["allowed"]
        return np.append(np.sort(paired(table["allowed"], table["node"])), 2**62)

    def allows(self, entry: Rows | int, node: Rows) -> Flags:
        """Whether nodes have the features and names that entries ask for."""
        keys = paired(choice := self.entries.allowed[entry], node)
        return np.asarray(
            (choice < 0) | (self._allowed[np.searchsorted(self._allowed, keys)] == keys)
        )

    def pool(self, entry: int, version: int) -> Rows:
        nodes = np.flatnonzero(self.members[version, self.entries.partition[entry]])
        return nodes[self.allows(entry, nodes)]

    def entries_of(self, job: int) -> list[int]:
        order, jobs = self._by_job
        return list(order[slice(*np.searchsorted(jobs, [job, job + 1]))].tolist())

    @cached_property
    def _by_job(self) -> tuple[Rows, Rows]:
        order = np.argsort(self.entries.job, kind="stable")
        return order, self.entries.job[order]

    @cached_property
    def last(self) -> Rows:
        """Each job's last segment."""
        last = np.zeros(len(self.names), np.intp)
        np.maximum.at(last, self.segments.job, np.arange(len(self.ran)))
        return last

    @cached_property
    def fabrics(self) -> Rows:
        """By node, a number that it shares with those that switches join it to."""
        fabrics = np.zeros(len(self.capacity), np.intp)
        if not self.site.switches:
            return fabrics
        import networkx as nx

        down: nx.DiGraph[str | int] = nx.DiGraph()
        for each in self.site.switches:
            below: list[str | int] = [*expand(each.switches), *self.site.indices(each.nodes)]
            down.add_edges_from((each.name, other) for other in below)
        # A switch with no node below it joins nothing.
        nodes = {vertex for vertex in down if isinstance(vertex, int)}
        wired = down.subgraph(chain.from_iterable(nx.bfs_layers(down.reverse(), list(nodes))))
        for number, part in enumerate(nx.weakly_connected_components(wired), 1):
            fabrics[list(nodes.intersection(part))] = number
        return fabrics

    def fits(self, entry: int, version: int, nodes: Rows, used: NDArray[Any] | int = 0) -> bool:
        """Whether some choice of these nodes would hold a request, beside what is used of each."""
        free, fabrics = self.capacity[nodes] - used, self.fabrics[nodes]
        if self.sites[version].partitions[self.entries.partition[entry]].least_loaded:
            fabrics[:] = 0  # Slurm then ignores the switches
        parts = (fabrics == each for each in np.unique(fabrics))
        return any(self._fits(entry, version, nodes[part], free[part]) for part in parts)

    def _fits(self, entry: int, version: int, nodes: Rows, free: NDArray[Any]) -> bool:
        ask = self.request(entry)
        spare = free[:, MEMORY] - ask.memory
        usable = (free[:, ask.gpu_column] >= ask.gpus) & (spare >= 0)
        cpus = free[:, CPU]
        if ask.memory_per_cpu:
            cpus = np.minimum(cpus, spare // ask.memory_per_cpu)
        if ask.exclusive:
            usable &= (free[:, CPU] == self.capacity[nodes, CPU]) & (cpus >= ask.least_cpus)
        else:
            cpus = np.minimum(cpus, ask.most_cpus) // ask.cpus_per_task * ask.cpus_per_task
        most = self.sites[version].partitions[ask.partition].max_nodes
        most = min(ask.max_nodes, ANY if most is None else most)
        best = np.sort(cpus[usable & (cpus >= ask.least_cpus)])[::-1][:most]
        return bool(len(best) >= ask.min_nodes and best.sum() >= ask.cpus)
