"""Which free nodes of a fat-tree or dragonfly a job gets, by the rules of Slurm's topology/tree.

`spans` are the nodes under one switch of each level, from a leaf to the whole machine.
"""

from collections.abc import Sequence

import numpy as np

from ..topology.grid import flags_of, lowest_few, mask_of_flags


def under_lowest_switch(spans: Sequence[int], size: int, free: int) -> int:
    """Of the lowest switches that can hold the job, the one with the fewest free nodes.

    There it takes the emptiest subtrees whole, until one can hold the rest, and so on down.
    """
    left = scope = flags_of(free, spans[-1])
    while True:
        for level, span in enumerate(spans):  # noqa: B007
            counts = scope.reshape(-1, span).sum(axis=1, dtype=np.intp).tolist()
            if enough := [count for count in counts if count >= size]:
                break
        scope = scope.reshape(-1, span)[counts.index(min(enough))]
        if not level:
            scope[np.flatnonzero(scope)[:size]] = 0
            return free - mask_of_flags(left)
        subtrees = scope.reshape(-1, spans[level - 1])
        counts = subtrees.sum(axis=1, dtype=np.intp).tolist()
        for at in sorted(range(len(counts)), key=counts.__getitem__, reverse=True):
            if counts[at] >= size:
                break
            subtrees[at], size = 0, size - counts[at]


def over_many_leaves(spans: Sequence[int], size: int, free: int) -> int:
    """The emptiest leaf if that can hold the job, or else a node from each leaf in turn."""
    leaves = flags_of(free, spans[-1]).reshape(-1, spans[0])
    turns = leaves.cumsum(axis=1, dtype=np.intp)
    if turns[emptiest := int(turns[:, -1].argmax()), -1] >= size:
        return lowest_few(free >> emptiest * spans[0], size) << emptiest * spans[0]
    nodes, left = np.flatnonzero(leaves), leaves.ravel()
    left[nodes[np.argsort(turns.ravel()[nodes], kind="stable")[:size]]] = 0
    return free - mask_of_flags(left)
