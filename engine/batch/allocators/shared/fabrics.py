"""Which nodes a job gets on a site with switches, by the rules of Slurm's topology/tree.

These are kernels, as in `selection`. An offer is OPEN while the job may still take it, and each
switch counts the open offers below it.
"""

from ...model.requests import CPU
from . import arrays as a
from .arrays import HEAVIEST, Tables

Need = tuple[int, int, int]  # the nodes that are chosen, and the nodes and CPUs still to be found


def weight_of(t: Tables, node: int) -> int:
    return int(2 * t.nodes[node, a.WEIGHT] - t.work[a.FAVOURED, node])


def take(t: Tables, shape: int, each: int, need: Need) -> Need:
    """Add an offer to `taken`, unless it is the last that the job may have and is too small."""
    chosen, nodes, cpus = need
    share, least = t.work[a.OFFER, each], t.shapes[shape, a.LEAST]
    if chosen + (share < cpus) >= t.shapes[shape, a.MAX_NODES]:
        return need
    if not t.shapes[shape, a.EXCLUSIVE]:
        share = max(least, min(share, cpus - least * max(nodes - 1, 0)))
    t.taken[chosen, a.NODE] = t.work[a.CANDIDATE, each]
    t.taken[chosen, 1 + CPU] = share
    return chosen + 1, nodes - 1, cpus - share


def is_met(need: Need) -> bool:
    return need[0] > 0 and need[1] <= 0 and need[2] <= 0


def leaf_of(t: Tables, each: int) -> int:
    return int(t.nodes[t.work[a.CANDIDATE, each], a.LEAF])


def list_fabrics(t: Tables, count: int) -> None:
    """Keep the offers, and note the weight of each fabric's lightest."""
    for switch in range(len(t.switches)):
        t.switches[switch, a.LIGHTEST] = HEAVIEST
    for each in range(count):
        t.work[a.KEPT, each] = t.work[a.OFFER, each]
        if t.work[a.OFFER, each]:
            top, weight = (
                t.switches[leaf_of(t, each), a.TOP],
                weight_of(t, t.work[a.CANDIDATE, each]),
            )
            t.switches[top, a.LIGHTEST] = min(t.switches[top, a.LIGHTEST], weight)


def next_fabric(t: Tables, count: int) -> int:
    """Leave only the offers of the lightest fabric that is untried. Returns its top, or -1."""
    top = 0
    for switch in range(len(t.switches)):
        if t.switches[switch, a.LIGHTEST] < t.switches[top, a.LIGHTEST]:
            top = switch
    if t.switches[top, a.LIGHTEST] == HEAVIEST:
        return -1
    t.switches[top, a.LIGHTEST] = HEAVIEST
    for each in range(count):
        inside = t.switches[leaf_of(t, each), a.TOP] == top
        t.work[a.OFFER, each] = t.work[a.KEPT, each] if inside else 0
    return top


def by_switches(t: Tables, shape: int, count: int, top: int) -> int:
    """Lighter nodes are all taken first. The switches choose among those of the last weight."""
    need = (0, t.shapes[shape, a.MIN_NODES], t.shapes[shape, a.TOTAL])
    for switch in range(len(t.switches)):
        t.switches[switch, a.USED] = t.switches[switch, a.TURN] = 0
    weight, scope = open_next(t, count, -HEAVIEST), top
    while weight < HEAVIEST and not is_met(need):
        if is_enough(t, top, need):
            scope = next_switch(t, shape, scope, need)
            if scope < 0:
                return take_in_turns(t, shape, count, need)
            # Of one that can hold the rest but is no leaf, it takes the emptiest part whole.
            part = emptiest_under(t, scope) if t.switches[scope, a.LEVEL] else scope
            need = take_under(t, shape, count, part, need)
            if not is_enough(t, scope, need):
                scope = top
        else:
            need = take_under(t, shape, count, top, need)
            weight, scope = open_next(t, count, weight), top
    return need[0] if is_met(need) else 0


def open_next(t: Tables, count: int, above: int) -> int:
    """Open the lightest offers above a weight. Returns theirs."""
    weight = HEAVIEST
    for each in range(count):
        if t.work[a.OFFER, each] and weight_of(t, t.work[a.CANDIDATE, each]) > above:
            weight = min(weight, weight_of(t, t.work[a.CANDIDATE, each]))
    for switch in range(len(t.switches)):
        t.switches[switch, a.OPEN_NODES] = t.switches[switch, a.OPEN_CPUS] = 0
    for each in range(count):
        t.work[a.OPEN, each] = 0
        if t.work[a.OFFER, each] and weight_of(t, t.work[a.CANDIDATE, each]) == weight:
            turn_over(t, each, 1)
    return weight


def turn_over(t: Tables, each: int, by: int) -> None:
    """Open an offer, or with -1 close it."""
    t.work[a.OPEN, each] += by
    switch = leaf_of(t, each)
    while switch >= 0:
        t.switches[switch, a.OPEN_NODES] += by
        t.switches[switch, a.OPEN_CPUS] += by * t.work[a.OFFER, each]
        switch = t.switches[switch, a.PARENT]


def is_enough(t: Tables, switch: int, need: Need) -> bool:
    nodes, cpus = t.switches[switch, a.OPEN_NODES], t.switches[switch, a.OPEN_CPUS]
    return bool(nodes >= max(need[1], 1) and cpus >= need[2])


def is_under(t: Tables, switch: int, other: int) -> bool:
    while switch > other:
        switch = t.switches[switch, a.PARENT]
    return switch == other


def next_switch(t: Tables, shape: int, scope: int, need: Need) -> int:
    """A leaf that the job is on already, or else the lowest and fullest that can hold the rest.

    On a dragonfly it is the one leaf that the job is on, or else the emptiest, if that is enough.
    """
    best, used, spreads = -1, 0, t.shapes[shape, a.RULE] == a.DRAGONFLY
    lowest = (HEAVIEST, 0)
    for switch in range(len(t.switches)):
        level, nodes = t.switches[switch, a.LEVEL], t.switches[switch, a.OPEN_NODES]
        used += t.switches[switch, a.USED]
        if spreads:
            emptier = best < 0 or nodes > t.switches[best, a.OPEN_NODES]
            if t.switches[switch, a.USED] or (not used and not level and emptier):
                best = switch
        elif nodes and t.switches[switch, a.USED]:
            return switch
        elif (level, nodes) < lowest and is_enough(t, switch, need) and is_under(t, switch, scope):
            best, lowest = switch, (level, nodes)
    return -1 if spreads and (used > 1 or not is_enough(t, best, need)) else best


def emptiest_under(t: Tables, parent: int) -> int:
    best = -1
    for switch in range(parent + 1, len(t.switches)):
        emptier = best < 0 or t.switches[switch, a.OPEN_NODES] > t.switches[best, a.OPEN_NODES]
        if t.switches[switch, a.PARENT] == parent and emptier:
            best = switch
    return best


def take_under(t: Tables, shape: int, count: int, switch: int, need: Need) -> Need:
    for each in range(count):
        if t.work[a.OPEN, each] and not is_met(need) and is_under(t, leaf_of(t, each), switch):
            turn_over(t, each, -1)
            before, need = need[0], take(t, shape, each, need)
            t.switches[leaf_of(t, each), a.USED] |= need[0] - before
    return need


def take_in_turns(t: Tables, shape: int, count: int, need: Need) -> int:
    """A node from each leaf, and then again."""
    turn, left = 0, True
    while left:
        turn, left = turn + 1, False
        for each in range(count):
            if t.work[a.OPEN, each] and t.switches[leaf_of(t, each), a.TURN] < turn:
                t.work[a.OPEN, each], t.switches[leaf_of(t, each), a.TURN] = 0, turn
                need, left = take(t, shape, each, need), True
                if is_met(need):
                    return need[0]
    return 0
