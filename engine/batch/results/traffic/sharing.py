"""Which links carry the traffic of more than one running job, and for how long."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from ....core.lab import Metric
from ....core.progress import Progress
from ....core.run import Run
from ....traces.groups import counted, counted_from
from ...model.segments import by_segment, jobs_of_segments
from .jobs import Route, Routes

_measured = partial(Metric, better="lower", needs="traffic")
TRAFFIC_METRICS = {
    "mean_shared_links": _measured(
        "Shared links",
        "number",
        "Links on the routes of two or more running jobs, averaged over time.",
    ),
    "peak_shared_links": _measured(
        "Most shared links", "count", "The most links that were shared at one time."
    ),
    "mean_shared_io_links": _measured(
        "Shared links with I/O",
        "number",
        "Shared links that carry some job's I/O traffic, averaged over time.",
    ),
    "shared_link_time": _measured(
        "Link time shared",
        "percent",
        "Of the time for which links are in use, the part in which they are shared.",
    ),
    "max_jobs_on_link": _measured(
        "Most jobs on a link", "count", "The most jobs that used one link at one time."
    ),
    "jobs_sharing": _measured(
        "Jobs that share", "percent", "Jobs that shared a link with another at some time."
    ),
    "jobs_straying": _measured(
        "Jobs that route outside",
        "percent",
        "Jobs whose routes pass through nodes that are not their own.",
    ),
}
TRAFFIC_CURVES = {
    "shared_links": Metric("Shared links", "count", "Links that two or more running jobs use."),
}
JOB_COLUMNS = ("links_used", "links_outside", "links_shared", "io_links_used", "io_links_shared")


class _Load:
    """How many jobs are on each link, and the totals that follow from that."""

    def __init__(self, links: int) -> None:
        self.jobs = np.zeros(links, np.int32)
        self.io_jobs = np.zeros(links, np.int32)
        self.joined = np.full(links, -1, np.int32)  # when a job last came to a link already in use
        self.most = 0

    def add(self, route: Route, turn: int) -> None:
        self.jobs[route.links] = on_link = self.jobs.take(route.links) + 1
        self.io_jobs[route.io_links] += 1
        self.joined[route.links[on_link > 1]] = turn
        self.most = max(self.most, int(on_link.max(initial=0)))

    def remove(self, route: Route, since: int) -> tuple[int, int]:
        """How many of its links, and of its I/O links, it has shared since it was added."""
        self.jobs[route.links] -= 1
        self.io_jobs[route.io_links] -= 1
        links, io_links = (self.joined.take(each) >= since for each in route[:2])
        return int(np.count_nonzero(links)), int(np.count_nonzero(io_links))

    def totals(self) -> list[int]:
        """The links in use, those shared, and those shared that carry I/O."""
        shared = self.jobs > 1
        used, with_io = self.jobs > 0, shared & (self.io_jobs > 0)
        return [int(np.count_nonzero(each)) for each in (used, shared, with_io)]


def with_traffic(run: Run, progress: Progress) -> Run:
    """A copy of the run with the traffic metrics, a curve and columns for each job."""
    segments = by_segment(run)
    routes, jobs = Routes(segments), segments.jobs
    load = _Load(len(routes.grid.sides) * routes.grid.size)
    rows = np.flatnonzero(jobs["end"].to_numpy() > jobs["start"].to_numpy())
    # A job that ends at an instant is gone before one that starts then.
    times = np.concatenate([jobs["end"].to_numpy()[rows], jobs["start"].to_numpy()[rows]])
    order = np.argsort(times, kind="stable")
    times, movers = times[order], np.tile(rows, 2)[order].tolist()

    running: dict[int, tuple[Route, int]] = {}
    per_job = np.zeros((len(jobs), len(JOB_COLUMNS)), np.int64)
    totals = np.zeros((len(movers) + 1, 3))
    # The figures are of the time after any warm-up, and of the jobs that count.
    begin = counted_from(run)
    span, ran = run.metrics["makespan"] or 1.0, run.metrics["jobs"] or 1
    for turn, row in enumerate(movers):
        if turn and times[turn - 1] < begin <= times[turn]:
            load.most = int(load.jobs.max())
        if row in running:
            route, since = running.pop(row)
            shared, io_shared = load.remove(route, since)
            per_job[row] = len(route.links), route.strays, shared, len(route.io_links), io_shared
        else:
            running[row] = routes[row], turn
            load.add(*running[row])
            progress.report(turn / len(movers), "Routing traffic")
        totals[turn + 1] = load.totals()

    in_use, shared_time, io_time = np.diff(times.clip(begin, begin + span)) @ totals[1:-1]
    curve = totals[np.searchsorted(times, run.series["time"], side="right"), 1]
    # A requeued job is described by its last attempt.
    columns = pd.DataFrame(per_job, None, JOB_COLUMNS).groupby(jobs_of_segments(segments)).last()
    own = columns[counted(run)]
    metrics = {
        "mean_shared_links": float(shared_time / span),
        "peak_shared_links": int(totals[np.searchsorted(times, begin) :, 1].max()),
        "mean_shared_io_links": float(io_time / span),
        "shared_link_time": float(shared_time / (in_use or 1.0)),
        "max_jobs_on_link": load.most,
        "jobs_sharing": float((own["links_shared"] > 0).sum() / ran),
        "jobs_straying": float((own["links_outside"] > 0).sum() / ran),
    }
    return replace(
        run,
        jobs=run.jobs.assign(**columns),
        series=run.series.assign(shared_links=curve.astype(np.int64)),
        metrics=run.metrics | metrics,
    )
