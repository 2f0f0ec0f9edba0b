"""How a site is arranged for drawing: its nodes by partition, and its timeline."""

from collections import Counter, defaultdict
from itertools import groupby
from typing import Any

import numpy as np

from ...engine.batch.results.site.history import site_of
from ...engine.core.run import Run
from ...engine.sites.hosts import fold
from ...engine.sites.model import Site
from .theme import MUTED, text
from .timeline import MARGIN, plain_timeline

MOST_GROUPS, MOST_SWITCHES = 12, 40
LABELS = 9  # as many as fit down the side of the Gantt
LETTERS = 21  # as many as fit in its margin
CURVES = {
    "utilization": "CPUs in use",
    "gpu_utilization": "GPUs in use",
    "stranded": "Stranded CPUs",
    "off": "CPUs off",
    "queue_length": "Queue",
}


def partitions_of(site: Site) -> list[tuple[int, ...]]:
    """For each node, the partitions that list it, the largest first."""
    members = [site.indices(each.nodes) for each in site.partitions]
    found: list[list[int]] = [[] for _ in site.each_node]
    for partition in sorted(range(len(members)), key=lambda at: -len(members[at])):
        for node in members[partition]:
            found[node].append(partition)
    return list(map(tuple, found))


def node_groups(site: Site) -> list[tuple[str, list[int]]]:
    """Each node once, with those that are in the same partitions. A group has a title."""
    listed = partitions_of(site)
    everywhere = set.intersection(*map(set, set(listed)))  # these tell no nodes apart
    members = Counter(each for own in listed for each in own)
    groups = defaultdict(list)
    for node, own in enumerate(listed):
        groups[tuple(each for each in own if each not in everywhere) or own].append(node)

    def title(partitions: tuple[int, ...]) -> str:
        names = " + ".join(site.partitions[each].name for each in partitions) or "No partition"
        # The group's figures must not pass for those of a partition that has more nodes.
        partial = len(partitions) == 1 and members[partitions[0]] > len(groups[partitions])
        return names + " only" * partial

    # Those that overlap one partition stand together.
    first = {own[:1]: nodes[0] for own, nodes in reversed(groups.items())}
    order = sorted(groups, key=lambda own: (not own, first[own[:1]], len(own)))
    sizes = Counter({own: len(groups[own]) for own in order})
    kept = dict(sizes.most_common(MOST_GROUPS - (len(order) > MOST_GROUPS)))
    rest = [node for own in order if own not in kept for node in groups[own]]
    named = [(title(own), groups[own]) for own in order if own in kept]
    return named + [("Other nodes", rest)] * bool(rest)


def switch_groups(site: Site) -> list[tuple[str, list[int]]]:
    """The nodes by leaf switch, or by the lowest level that has few enough switches to draw."""
    tree, level = site.tree, 0
    heads = tree.leaves
    while len(set(heads)) > MOST_SWITCHES and (level := level + 1) <= max(tree.levels):
        above = ((each, tree.parents[each]) for each in heads)
        heads = [up if up >= 0 and tree.levels[up] <= level else each for each, up in above]
    groups = defaultdict(list)
    for node, head in enumerate(heads):
        groups[head].append(node)
    order = sorted(groups, key=lambda head: (tree.parents[head], head))
    named = [(tree.names[head] or "No switch", groups[head]) for head in order[:MOST_SWITCHES]]
    rest = [node for head in order[MOST_SWITCHES:] for node in groups[head]]
    return named + [("Other nodes", rest)] * bool(rest)


def site_timeline(run: Run) -> dict[str, Any]:
    return plain_timeline(run, labels=CURVES, rows=_axis(site_of(run)))


def _axis(site: Site) -> dict[str, Any]:
    """Each stretch of nodes of one group is named, or if those are all thin, some nodes are."""
    names = list(site.node_index)
    edges = np.cumsum([0, *(node.kind.cpus for node in site.each_node)]) - 0.5
    titles = {node: title for title, nodes in node_groups(site) for node in nodes}
    bands = [list(nodes) for _, nodes in groupby(range(len(names)), titles.get)]
    if not 1 < len(bands) <= 3 * LABELS:
        chosen = np.unique(np.linspace(0, len(names) - 1, LABELS).round().astype(int))
        middles = ((edges[chosen] + edges[chosen + 1]) / 2).tolist()
        return {"tickvals": middles, "ticktext": [text(names[at][:LETTERS]) for at in chosen]}

    labels: dict[float, str] = {}
    for band in sorted(bands, key=lambda band: edges[band[0]] - edges[band[-1] + 1]):
        middle = (edges[band[0]] + edges[band[-1] + 1]) / 2
        if all(abs(middle - other) >= site.cpus / LABELS for other in labels):
            title, hosts = titles[band[0]], fold(names[node] for node in band)
            title = title if len(title) <= LETTERS else f"{title[: LETTERS - 1]}…"
            beside = f" {text(hosts)}" * (len(title + hosts) < LETTERS)
            labels[middle] = f"<b>{text(title)}</b>{beside}"
    borders, across = [edges[band[0]] for band in bands[1:]], MARGIN["l"] - 12
    return {
        "tickvals": list(labels),  # the widest first, which the player keeps if room is short
        "ticktext": list(labels.values()),
        "tickfont": {"size": 11},
        "minor": {"tickvals": borders, "ticks": "outside", "ticklen": across, "tickcolor": MUTED},
    }
