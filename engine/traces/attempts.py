"""Joining the rows of a job that was requeued or resized. Each such row is a *part* of it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.intake import EARLIER_ATTEMPT, RESIZED_PART
from .segments import HELD
from .states import COMPLETED, INTERRUPTED, REQUEUED, RESIZED

# Different jobs share an id that is blank, was cut to fit a column, or a spreadsheet rounded.
NO_REAL_ID = r"^$|\+$|\dE\+\d+$"
# A requeue counts as a submission. One that comes much later is another job with the same id.
_REQUEUE_DELAY = 2 * 3600
_GOES_ON = (*INTERRUPTED, RESIZED)


class Joined(NamedTuple):
    jobs: pd.DataFrame  # each under the label of its last row
    parts: pd.DataFrame | None  # job_id, attempt, eligible, start (from its submit), runtime, ...
    absorbed: dict[str, pd.Index]  # reason -> the labels of the other rows
    resized: pd.Index


def join_parts(rows: pd.DataFrame, any_state: bool = False) -> Joined:
    """`rows` have a Trace's columns. Ids may repeat, and stay so unless the rows are one job.

    With `any_state`, a row that is submitted as its namesake ends is a requeue, unless that
    completed, as the runs of a scrontab entry do. Rows of different `cluster`s are never joined.
    """
    parts = _chains(rows, any_state)
    if parts.empty:
        return Joined(rows, None, {}, rows.index[:0])
    chain, resizes = parts["chain"], parts["state"] == RESIZED
    last = ~chain.duplicated(keep="last")
    carries_on = (resizes & ~last).shift(fill_value=False)
    parts["attempt"] = (~carries_on).groupby(chain).cumsum()
    # Most schedulers repeat the job's first eligible time, but no attempt waits while another runs.
    ended = (parts["recorded_start"] + parts["runtime"] + parts.get("suspended", 0)).groupby(chain)
    freed = np.fmin(ended.shift(), parts["recorded_start"]).where(chain.duplicated())
    parts["eligible"] = np.fmax(parts["eligible"], freed)
    parts.loc[carries_on, "eligible"] = parts["recorded_start"]
    firsts = parts[~chain.duplicated()].set_axis(parts.index[last])

    jobs = rows.drop(parts.index[~last])
    for name in ("submit", "eligible", "recorded_start"):
        jobs.loc[firsts.index, name] = firsts[name]
    submit = chain.map(firsts.set_index("chain")["submit"])
    kept = [
        "attempt",
        "runtime",
        "size",
        "state",
        *parts.columns.intersection(["suspended", *HELD]),
    ]
    table = parts[kept].assign(
        job_id=chain.map(pd.Series(firsts.index, firsts["chain"])),
        eligible=parts["eligible"] - submit,
        start=parts["recorded_start"] - submit,
    )
    final = attempts_of(table).drop_duplicates("job_id", keep="last").set_index("job_id")
    jobs.loc[final.index, ["runtime", "size"]] = final[["runtime", "size"]]
    absorbed = {
        EARLIER_ATTEMPT: parts.index[~last & ~resizes],
        RESIZED_PART: parts.index[~last & resizes],
    }
    return Joined(jobs, table, absorbed, pd.Index(table["job_id"][carries_on].unique()))


def _chains(rows: pd.DataFrame, any_state: bool) -> pd.DataFrame:
    """The rows that continue or are continued, in order, with a `chain` number for each job."""
    if not any_state and ("state" not in rows or not rows["state"].isin(_GOES_ON).any()):
        return rows[:0]
    again = rows[rows["job_id"].duplicated(keep=False)]
    again = again[~again["job_id"].str.contains(NO_REAL_ID)]
    again = again.assign(state=again.get("state", ""), cluster=again.get("cluster", ""))
    keys = ["job_id", "user", "cluster"]
    again = again.sort_values([*keys, "submit", "recorded_start"], kind="stable")
    before = again.shift()
    ended = before["recorded_start"].fillna(again["submit"]) + before["runtime"]
    ended += before.get("suspended", 0)
    resubmitted = any_state & (again["submit"] > before["submit"]) & (again["submit"] >= ended - 60)
    # Attempts never overlap. Where starts are missing, only a new submit time can show it.
    began = again["recorded_start"].fillna(
        again["submit"].mask(again["submit"] == before["submit"])
    )
    freed = before["recorded_start"].fillna(before["submit"]) + before["runtime"]
    follows = (
        (again[keys] == before[keys]).all(axis=1)
        & (before["state"].isin(_GOES_ON) | (resubmitted & (before["state"] != COMPLETED)))
        & (again["submit"] <= ended + _REQUEUE_DELAY)
        & ~(began < freed - np.minimum(before["runtime"] / 2 + 1, 60))
    )
    # If different jobs share a word for an id, the column holds names.
    worded = ~again["job_id"].str.match(r"\d")
    if (worded & ~follows & again["job_id"].duplicated()).any():
        follows &= ~worded
    return again.assign(chain=(~follows).cumsum())[follows | follows.shift(-1, fill_value=False)]


def attempts_of(parts: pd.DataFrame) -> pd.DataFrame:
    """A row an attempt. One that was resized keeps its runtime, at its mean size rounded up."""
    keys = [parts["job_id"], parts["attempt"]]
    first = ~parts.duplicated(["job_id", "attempt"])
    work = (parts["runtime"] * parts["size"]).groupby(keys).transform("sum")
    wall = (parts["runtime"] + parts.get("suspended", 0)).groupby(keys).transform("sum")
    runtime = parts["runtime"].groupby(keys).transform("sum")
    return parts.assign(
        runtime=runtime,
        size=np.ceil((work / runtime).round(9)).fillna(parts["size"]).astype(np.int64),
        end=parts["start"] + wall,
        state=parts["state"].groupby(keys).transform("last"),
    )[first]


def with_summed_attempts(
    rows: pd.DataFrame, first_start: pd.Series, total: pd.Series
) -> pd.DataFrame:
    """Some logs give only a job's first start and its time over all attempts. The earlier ones
    become one row, under a negative label."""
    earlier = (total - rows["runtime"] - rows.get("suspended", 0)).clip(
        upper=rows["recorded_start"] - first_start
    )
    again = (
        (earlier >= 1) & (first_start >= rows["submit"]) & (first_start < rows["recorded_start"])
    )
    if not again.any():
        return rows
    rows = rows.assign(state=rows.get("state", ""))
    firsts = rows[again].assign(recorded_start=first_start, runtime=earlier, state=REQUEUED)
    firsts["eligible"] = np.minimum(firsts["eligible"], firsts["recorded_start"])
    rows.loc[again, "eligible"] = (first_start + earlier)[again]
    if "suspended" in firsts:
        firsts["suspended"] = 0.0
    return pd.concat([firsts.set_axis(~firsts.index), rows])
