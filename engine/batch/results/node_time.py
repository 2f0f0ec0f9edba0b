"""How long each kind of hardware was busy, idle and off, from which energy follows.

A shared node is busy by the larger of its share of CPUs and its share of GPUs in use, and idle for
the rest. Lost work is busy. A node that wakes, is maintained or is broken is idle, unless it is
off. One that a branch adds is off until then.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.run import Kind, Run
from ...traces.groups import counted_from
from .site.history import site_of


class NodeTime(NamedTuple):
    """Nodes that are alike. Without a site they are the machine's resources, with no hardware."""

    nodes: int
    cpus: int
    memory: int  # MB
    gpus: int
    busy: float  # node-seconds, as are the others
    idle: float
    off: float


def node_time(run: Run) -> list[NodeTime]:
    """From the end of any warm-up until the last job ends."""
    since = counted_from(run)
    until = float(np.nanmax(run.jobs["end"].to_numpy(), initial=since))
    if "site" in run.facts:
        kinds = (node.kind for node in site_of(run).each_node)
        hardware = np.array([(k.cpus, k.memory, sum(k.gpus.values())) for k in kinds])
        busy = _shared(run, hardware, since, until)
    else:
        hardware = np.zeros((run.resources.count, 3), int)
        work = run.intervals[run.intervals["kind"].isin((Kind.WORK, Kind.LOST))]
        busy = _covered(work, len(hardware), since, until)
    off = sum((_covered(each, len(hardware), since, until) for each in _off(run)), 0 * busy)
    nodes = pd.DataFrame(hardware).assign(nodes=1, busy=busy, off=off)
    sums = nodes.groupby([0, 1, 2], sort=False, as_index=False).sum()
    return [
        NodeTime(count, cpus, memory, gpus, on, max(0.0, count * (until - since) - on - out), out)
        for cpus, memory, gpus, count, on, out in sums.itertuples(index=False)
    ]


def _off(run: Run) -> list[pd.DataFrame]:
    tables = [run.tables["off"]] if "off" in run.tables else []
    if "site" in run.facts and "downtime" in run.tables:
        absent = run.tables["downtime"].query("kind == 'absent'")
        tables.append(run.tables["downtime_nodes"].join(absent, on="row", how="inner"))
    return tables


def _covered(ranges: pd.DataFrame, nodes: int, since: float, until: float) -> Floats:
    """For each node, the seconds that it spends in these."""
    seconds = ranges["end"].clip(since, until) - ranges["start"].clip(since, until)
    first, past = (np.bincount(ranges[name], seconds, nodes + 1) for name in ("lo", "hi"))
    return np.cumsum(first - past, dtype=float)[:-1]


def _shared(run: Run, hardware: np.ndarray, since: float, until: float) -> Floats:
    shares, segments = run.tables["shares"], run.tables["segments"]
    times = segments[["start", "end"]].to_numpy()[shares["segment"]].T.ravel().clip(since, until)
    node, held = np.tile(shares["node"].to_numpy(), 2), shares[["cpus", "gpus"]].to_numpy()
    order = np.lexsort((times, node))
    # Each node ends empty, so the next starts from nothing.
    used, node = np.concatenate([held, -held])[order].cumsum(axis=0), node[order]
    share = (used / hardware[node][:, [0, 2]].clip(1)).max(axis=1)
    return np.bincount(node[:-1], share[:-1] * np.diff(times[order]), len(hardware)).astype(float)
