"""What a walltime cap did, and to whom, in plain sentences."""

import numpy as np
import pandas as pd

from ...core.run import Run
from ...core.units import count, duration, listing, percent, plural
from ...traces.groups import groups_of, queued_of
from ..model import reasons
from ..scenario import BatchScenario

MOST_NAMED = 3


def checkpoints_of(run: Run) -> pd.Series:
    """How often each job was cut."""
    segments = run.tables.get("segments", run.jobs.assign(job=run.jobs.index, outcome=""))
    cut = segments["job"][segments["outcome"] == "split"]
    return pd.Series(np.bincount(cut, minlength=len(run.jobs)))


def cap_columns(run: Run, scenario: BatchScenario) -> dict[str, pd.Series]:
    """For the table of jobs, in which a split job has the runtime of all its pieces."""
    if not scenario.splits:
        return {}
    cuts, cost = checkpoints_of(run), scenario.checkpoint_cost
    runtime = run.jobs["runtime"].mask(cuts > 0, run.jobs["uncapped"])
    return {"runtime": runtime, "queued": queued_of(run), "checkpoint_time": cuts * cost}


def cut_by_cap(run: Run, scenario: BatchScenario) -> pd.Series:
    """Whether each job was split or killed, in a run that has a cap."""
    if scenario.splits:
        return checkpoints_of(run) > 0
    jobs = run.jobs
    last = run.events["reason"].to_numpy()[jobs["end_step"]]
    return (last == reasons.TIMEOUT) & jobs["end"].notna() & (jobs["runtime"] >= jobs["cap"])


def findings(run: Run, scenario: BatchScenario) -> list[str]:
    if not scenario.max_time:
        return []
    cuts, hit = checkpoints_of(run), cut_by_cap(run, scenario)
    if not (number := int(hit.sum())):
        return [f"The walltime cap {'split' if scenario.splits else 'killed'} no job."]
    if not scenario.splits:
        return [f"The walltime cap killed {plural(number, 'job')}.{_whose(run, hit)}"]
    return [
        f"The walltime cap split {plural(number, 'job')} into {count(number + cuts.sum())} pieces, "
        f"whose checkpoints took {duration(cuts.sum() * scenario.checkpoint_cost)}, or "
        f"{percent(run.metrics['checkpoint_time'])} of the machine's use. "
        f"{'It' if number == 1 else 'On average they'} queued for "
        f"{duration(queued_of(run)[hit].mean())} in all.{_whose(run, hit)}"
    ]


def _whose(run: Run, hit: pd.Series) -> str:
    said = ""
    for by, names in groups_of(run).items():
        if by.column in ("user", "account", "partition"):
            each = [f"{name} ({plural(n, 'job')})" for name, n in names[hit].value_counts().items()]
            said += f" By {by.noun}: {listing(each, MOST_NAMED)}."
    return said


def assumptions(scenario: BatchScenario) -> list[str]:
    if not scenario.max_time:
        return []
    asks = "A job that asked for more than the walltime cap asks for the cap. "
    if not scenario.splits:
        return [asks + "One that needs longer is killed there, and is not submitted again."]
    origin = "" if "checkpoint" in scenario.settings() else ", which is assumed and not measured"
    return [
        asks + "Any job can be split, and each piece joins the back of the queue as the one before "
        f"ends. A cut costs {duration(scenario.checkpoint_cost)}{origin}."
    ]
