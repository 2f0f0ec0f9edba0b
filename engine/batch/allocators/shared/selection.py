"""Which nodes a job gets, by the rules of Slurm's select/cons_tres.

These are kernels: they may be compiled, so they use only loops and the `arrays`.
"""

from ...model.requests import CPU, GPU, MEMORY, TYPED
from . import arrays as a
from .arrays import HEAVIEST, Array, Tables
from .fabrics import by_switches, is_met, list_fabrics, next_fabric, take, weight_of

BUSY, UNAVAILABLE, CLOSED = 0, -1, -2  # what `place` returns in place of a number of nodes


def place(t: Tables, closed: Array, booked: Array, shape: int, evict: bool) -> int:
    """Choose nodes that are free now, or with `evict` would be without the jobs it may preempt."""
    count = working = 0
    first, end = t.shapes[shape, a.POOL], t.shapes[shape, a.POOL_END]
    for at in range(first, end):
        node = t.pools[at]
        if not closed[node]:
            working += 1
            if not booked[node]:
                t.work[a.CANDIDATE, count] = node
                count += 1
    if working < t.shapes[shape, a.MIN_NODES]:
        return CLOSED
    chosen = choose(t, shape, list_offers(t, shape, count, a.NOW, evict))
    if chosen:
        fill_in(t, shape, chosen)
        return chosen
    if count == end - first or choose(t, shape, list_offers(t, shape, count, a.NEVER, False)):
        return BUSY
    return UNAVAILABLE


def offer(t: Tables, shape: int, node: int, at: float, evict: bool) -> int:
    """The CPUs that a job could use on a node, once the jobs that end by a time have gone."""
    column, preemptor = t.shapes[shape, a.GPU_COLUMN], t.shapes[shape, a.PREEMPTOR]
    cpus, memory, gpus = t.free[node, CPU], t.free[node, MEMORY], t.free[node, column]
    evict = evict and preemptor >= 0
    if evict or at != a.NOW:
        first = t.nodes[node, a.FIRST]
        for share in range(first, first + t.nodes[node, a.HELD]):
            if t.ends[share] <= at or (evict and t.preempts[preemptor, t.shares[share, a.RANK]]):
                cpus += t.shares[share, a.AMOUNTS + CPU]
                memory += t.shares[share, a.AMOUNTS + MEMORY]
                gpus += t.shares[share, a.AMOUNTS + column]
            elif not evict:
                break
    if not suffices(t, shape, node, cpus, memory, gpus):
        return 0
    if t.shapes[shape, a.PER_CPU]:
        cpus = min(cpus, memory // t.shapes[shape, a.PER_CPU])
    if t.shapes[shape, a.EXCLUSIVE]:
        return int(cpus)
    cpus = min(cpus, t.shapes[shape, a.MOST])
    if t.shapes[shape, a.STEP] > 1 and t.shapes[shape, a.MAX_NODES] > 1:
        cpus -= cpus % t.shapes[shape, a.STEP]  # no task is split between nodes
    return int(cpus)


def suffices(t: Tables, shape: int, node: int, cpus: int, memory: int, gpus: int) -> bool:
    least = t.shapes[shape, a.LEAST]
    return bool(
        cpus >= least
        and gpus >= t.shapes[shape, a.GPUS]
        and memory >= t.shapes[shape, a.PER_NODE] + least * t.shapes[shape, a.PER_CPU]
        and (cpus == t.nodes[node, a.CPUS] or not t.shapes[shape, a.EXCLUSIVE])
    )


def choose(t: Tables, shape: int, count: int) -> int:
    """Put some of the first offers in `taken`, with their CPUs. Returns how many, or 0."""
    return choose_by(t, t.switches, shape, count)


def choose_by(t: Tables, switches: Array | None, shape: int, count: int) -> int:
    """Where an argument is None, the compiler leaves out what needs it, and so takes less time."""
    if switches is None or t.shapes[shape, a.RULE] == a.RUNS:
        return choose_in(t, shape, count, None)
    list_fabrics(t, count)
    while True:  # Numba cannot type an assignment in a loop's condition
        top = next_fabric(t, count)
        chosen = choose_in(t, shape, count, top) if top >= 0 else 0
        if chosen or top < 0:
            return chosen


def choose_in(t: Tables, shape: int, count: int, top: int | None) -> int:
    """Under the top switch of a fabric, or else by runs."""
    usable = cpus = 0
    for each in range(count):
        usable += t.work[a.OFFER, each] > 0
        cpus += t.work[a.OFFER, each]
    least = t.shapes[shape, a.MIN_NODES]
    while usable >= least and cpus >= t.shapes[shape, a.TOTAL]:
        chosen = best_fit(t, shape, count) if top is None else by_switches(t, shape, count, top)
        if chosen or usable == least:
            return chosen
        # Nodes with little to offer used up its number of nodes, so try without the poorest.
        poorest = cpus
        for each in range(count):
            if 0 < t.work[a.OFFER, each] < poorest:
                poorest = t.work[a.OFFER, each]
        for each in range(count):
            if t.work[a.OFFER, each] == poorest and usable > least:
                t.work[a.OFFER, each] = 0
                usable -= 1
                cpus -= poorest
    return 0


def list_offers(t: Tables, shape: int, count: int, at: float, evict: bool) -> int:
    """Of as many candidates as matter: nothing beats a lightest run that is an exact fit."""
    packs = t.shapes[shape, a.MAX_NODES] == 1 and not t.shapes[shape, a.SPREAD]
    packs = packs and t.shapes[shape, a.RULE] == a.RUNS
    exact, lightest = t.shapes[shape, a.TOTAL] if packs else -1, HEAVIEST
    for each in range(count if packs else 0):
        lightest = min(lightest, weight_of(t, t.work[a.CANDIDATE, each]))
    for each in range(count):
        t.work[a.OFFER, each] = offer(t, shape, t.work[a.CANDIDATE, each], at, evict)
        if (
            each
            and t.work[a.OFFER, each - 1] == exact
            and weight_of(t, t.work[a.CANDIDATE, each - 1]) == lightest
            and not (joins(t, each - 1) or joins(t, each))
        ):
            return each
    return count


def joins(t: Tables, each: int) -> bool:
    """Whether a candidate is in one run with the one before it."""
    if not each:
        return False
    node, previous = t.work[a.CANDIDATE, each], t.work[a.CANDIDATE, each - 1]
    return bool(
        t.nodes[node, a.PLACE] == t.nodes[previous, a.PLACE] + 1
        and t.work[a.OFFER, each] > 0
        and t.work[a.OFFER, each - 1] > 0
        and weight_of(t, node) == weight_of(t, previous)
    )


def find_runs(t: Tables, shape: int, count: int) -> int:
    """A *run* is consecutive nodes of one weight that all have something to offer."""
    runs = 0
    for each in range(count):
        if not t.work[a.OFFER, each]:
            continue
        if t.shapes[shape, a.SPREAD] or not joins(t, each):
            t.work[a.RUN_START, runs], t.work[a.RUN_CPUS, runs] = each, 0
            runs += 1
        t.work[a.RUN_END, runs - 1] = each + 1
        t.work[a.RUN_CPUS, runs - 1] += t.work[a.OFFER, each]
    return runs


def best_run(t: Tables, shape: int, runs: int, cpus: int, nodes: int) -> int:
    """Of the lightest runs, the smallest that is enough, or else the largest."""
    best, best_weight, best_cpus, best_enough = -1, 0, 0, False
    for run in range(runs):
        start, size = t.work[a.RUN_START, run], t.work[a.RUN_CPUS, run]
        if not size:
            continue
        weight = weight_of(t, t.work[a.CANDIDATE, start])
        enough = size >= cpus and t.work[a.RUN_END, run] - start >= nodes
        if t.shapes[shape, a.SPREAD]:
            enough = False
        better = (not best_enough or size < best_cpus) if enough else size > best_cpus
        if best < 0 or weight < best_weight or (weight == best_weight and better):
            best, best_weight, best_cpus, best_enough = run, weight, size, enough
    return best


def best_fit(t: Tables, shape: int, count: int) -> int:
    runs = find_runs(t, shape, count)
    need = (0, t.shapes[shape, a.MIN_NODES], t.shapes[shape, a.TOTAL])
    while need[0] < t.shapes[shape, a.MAX_NODES]:
        _, nodes, cpus = need
        run = best_run(t, shape, runs, cpus, nodes)
        if run < 0:
            break
        t.work[a.RUN_CPUS, run] = 0
        start, end = t.work[a.RUN_START, run], t.work[a.RUN_END, run]
        if nodes <= 1:  # if one node can take all the rest, the fullest such does
            fullest = -1
            for each in range(start, end):
                offered = t.work[a.OFFER, each]
                if offered >= cpus and (fullest < 0 or offered < t.work[a.OFFER, fullest]):
                    fullest = each
            if fullest >= 0:
                start, end = fullest, fullest + 1
        for each in range(start, end):
            need = take(t, shape, each, need)
            if is_met(need):
                return need[0]
    return 0


def fill_in(t: Tables, shape: int, chosen: int) -> None:
    """Add the memory and the GPUs to the CPUs in `taken`."""
    column, whole = t.shapes[shape, a.GPU_COLUMN], t.shapes[shape, a.EXCLUSIVE]
    for row in range(chosen):
        node = t.taken[row, a.NODE]
        cpus = t.nodes[node, a.CPUS] if whole else t.taken[row, 1 + CPU]
        memory = t.shapes[shape, a.PER_NODE] + cpus * t.shapes[shape, a.PER_CPU]
        t.taken[row, 1 + MEMORY] = min(memory, t.free[node, MEMORY]) if whole else memory
        t.taken[row, 1 + CPU] = cpus + -cpus % t.nodes[node, a.THREADS]  # whole cores
        left = t.taken[row, 1 + GPU] = t.free[node, GPU] if whole else t.shapes[shape, a.GPUS]
        for typed in range(TYPED, t.free.shape[1]):
            gpus = min(left, t.free[node, typed]) if whole or column in (GPU, typed) else 0
            t.taken[row, 1 + typed] = gpus
            left -= gpus


def hold(t: Tables, taken: Array, job: int, rank: int, end: float) -> None:
    for row in range(len(taken)):
        node = taken[row, a.NODE]
        first = t.nodes[node, a.FIRST]
        share = first + t.nodes[node, a.HELD]
        while share > first and t.ends[share - 1] > end:
            move(t, share - 1, share)
            share -= 1
        t.ends[share], t.shares[share, a.JOB], t.shares[share, a.RANK] = end, job, rank
        for resource in range(t.free.shape[1]):
            t.shares[share, a.AMOUNTS + resource] = taken[row, 1 + resource]
            t.free[node, resource] -= taken[row, 1 + resource]
        t.nodes[node, a.HELD] += 1
        note_change(t, node)


def release(t: Tables, taken: Array, job: int) -> None:
    for row in range(len(taken)):
        node = taken[row, a.NODE]
        share = first = t.nodes[node, a.FIRST]
        while t.shares[share, a.JOB] != job:
            share += 1
        t.nodes[node, a.HELD] -= 1
        for later in range(share, first + t.nodes[node, a.HELD]):
            move(t, later + 1, later)
        for resource in range(t.free.shape[1]):
            t.free[node, resource] += taken[row, 1 + resource]
        note_change(t, node)


def note_change(t: Tables, node: int) -> None:
    t.changed[1 + t.changed[0] % (len(t.changed) - 1)] = node
    t.changed[0] += 1


def move(t: Tables, share: int, to: int) -> None:
    t.ends[to] = t.ends[share]
    for column in range(t.shares.shape[1]):
        t.shares[to, column] = t.shares[share, column]
