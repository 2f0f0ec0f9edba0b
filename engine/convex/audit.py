"""Check a finished schedule against its recorded inputs. Nothing here comes from the solvers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core.audit import double_bookings, false_makespan, first_few, held_intervals
from ..core.run import Run


def audit(run: Run) -> list[str]:
    if found := double_bookings(run):
        return found
    pieces: dict[int, list[Any]] = {}
    for piece in held_intervals(run).itertuples():
        pieces.setdefault(piece.job, []).append(piece)
    found = first_few(
        f"Job {job.job_id} {fault}."
        for row, job in enumerate(run.jobs.itertuples())
        for fault in _faults(job, pieces.get(row, []), run.facts["nodes"], run.facts["ring"])
    )
    return found or list(_figures(run))


def _faults(job: Any, pieces: list[Any], kinds: str, ring: bool) -> Iterator[str]:
    spans = {(piece.start, piece.end) for piece in pieces}
    if len(spans) != 1:
        yield f"runs {len(spans)} times"
        return
    ((start, end),) = spans
    if start < 0:
        yield "starts before time 0"
    if abs(end - start - job.time) > 1e-12 * end:
        yield f"is given {end - start:g} s but needs {job.time:g} s"

    nodes = {node for piece in pieces for node in range(piece.lo, piece.hi)}
    # The nodes whose neighbour on one side is not held. A convex set has one for each side.
    lefts, rights = (
        [n for n in nodes if ((n + side) % len(kinds) if ring else n + side) not in nodes]
        for side in (-1, 1)
    )
    if len(lefts) > 1:
        yield f"is not convex: it holds {len(lefts)} separate intervals"
    elif (start, end, len(nodes)) != (job.start, job.end, job.held) or lefts not in (
        [],
        [job.first],
    ):
        yield "is not where the table of jobs says"

    if lack := _lack(job, nodes, kinds):
        yield lack
    for node in lefts + rights:
        if not _lack(job, nodes - {node}, kinds):
            yield f"holds node {node} at one end, and does not need it"


def _lack(job: Any, nodes: set[int], kinds: str) -> str | None:
    compute = sum(kinds[node] == "C" for node in nodes)
    if compute < job.compute:
        return f"holds {compute} compute nodes but needs {job.compute}"
    counted, *pins = job.io.split("@")
    for pin in map(int, pins):
        if pin not in nodes or kinds[pin] != "I":
            return f"does not hold its I/O node {pin}"
    if counted and len(nodes) - compute < int(counted):
        return f"holds {len(nodes) - compute} I/O nodes but needs {counted}"
    return None


def _figures(run: Run) -> Iterator[str]:
    last, metrics = run.jobs["end"].max(), run.metrics
    slack, load = 1e-9 * last, _priced_load(run)
    yield from false_makespan(run, slack)
    if not abs(metrics["lp_load"] - load) <= slack:
        yield f"L is given as {metrics['lp_load']:g} s, but the nodes' prices prove {load:g} s."
    proved = max(load, run.jobs["time"].max())
    if metrics["lower_bound"] > proved + slack:
        yield f"The lower bound is {metrics['lower_bound']:g} s, but only {proved:g} s is proved."
    if factor := run.facts["guarantee"]:
        if run.facts["rounded_load"] > 2 * load * (1 + 1e-6):
            yield f"Rounding more than doubles the load of {load:g} s."
        if max(last, run.facts["floors"][-1]) > factor * load * (1 + 1e-6):
            yield f"The schedule takes more than {factor} times the load of {load:g} s."


def _priced_load(run: Run) -> float:
    """Whatever the nodes' prices, the busiest carries at least the priced mean of the loads."""
    price, windows = run.tables["nodes"]["price"].to_numpy().clip(0), run.tables["windows"]
    upto = np.append(0, np.cumsum(np.append(price, price))) / price.sum()
    costs = upto[windows["first"] + windows["length"]] - upto[windows["first"]]
    cheapest = windows.assign(cost=costs).groupby("job")["cost"].min()
    return float(cheapest.to_numpy() @ run.jobs["time"].to_numpy())
