"""What the user's edits and branches did to a run, with what takes each back."""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from ...core.notices import Notice
from ...core.run import Run
from ...core.units import count, duration, listing, plural
from ...traces.edits import Change, outdated, parse_edits, spell_edits
from ...traces.groups import counted_from
from ...traces.trace import COPY_OF, Trace
from ..branches import parse_branches
from ..preparation import Workload
from ..scenario import BatchScenario

MOST_LISTED = 20  # the Jobs tab marks them all
_FIELDS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "submit": ("submit time", duration),
    "runtime": ("runtime", duration),
    "size": ("size", count),
    "requested": ("request", duration),
    "user": ("user", str),
    "io_count": ("I/O count", str),
    "io_pins": ("I/O pins", str),
}


def edit_notices(scenario: BatchScenario, trace: Trace, workload: Workload) -> list[Notice]:
    if not (edits := parse_edits(scenario.edits)):
        return []
    whole = trace.whole or trace
    logged, replayed = (
        jobs[jobs["job_id"].isin(list(edits))].set_index("job_id")
        for jobs in (whole.jobs, _as_logged(workload.jobs))
    )
    ignored = outdated(edits, whole)
    joined = set(() if whole.parts is None else whole.parts["job_id"])

    def about(job: str, change: Change | None) -> str:
        if job in ignored:
            return "is no job of its own in this log, so its edit is ignored."
        if change is None:
            return "was dropped."
        if job not in replayed.index:
            return "is not among the jobs that are replayed, so its edit changes nothing."
        if job not in logged.index:
            return "was added."
        lost = job in joined and bool({"runtime", "size"} & {*change})
        return f"has {_in_words(change, logged.loc[job])}." + lost * " It now runs in one part."

    each = []
    for job, change in [*edits.items()][-MOST_LISTED:]:
        others = spell_edits({other: edits[other] for other in edits if other != job})
        each.append(Notice(f"Job {job} {about(job, change)}", undo={"edits": others or None}))
    if len(edits) == 1:
        marked = Notice(f"Edited run. {each[0].text}", undo=each[0].undo)
    else:
        earlier = [Notice(f"And {count(len(edits) - len(each))} more.")] * (len(edits) > len(each))
        text = f"Edited run, with changes to {plural(len(edits), 'job')}."
        marked = Notice(text, (*each, *earlier), {"edits": None})
    timed = [job for job in replayed.index if {"runtime", "requested"} & {*(edits[job] or ())}]
    return [marked, *_overruns(replayed.loc[timed], scenario.repeats)]


def _as_logged(jobs: pd.DataFrame) -> pd.DataFrame:
    """A copy has the edits of its job."""
    return jobs.assign(job_id=jobs[COPY_OF]).drop_duplicates("job_id") if COPY_OF in jobs else jobs


def branch_notices(run: Run, scenario: BatchScenario) -> list[Notice]:
    """A branch that changes nothing would pass for a change that makes no difference."""
    effective = {time for time, _ in scenario.phases()[1:]}
    found = []
    for time, changes in parse_branches(scenario.branch):
        if time not in effective:
            why = f"{listing([*changes])} would be the same, or of no use on this machine or policy"
        elif time > run.events["time"].max():
            why = "the run is over by then"
        elif time < counted_from(run):
            ends = run.when(counted_from(run))
            found.append(Notice(f"The branch at {run.when(time)} is in the warm-up, until {ends}."))
            continue
        else:
            continue
        found.append(Notice(f"The branch at {run.when(time)} changes nothing: {why}."))
    return found


def _in_words(change: Change, logged: pd.Series) -> str:
    def spelled(field: str, value: Any) -> str:
        missing = value == "" or (isinstance(value, float) and math.isnan(value))
        return "none" if missing else _FIELDS[field][1](value)

    def words(field: str) -> str:
        now, was = spelled(field, change[field]), spelled(field, logged.get(field, ""))
        return f"{_FIELDS[field][0]} {now} (was {was})"

    return listing([*map(words, change)])


def _overruns(jobs: pd.DataFrame, recorded: bool) -> list[Notice]:
    """A request under the runtime cannot stand as it was typed."""
    cure = "" if recorded else " Overrun can kill it instead."
    found = []
    for job, requested, limit, cut in jobs[["requested", "limit", "cut"]].itertuples():
        if limit > requested:
            found.append(
                f"Job {job}'s request of {duration(requested)} is raised to its runtime, "
                f"{duration(limit)}.{cure}"
            )
        elif cut:
            found.append(
                f"Job {job} is killed at its request of {duration(requested)}, "
                f"{duration(cut)} before it would end."
            )
    if len(found) > 1:
        text = f"{count(len(found))} edited jobs have a request under their runtime."
        return [Notice(text, tuple(map(Notice, found)), warning=True)]
    return [Notice(line, warning=True) for line in found]
