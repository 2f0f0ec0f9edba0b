"""Each job runs in full, or is stopped or rejected with cause."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ....core.arrays import Flags
from ...model import reasons
from ...model.requests import SHAPE
from ...scenario import BatchScenario
from .calendar import Calendar
from .limits import Limits
from .schedule import Schedule
from .sums import matches, paired

_PREEMPTIONS = (reasons.PREEMPTED, reasons.CANCELLED)
_FAILURES = (reasons.STRUCK, reasons.STRUCK_FOR_GOOD)


def miscounted(s: Schedule) -> Iterator[str]:
    segments, jobs = s.segments, s.run.jobs
    why, rows = s.events.reason[segments.end_step], np.arange(len(s.ran))
    said = pd.Series(why).map(reasons.OUTCOMES | dict.fromkeys(reasons.REJECTIONS, "rejected"))
    returns = np.isin(why, [*reasons.PAUSES, *reasons.GOES_ON])
    stopped, due = np.isin(why, _PREEMPTIONS + _FAILURES), segments.start + segments.runtime
    before = pd.Series(segments.end).groupby(segments.job).shift().to_numpy()
    paused = pd.Series(why).groupby(segments.job).shift().isin(reasons.PAUSES).to_numpy()
    first, last = rows < len(jobs), s.last[segments.job] == rows
    start, end, runtime = (jobs[n].to_numpy()[segments.job] for n in ("start", "end", "runtime"))
    return s.blame(
        (said.to_numpy() != segments.outcome, "has an outcome that is not that of its last step"),
        (
            np.where(stopped, segments.end > due, segments.end != due)
            | (last & (segments.runtime != runtime)),
            "did not run for its runtime",
        ),
        (segments.end > segments.start + segments.limit, "ran past its time limit"),
        (returns & last, "was to be requeued, but never came back"),
        (~returns & ~last, "came back after it had ended for good"),
        (
            segments.eligible < before + paused * s.site.scheduling.requeue_delay,
            "was requeued sooner than the delay allows",
        ),
        (
            (first & (segments.start != start)) | (last & (segments.end != end)),
            "is listed with other times than its attempts have",
        ),
    )


def groundless_stops(s: Schedule, calendar: Calendar, scenario: BatchScenario) -> Iterator[str]:
    segments = s.segments
    why = s.events.reason[segments.end_step]
    struck, preempted = np.isin(why, _FAILURES), np.isin(why, _PREEMPTIONS)
    hit = np.zeros(len(s.node), bool)
    shares = struck[s.segment]
    hit[shares] = calendar.fails(s.node[shares], segments.end[s.segment[shares]])
    failures = pd.Series(struck).groupby(segments.job).cumsum().to_numpy()
    spent = struck & (failures > scenario.requeues) & bool(scenario.mtbf)
    displaced, entitled, cancels = _preemptions(s, preempted)
    requeues = s.asked("requeue") & s.site.scheduling.requeue & ~spent & ~cancels
    return s.blame(
        (struck & ~s.any(hit), "was stopped, though none of its nodes went down"),
        (preempted & ~displaced, "was preempted for a job that did not then start on its nodes"),
        (displaced & ~entitled, "was preempted by a job that is not entitled to"),
        (
            (struck | preempted) & (requeues != np.isin(why, list(reasons.PAUSES))),
            "was not requeued or cancelled as the site says",
        ),
    )


def _preemptions(s: Schedule, preempted: Flags) -> tuple[Flags, Flags, Flags]:
    """By segment: whether the job blamed took its place, whether it may, and in cancel mode."""
    displaced, entitled, cancels = np.zeros((3, len(preempted)), bool)
    segments, victims, starts = s.segments, np.flatnonzero(preempted), np.flatnonzero(s.ran)
    starts = starts[np.argsort(segments.taken_step[starts])]
    steps = segments.end_step[victims]
    taker = np.full(len(preempted), -1)
    taker[victims] = starts.take(np.searchsorted(segments.taken_step[starts], steps), mode="clip")
    blamed = getattr(s.events, reasons.column(reasons.PREEMPTED, "by"))[steps]
    own = np.flatnonzero(preempted[s.segment])
    met, _ = matches(paired(taker[s.segment[own]], s.node[own]), paired(s.segment, s.node))
    displaced[s.segment[own[met]]] = True
    displaced[victims] &= segments.job[taker[victims]] == blamed
    displaced[victims] &= segments.taken[taker[victims]] == segments.end[victims]

    partition, qos = s.asked("partition"), s.asked("qos")
    for row, by in zip(victims.tolist(), taker[victims].tolist(), strict=True):
        site = s.sites[s.version[by]]
        if site.preemption.by == "qos":
            mode = site.qos[qos[row]].preempt_mode
            above = site.qos[qos[row]].name in site.qos[qos[by]].preempts
        else:
            mode = site.partitions[partition[row]].preempt_mode
            above = site.partitions[partition[by]].tier > site.partitions[partition[row]].tier
        mode = mode or site.preemption.mode
        entitled[row] = above and mode != "off" and site.preemption.by != "none"
        cancels[row] = mode == "cancel"
    return displaced, entitled, cancels


def wrongly_rejected(s: Schedule, limits: Limits) -> Iterator[str]:
    """It proves that a job could run only if no choice of nodes would break a limit."""
    steps = s.segments.end_step[~s.ran]
    refused = pd.DataFrame(
        {"job": s.segments.job[~s.ran], "version": s.version_at(s.events.time[steps])}
    )[s.events.reason[steps] != reasons.NEVER_SATISFIED]
    asked = s.run.tables["requests"].reset_index(names="entry").merge(refused, on="job")
    asked = asked[asked["partition"] >= 0]
    asked = asked.drop_duplicates([*SHAPE, "qos", "association", "limit", "version"])
    for entry, job, version in asked[["entry", "job", "version"]].to_numpy().tolist():
        if _could_run(s, limits, entry, version):
            yield f"Job {s.names[job]} was rejected, though the site can run it."


def _could_run(s: Schedule, limits: Limits, entry: int, version: int) -> bool:
    partition = s.sites[version].partitions[s.entries.partition[entry]]
    return (
        partition.up
        and (partition.max_time is None or s.entries.limit[entry] <= partition.max_time)
        and s.fits(entry, version, s.pool(entry, version))
        and not limits.at_risk(entry, version)
    )
