"""Random instances."""

import numpy as np

from .instance import COMPUTE, IO, Instance, Job

NODES_PER_IO = 4  # with fewer I/O nodes, one of them sets the bound and any plan meets it
LONGEST_TIME = 20


def default_io_nodes(nodes: int) -> int:
    return max(1, nodes // NODES_PER_IO)


def generate(
    jobs: int,
    nodes: int,
    seed: int,
    io_nodes: int | None = None,
    widest: int | None = None,
    counted: float = 0.0,
    scattered: bool = False,
) -> Instance:
    """A line whose jobs each need one I/O node: any for the `counted` share, else a given one.

    Times are uniform on 1 to LONGEST_TIME, and sizes on 1 to `widest`, by default a third of
    the compute nodes. Each draw has its own stream, so that one setting does not shuffle the rest.
    """
    layout, time, size, pin, kind = map(
        np.random.default_rng, np.random.SeedSequence(seed).spawn(5)
    )
    count = io_nodes or default_io_nodes(nodes)
    places = (
        np.sort(layout.choice(nodes, count, replace=False))
        if scattered
        else (2 * np.arange(count) + 1) * nodes // (2 * count)
    )
    machine = np.full(nodes, COMPUTE)
    machine[places] = IO
    widest = widest or max(1, (nodes - count) // 3)
    drawn = zip(
        time.integers(1, LONGEST_TIME + 1, jobs).tolist(),
        size.integers(1, widest + 1, jobs).tolist(),
        pin.choice(places, jobs).tolist(),
        (kind.random(jobs) < counted).tolist(),
        strict=True,
    )
    return Instance(
        "".join(machine),
        False,
        tuple(
            Job(f"j{number}", float(seconds), compute, 1 if any_will_do else (place,))
            for number, (seconds, compute, place, any_will_do) in enumerate(drawn, 1)
        ),
    )
