"""Jobs on a fat-tree or dragonfly sit where their placement says, judged on the network's graph."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np

from ..branches import phase_at
from ..scenario import BatchScenario
from ..topology.switched import Dragonfly, Switched
from .commitments import RESERVED, Commitments

MOST_STARTS = 300
# A plug-in policy may offer a job only some of the free nodes.
_OFFER_ALL = ("fcfs", "easy", "conservative", "adaptive", "recorded")


def badly_switched(every: Commitments, scenario: BatchScenario, network: Switched) -> Iterator[str]:
    """A job was offered at least the nodes that nothing held, reserved or would take down."""
    nodes, phases = every.run.resources.count, scenario.phases()
    levels, names = _levels(network, nodes), every.run.jobs["job_id"].array
    for row in every.starts[:: 1 + len(every.starts) // MOST_STARTS].tolist():
        settings, held = phase_at(phases, every.since[row]), every.sets[row]
        step, own = every.born[row], every.job == every.job[row]
        if settings.scatters or settings.policy not in _OFFER_ALL:
            continue
        # The nodes of a reservation were chosen earlier, and from others.
        if any(every.sets[each] == held for each in np.flatnonzero(own & (every.kind == RESERVED))):
            continue
        others = np.flatnonzero((every.born <= step) & (step < every.died) & ~own)
        offered = (1 << nodes) - 1 & ~reduce(or_, (every.sets[each] for each in others), 0) | held
        spreads = isinstance(network, Dragonfly) and settings.placement != "best-fit"
        if fault := _fault(levels[:1] if spreads else levels, held, offered, spreads):
            yield f"Job {names[every.job[row]]} {fault}."


def _levels(network: Switched, nodes: int) -> list[list[int]]:
    """The set of nodes under each switch, level by level. A dragonfly's groups are its second."""
    graph = network.graph(nodes)
    under, levels = dict[int, int](), dict[int, dict[int, int]]()
    for switch in range(nodes, len(graph)):
        level, group = graph.nodes[switch]["level"], graph.nodes[switch].get("group")
        below = (each for each in graph[switch] if graph.nodes[each].get("level", 0) < level)
        under[switch] = sum(1 << each if each < nodes else under[each] for each in below)
        levels.setdefault(level, {})[switch] = under[switch]
        if group is not None:
            groups = levels.setdefault(2, {})
            groups[group] = groups.get(group, 0) | under[switch]
    return [list(level.values()) for level in levels.values()]


def _fault(levels: list[list[int]], held: int, offered: int, spreads: bool) -> str:
    size = held.bit_count()
    for level in levels:
        if any(under & held == held for under in level):
            return ""
        if any((under & offered).bit_count() >= size for under in level):
            return "spans several switches, though one of them could hold it"
    if spreads:
        taken = [(leaf & held).bit_count() for leaf in levels[0]]
        spare = [n for n, leaf in zip(taken, levels[0], strict=True) if leaf & offered & ~held]
        if spare and min(spare) < max(taken) - 1:
            return "is not spread evenly over the routers that had free nodes"
    return ""
