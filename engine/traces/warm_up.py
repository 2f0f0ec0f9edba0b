"""The jobs that fill the machine before those that count."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .trace import LATENCY, Trace


def began_empty(chosen: Trace, whole: Trace) -> bool:
    """Whether these are the log's first jobs, and half filled the machine with hardly a wait."""
    jobs = chosen.jobs
    if not whole.recorded_peak or jobs["submit"].iloc[0] > whole.jobs["submit"].iloc[0]:
        return False
    first = jobs[jobs["size"].cumsum() - jobs["size"] < whole.recorded_peak / 2]
    return bool((first["recorded_start"] - first["eligible"] <= LATENCY).mean() >= 0.8)


def since_then(earlier: Trace, begin: float) -> Trace:
    """The jobs submitted from `begin` on, after what the log shows was left of older ones then.

    A job whose start was not recorded is taken not to have waited.
    """
    jobs, others, parts = earlier.jobs, earlier.unstarted, earlier.parts
    start = jobs["recorded_start"].fillna(jobs["eligible"])
    end = start + jobs["runtime"]
    if parts is not None:
        ends = (parts["start"] + parts["runtime"]).groupby(parts["job_id"]).max()
        end = (jobs["submit"] + jobs["job_id"].map(ends)).fillna(end)
    old = jobs["submit"] < begin
    running = old & (start < begin)
    done = (jobs["runtime"] - (end - begin)).clip(lower=0).where(running, 0)
    runtime, limit = jobs["runtime"] - done, jobs["requested"] - done
    left = _from(jobs, begin).assign(runtime=runtime, requested=limit.mask(limit <= 0, runtime))
    if "suspended" in left:
        left["suspended"] = left["suspended"].mask(running, 0.0)
    # Those that were running go first, to get their nodes back.
    left = left.iloc[np.argsort(~running.to_numpy(), kind="stable")]
    left = left[(~old | (end > begin)).reindex(left.index)]
    if parts is not None:
        parts = parts[parts["job_id"].isin(jobs["job_id"][~old])]
    if others is not None:
        others = _from(others[~(others["end"] <= begin)], begin)
    return replace(earlier, jobs=left, unstarted=others, parts=parts)


def _from(jobs: pd.DataFrame, begin: float) -> pd.DataFrame:
    times = jobs.columns.intersection(["submit", "eligible", "recorded_start"])
    return jobs.assign(**{name: jobs[name].clip(lower=begin) for name in times})
