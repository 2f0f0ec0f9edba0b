"""A site's nodes and what is on them, for assets/player/site/nodes.js."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...engine.batch.model.requests import ANY
from ...engine.batch.results.site.history import site_of
from ...engine.core.ranges import PairsByJob
from ...engine.core.run import Run
from ..figures.gantt import marks_of
from ..figures.site import node_groups, partitions_of, switch_groups
from ..packing import pack_table

SOON = 86400  # a reservation further off than this is not yet marked on its nodes

_fixtures: WeakKeyDictionary[Run, dict[str, Any]] = WeakKeyDictionary()


def opening_instant(run: Run) -> int:
    """The row of `series` with most to see: a full machine, a queue, and nodes that are out."""
    series = run.series
    interest = series["utilization"] + series["queue_length"].clip(upper=8) / 16
    return int(np.argmax(interest + 3 * series.get("stranded", 0) + series.get("down", 0)))


def pack_site(run: Run, rows: NDArray[np.intp]) -> dict[str, Any]:
    """With the shares of the given jobs."""
    shares, segments = run.tables["shares"], run.tables["segments"]
    shares = shares[segments["job"].isin(rows).to_numpy()[shares["segment"]]]
    own = segments[["job", "taken_step", "end_step"]].to_numpy()[shares["segment"]]
    shares = shares[["segment", "node", "cpus", "gpus"]].assign(
        memory=shares["memory"] % ANY, job=own[:, 0], born=own[:, 1], died=own[:, 2]
    )
    if run not in _fixtures:
        _fixtures[run] = _pack_fixtures(run)
    return _fixtures[run] | {"shares": pack_table(shares)}


def _pack_fixtures(run: Run) -> dict[str, Any]:
    """What every window shares."""
    site = site_of(run)
    nodes = pd.DataFrame(
        [(name, kind.cpus, kind.memory, sum(kind.gpus.values())) for name, kind in site.each_node],
        columns=["name", "cpus", "memory", "gpus"],
    )
    nodes["partitions"] = [
        ", ".join(site.partitions[each].name for each in own) for own in partitions_of(site)
    ]
    network = None
    if site.switches:
        by_switch = [{"title": title, "nodes": own} for title, own in switch_groups(site)]
        network = site.tree._asdict() | {"groups": by_switch}
    events = []
    if (downtime := run.tables.get("downtime")) is not None:
        ranges = PairsByJob(run.tables["downtime_nodes"].rename(columns={"row": "job"}), "lo", "hi")
        events = downtime.assign(
            used=downtime["reservation"] >= 0, ranges=[list(ranges[row]) for row in downtime.index]
        ).to_dict("records")
    return {
        "name": site.name,
        "nodes": pack_table(nodes),
        "groups": [{"title": title, "nodes": own} for title, own in node_groups(site)],
        "network": network,
        "added": run.facts["added_nodes"],
        "events": events,
        "marks": {int(kind): mark.name for kind, mark in marks_of(run).items()},
        "memoryPerCpu": run.facts["memory_per_cpu"] if "stranded" in run.series else 0,
        "soon": min(SOON, float(run.jobs["limit"].max())),
    }
