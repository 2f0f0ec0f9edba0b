"""An index of a long queue, so that a backfilling pass need not look at every waiting job.

Jobs of one size form a search tree in the order in which they are to be tried (a treap). Each
subtree knows its shortest estimate, which leads straight to the first job that would end in time.
"""

import math
from bisect import bisect_right, insort
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from random import Random
from typing import Any, Protocol

from ..cluster import Cluster
from ..job import Job

Key = tuple[Any, ...]


class Backfiller(Protocol):
    shadow: float
    spare: int

    def deadline(self, cluster: Cluster, job: Job) -> float: ...


@dataclass(slots=True, eq=False)
class Entry:
    key: Key
    job: Job
    nodes: int  # as it was indexed: a job may be moulded as it leaves
    estimate: float
    shortest: float  # the least estimate in this subtree
    height: float  # random, and above its children's, which keeps the tree shallow
    left: "Entry | None" = None
    right: "Entry | None" = None


class Backlog:
    """A job that has started stays in the index until a search comes upon it."""

    def __init__(self, key: Callable[[Job], Key]) -> None:
        self._key = key
        self._trees: dict[int, Entry] = {}
        self._sizes: list[int] = []
        self._height = Random(0).random

    def add(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            nodes, estimate = job.nodes, job.estimate
            entry = Entry(self._key(job), job, nodes, estimate, estimate, self._height())
            if nodes not in self._trees:
                insort(self._sizes, nodes)
            self._trees[nodes] = _insert(self._trees.get(nodes), entry)

    def candidates(self, cluster: Cluster, policy: Backfiller) -> Iterator[Job]:
        """The waiting jobs in order, less those that cannot start. Try each before the next."""
        firsts = self._firsts(cluster, policy, ())
        while firsts:
            key, entry = heappop(firsts)
            if cluster.spots[entry.job.index]:
                self._drop(entry)
                outlasts = entry.nodes <= cluster.machine.count(policy.spare)
                deadline = math.inf if outlasts else policy.shadow
            else:
                yield entry.job
                if cluster.spots[entry.job.index]:
                    self._drop(entry)
                    firsts = self._firsts(cluster, policy, key)
                    continue
                # Until some job starts, what refused this one refuses the like of it.
                deadline = policy.deadline(cluster, entry.job)
            if later := _first(self._trees.get(entry.nodes), key, cluster.now, deadline):
                heappush(firsts, (later.key, later))

    def _firsts(self, cluster: Cluster, policy: Backfiller, after: Key) -> list[tuple[Key, Entry]]:
        """A heap of the next candidate of each size, judged by counting nodes alone."""
        now, spare, found = cluster.now, cluster.machine.count(policy.spare), []
        for nodes in self._sizes[: bisect_right(self._sizes, cluster.idle)]:
            tree, deadline = self._trees[nodes], policy.shadow if nodes > spare else math.inf
            if now + tree.shortest <= deadline and (entry := _first(tree, after, now, deadline)):
                found.append((entry.key, entry))
        heapify(found)
        return found

    def _drop(self, entry: Entry) -> None:
        if rest := _remove(self._trees[entry.nodes], entry):
            self._trees[entry.nodes] = rest
        else:
            del self._trees[entry.nodes]
            self._sizes.remove(entry.nodes)


def _first(tree: Entry | None, after: Key, now: float, deadline: float) -> Entry | None:
    """The first entry past a key that would end by the deadline if it started now."""
    if not after:
        while tree:
            left = tree.left
            if left and now + left.shortest <= deadline:
                tree = left
            elif now + tree.estimate <= deadline:
                break
            else:
                tree = tree.right
        return tree
    while tree and now + tree.shortest <= deadline:
        if tree.key > after:
            if tree.left and (found := _first(tree.left, after, now, deadline)):
                return found
            if now + tree.estimate <= deadline:
                return tree
        tree = tree.right
    return None


def _insert(tree: Entry | None, entry: Entry) -> Entry:
    if tree is None or tree.height < entry.height:
        entry.left, entry.right = _split(tree, entry.key)
        return _mended(entry)
    if entry.key < tree.key:
        tree.left = _insert(tree.left, entry)
    else:
        tree.right = _insert(tree.right, entry)
    if entry.estimate < tree.shortest:
        tree.shortest = entry.estimate
    return tree


def _remove(tree: Entry | None, entry: Entry) -> Entry | None:
    assert tree
    if tree is entry:
        return _join(tree.left, tree.right)
    if entry.key < tree.key:
        tree.left = _remove(tree.left, entry)
    else:
        tree.right = _remove(tree.right, entry)
    return _mended(tree) if entry.estimate == tree.shortest else tree


def _split(tree: Entry | None, key: Key) -> tuple[Entry | None, Entry | None]:
    if tree is None:
        return None, None
    if tree.key < key:
        tree.right, later = _split(tree.right, key)
        return _mended(tree), later
    earlier, tree.left = _split(tree.left, key)
    return earlier, _mended(tree)


def _join(earlier: Entry | None, later: Entry | None) -> Entry | None:
    if earlier is None or later is None:
        return earlier or later
    if earlier.height > later.height:
        earlier.right = _join(earlier.right, later)
        return _mended(earlier)
    later.left = _join(earlier, later.left)
    return _mended(later)


def _mended(tree: Entry) -> Entry:
    shortest = tree.estimate
    if tree.left and tree.left.shortest < shortest:
        shortest = tree.left.shortest
    if tree.right and tree.right.shortest < shortest:
        shortest = tree.right.shortest
    tree.shortest = shortest
    return tree
