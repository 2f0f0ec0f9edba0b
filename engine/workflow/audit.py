"""Check a finished plan against its recorded inputs. Nothing here comes from the planners."""

import numpy as np

from ..core.audit import double_bookings, false_makespan, first_few, held_intervals
from ..core.run import Run


def audit(run: Run) -> list[str]:
    names = run.jobs["job_id"].to_numpy()
    held = held_intervals(run).sort_values("job")
    runs = np.bincount(held["job"], minlength=len(names))
    found = first_few(
        f"Task {names[task]} runs {runs[task]} times." for task in np.flatnonzero(runs != 1)
    )
    found += double_bookings(run)
    if found:
        return found

    count = run.resources.count
    where, start, end = (held[column].to_numpy() for column in ("lo", "start", "end"))
    slack = 1e-9 * end.max()
    needs = run.tables["times"]["time"].to_numpy()[np.arange(len(names)) * count + where]
    found += first_few(
        f"Task {names[task]} is given {end[task] - start[task]:g} s but needs {needs[task]:g} s."
        for task in np.flatnonzero(np.abs(end - start - needs) > slack)
    )
    found += first_few(
        f"Task {names[task]} starts before time 0." for task in np.flatnonzero(start < 0)
    )
    listed = run.jobs[["processor", "start", "end"]].to_numpy()
    found += first_few(
        f"The table of tasks and the Gantt chart disagree about task {names[task]}."
        for task in np.flatnonzero((listed != np.column_stack((where, start, end))).any(axis=1))
    )

    parent, child, data = (run.tables["edges"][c].to_numpy() for c in ("parent", "child", "data"))
    bandwidth = run.tables["links"]["bandwidth"].to_numpy()[where[parent] * count + where[child]]
    there = end[parent] + np.where(where[parent] == where[child], 0, data / bandwidth)
    found += first_few(
        f"Task {names[child[edge]]} starts at {start[child[edge]]:g} s, but its data from "
        f"{names[parent[edge]]} arrives at {there[edge]:g} s."
        for edge in np.flatnonzero(start[child] < there - slack)
    )
    return found + false_makespan(run, slack)
