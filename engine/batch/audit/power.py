"""Nodes are off exactly when they have been idle for long enough, and jobs wait for them to wake.

It replays what jobs held, node by node.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.arrays import aranges
from ...core.run import Kind, Run
from ..model.calendar import PowerSaving
from .pairs import Rows

SLACK = 1e-6  # seconds


class _Nodes:
    """Ranges of nodes, by a key."""

    def __init__(self, table: pd.DataFrame, key: str) -> None:
        self._rows = table.groupby(key).indices
        self._table = {name: column.to_numpy() for name, column in table.items()}

    def of(self, key: int, column: str = "lo") -> tuple[Rows, NDArray[Any]]:
        """Ascending, with a column's value for each."""
        rows, table = self._rows.get(key, np.zeros(0, np.intp)), self._table
        rows = rows[np.argsort(table["lo"][rows])]
        lo, widths = table["lo"][rows], table["hi"][rows] - table["lo"][rows]
        return aranges(lo, widths), np.repeat(table[column][rows], widths)


def ignored_power(run: Run, saving: PowerSaving, count: int) -> Iterator[str]:
    """The rows of this run are segments, on a machine of so many nodes."""
    times, table = run.events["time"].to_numpy(), run.tables["off"]
    held, off = _Nodes(_holdings(run), "job"), _Nodes(table, "died")
    taken, began, ended, start = (
        run.jobs[name].to_numpy() for name in ("taken_step", "start_step", "end_step", "start")
    )
    ends = np.where(table["died"] < len(times), times.take(table["died"], mode="clip"), np.inf)
    if not (
        table["died"].isin([*taken[taken >= 0], len(times)]).all()
        and (table["end"] == ends).all()
        and (table["start"] == times[table["born"]]).all()
    ):
        yield "The times at which nodes are off are not those of the run's steps."

    jobs, up_at, due = np.zeros(count, int), np.zeros(count), _arrivals(run, count) + saving.after
    ran = np.flatnonzero(taken >= 0).tolist()
    for step, row in sorted((steps[row], row) for steps in (taken, ended) for row in ran):
        nodes, now, name = held.of(row)[0], times[step], run.jobs["job_id"].iat[row]
        if step == ended[row]:
            jobs[nodes] -= 1
            due[nodes[jobs[nodes] == 0]] = now + saving.after
            continue
        woken = nodes[due[nodes] <= now]
        if not _alike(off.of(step, "start"), woken, due):
            yield f"Job {name} has nodes that were not off exactly when they had been idle so long."
        jobs[nodes] += 1
        due[nodes], up_at[woken] = np.inf, now + saving.wake_time
        late = start[row] - up_at[nodes].max(initial=now)
        if late > SLACK or (late < -SLACK and began[row] != ended[row]):
            yield f"Job {name} did not wait exactly until its nodes were up."
        if (
            len(woken)
            and "site" not in run.facts
            and _left_on(run, step, (jobs == 0) & (due > now))
        ):
            yield f"Job {name} woke a node, though one that was on was free."

    # A branch may end the run at an instant whose timers have not fired.
    nodes, since = off.of(len(times), "start")
    before = since < times[-1]
    if not _alike((nodes[before], since[before]), np.flatnonzero(due < times[-1]), due):
        yield "The nodes that are off at the end are not those that had been idle so long."


def _alike(listed: tuple[Rows, NDArray[Any]], nodes: Rows, due: NDArray[Any]) -> bool:
    return np.array_equal(listed[0], nodes) and np.array_equal(listed[1], due[nodes])


def _holdings(run: Run) -> pd.DataFrame:
    if "site" not in run.facts:
        return run.intervals[run.intervals["kind"] == Kind.WORK]
    shares = run.tables["shares"]
    return pd.DataFrame({"job": shares["segment"], "lo": shares["node"], "hi": shares["node"] + 1})


def _arrivals(run: Run, count: int) -> NDArray[np.float64]:
    """When the machine gets each node."""
    since = np.zeros(count)
    if "site" in run.facts and "downtime" in run.tables:
        events = run.tables["downtime_nodes"].join(run.tables["downtime"], on="row")
        for each in events[events["kind"] == "absent"].itertuples():
            since[each.lo : each.hi] = each.end
    return since


def _left_on(run: Run, step: int, idle: NDArray[np.bool_]) -> bool:
    """Whether any of these idle nodes is in service."""
    if idle.any() and "downtime" in run.tables:
        live = run.live(step)
        for lo, hi in live.loc[live["kind"] == Kind.DOWN, ["lo", "hi"]].to_numpy():
            idle[lo:hi] = False
    return bool(idle.any())
