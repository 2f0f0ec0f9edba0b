"""No job outruns the walltime cap, and cutting it loses no work beyond the checkpoints."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.run import Run
from ..model import reasons
from ..options.cap import EVERY
from ..scenario import BatchScenario

SLACK = 1e-4  # seconds of rounding


def ignored_cap(run: Run, scenario: BatchScenario) -> Iterator[str]:
    jobs = run.jobs
    parts = run.tables.get("segments", jobs.assign(job=jobs.index, outcome="finished"))
    job, outcome = parts["job"].to_numpy(), parts["outcome"].to_numpy()
    split, ran = outcome == "split", (parts["end"] - parts["start"]).to_numpy()
    if not scenario.max_time:
        yield from ["A job was split, though the run has no cap."] * bool(split.any())
        return

    caps = _caps(run, scenario)
    last = run.events["reason"].to_numpy()[jobs["end_step"]]
    killed = last == reasons.TIMEOUT
    kept = np.isin(outcome, ["finished", "killed", *reasons.GOES_ON.values()])
    done = np.bincount(job, kept * (parts["asked_runtime"] - split * scenario.checkpoint_cost))
    short = (jobs["uncapped"] - done).to_numpy()
    at_cap = killed & (abs(jobs["asked_runtime"] - caps) < SLACK) & (not scenario.splits)
    miscounted = (
        (abs(short) > SLACK) & ~(at_cap & (short > 0)) & (killed | (last == reasons.FINISH))
    )
    back = parts.groupby("job")["eligible"].shift(-1)
    for broken, complaint in (
        (job[ran > caps[job] + SLACK], "ran for longer than the cap"),
        (
            job[split & ~(parts["asked_runtime"] == caps[job])],
            "was split before it reached the cap",
        ),
        (job[split & (not scenario.splits)], "was split, though the cap kills"),
        (job[split & (back != parts["end"])], "was not resubmitted as its piece ended"),
        (np.flatnonzero(jobs["requested"] > caps), "asked for more than the cap"),
        (np.flatnonzero(miscounted), "did more or less work than it had, checkpoints apart"),
    ):
        for name in jobs["job_id"].array[np.unique(broken)]:
            yield f"Job {name} {complaint}."


def _caps(run: Run, scenario: BatchScenario) -> np.ndarray:
    """By job. On a site it is the lowest of the partitions that the job may use."""
    caps = scenario.caps
    usual = caps.get(EVERY, np.inf)
    if "site" not in run.facts:
        return np.full(len(run.jobs), usual)
    names = [each["name"] for each in run.facts["site"]["partitions"]]
    if caps.keys() - {EVERY, *names}:  # the scenario has pseudonyms, and the run does not
        return np.asarray(run.jobs["cap"].where(run.jobs["cap"].isin([usual, *caps.values()]), 0))
    asked = run.tables["requests"].query("job >= 0")
    own = np.array([*(caps.get(name, usual) for name in names), usual])[asked["partition"]]
    return np.asarray(pd.Series(own).groupby(asked["job"].to_numpy()).min())
