"""When nodes were out of service: they stood idle, while jobs waited that they could have run.

One job's wait is never enough, since its user may have held it or been at a limit.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...traces.segments import usage
from ..hosts import fold
from ..model import Site
from .nodes import Placed
from .observed import OVERLAP, Observed

# An outage lasts at least so many seconds, and so many of the log's mean gaps between starts.
SHORTEST, USUAL_GAPS = 1200.0, 10
FEWEST_JOBS = 3
MOSTLY_IDLE = 0.5  # of the CPUs, at most, are in use
TRIFLE = 0.05  # of the CPUs: while no more are in use, as for an administrator's tests, none count
LONG_WAIT = 300.0


class Idle(NamedTuple):
    start: float
    end: float
    nodes: str


def outages(seen: Observed, placed: Placed | None, site: Site) -> list[Idle]:
    least = max(SHORTEST, USUAL_GAPS * np.ptp(seen.column("start")) / len(seen.ran))
    everything = fold(site.node_index)
    stalls = [Idle(*span, everything) for span in _stalls(seen, site.cpus, least)]
    together = defaultdict(list)
    for node, start, end in _idle_nodes(placed, site, least) if placed else ():
        if not any(each.start <= start + least and end <= each.end + least for each in stalls):
            together[start, end].append(node)
    return sorted(stalls + [Idle(*span, fold(nodes)) for span, nodes in together.items()])


def _convincing(seen: Observed, rows: np.ndarray) -> bool:
    users = len(set(seen.column("user")[rows]))
    return len(rows) >= FEWEST_JOBS and (users > 1 or not seen.has_users)


def _stalls(seen: Observed, cpus: int, least: float) -> Iterator[tuple[float, float]]:
    """Stretches in which nothing started on a machine that was mostly idle."""
    eligible, start, end, size = map(seen.column, ("eligible", "start", "end", "cpus"))
    times, levels = usage(start, end, size)
    counted = seen.in_use("cpus").reached > TRIFLE * cpus
    starts = np.unique(np.append(start[counted], eligible.min()))
    for at in np.flatnonzero(np.diff(starts) >= least):
        since, until = starts[at : at + 2]
        within = slice(*np.searchsorted(times, [since, until - least], "right"))
        moments = np.append(since, times[within])
        used = np.append(0, levels)[within.start : within.stop + 1]
        free = cpus - np.maximum.accumulate(used[::-1])[::-1]  # from each moment on
        # A machine also empties for a large job, and a limit idles it until some job ends.
        if (counted & (end <= until) & (end > until - 12 * OVERLAP) & (start < until)).any():
            continue
        next_up = size[(start >= until) & (start <= until + 6 * OVERLAP)].max()
        if free[-1] < max(next_up, (1 - MOSTLY_IDLE) * cpus):
            continue
        rows = np.flatnonzero((eligible <= until - least) & (start >= until) & (size <= free[-1]))
        if _convincing(seen, rows):
            could = np.maximum(moments[np.searchsorted(free, size[rows])], eligible[rows])
            yield float(could.min()), float(until)


def _idle_nodes(placed: Placed, site: Site, least: float) -> Iterator[tuple[str, float, float]]:
    """A node that small jobs passed over, though they would have ended before its next job."""
    seen, ran = placed.seen, placed.seen.ran
    alone = (placed.widths == 1) & (ran["wait"] >= LONG_WAIT) & (ran["features"] == "")
    rows = np.flatnonzero(alone)
    if seen.has_users:  # one who has nothing running is at no limit
        midway = (ran["eligible"] + ran["wait"] / 2).to_numpy()[rows]
        rows = rows[seen.in_use("", "user").at(rows, midway) == 0]
    small = ran.iloc[rows].assign(row=rows).sort_values("eligible", kind="stable")
    small["due"] = np.fmax(small["eligible"] + small["requested"], small["start"])
    small["due"] = small["due"].where(small["requested"].notna(), small["end"])
    since, due = small["eligible"].to_numpy(), small["due"].to_numpy()
    members = {each.name: set(site.indices(each.nodes)) for each in site.partitions}
    first, last = ran["eligible"].min(), ran["start"].max()
    starts, ends = placed.column("start"), placed.column("end") + OVERLAP
    for node, own in pd.Series(placed.nodes).groupby(placed.nodes).indices.items():
        if (index := site.node_index.get(placed.names[node])) is None:
            continue
        own = own[np.argsort(starts[own], kind="stable")]
        freed = np.append(first, np.maximum.accumulate(ends[own]))
        taken = np.append(starts[own], last)
        low, high = np.searchsorted(since, freed - least), np.searchsorted(since, taken)
        gaps = np.flatnonzero((taken - freed >= least) & (high - low >= FEWEST_JOBS))
        if not len(gaps):
            continue
        name, kind = site.each_node[index]
        closed = [partition for partition, nodes in members.items() if index not in nodes]
        fits = (
            small["partition"].isin([*members, ""])
            & ~small["partition"].isin(closed)
            & (small["cpus"] <= kind.cpus)
            & (small["memory"] <= (kind.memory or np.inf))
            & (small["gpus"] <= sum(kind.gpus.values()))
        ).to_numpy()
        for gap in gaps:
            near = slice(low[gap], high[gap])
            could = np.maximum(since[near], freed[gap])
            passed = fits[near] & (due[near] + could - since[near] <= taken[gap])
            passed &= small["start"].to_numpy()[near] >= could + LONG_WAIT
            if _convincing(seen, small["row"].to_numpy()[near][passed]):
                yield name, float(freed[gap]), float(taken[gap])
