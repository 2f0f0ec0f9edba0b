"""Each job is a connected grid whose every link is one hop, within the optical limits."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

import networkx as nx
import numpy as np

from ...core.ranges import Pairs, PairsByJob
from ...core.run import Kind, Run
from ..branches import phase_at
from ..scenario import BatchScenario

Graph: TypeAlias = "nx.Graph[int]"


@lru_cache(maxsize=4)
def host_graph(sides: tuple[int, ...], wraps: bool) -> Graph:
    """The wired network, with node numbers running fastest along the first axis."""
    host: Graph = nx.empty_graph(math.prod(sides))
    numbers = np.arange(len(host)).reshape(sides, order="F")
    for axis, side in enumerate(sides):
        for line in np.moveaxis(numbers, axis, -1).reshape(-1, side).tolist():
            (nx.add_cycle if wraps and side > 2 else nx.add_path)(host, line)
    return host


def bad_links(run: Run, scenario: BatchScenario) -> Iterator[str]:
    ranges = PairsByJob(run.intervals[run.intervals["kind"] == Kind.WORK], "lo", "hi")
    links = PairsByJob(run.tables["links"], "a", "b")
    stand_ins = PairsByJob(run.tables["stand_ins"], "cell", "node")
    phases, wraps = scenario.phases(), scenario.layout == "torus"
    columns = ("job_id", "shape", "origin", "taken", "start")
    for job, (name, shape, origin, taken, start) in enumerate(
        zip(*(run.jobs[column].tolist() for column in columns), strict=True)
    ):
        if not (held := ranges[job]):
            continue
        settings = phase_at(phases, taken)
        optical, swaps = links[job], stand_ins[job]
        size = sum(hi - lo for lo, hi in held)
        if settings.scatters:
            if optical or swaps or start != taken:
                yield f"Job {name} is scattered, yet has optical links or waited for some."
            continue
        if not shape:
            yield f"Job {name} has no box."
            continue
        fault = _wiring_fault(scenario.sides, wraps, shape, origin, held, swaps, optical)
        if not fault and start != taken + (settings.fso_delay if optical else 0):
            fault = "did not wait exactly as long as its links take to aim"
        if fault := fault or _limit_fault(settings, size, shape, len(swaps), optical):
            yield f"Job {name} {fault}."


@lru_cache(maxsize=8192)
def _wiring_fault(
    sides: tuple[int, ...],
    wraps: bool,
    shape: str,
    origin: int,
    ranges: Pairs,
    swaps: Pairs,
    optical: Pairs,
) -> str:
    host = host_graph(sides, wraps)
    nodes = {node for lo, hi in ranges for node in range(lo, hi)}
    role = {node: node for node in nodes - {node for _, node in swaps}} | dict(swaps)
    if sorted(role.values()) != sorted(nodes):
        return "has stand-ins that are not its own nodes"
    box = _box(sides, wraps, shape, origin)
    if not role.keys() <= box:
        return "has nodes outside its box"
    if nodes == box and not optical:
        return ""  # a whole box is a connected grid of wired links

    # The job's links join the cells of its box that are neighbours, whoever stands in for them.
    needed: Graph = nx.empty_graph(nodes)
    needed.add_edges_from(
        (node, role[other])
        for cell, node in role.items()
        for other in host.neighbors(cell)
        if other > cell and other in role
    )
    if not nx.is_connected(needed):
        return "is not connected"
    moved = [node for _, node in swaps]
    far = {frozenset(link) for link in needed.edges(moved) if not host.has_edge(*link)}
    aimed = set(map(frozenset, optical))
    if far - aimed:
        return "has a link of more than one hop"
    if aimed - far or len(aimed) < len(optical):
        return "has an optical link that it does not need"
    return ""


def _box(sides: tuple[int, ...], wraps: bool, shape: str, origin: int) -> set[int]:
    offsets, stride = [], 1
    for side, length in zip(sides, map(int, shape.split("x")), strict=True):
        run = range(origin // stride % side, origin // stride % side + length)
        offsets.append([at % side * stride for at in run if wraps or at < side])
        stride *= side
    return set(map(sum, itertools.product(*offsets)))


def _limit_fault(
    settings: BatchScenario, size: int, shape: str, stand_ins: int, optical: Pairs
) -> str:
    if optical and max(Counter(itertools.chain(*optical)).values()) > settings.fso:
        return f"uses more than the {settings.fso} optical terminals of a node"
    if settings.fso >= 2 * len(settings.sides):
        return ""
    if settings.guest_dims and sum(side != "1" for side in shape.split("x")) > settings.guest_dims:
        return "has more dimensions than a guest may"
    if not stand_ins:
        return ""
    if not settings.fso:
        return "has stand-ins on a machine with no optical terminals"
    if size > round(settings.fso_max_size * math.prod(settings.sides), 6):
        return "is over the size limit for optical links"
    if stand_ins > max(1, round(settings.fso_max_share * size, 6)):
        return "has more stand-ins than the limit allows"
    return ""
