"""Finds in a log which job's result each user waited for, before submitting the next."""

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..traces.segments import recorded_segments
from ..traces.trace import COPY_OF, LOGGED_START, Trace
from .model.think_times import TOGETHER, ThinkTimes
from .on_site.setup import Setup


def think_times_of(jobs: pd.DataFrame, trace: Trace, site: Setup | None) -> ThinkTimes:
    """`jobs` are the trace's, in the order of the run."""
    _require_evidence((trace.whole or trace).jobs)
    logged = trace.jobs
    starts = logged.get(LOGGED_START, logged["recorded_start"])
    ran = recorded_segments(logged.assign(recorded_start=starts), trace.parts)
    ends = ran.groupby("job")["end"].max().reindex(logged.index).to_numpy()
    row = pd.Index(logged["job_id"]).get_indexer(jobs["job_id"])
    user = _users(logged)[row]
    if site:  # a reservation stays where it is, and so must its jobs
        entries = site.requests.entries
        user[entries["job"][(entries["job"] >= 0) & (entries["reservation"] >= 0)]] = -1
    table = pd.DataFrame(
        {"job": jobs.index, "user": user, "submit": jobs["submit"], "end": ends[row]}
    )

    own = table.iloc[row.argsort()].query("user >= 0")
    # A job of no length is not awaited by those that were submitted with it.
    seen = own.assign(seen=np.maximum(own["end"], np.nextafter(own["submit"], np.inf))).dropna()
    seen = seen[["user", "seen", "job"]].sort_values("seen", kind="stable")
    seen = seen.rename(columns={"job": "latest"})
    own = pd.merge_asof(own, seen, left_on="submit", right_on="seen", by="user").set_index("job")
    own["job"] = own.index
    before, after = (own.groupby("user").shift(by) for by in (1, -1))
    together = (own["submit"] - before["submit"] <= TOGETHER) & ~(before["end"] <= own["submit"])
    awaits = own["latest"].where((own["latest"] != before["latest"]) & ~together)
    following, awaited = (
        each.reindex(jobs.index).fillna(-1).astype(int).tolist() for each in (after["job"], awaits)
    )
    times = (table[name].tolist() for name in ("submit", "end"))
    return ThinkTimes(next(times), next(times), user.tolist(), following, awaited)


def _users(jobs: pd.DataFrame) -> np.ndarray:
    """A number for each, or -1. Each copy of a user's period waits only for its own jobs."""
    pairs = zip(jobs["job_id"].tolist(), jobs.get(COPY_OF, jobs["job_id"]).tolist(), strict=True)
    copies = np.array([name.removesuffix(original) for name, original in pairs], object)
    return np.where(jobs["user"] == "", -1, jobs.groupby(["user", copies]).ngroup())


def _require_evidence(jobs: pd.DataFrame) -> None:
    for lacking, what in (
        (jobs["recorded_start"].isna(), "start times"),
        (jobs["user"] == "", "users"),
    ):
        if lacking.all():
            raise InputError(
                f"This log records no {what}, so it does not show who waited for which result. "
                "Turn off user feedback, or export the log with them.",
                "feedback",
            )
