"""A record's figures: in all, by group, by outcome and period by period."""

import math
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.units import count, listing
from ...traces.groups import GROUPINGS, groupings, stated
from ...traces.load import default_processors, quotable
from ...traces.options import TraceOptions
from ...traces.profile import mean_between
from ...traces.segments import usage
from ..compare import size_classes
from .periods import Calendar, fitting_period
from .question import Question
from .record import LOST, read_record

TOP = 6  # groups that a figure shows by name
UNTYPED = "type not stated"


class Breakdown(NamedTuple):
    """`use` and `wait` have a row a period, and a column for each top group and for the others."""

    table: pd.DataFrame  # a row a group
    top: pd.DataFrame  # the same, for the columns below
    use: pd.DataFrame  # the mean size in use
    gpus: pd.DataFrame
    wait: pd.DataFrame  # the mean, of the jobs submitted then


class History:
    def __init__(self, question: Question, progress: Progress | None = None) -> None:
        self.record = record = read_record(question.scenario, progress)
        self.question = replace(question, scenario=quotable(question.scenario))
        self.whole = whole = record.trace.whole or record.trace
        self.unit = TraceOptions.size_noun(question.scenario, whole)  # whatever the machine
        self.calendar = Calendar(whole.origin, whole.zone)
        self.period = question.period or fitting_period(record.span[1] - record.span[0])
        self.edges = self.calendar.edges(*record.span, self.period)

        varied = [grouping.column for grouping in groupings(record.trace.jobs)]
        self.by = question.by or next((n for n in ("account", "user") if n in varied), "size")
        known = [*(grouping.column for grouping in stated(whole.jobs)), "size"]
        if self.by not in known and not (whole.jobs[self.by] != "").any():
            raise InputError(
                f"This log names no {GROUPINGS[self.by].plural}. It can be grouped by "
                f"{listing(known)}.",
                "by",
            )
        (progress or Progress()).report(0.9, "Counting")
        shown = dict.fromkeys([self.by, *["partition"] * ("partition" in varied)])
        self.breakdowns = {by: self._breakdown(by) for by in shown}

    @cached_property
    def machine(self) -> tuple[int, str, bool]:
        """Its size, where that comes from, and whether it is known or only the least possible."""
        if sides := self.question.scenario.sides:
            return math.prod(sides), "the size you gave", True
        return *default_processors(self.whole), bool(self.whole.processors)

    @cached_property
    def totals(self) -> dict[str, float]:
        """NaN stands for what the log does not say."""
        record, (size, _, known) = self.record, self.machine
        ran, covered = record.segments, np.array(record.covered)
        everyone = (np.zeros(len(jobs), int) for jobs in (record.trace.jobs, record.unstarted))
        table = self._table(1, *everyone).drop(columns="share")
        busy = float(_levels(ran, "size", covered)[0]) if covered[0] < covered[1] else math.nan
        share = busy / size if busy <= size * (1 + 1e-9) else math.nan
        return {str(name): column.item() for name, column in table.items()} | {
            "mean_in_use": busy,
            "peak_in_use": _peak(ran, "size"),
            "utilization": share if known else math.nan,
            "utilization_at_most": math.nan if known else share,
        }

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """The `attempts` that ended each way, their `hours` and their `share` of all the hours."""
        ran = self.record.segments
        first = (ran[["job", "attempt"]].diff() != 0).any(axis="columns")
        table = (
            ran.assign(attempts=first)
            .groupby("outcome", observed=True)[["attempts", "hours"]]
            .sum()
        )
        table.index = table.index.astype(str)
        table["share"] = table["hours"] / (table["hours"].sum() or 1)
        return table.sort_values("hours", ascending=False, kind="stable")

    @cached_property
    def gpu_types(self) -> pd.DataFrame:
        """The mean number of each type in use in each period. Empty if the log names no types."""
        ran, jobs = self.record.segments, self.record.trace.jobs
        ran = ran[ran["gpus"] > 0]
        if "gpu_types" not in jobs or not (cells := jobs["gpu_types"].to_numpy()[ran["job"]]).any():
            return pd.DataFrame()
        levels: dict[str, Floats] = {}
        for (cell, gpus), some in ran.groupby([cells, "gpus"]):
            mean = _levels(some, "gpus", self.edges)
            for kind, share in _shares(str(cell), float(str(gpus))).items():
                levels[kind] = levels.get(kind, 0) + share * mean
        table = pd.DataFrame(levels)
        return table[
            table.mul(np.diff(self.edges), axis=0).sum().sort_values(ascending=False).index
        ]

    @cached_property
    def peak_gpus(self) -> float:
        return _peak(self.record.segments, "gpus")

    @cached_property
    def periods(self) -> pd.DataFrame:
        """A row a period. The first and the last are cut to the span."""
        record, edges = self.record, self.edges
        times = edges if self.calendar.origin is None else self.calendar.dates(edges)
        jobs = record.jobs.groupby(self._period_of_jobs)
        busy = _levels(record.segments, "size", edges)
        table = pd.DataFrame({"start": times[:-1], "end": times[1:]}).assign(
            jobs=jobs.size().reindex(range(len(busy)), fill_value=0),
            hours=busy * np.diff(edges) / 3600,
            mean_in_use=busy,
            mean_wait=jobs["wait"].mean(),
            covered=(edges[:-1] >= record.covered[0]) & (edges[1:] <= record.covered[1]),
        )
        if self.peak_gpus:
            table["mean_gpus"] = _levels(record.segments, "gpus", edges)
        return table

    @cached_property
    def _period_of_jobs(self) -> np.ndarray:
        return np.asarray(np.searchsorted(self.edges[1:-1], self.record.jobs["submit"], "right"))

    def _breakdown(self, by: str) -> Breakdown:
        record, trace = self.record, self.record.trace
        both = pd.concat([trace.jobs[[by]], record.unstarted[[by]]], ignore_index=True)
        groups = size_classes(both[by]) if by == "size" else GROUPINGS[by].names(both, trace.titles)
        codes, labels = pd.factorize(groups, sort=True)
        started, unstarted = np.split(codes, [len(trace.jobs)])
        table = self._table(len(labels), started, unstarted)
        table = table[table.filter(["jobs", "hours", "gave_up"]).any(axis="columns")]
        ranked = table.sort_values(["hours", "jobs"], ascending=False, kind="stable").index
        named = ranked[: TOP + (len(ranked) == TOP + 1)]
        if by == "size":
            named = named.sort_values()
        else:
            table = table.loc[ranked]
        names = [str(labels[code]) for code in named]
        names += [f"{count(len(ranked) - TOP)} others"] * (len(ranked) > len(named))
        slot = np.full(len(labels), len(named))
        slot[named] = range(len(named))

        ran, slots = record.segments, slot[started]
        parts = [ran[slots[ran["job"]] == index] for index in range(len(names))]
        use, gpus = (
            pd.DataFrame(np.transpose([_levels(p, what, self.edges) for p in parts]), columns=names)
            for what in ("size", "gpus")
        )
        waits = (
            record.jobs["wait"].groupby([self._period_of_jobs, slots[record.jobs["job"]]]).mean()
        )
        return Breakdown(
            table.set_axis(pd.Index(np.asarray(labels, object)[table.index], name=by)),
            self._table(len(names), slots, slot[unstarted]).set_axis(names),
            use,
            gpus,
            waits.unstack().reindex(use.index, columns=range(len(names))).set_axis(names, axis=1),
        )

    def _table(self, groups: int, started: np.ndarray, unstarted: np.ndarray) -> pd.DataFrame:
        """A row for each group, given the group of each job. It has the columns that apply."""
        record, whole = self.record, self.whole
        ran, jobs = record.segments, record.jobs.groupby(started[record.jobs["job"]])

        def total(hours: pd.Series) -> Floats:
            return np.bincount(started[ran["job"]], hours, groups).astype(float)

        table = pd.DataFrame({"jobs": np.bincount(started[record.jobs["job"]], minlength=groups)})
        table["hours"] = total(ran["hours"])
        table["share"] = table["hours"] / (table["hours"].sum() or 1)
        if ran["gpus"].any() and self.unit != "GPU":
            table["gpu_hours"] = total(ran["gpu_hours"])
        table["mean_wait"], table["median_wait"] = jobs["wait"].mean(), jobs["wait"].median()
        table["p95_wait"] = jobs["wait"].quantile(0.95)
        if record.jobs["queued_again"].any():
            again = jobs["queued_again"].sum() / jobs["wait"].count()
            table["mean_wait_with_requeues"] = table["mean_wait"] + again
        if "eligible" in whole.intake.columns or record.jobs["held"].any():
            table["mean_held"] = jobs["held"].mean()
        if record.jobs["request_used"].notna().any():
            table["request_used"] = used = jobs["request_used"].median()
            table["request_ratio"] = 1 / used[used > 0]
        if (ran["outcome"] != "not stated").any():
            table["lost_hours"] = total(ran["hours"] * ran["outcome"].isin(LOST.values()))
        if (gave_up := record.unstarted["gave_up"]).any():
            table["gave_up"] = np.bincount(unstarted, gave_up, groups).astype(int)
        return table


def _levels(ran: pd.DataFrame, what: str, edges: Floats) -> Floats:
    """The mean of `size` or `gpus` in use between each two edges."""
    ran = ran[["start", "end", what]][ran[what] > 0]
    if ran.empty:
        return np.zeros(len(edges) - 1)
    return mean_between(*usage(ran["start"], ran["end"], ran[what]), edges)


def _peak(ran: pd.DataFrame, what: str) -> float:
    ran = ran[ran[what] > 0]
    return float(usage(ran["start"], ran["end"], ran[what])[1].max()) if len(ran) else 0.0


def _shares(cell: str, gpus: float) -> dict[str, float]:
    """Each type's part of a job's GPUs, from `a100:2,v100:1` or a plain `a100`."""
    pairs = [item.rpartition(":") for item in cell.split(",")]
    if not all(kind and number.isdecimal() and len(number) < 10 for kind, _, number in pairs):
        return {cell or UNTYPED: 1}
    counts = {kind: float(number) for kind, _, number in pairs}
    if (rest := gpus - sum(counts.values())) > 0:
        counts[UNTYPED] = rest
    return {kind: number / sum(counts.values()) for kind, number in counts.items()}
