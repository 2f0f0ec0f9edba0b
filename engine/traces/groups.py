"""The ways to group a log's jobs: by user, account, partition, QOS or queue."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from ..core.run import Run
from ..core.units import listing

Titles = Mapping[str, Mapping[str, str]]  # as in a Trace: queue -> "1" -> "express"
UNSTATED = "(none)"
_NOT_ARRIVED = {
    **dict.fromkeys(("eligible", "start", "end", "taken"), math.nan),
    **{"end_step": -1, "backfilled": False, "outcome": "waiting"},
}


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

    def all_called(self, names: Sequence[str]) -> str:
        if all(self.called(name) == name for name in names):
            return listing(names)
        return f"{self.plural if names[1:] else self.noun} {listing(names)}"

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


def counted_from(run: Run) -> float:
    """When the warm-up ends, if there is one."""
    return float(run.facts.get("counted_from", 0.0))


def counted(run: Run) -> pd.Series:
    """Whether each job counts, rather than being part of the warm-up."""
    if "counted_from" not in run.facts:
        return pd.Series(True, run.jobs.index)
    # Feedback moves submissions, but the same jobs must count under every option.
    return run.jobs.get("logged_submit", run.jobs["submit"]) >= counted_from(run)


def counted_only(run: Run) -> Run:
    """For figures and findings. The jobs of a warm-up keep their rows, as if they had not yet
    arrived, and the curves begin where it ends."""
    if "counted_from" not in run.facts:
        return run
    warm, since, tables = ~counted(run).to_numpy(), counted_from(run), dict(run.tables)

    def blanked(table: pd.DataFrame, rows: object) -> pd.DataFrame:
        blank = {name: value for name, value in _NOT_ARRIVED.items() if name in table}
        return table.assign(**{name: table[name].mask(rows, blank[name]) for name in blank})

    if (segments := tables.get("segments")) is not None:
        tables["segments"] = blanked(segments, warm[segments["job"]])
    series = run.series.iloc[max(0, run.series["time"].searchsorted(since, "right") - 1) :]
    series = series.assign(time=series["time"].clip(lower=since))
    return replace(run, jobs=blanked(run.jobs, warm), series=series, tables=tables)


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
