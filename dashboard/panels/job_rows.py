"""The rows of the job table."""

from typing import Any

import numpy as np
import pandas as pd

from ...engine.batch.results.cap import checkpoints_of
from ...engine.core.run import Run
from ...engine.core.units import duration
from ...engine.traces.editing import editable_jobs
from ...engine.traces.edits import EDITABLE, parse_edits
from ...engine.traces.groups import counted, groups_of, held_of, waits_of
from ...engine.traces.io_needs import with_io_columns
from ...engine.traces.load import options_of

MOST_ROWS = 2000


def job_rows(run: Run, wanted: str) -> list[dict[str, Any]]:
    """The first jobs that match an id's beginning or a group, and any edited ones."""
    options = options_of(run)
    jobs, edits = with_io_columns(editable_jobs(options)), parse_edits(options.edits)
    # The user's cell can be edited, so it shows the name as it is.
    groups = {by.column: names for by, names in groups_of(run).items() if by.column != "user"}
    results = run.jobs[["job_id", "backfilled"]].assign(**groups, wait=waits_of(run.jobs))
    if wanted := wanted.strip():
        members = results["job_id"][(results[list(groups)] == wanted).any(axis=1)]
        ids = jobs["job_id"]
        jobs = jobs[ids.str.startswith(wanted) | (jobs["user"] == wanted) | ids.isin(members)]
    results["fate"], results["warm_up"] = _fates(run), ~counted(run)
    if "io_used" in run.jobs:
        results["io_used"] = run.jobs["io_used"]
    listed = (np.arange(len(jobs)) < MOST_ROWS) | jobs["job_id"].isin(list(edits))
    table = jobs.loc[listed, ["job_id", "name", *EDITABLE]].merge(results, on="job_id")
    rows: list[dict[str, Any]] = table.astype(object).where(table.notna(), None).to_dict("records")
    for row in rows:
        row["edited"] = " ".join(edits.get(row["job_id"]) or ())
        wait = "rejected" if row["wait"] is None else duration(row["wait"])
        row["waited"] = wait + (", backfilled" if row["backfilled"] else "") + row.pop("fate")
        if row.pop("warm_up"):
            row["waited"] = f"Warm-up: {row['waited']}"
    return rows


def _fates(run: Run) -> pd.Series:
    """What else befell each job. The wait is that until its first start."""
    kinds = np.array([reason.kind for reason in run.reasons])
    killed = np.isin(run.jobs.index, run.events["job"][(kinds == "kill")[run.events["reason"]]])
    segments = run.tables.get("segments", run.jobs.assign(job=-1, outcome=""))
    again = segments["job"][segments["outcome"].isin(("requeued", "preempted", "interrupted"))]
    requeues = pd.Series(np.bincount(again, minlength=len(run.jobs)))
    words, held = requeues.map(lambda n: f", requeued ×{n}" if n else ""), held_of(run.jobs)
    words += checkpoints_of(run).map(lambda cuts: f", in {cuts + 1} pieces" if cuts else "")
    words[held > 0] += ", held " + held[held > 0].map(duration).astype("str")
    return words + np.where(killed, ", killed", "")
