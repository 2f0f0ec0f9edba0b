"""A site's switches as trees. Slurm's list may name several above one, as a fat-tree has."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, Protocol

from ..core.errors import InputError, unknown
from .hosts import expand


class Listed(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def nodes(self) -> str: ...
    @property
    def switches(self) -> str: ...


class Tree(NamedTuple):
    """By switch, each before those below it. Switches over the same nodes count as one."""

    names: list[str]  # empty for one that the site does not list
    parents: list[int]  # -1 at the top of a *fabric*, which no job can leave
    levels: list[int]  # a leaf's is 0
    leaves: list[int]  # by node. Those under no switch share a leaf, in a fabric of their own.

    @property
    def tops(self) -> list[int]:
        """By switch, the top of its fabric."""
        tops: list[int] = []
        for switch, parent in enumerate(self.parents):
            tops.append(switch if parent < 0 else tops[parent])
        return tops


def tree_of(listed: Iterable[Listed], node_index: Mapping[str, int]) -> Tree:
    by_name = {each.name: each for each in listed}
    leaf_of = _leaves(by_name.values(), node_index)
    leaves = list(dict.fromkeys(leaf_of))
    under = _under(by_name, leaves)
    fabric = {leaf: {leaf} for leaf in leaves}
    for own in sorted(set(under.values()), key=len, reverse=True):
        if len(own) < 2 or own <= fabric[min(own)]:
            continue
        joined = set[str]().union(*{id(fabric[leaf]): fabric[leaf] for leaf in own}.values())
        fabric |= dict.fromkeys(joined, joined)
    tops = {id(each): ("", frozenset(each)) for each in fabric.values()}.values()

    # From the largest down, each goes below the smallest so far that has its leaves.
    names, parents, sizes, above = list[str](), list[int](), list[int](), dict.fromkeys(leaves, -1)
    for name, own in sorted([*under.items(), *tops], key=lambda pair: (-len(pair[1]), not pair[0])):
        parent = min((above[leaf] for leaf in own), default=-1)
        kept = [leaf for leaf in own if above[leaf] == parent]
        if len(kept) > 1 and (parent < 0 or len(kept) < sizes[parent]) and (name or parent < 0):
            above |= dict.fromkeys(kept, len(names))
            names.append(name)
            parents.append(parent)
            sizes.append(len(kept))
    numbers = {leaf: len(names) + at for at, leaf in enumerate(leaves)}
    names, parents = names + leaves, parents + [above[leaf] for leaf in leaves]
    levels = [0] * len(names)
    for switch in reversed(range(len(names))):
        if (parent := parents[switch]) >= 0:
            levels[parent] = max(levels[parent], levels[switch] + 1)
    return Tree(names, parents, levels, [numbers[leaf] for leaf in leaf_of])


def _leaves(listed: Iterable[Listed], node_index: Mapping[str, int]) -> list[str]:
    leaf_of = [""] * len(node_index)
    for each in listed:
        if each.nodes and each.switches:
            raise InputError(f"The switch {each.name} lists nodes and switches. Give only one.")
        for node in expand(each.nodes):
            if other := leaf_of[node_index[node]]:
                raise InputError(f"The node {node} is on {other} and {each.name}. Choose one.")
            leaf_of[node_index[node]] = each.name
    return leaf_of


def _under(by_name: Mapping[str, Listed], leaves: list[str]) -> dict[str, frozenset[str]]:
    """The leaves under each switch, the lowest first."""
    below = {name: expand(each.switches) for name, each in by_name.items()}
    under, used = dict[str, frozenset[str]](), set(leaves)
    try:
        for name in TopologicalSorter(below).static_order():
            if name not in below:
                raise unknown("switch", name, list(below)[:200])
            under[name] = frozenset({name} & used).union(*(under[each] for each in below[name]))
    except CycleError as error:
        name = error.args[1][0]
        raise InputError(f"The switch {name} is below itself. Remove one of its links.") from None
    return under
