"""The ways to group a log's jobs: by user, account, partition, QOS or queue."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from ..core.run import Run

Titles = Mapping[str, Mapping[str, str]]  # as in a Trace: queue -> "1" -> "express"
UNSTATED = "(none)"


class Grouping(NamedTuple):
    column: str
    label: str
    option: str  # the plural, which selects by it

    @property
    def noun(self) -> str:
        """The label, inside a sentence."""
        return self.label if self.label.isupper() else self.label.lower()

    @property
    def plural(self) -> str:
        return self.label if self.label.isupper() else self.option

    def called(self, name: object) -> str:
        """One group, inside a sentence. A pseudonym such as `user-45` says its own kind."""
        return str(name) if str(name).startswith(f"{self.column}-") else f"{self.noun} {name}"

    def names(self, jobs: pd.DataFrame, titles: Titles | None = None) -> pd.Series:
        """Each job's group, as a person reads it."""
        titled = (titles or {}).get(self.column, {})
        # Two numbers with one title are still two groups.
        shared = pd.Series(titled, dtype=object).duplicated(keep=False)
        shown = {key: f"{title} ({key})" if shared[key] else title for key, title in titled.items()}
        return jobs[self.column].replace({**shown, "": UNSTATED})


GROUPINGS = {
    grouping.column: grouping
    for grouping in (
        Grouping("user", "User", "users"),
        Grouping("account", "Account", "accounts"),
        Grouping("partition", "Partition", "partitions"),
        Grouping("qos", "QOS", "qos"),
        Grouping("queue", "Queue", "queues"),
    )
}


def stated(jobs: pd.DataFrame) -> list[Grouping]:
    """Those that some job states. A queue that only repeats Slurm's QOS is left out."""
    found = [name for name in GROUPINGS if name in jobs and (jobs[name] != "").any()]
    if {"queue", "qos"} <= {*found} and (jobs["queue"] == jobs["qos"]).all():
        found.remove("queue")
    return [GROUPINGS[name] for name in found]


def groupings(jobs: pd.DataFrame) -> list[Grouping]:
    """Those worth showing, because they tell some of these jobs from others."""
    return [by for by in stated(jobs) if (jobs[by.column] != jobs[by.column].iloc[0]).any()]


def groups_of(run: Run) -> dict[Grouping, pd.Series]:
    """For each grouping worth showing, the name of each job's group."""
    return {by: by.names(run.jobs, run.facts.get("titles")) for by in groupings(run.jobs)}


def waits_of(jobs: pd.DataFrame) -> pd.Series:
    """A run's time queued. Time held, before a job was eligible, is not the scheduler's doing."""
    return jobs["start"] - jobs["eligible"]


def queued_of(run: Run) -> pd.Series:
    """Each job's time queued over all its attempts. It is NaN for one that never started."""
    if (segments := run.tables.get("segments")) is None:
        return waits_of(run.jobs)
    queued = waits_of(segments).groupby(segments["job"].to_numpy()).sum(min_count=1)
    return queued.set_axis(run.jobs.index)


def held_of(jobs: pd.DataFrame) -> pd.Series:
    return jobs["eligible"] - jobs["submit"]


def work_of(jobs: pd.DataFrame) -> pd.Series:
    """What a run's jobs asked for, over all their attempts. No policy changes it."""
    return jobs["work"] if "work" in jobs else jobs["asked_size"] * jobs["asked_runtime"]
