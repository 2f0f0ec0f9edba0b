"""Under feedback, each job is submitted when the log and the run's own ends say, and no other."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.run import Run
from ..model import reasons
from ..model.think_times import BREAK, MOST_DRIFT, TOGETHER

SLACK = 1e-4  # seconds of rounding


def mistimed(run: Run) -> Iterator[str]:
    """It finds anew whose result each user waited for."""
    if (logged := run.tables.get("think_times")) is None:
        return
    times = run.events["time"].to_numpy()
    jobs = logged.assign(
        job=logged.index,
        row=run.jobs.get("row", logged.index),
        came=run.jobs["submit"],
        left=times[run.jobs["end_step"]],
        user=logged["user"].where(logged["user"] >= 0, -1 - logged.index),
    ).sort_values(["user", "row"], ignore_index=True)
    before, latest = jobs.groupby("user").shift(), _last_ended(jobs)
    apart = (jobs["submit"] - before["submit"] > TOGETHER) | (before["end"] <= jobs["submit"])
    waits = apart & latest.notna() & (latest != latest.shift())
    other = jobs.reindex(latest).set_axis(jobs.index)

    gap = jobs["submit"] - other["end"].where(waits, before["submit"])
    since = other["left"].where(waits, before["came"])
    due = (since + gap).where(gap <= BREAK, np.fmax(since, jobs["submit"]))
    due = np.fmax(
        due.clip(jobs["submit"] - MOST_DRIFT, jobs["submit"] + MOST_DRIFT), before["came"]
    )
    due = due.where(before["job"].notna(), jobs["submit"])

    said = run.events[run.events["reason"].isin((reasons.REACTS, reasons.GIVES_UP))]
    named = jobs["job"].map(said.set_index("job")[reasons.column(reasons.REACTS, "other")])
    for broken, complaint in (
        (~(abs(jobs["came"] - due) < SLACK), "was not submitted when its user would have"),
        (
            named.fillna(-1) != other["job"].where(waits, -1),
            "is falsely said to follow a result, or not to",
        ),
    ):
        for name in run.jobs["job_id"].array[jobs["job"][broken].to_numpy()]:
            yield f"Job {name} {complaint}."


def _last_ended(jobs: pd.DataFrame) -> pd.Series:
    """At each submission in the log, the row of the user's job that had ended last."""
    ended = jobs[jobs["end"].notna()]
    # At one instant: ends, then submissions, then the ends of jobs that were among those.
    ends = ended.assign(time=ended["end"], rank=2 * (ended["end"] <= ended["submit"]))
    steps = pd.concat([ends.assign(last=ended.index), jobs.assign(time=jobs["submit"], rank=1)])
    steps = steps.sort_values(["user", "time", "rank", "row"])
    return steps.groupby("user")["last"].ffill()[steps["rank"].to_numpy() == 1].sort_index()
