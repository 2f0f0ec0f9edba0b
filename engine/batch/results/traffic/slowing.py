"""How much the network slowed each job, and whose messages did it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ....core.arrays import Ints
from ....core.lab import Metric
from ....core.run import Run
from ....core.units import count, duration, percent, plural
from ...kernel.slowed import SlowedEngine
from ...model import reasons
from ...model.segments import by_segment
from ...preparation import Workload
from ...scenario import BatchScenario
from ...topology.traffic import ALL_TO_ALL, EVERY_PAIR, MIXED
from ..intervals import Columns

MOST_NAMED = 3
SLOWING_COLUMNS = ("pattern", "slowed", "slowed_by")

_measured = partial(Metric, better="lower", needs="comm_share")
SLOWING_METRICS = {
    "mean_slowing": _measured(
        "Mean slowing", "percent", "What the network added to a job's runtime, on average."
    ),
    "max_slowing": _measured(
        "Worst slowing", "percent", "The most that the network added to any job's runtime."
    ),
    "contention": _measured(
        "Slowing due to others",
        "percent",
        "Of the time lost to the network, the part that other jobs' messages caused.",
    ),
    "overran": _measured(
        "Limits raised", "count", "Jobs that were slowed past their limits, and ran on."
    ),
}


def as_slowed(
    workload: Workload, segments: Columns, taken: Ints, engine: SlowedEngine
) -> tuple[Workload, Columns, dict[str, pd.DataFrame]]:
    """With the runtimes that came about. `taken` has each attempt's segment."""
    owner, jobs = segments["job"], workload.jobs
    slowed, left = np.full(len(owner), np.nan), np.zeros(len(owner))
    slowed[taken[list(engine.delays)]] = list(engine.delays.values())
    left[taken[list(engine.unfinished)]] = list(engine.unfinished.values())
    # As for any killed job, what it had left is `cut`, and no part of its runtime.
    cut = segments["asked_runtime"] * left / np.where(left > 0, segments["runtime"], 1)
    by_job = np.bincount(owner, cut)
    jobs = jobs.assign(cut=jobs["cut"] + by_job, work=jobs["work"] - by_job * jobs["size"])

    def table(rows: np.ndarray, *names: str) -> pd.DataFrame:
        attempt, *columns = rows.reshape(-1, 3).T
        named = dict(zip(names, columns, strict=True))
        return pd.DataFrame({"segment": taken[attempt.astype(np.intp)], **named})

    blame = table(engine.contention.blame(), "by", "seconds").astype({"by": np.intp})
    columns = {
        "asked_runtime": segments["asked_runtime"] - cut,
        "runtime": segments["runtime"] - left + np.nan_to_num(slowed),
        "pattern": np.array(engine.patterns, object)[owner],
        "slowed": slowed,
        "slowed_by": _culprits(slowed, blame, jobs["job_id"].to_numpy()),
    }
    slowdowns = table(np.array(engine.contention.slowdowns), "time", "slowdown")
    tables = {"slowdowns": slowdowns, "blame": blame}
    return replace(workload, jobs=jobs), segments | columns, tables


def _culprits(slowed: np.ndarray, blame: pd.DataFrame, names: np.ndarray) -> np.ndarray:
    """For each segment, as in `60% its placement, 40% job 7`."""
    worst = blame.sort_values("seconds", ascending=False, kind="stable")
    by, seconds, rows = (
        worst["by"].to_numpy(),
        worst["seconds"].to_numpy(),
        worst.groupby("segment"),
    )
    found, rows_of = np.full(len(slowed), "", object), rows.indices
    for segment in np.flatnonzero(slowed > 0).tolist():
        own = rows_of.get(segment, np.zeros(0, np.intp))
        parts = [(seconds[row], f"job {names[by[row]]}") for row in own[:MOST_NAMED]]
        parts = sorted([(slowed[segment] - seconds[own].sum(), "its placement"), *parts])[::-1]
        parts.append((seconds[own[MOST_NAMED:]].sum(), plural(len(own) - MOST_NAMED, "other job")))
        shares = ((part / slowed[segment], who) for part, who in parts)
        found[segment] = ", ".join(f"{percent(s)} from {who}" for s, who in shares if s > 1e-6)
    return found


def slowing_metrics(run: Run) -> dict[str, float]:
    """Of a run whose warm-up is left out."""
    segments = by_segment(run)
    rows, blame = segments.jobs, run.tables["blame"]
    ran = rows["end"].notna()
    times = pd.DataFrame({"slowed": rows["slowed"], "ran": rows["end"] - rows["start"]})[ran]
    by_job = times.groupby(rows.get("job", rows.index.to_series())).sum()
    ratios = (by_job["slowed"] / (by_job["ran"] - by_job["slowed"])).fillna(0.0).to_numpy()
    size = (rows["size"] * ran).to_numpy()
    lost = float((rows["slowed"] * size).sum())
    raised = run.events["job"][run.events["reason"] == reasons.OVERRUN].unique()
    return {
        "mean_slowing": float(ratios.sum() / max(1, len(ratios))),
        "max_slowing": float(ratios.max(initial=0.0)),
        "contention": float(blame["seconds"] @ size[blame["segment"]] / (lost or 1.0)),
        "overran": int(run.jobs["end"].iloc[raised].notna().sum()),
    }


def slowing_of(segment: pd.Series) -> str:
    """A sentence to add to a job's explanation, if it was slowed."""
    if not (slowed := segment.get("slowed", 0)) > 0:
        return ""
    share = percent(slowed / (segment["end"] - segment["start"] - slowed))
    return f" In all, the network slows it by {duration(slowed)} ({share}): {segment['slowed_by']}."


def findings(run: Run) -> list[str]:
    if "mean_slowing" not in (m := run.metrics):
        return []
    if not m["max_slowing"]:
        return ["The network slowed no job."]
    found = (
        f"The network added {percent(m['mean_slowing'])} to a job's runtime on average, and at "
        f"worst {percent(m['max_slowing'])}. That took {percent(m['network_time'])} of the "
        f"machine's use, and other jobs' messages caused {percent(m['contention'])} of it."
    )
    if m["overran"]:
        found += f" The time limits of {plural(m['overran'], 'job')} had to be raised."
    return [found]


def assumptions(run: Run, scenario: BatchScenario) -> list[str]:
    pattern = scenario.comm_pattern
    found = [
        f"A logged runtime is that of a compact placement with the network to itself, and "
        f"{percent(scenario.comm_share)} of it is communication "
        f"({'a pattern drawn for each job' if pattern == MIXED else pattern}). Of that, "
        f"{percent(scenario.comm_latency)} grows with hops, and the rest with the load on the "
        "job's busiest link. This model is our own, and is fitted to no machine.",
        "A job that is slowed past its request is killed. One with no request may run on."
        if scenario.overrun == "kill"
        else "A job that is slowed past its limit gets half as long again, as often as it needs, "
        "which can delay reservations. Maintenance kills it.",
    ]
    if ((run.jobs["pattern"] == ALL_TO_ALL) & (run.jobs["vertices"] > EVERY_PAIR)).any():
        found.append(
            f"In an all-to-all job of over {count(EVERY_PAIR)} {run.resources.noun}s, each talks "
            "to a sample of the others, drawn by the seed."
        )
    return found
