"""What a log had recorded by some time, in a site's terms."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...core.arrays import Floats
from ...traces.groups import UNSTATED
from ...traces.segments import HELD, parts_of, usage
from ...traces.trace import Trace
from ..model import NO_QOS, QueueAs
from ..queues import by_queue

AMOUNTS = ("cpus", "memory", "gpus")
OVERLAP = 10.0  # seconds by which a job's record may run into that of the next on its nodes


def as_of(trace: Trace, cut: float) -> Trace:
    """The jobs that had started by then, as they stood: one that was running ends there.

    A waiting job is left out, since all that the log says of its size and nodes comes later.
    """
    jobs, parts, unstarted = trace.jobs[trace.jobs["recorded_start"] < cut].copy(), None, None
    began = jobs["recorded_start"].copy()  # the last attempt
    if trace.parts is not None:
        own = parts_of(jobs, trace.parts)
        own = own[own["start"] < cut]
        last = own.drop_duplicates("job", keep="last")
        rows = jobs.index[last["job"]]
        for name in last.columns.intersection(["runtime", "size", "suspended", *HELD]):
            jobs.loc[rows, name] = last[name].to_numpy()
        began[rows] = last["start"].to_numpy()
        own = own[own["job"].duplicated(keep=False)]
        parts = _ended(trace.parts.loc[own.index], own["start"], cut) if len(own) else None
    if trace.unstarted is not None:
        unstarted = trace.unstarted[trace.unstarted["end"] < cut]
    jobs = _ended(jobs, began, cut).reset_index(drop=True)
    return replace(trace, jobs=jobs, parts=parts, unstarted=unstarted)


def _ended(rows: pd.DataFrame, start: pd.Series, cut: float) -> pd.DataFrame:
    running = start + rows["runtime"] + rows.get("suspended", 0) > cut
    then = {"runtime": cut - start, "suspended": 0.0, "state": ""}
    return rows.assign(**{k: rows[k].mask(running, v) for k, v in then.items() if k in rows})


class Observed:
    """`ran` has a row for each of the trace's segments, with its job's labels and AMOUNTS."""

    def __init__(self, trace: Trace, queue_as: QueueAs) -> None:
        self.trace, ran = trace, trace.segments
        jobs = by_queue(queue_as, trace.jobs, trace.titles).iloc[ran["job"]].set_axis(ran.index)
        held = ran.reindex(columns=["nodes", *AMOUNTS]).astype(float)
        held = held.where(held > 0)
        held[trace.size_detail] = held[trace.size_detail].fillna(ran["size"])
        self.ran = ran.assign(
            nodes=held["nodes"],
            cpus=held["cpus"].fillna(held["nodes"]).fillna(1),
            **held[["memory", "gpus"]].fillna(0),
            **jobs[["user", "account"]].replace("", UNSTATED),
            **{name: jobs.get(name, "") for name in ("features", "gpu_types")},
            partition=jobs["partition"].str.replace(",.*", "", regex=True),  # the first of several
            node_list=ran.get("node_list", ""),
            qos=jobs["qos"].replace("", NO_QOS),
            requested=jobs["requested"],
            wait=(ran["start"] - ran["eligible"]).clip(lower=0),
            end=np.maximum(ran["end"] - OVERLAP, ran["start"] + 0.01),
        )
        self.has_users = self.ran["user"].nunique() > 1

    def column(self, name: str) -> NDArray[Any]:
        return np.asarray(self.ran[name].to_numpy())

    def codes(self, *names: str) -> NDArray[np.intp]:
        """A number for each combination of these labels."""
        if not names:
            return np.zeros(len(self.ran), np.intp)
        return np.asarray(self.ran.groupby(list(names), sort=False).ngroup(), np.intp)

    def in_use(self, amount: str, *by: str) -> "InUse":
        """An amount of "" counts jobs."""
        amounts = self.column(amount) if amount else np.ones(len(self.ran))
        return InUse(self.codes(*by), self.column("start"), self.column("end"), amounts)


class InUse:
    """How much each of many owners holds over time. They follow one another on one long clock."""

    def __init__(
        self, owners: NDArray[np.intp], start: Floats, end: Floats, amounts: Floats
    ) -> None:
        self.owners, self.amounts, self._start = owners, amounts, start
        self._span = 2 * float(np.abs(end).max(initial=0)) + 1
        shift = owners * self._span
        self._times, levels = usage(start + shift, end + shift, amounts)
        self._levels = np.append(0, levels.round(3))

    def at(self, rows: ArrayLike, times: Floats) -> Floats:
        """What these rows' owners held then."""
        moments = (times + self.owners[np.asarray(rows)] * self._span).round(4)
        return np.asarray(self._levels[np.searchsorted(self._times, moments, "right")])

    @cached_property
    def reached(self) -> Floats:
        """For each row, what its owner held once it had started."""
        held = self.at(np.arange(len(self.owners)), self._start)
        return np.asarray(np.maximum(held, self.amounts))

    @cached_property
    def peaks(self) -> Floats:
        """By owner."""
        peaks = np.zeros(self.owners.max(initial=-1) + 1)
        np.maximum.at(peaks, self.owners, self.reached)
        return peaks
