"""Slowed jobs did all their work and no more, at the speeds that their traffic allowed."""

from collections.abc import Iterator
from functools import cache
from random import Random

import numpy as np
import pandas as pd

from ...core.ranges import PairsByJob
from ...core.run import Kind, Run
from ..model import reasons
from ..model.job import Allocation
from ..model.segments import jobs_of_segments
from ..scenario import BatchScenario
from ..topology.traffic import Load
from .cap import SLACK

INSTANTS = 12  # at which every running job's slowdown is worked out afresh

Found = Iterator[tuple[np.ndarray, str]]  # rows, and what is wrong with them


def misslowed(run: Run, scenario: BatchScenario) -> Iterator[str]:
    """The rows of this run are segments."""
    checks = [*_work(run), *_blame(run), *_limits(run, scenario), *_speeds(run, scenario)]
    for rows, complaint in checks:
        for name in run.jobs["job_id"].array[np.unique(rows).astype(np.intp)]:
            yield f"Job {name} {complaint}."


def _work(run: Run) -> Found:
    """Each runs at full speed until its first change. `accounts` holds it to runtime - slowed."""
    jobs, changes = run.jobs, run.tables["slowdowns"]
    row, time, slowdown = (changes[name].to_numpy() for name in ("segment", "time", "slowdown"))
    start, end = jobs["start"].to_numpy()[row], jobs["end"].to_numpy()[row]
    until = changes.groupby("segment")["time"].shift(-1).fillna(pd.Series(end)).to_numpy()
    yield row[~((start <= time) & (time <= until) & (slowdown >= 1))], "had an impossible speed"
    undone = np.bincount(row, (until - time) - (until - time) / slowdown, len(jobs))
    wrong = jobs["end"].notna() & ~(abs(undone - jobs["slowed"]) <= SLACK)
    yield np.flatnonzero(wrong), "did more or less work than it had, at the speeds on record"


def _blame(run: Run) -> Found:
    jobs, blame = run.jobs, run.tables["blame"]
    total = np.bincount(blame["segment"], blame["seconds"], len(jobs))
    yield np.flatnonzero(total > jobs["slowed"] + SLACK), "blames others for more than it lost"
    spans = jobs[["start", "end"]].assign(job=jobs_of_segments(run))
    met = blame.join(spans, on="segment").merge(spans, left_on="by", right_on="job")
    together = np.minimum(met["end_x"], met["end_y"]) - np.maximum(met["start_x"], met["start_y"])
    met = met.assign(together=together.clip(lower=0) * (met["job_x"] != met["job_y"]))
    pairs = met.groupby(["segment", "by", "seconds"], as_index=False)["together"].sum()
    false = pairs["seconds"] > pairs["together"] + SLACK
    yield pairs["segment"][false].to_numpy(), "blames a job that did not run beside it for so long"


def _limits(run: Run, scenario: BatchScenario) -> Found:
    jobs, why = run.jobs, run.events["reason"].to_numpy()
    raised = run.events[why == reasons.OVERRUN]
    row, until = raised["job"].to_numpy(), raised[reasons.column(reasons.OVERRUN, "end")]
    first = (jobs["start"] + jobs[["limit", "estimate"]].max(axis=1)).to_numpy()
    due = until.groupby(row).shift().fillna(pd.Series(first[row], raised.index))
    yield row[abs(raised["time"] - due) > SLACK], "had its limit raised at the wrong time"
    last = first.copy()
    np.maximum.at(last, row, until.to_numpy())
    yield np.flatnonzero(jobs["end"] > last + SLACK), "ran past its limit"
    killed = np.flatnonzero(why[jobs["end_step"]] == reasons.TIMEOUT)
    early = jobs["end"].to_numpy()[killed] < last[killed] - SLACK
    # An earlier attempt in the log may have raised the limit past the request, which still kills.
    owners = jobs_of_segments(run)
    early &= ~np.isin(owners[killed], owners[np.isin(why[jobs["end_step"]], list(reasons.GOES_ON))])
    yield killed[early], "was killed before its limit"
    if scenario.overrun != "kill":
        closings = run.tables["downtime"].query("planned")["start"] if scenario.maintenance else []
        yield killed[~jobs["end"].iloc[killed].isin(closings)], "was killed, though it may overrun"


def _speeds(run: Run, scenario: BatchScenario) -> Found:
    """The load of one job comes from the topology. All that follows from it is done again here."""
    jobs, changes = run.jobs, run.tables["slowdowns"]
    traffic, share = scenario.traffic_on(run.resources.count), scenario.comm_share
    start, end, nodes, pattern = (
        jobs[k].to_numpy() for k in ("start", "end", "vertices", "pattern")
    )
    held = PairsByJob(run.intervals[run.intervals["kind"] == Kind.WORK], "lo", "hi")
    stand_ins = PairsByJob(run.tables["stand_ins"], "cell", "node")
    links = PairsByJob(run.tables["links"], "a", "b")

    @cache
    def load(row: int) -> Load:
        members = sum((1 << hi) - (1 << lo) for lo, hi in held[row])
        shape = tuple(int(side) for side in jobs["shape"].iat[row].split("x") if side)
        origin = int(jobs["origin"].iat[row])
        place = Allocation(members, 0.0, shape, origin, stand_ins[row], links[row])
        return traffic.load(pattern[row], place)

    instants = np.unique([start[end > start], end[end > start]]).tolist()
    for now in Random(scenario.seed).sample(instants, min(INSTANTS, len(instants))):
        running = np.flatnonzero((start <= now) & (now < end))
        said = changes[changes["time"] <= now].groupby("segment")["slowdown"].last()
        expected, total = dict.fromkeys(running.tolist(), 1.0), np.zeros(len(traffic.capacities))
        talking = running[nodes[running] > 1].tolist()
        for row in talking:
            total[load(row).links] += load(row).amounts
        for row in talking:
            own, (hops, peak) = load(row), traffic.ideal(pattern[row], int(nodes[row]))
            busiest = (share * total[own.links] + (1 - share) * own.amounts).max(initial=own.peak)
            stretch = scenario.comm_latency * max(1, own.hops / hops)
            stretch += (1 - scenario.comm_latency) * max(1, busiest / peak)
            expected[row] = 1 - share + share * stretch
        wrong = ~np.isclose(said.reindex(running, fill_value=1.0), list(expected.values()), 1e-6)
        yield running[wrong], f"ran at {now:.10g} s at a speed that its traffic does not explain"
