"""No job is on a node that is down, and none is stopped without cause."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.quantities import read_if_able
from ...core.run import Kind, Run
from ..options.downtime import parse_maintenance
from ..scenario import BatchScenario
from .pairs import pairs


def ignored_downtime(run: Run, scenario: BatchScenario) -> Iterator[str]:
    """The rows of this run are segments."""
    jobs, intervals, names = run.jobs, run.intervals, run.jobs["job_id"].array
    kind = intervals["kind"]
    held, down = intervals[kind.isin((Kind.WORK, Kind.SETUP))], intervals[kind == Kind.DOWN]
    planned = intervals[kind == Kind.RESERVED]
    outages = run.tables["downtime"]
    yield from other_maintenance(outages[outages["planned"]], run, scenario, run.resources.count)
    for job, node, time in _meetings(held, down):
        yield f"Job {names[job]} is on node {node} at {time:.10g} s, when that is down."

    # A flat machine gives up whichever nodes are idle, so a job may have left them in time.
    if not scenario.network.wired:
        planned = planned[planned["hi"] - planned["lo"] == run.resources.count]
    work = held[held["kind"] == Kind.WORK]
    allowed = work.assign(end=work["start"] + jobs["limit"].to_numpy()[work["job"]])
    for job, _, time in _meetings(allowed[work["born"] < work["died"]], planned):
        yield f"Job {names[job]} had a time limit that ran into the maintenance at {time:.10g} s."

    stopped = jobs["outcome"].isin(("requeued", "lost")).to_numpy()
    ends = work[stopped[work["job"]]].merge(down, left_on="end", right_on="start")
    hit = ends.loc[(ends["lo_x"] < ends["hi_y"]) & (ends["lo_y"] < ends["hi_x"]), "job_x"]
    for job in np.setdiff1d(np.flatnonzero(stopped), hit).tolist():
        yield f"Job {names[job]} was stopped, though none of its nodes went down."
    failed = jobs["end"].isin(outages["start"][~outages["planned"]]).to_numpy()
    for job in np.flatnonzero(stopped & ~failed).tolist():
        yield f"Job {names[job]} was stopped, though no node failed: it ran into the maintenance."
    failures = pd.Series(stopped).groupby(jobs["job"]).cumsum()
    spent = (failures > scenario.requeues).to_numpy() & bool(scenario.mtbf)
    for job in np.flatnonzero(stopped & (spent != (jobs["outcome"] == "lost"))).tolist():
        yield f"Job {names[job]} was not requeued as often as the scenario says."


def other_maintenance(
    table: pd.DataFrame, run: Run, scenario: BatchScenario, machine: int
) -> Iterator[str]:
    """The table has the run's windows, on a machine of so many nodes."""
    windows = parse_maintenance(scenario.maintenance)
    if len(table) != len(windows):
        yield "The run's maintenance is not that of its scenario."
    for window in windows:
        nodes = len(window.listed) or window.nodes or machine
        alike = table[table["nodes"] == nodes]
        if (start := read_if_able(window.start, "clock")) is not None:  # or else it is a date
            alike = alike[alike["end"] == run.facts.get("counted_from", 0) + start + window.length]
        if alike.empty:
            yield f"The maintenance at {window.start} is missing from the run."


def _meetings(held: pd.DataFrame, down: pd.DataFrame) -> Iterator[tuple[int, int, float]]:
    """The job, a node and a time, wherever an interval of each kind overlaps one of the other."""
    job, lo, hi, start, end = (held[k].to_numpy() for k in ("job", "lo", "hi", "start", "end"))
    low, high, since, until = (down[k].to_numpy() for k in ("lo", "hi", "start", "end"))
    # A job of no length may end at the instant at which its nodes go down.
    begins_inside = ((a, b) for a, b in pairs(start, np.nextafter(since, np.inf), until))
    begun_before = ((a, b) for b, a in pairs(since, start, end))
    for found in (begun_before, begins_inside):
        for a, b in found:
            for at in np.flatnonzero((lo[a] < high[b]) & (low[b] < hi[a])):
                one, other = a[at], b[at]
                yield job[one], max(lo[one], low[other]), max(start[one], since[other])
