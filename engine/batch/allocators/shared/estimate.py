"""When a job is expected to fit some nodes, as Slurm estimates it.

The nodes are the plan's CLEAR set. These are kernels, as in `selection`.
"""

from . import arrays as a
from .arrays import BITS, MOMENT, NEVER, NOW, Pass, Plan, Readiness, Tables, Waiting
from .readiness import level_of, lowest, ones
from .selection import choose, list_offers, offer
from .timeline import count_up_to, rounded, words

FIRST_BATCH = 30.0  # seconds


def list_ready(
    t: Tables, r: Readiness, plan: Plan, rules: Pass, row: int, by: float, most: int
) -> int:
    """List as candidates the first so many CLEAR nodes that are ready by a time."""
    count, level = 0, level_of(r, rules, by)
    for word in words(rules):
        left = plan.sets[a.CLEAR, word] & r.levels[row, level, word]
        while left and count < most:
            node, left = word * BITS + lowest(left), left & (left - 1)
            if r.times[row, node] <= by:
                t.work[a.CANDIDATE, count] = node
                count += 1
    return count


def expected_start(
    t: Tables,
    r: Readiness,
    plan: Plan,
    rules: Pass,
    w: Waiting,
    shape: int,
    row: int,
    latest: float,
) -> tuple[float, float]:
    """When the job fits the CLEAR nodes, and the last time before that which was tried.

    Slurm frees running jobs in batches that double in length, and takes a batch's last end. No
    nodes are chosen for a start after the latest.
    """
    ready, before = enough_ready(t, r, plan, rules, shape, row), NOW
    if ready == NOW:
        count = list_ready(t, r, plan, rules, row, NOW, len(t.nodes))
        for evict in range(2 if t.shapes[shape, a.PREEMPTOR] >= 0 else 1):
            if choose_set(t, plan, rules, shape, count, NOW, evict > 0):
                return rules.now, NOW
    place = next_holder(t, plan, w, shape, 0)
    if place == len(w.ends):
        return NEVER, NOW
    origin, window = rounded(w.ends[place], FIRST_BATCH) + FIRST_BATCH, FIRST_BATCH
    # No batch is enough that stops short of the last job to end before the nodes are ready.
    short = last_holder(t, plan, w, shape, place, ends_by(w, ready - MOMENT))
    if short >= place:
        while origin + window < w.ends[short]:
            before, window = origin + window, window * 2
        place = short
    while place < len(w.ends):
        if rules.resolution:
            last = last_of_batch(t, plan, w, shape, place, origin + window)
        else:
            last = next_holder(t, plan, w, shape, place)
        if last == len(w.ends):
            break
        end = w.ends[last]
        start = max(end, rules.now + MOMENT)
        if end >= ready:
            if start > latest:
                return start, before
            count = list_ready(t, r, plan, rules, row, end, len(t.nodes))
            if choose_set(t, plan, rules, shape, count, end, True):
                return start, before
        before, window, place = end, window * 2, last
        while place < len(w.ends) and (w.ends[place] <= end or not stays(t, w, shape, place)):
            place += 1
        while place < len(w.ends) and w.ends[place] > origin + window:
            window *= 2
    return NEVER, NOW


def last_of_batch(t: Tables, plan: Plan, w: Waiting, shape: int, first: int, until: float) -> int:
    """A batch stops at a job on a CLEAR node after which the next job anywhere ends too late.

    So if the last job that ends in time is on other nodes, the batch takes one that does not.
    """
    beyond = ends_by(w, until)
    place, job = beyond - 1, -1
    while place >= first and (job < 0 or w.holders[place] >> 32 == job):
        if stays(t, w, shape, place):
            if is_clear(plan, w, place):
                return place
            job = w.holders[place] >> 32
        place -= 1
    later = next_holder(t, plan, w, shape, beyond)
    if later < len(w.ends):
        return later
    earlier = last_holder(t, plan, w, shape, first, beyond)
    return earlier if earlier >= first else later


def enough_ready(t: Tables, r: Readiness, plan: Plan, rules: Pass, shape: int, row: int) -> float:
    """When as many CLEAR nodes are ready as could hold the job. There are that many."""
    fewest, low, high, earlier = t.shapes[shape, a.FEWEST], -1, r.levels.shape[1] - 1, 0
    while high - low > 1:
        middle, count = (low + high) // 2, 0
        for word in words(rules):
            count += ones(plan.sets[a.CLEAR, word] & r.levels[row, middle, word])
        if count < fewest:
            low, earlier = middle, count
        else:
            high = middle
    if high == 0:
        return NOW
    last = fewest - earlier - 1
    for rank in range(last + 1):
        r.smallest[rank] = NEVER
    for word in words(rules):
        left = plan.sets[a.CLEAR, word] & r.levels[row, high, word] & ~r.levels[row, low, word]
        while left:
            time, rank, left = r.times[row, word * BITS + lowest(left)], last, left & (left - 1)
            if time < r.smallest[last]:
                while rank and r.smallest[rank - 1] > time:
                    r.smallest[rank] = r.smallest[rank - 1]
                    rank -= 1
                r.smallest[rank] = time
    return float(r.smallest[last])


def choose_set(
    t: Tables, plan: Plan, rules: Pass, shape: int, count: int, at: float, evict: bool
) -> bool:
    """Among the candidates, which are ready by a time if the job may preempt."""
    fixed = t.shapes[shape, a.LEAST] == t.shapes[shape, a.MOST] and not t.shapes[shape, a.EXCLUSIVE]
    if count and fixed and (evict or t.shapes[shape, a.PREEMPTOR] < 0):
        alike = offer(t, shape, t.work[a.CANDIDATE, 0], at, evict)  # no node can offer more
        for each in range(count):
            t.work[a.OFFER, each] = alike
    else:
        count = list_offers(t, shape, count, at, evict)
    chosen = choose(t, shape, count)
    for word in words(rules):
        plan.sets[a.CHOSEN, word] = 0
    for each in range(chosen):
        plan.sets[a.CHOSEN, t.taken[each, a.NODE] // BITS] |= 1 << t.taken[each, a.NODE] % BITS
    return chosen > 0


def ends_by(w: Waiting, time: float) -> int:
    return count_up_to(w.ends, len(w.ends), time)


def next_holder(t: Tables, plan: Plan, w: Waiting, shape: int, place: int) -> int:
    """From a place in `ends` on, the first that `stays` on a CLEAR node."""
    while place < len(w.ends) and not (is_clear(plan, w, place) and stays(t, w, shape, place)):
        place += 1
    return place


def last_holder(t: Tables, plan: Plan, w: Waiting, shape: int, first: int, end: int) -> int:
    """The last such before the end, or else a place before the first."""
    place = end - 1
    while place >= first and not (is_clear(plan, w, place) and stays(t, w, shape, place)):
        place -= 1
    return place


def stays(t: Tables, w: Waiting, shape: int, place: int) -> bool:
    """Whether a running job is one that this may not preempt."""
    preemptor = t.shapes[shape, a.PREEMPTOR]
    return bool(preemptor < 0 or not t.preempts[preemptor, w.holders[place] >> 16 & 0xFFFF])


def is_clear(plan: Plan, w: Waiting, place: int) -> bool:
    node = w.holders[place] & 0xFFFF
    return bool(plan.sets[a.CLEAR, node // BITS] >> node % BITS & 1)
