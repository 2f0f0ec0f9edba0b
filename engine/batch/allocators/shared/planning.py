"""The backfill plan: each waiting job in turn books whole nodes, from when it could start.

Only starts outlast a pass, so planning stops after the last job that still might start now.
These are kernels, as in `selection`.
"""

from . import arrays as a
from .arrays import BITS, MOMENT, NEVER, NOW, Array, Pass, Plan, Readiness, Tables, Waiting
from .estimate import expected_start, list_ready
from .readiness import level_of, lowest, ones, row_for
from .selection import offer
from .timeline import book, is_unbooked, last_slot, list_booked, reopening, rounded, slot_at, words


def next_start(
    t: Tables, r: Readiness, plan: Plan, rules: Pass, w: Waiting, booked: Array
) -> tuple[int, int]:
    """Book nodes for jobs in turn until one can start now. Returns its place, or -1, and that of
    the last job that might. `booked` then has the nodes that it must keep off.
    """
    hope, sure = len(w.shapes) - 1, False  # the last job that might start now
    for job in range(len(w.shapes)):
        while not sure and hope >= job:
            sure = might_start(t, r, plan, rules, w, hope)
            hope -= not sure
        if hope < job:
            break
        partition, limit = t.shapes[w.shapes[job], a.PARTITION], w.limits[job]
        if w.books[job] and w.left[partition] > 0:
            start = earliest(t, r, plan, rules, w, job)
        else:
            start = rules.now if might_start(t, r, plan, rules, w, job) else NEVER
        if start <= rules.now:
            list_booked(plan, rules, limit, booked)
            return job, hope
        if start <= rules.horizon:
            w.left[partition] -= 1
            since = rounded(start, rules.resolution)
            until = max(rounded(start + limit, rules.resolution), since + rules.resolution)
            book(plan, rules, since, max(until, start + MOMENT))
            if since < rules.now + w.limits[hope]:
                for word in words(rules):
                    sure = sure and not plan.sets[a.CHOSEN, word] & plan.sets[a.WITNESS, word]
    return -1, -1


def might_start(t: Tables, r: Readiness, plan: Plan, rules: Pass, w: Waiting, job: int) -> bool:
    """Whether enough is free on nodes that are unbooked until its time limit: the WITNESS."""
    if w.bounds[w.kinds[job]] > rules.now:
        return False
    shape = w.shapes[job]
    row, last = row_for(t, r, rules, shape), last_slot(plan, 0, rules.now + w.limits[job])
    nodes, cpus = t.shapes[shape, a.MIN_NODES], t.shapes[shape, a.TOTAL]
    for word in words(rules):
        found = 0
        left = r.levels[row, 0, word] & r.pools[t.shapes[shape, a.POOL_SET], word]
        slot = 0 if nodes > 0 or cpus > 0 else last + 1
        while left and slot <= last:
            left &= plan.unbooked[plan.rows[slot], word]
            slot += 1
        while left and (nodes > 0 or cpus > 0):
            nodes, cpus = nodes - 1, cpus - offer(t, shape, word * BITS + lowest(left), NOW, True)
            found, left = found | left & -left, left & (left - 1)
        plan.sets[a.CLEAR, word] = found
    if nodes > 0 or cpus > 0:
        w.bounds[w.kinds[job]] = rules.now + MOMENT
        return False
    for word in words(rules):
        plan.sets[a.WITNESS, word] = plan.sets[a.CLEAR, word]
    return True


def earliest(t: Tables, r: Readiness, plan: Plan, rules: Pass, w: Waiting, job: int) -> float:
    """When a job is expected to start. Its nodes are then the CHOSEN.

    It looks among the nodes that are clear from some time on. If they would free up only after
    another booking has ended, or run into one, it looks again from later.
    """
    shape, limit, kind = w.shapes[job], w.limits[job], w.kinds[job]
    begin, bounding = max(rules.now, w.bounds[kind]), True
    if begin > rules.horizon:
        return NEVER
    row = row_for(t, r, rules, shape)
    soon = late = NOW  # nodes that free up between these are taken to do so at the later
    while begin <= rules.horizon:
        enough, reopens = find_clear(t, r, plan, rules, shape, row, begin, limit, soon, late)
        if not enough:
            begin = reopens
            if bounding:
                w.bounds[kind] = begin
            continue
        bounding = False
        start, before = expected_start(t, r, plan, rules, w, shape, row, reopens)
        if start > reopens or start == NEVER:
            begin = reopens
            if start < NEVER:
                soon, late = before, start
        elif start <= begin or is_unbooked(
            plan, rules, start, rounded(start + limit, rules.resolution)
        ):
            return max(start, begin)
        else:
            begin = start
    return NEVER


def find_clear(
    t: Tables,
    r: Readiness,
    plan: Plan,
    rules: Pass,
    shape: int,
    row: int,
    begin: float,
    limit: float,
    soon: float,
    late: float,
) -> tuple[bool, float]:
    """Put in CLEAR the nodes that are unbooked from `begin` for the time limit.

    Returns whether enough of them are ready by the time that a booking next ends, and that time.
    It works backwards, so that if they are too few it can return a later time, to skip to.
    """
    fewest, first = t.shapes[shape, a.FEWEST], slot_at(plan, begin)
    slot = last_slot(plan, first, begin + limit)
    reopens = reopening(plan, slot)
    for word in words(rules):
        plan.sets[a.CLEAR, word] = r.pools[t.shapes[shape, a.POOL_SET], word]
    while True:
        unbooked = plan.rows[slot]
        for word in words(rules):
            plan.sets[a.CLEAR, word] &= plan.unbooked[unbooked, word]
        if slot == first or plan.reopens[unbooked]:
            by = min(soon, reopens) if reopens < late else reopens
            if not are_enough(r, plan, rules, row, level_of(r, rules, by), fewest):
                return False, reopens
            if slot == first:
                return list_ready(t, r, plan, rules, row, by, fewest) >= fewest, reopens
            reopens = plan.times[slot]
        slot -= 1


def are_enough(r: Readiness, plan: Plan, rules: Pass, row: int, level: int, wanted: int) -> bool:
    for word in words(rules):
        wanted -= ones(plan.sets[a.CLEAR, word] & r.levels[row, level, word])
        if wanted <= 0:
            return True
    return False
