"""Random convex instances, and oracles that use nothing from the engine's solvers."""

import json
import random
from itertools import product

from schedscope.engine.convex.instance import Instance, Job


def random_instance(seed, jobs=(1, 14), nodes=(2, 14), pinned=False, ring=None):
    """Any layout, with jobs of no compute, several pins, counted I/O and fractional times."""
    rng = random.Random(seed)
    size = rng.randint(*nodes)
    io = sorted(rng.sample(range(size), rng.randint(1, max(1, size // 2))))
    unit = rng.choice([1, 1, 0.1, 2**0.5])

    def job(number):
        needs = tuple(sorted(rng.sample(io, min(len(io), rng.choice([1, 1, 1, 2, 3])))))
        if not pinned and rng.random() < 0.5:
            needs = rng.randint(0, min(2, len(io)))
        widest = (size - len(io)) if rng.random() < 0.15 else -(-(size - len(io)) // 2)
        return Job(f"j{number}", rng.randint(1, 9) * unit, rng.randint(not needs, widest), needs)

    return Instance(
        "".join("I" if node in io else "C" for node in range(size)),
        rng.random() < 0.5 if ring is None else ring,
        tuple(map(job, range(rng.randint(*jobs)))),
    )


def tight_instance(seed):
    """Five jobs that compete for compute nodes, so that the quick algorithms often miss."""
    rng, unit = random.Random(seed), (1, 0.1, 2**0.5)[seed % 3]
    needs = [(1,), (3,), (6,), (8,), (1, 3), 0, 1]
    jobs = (
        Job(id, rng.randint(3, 9) * unit, rng.randint(1, 3), rng.choice(needs)) for id in "abcde"
    )
    return Instance("CICICCICIC", bool(seed % 2), tuple(jobs))


def windows_by_definition(instance, job):
    """Try every interval."""
    kinds, size = instance.nodes, len(instance.nodes)

    def enough_io(nodes):
        if isinstance(job.io, tuple):
            return set(job.io) <= set(nodes)
        return sum(kinds[node] == "I" for node in nodes) >= job.io

    def compute(nodes):
        return sum(kinds[node] == "C" for node in nodes)

    def idle_end(nodes):
        ends = (nodes[0], nodes[1:]), (nodes[-1], nodes[:-1])
        return any(kinds[end] == "I" and enough_io(rest) for end, rest in ends)

    intervals = [
        [(first + step) % size for step in range(length)]
        for first, length in product(range(size), range(1, size + 1))
        if instance.ring or first + length <= size
    ]
    ample = [nodes for nodes in intervals if compute(nodes) >= job.compute and enough_io(nodes)]
    exact = [nodes for nodes in ample if compute(nodes) == job.compute and not idle_end(nodes)]
    shortest = [nodes for nodes in ample if len(nodes) == min(map(len, ample))]
    return {frozenset(nodes) for nodes in exact or shortest}


def brute_force(instance):
    """The least makespan over every order and window, each job starting when its nodes are free."""
    options = [windows_by_definition(instance, job) for job in instance.jobs]
    best = float("inf")

    def extend(free, left):
        nonlocal best
        if not left:
            best = max(free)
        for row in left:
            for window in options[row]:
                end = max(free[node] for node in window) + instance.jobs[row].time
                if max(end, *free) < best:
                    later = [end if node in window else at for node, at in enumerate(free)]
                    extend(later, left - {row})

    extend([0.0] * len(instance.nodes), set(range(len(options))))
    return best


def nodes_of(windows, window):
    first, length = int(windows.first[window]), int(windows.length[window])
    return frozenset((first + step) % windows.size for step in range(length))


def saved(folder, instance):
    """An Instance, or any document, as a file."""
    path = folder / "instance.json"
    path.write_text(instance.to_json() if isinstance(instance, Instance) else json.dumps(instance))
    return str(path)
