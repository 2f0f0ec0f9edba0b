"""The tables and facts of a run on a site.

Nodes, partitions, QOS and associations are numbered by their places in `facts["site"]`.
"""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ....core.arrays import Ints
from ....core.memory import collector_paused
from ....core.run import Run
from ....sites.model import Site
from ...allocators.numbering import (
    Ranges,
    give_back,
    ranges_of_bounds,
    ranges_of_masks,
    take_lowest,
)
from ...kernel.state import State
from ...model.calendar import KNOWN_AHEAD, Event
from ...model.conditions import Conditions
from ...model.requests import ANY, CPU, GPU, MEMORY, Requests
from ...on_site.setup import Setup
from ..intervals import Columns

RESOURCES = ("cpus", "memory", "gpus")


def resource_columns(types: int) -> list[str]:
    """Of the `shares` table. Types of GPU are numbered in the order of their names."""
    return [*RESOURCES, *(f"gpus_{number}" for number in range(types))]


def shares_of(state: State, setup: Setup, started: Ints) -> pd.DataFrame:
    """What each segment held of each node, given the segments in the order of their starts."""
    allocations, names = state.journal.allocations, resource_columns(len(setup.requests.gpu_types))
    rows = np.frombuffer(b"".join(each.shares for each in allocations), np.int64)
    hosts = [len(each.shares) // 8 // (1 + len(names)) for each in allocations]
    table = pd.DataFrame(rows.reshape(-1, 1 + len(names)), columns=["node", *names])
    table.insert(0, "segment", np.repeat(started, hosts))
    return table.astype({name: np.int32 for name in table if name != "memory"})


@collector_paused()
def number_cpus(shares: pd.DataFrame, moves: Ints, first_cpus: Ints) -> Ranges:
    """Give each share the lowest free CPUs of its node. The owner is a segment."""
    segment, node, cpus = (shares[name].to_numpy() for name in ("segment", "node", "cpus"))
    firsts = np.flatnonzero(np.diff(segment, prepend=-1))
    spans = dict(
        zip(
            segment[firsts].tolist(),
            map(range, firsts.tolist(), [*firsts[1:].tolist(), len(segment)]),
            strict=False,
        )
    )
    free = [[first, 2**62] for first in first_cpus[:-1].tolist()]
    nodes, needs, held = node.tolist(), cpus.tolist(), list[list[int]]()
    for move in moves.tolist():
        if move >= 0:
            held += [take_lowest(free[nodes[row]], needs[row]) for row in spans[move]]
        else:
            for row in spans[~move]:
                give_back(free[nodes[row]], held[row])
    rows, lo, hi = ranges_of_bounds(held)
    owner = segment[rows].astype(np.int64)
    joins = np.append(False, (owner[1:] == owner[:-1]) & (lo[1:] == hi[:-1]))[: len(owner)]
    return owner[~joins], lo[~joins], hi[~np.roll(joins, -1)]


def events_of(
    state: State, events: tuple[Event, ...], site: Site, steps: int
) -> tuple[Columns, Ranges]:
    """The `downtime` table and its nodes. What was known ahead but never began is born last."""
    journal, listed = state.journal, defaultdict[tuple[Any, ...], list[Event]](list)
    for event in events:  # two reservations may differ only in their names
        listed[event[:4]].append(event)
    rows = [
        (
            (listed[key := (*each[:3], each.kind)] or [Event(*key)]).pop(0),
            each.born,
            journal.restored.get(row, steps),
        )
        for row, each in enumerate(journal.downtime)
    ]
    rows += [
        (event, steps, steps) for event in chain(*listed.values()) if event.kind in KNOWN_AHEAD
    ]
    kinds = np.array([event.kind for event, _, _ in rows], object)
    table = {
        "start": np.array([event.start for event, _, _ in rows], float),
        "end": np.array([event.end for event, _, _ in rows], float),
        "nodes": np.array([event.nodes.bit_count() for event, _, _ in rows], int),
        "planned": np.isin(kinds, KNOWN_AHEAD),
        "born": np.array([born for _, born, _ in rows], int),
        "died": np.array([died for _, _, died in rows], int),
        "kind": kinds,
        "reservation": np.array([max(event.reservation, -1) for event, _, _ in rows], int),
    }
    return table, ranges_of_masks([event.nodes for event, _, _ in rows], len(site.each_node))


def input_tables(setup: Setup) -> dict[str, pd.DataFrame]:
    """What the scheduler was given, so that the audit and the explanations need nothing else."""
    allowed = setup.requests.allowed
    sets = np.repeat(np.arange(len(allowed)), [len(nodes) for nodes in allowed])
    nodes = np.concatenate([np.zeros(0, np.int64), *allowed])
    return {
        "requests": setup.requests.entries,
        "allowed": pd.DataFrame({"allowed": sets, "node": nodes}),
        **_condition_tables(setup.conditions),
    }


def _condition_tables(conditions: Conditions) -> dict[str, pd.DataFrame]:
    numbers = conditions.list_of
    lists = {numbers[job]: terms for job, (terms, _) in conditions.after.items()}
    terms = [(number, *term) for number, own in lists.items() for term in own]
    rows = []
    for job in sorted({*conditions.after, *conditions.begin, *conditions.throttle}):
        _, any_of = conditions.after.get(job, ((), False))
        throttle = conditions.throttle.get(job, (-1, 0))
        rows.append(
            (job, conditions.begin.get(job, np.nan), *throttle, numbers.get(job, -1), any_of)
        )
    return {
        "conditions": pd.DataFrame(
            rows, columns=["job", "begin", "array", "throttle", "after", "any_of"]
        ),
        "dependencies": pd.DataFrame(terms, columns=["after", "job", "event", "delay"]),
    }


def facts_of(setup: Setup) -> dict[str, Any]:
    def plain(site: Site) -> dict[str, Any]:
        return site.model_dump(mode="json", exclude_defaults=True)

    return {
        "topology": "site",
        "site": plain(setup.shown[-1][1]),
        "earlier_sites": [[since, plain(site)] for since, site in setup.shown[:-1]],
        "site_since": setup.shown[-1][0],
        "initial_usage": setup.usage.tolist(),
        "controller_started": setup.started,
        "clock": setup.clock,
        "added_nodes": setup.added,
        "memory_per_cpu": _usual_memory(setup.requests),
    }


def mean_cpus(setup: Setup, until: float) -> float:
    """Over a run, in which branches may add some."""
    spans = np.diff([*(min(since, until) for since, _ in setup.versions), until])
    cpus = [site.cpus for _, site in setup.versions]
    return float(np.average(cpus, weights=spans)) if until else cpus[0]


def _usual_memory(requests: Requests) -> int:
    """What the median job asks for each CPU. Idle CPUs without that much are *stranded*."""
    entries = requests.entries
    each = entries["memory_per_cpu"] + entries["memory"] * entries["min_nodes"] / entries["cpus"]
    return int(each.median())


def site_curves(run: Run, requests: Requests) -> dict[str, Any]:
    """For each row of `run.series`, the share of CPUs that are stranded, and of GPUs in use."""
    shares, segments, capacity = run.tables["shares"], run.tables["segments"], requests.capacity
    steps = np.concatenate(
        [segments[name].to_numpy()[shares["segment"]] for name in ("taken_step", "end_step")]
    )
    node = np.tile(shares["node"].to_numpy(), 2)
    moved = np.concatenate([held := shares[list(RESOURCES)].to_numpy(), -held])
    order = np.lexsort((steps, node))
    steps, node, moved = steps[order], node[order], moved[order]
    used = moved.cumsum(axis=0)  # each node ends empty, so the next starts from nothing
    last = np.searchsorted(run.events["time"], run.series["time"], "right") - 1

    def total(changes: Any) -> Any:
        return np.bincount(steps, changes, len(run.events)).cumsum()[last]

    curves = {}
    if capacity[:, GPU].any():
        curves["gpu_utilization"] = total(moved[:, GPU]) / capacity[:, GPU].sum()
    if (usual := run.facts["memory_per_cpu"]) and (capacity[:, MEMORY] < ANY).any():
        free = capacity[node, :GPU] - used[:, :GPU]
        # An empty node strands nothing, even if it has less than the usual for each CPU.
        stranded = (free[:, CPU] - free[:, MEMORY] // usual).clip(0) * (used[:, CPU] > 0)
        curves["stranded"] = total(np.diff(stranded, prepend=0)) / run.resources.count
    return curves
