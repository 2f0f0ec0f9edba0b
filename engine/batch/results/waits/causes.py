"""Each job's wait until its first start, split by cause."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....core.arrays import aranges
from ....core.progress import Progress
from ...model.causes import CAUSES
from ...model.job import Request
from .history import History
from .obstacles import Obstacles

Seconds = dict[str, NDArray[np.float64]]


def wait_by_cause(
    history: History, rows: NDArray[np.intp] | None = None, progress: Progress | None = None
) -> pd.DataFrame:
    """Seconds by cause for the given jobs, or all. Jobs that ask alike share one calculation."""
    chosen = slice(len(history.whole.jobs)) if rows is None else rows
    jobs, sizes, progress = (
        history.run.jobs.iloc[chosen],
        history.asked[chosen],
        progress or Progress(),
    )
    taken = jobs["taken"].fillna(jobs["eligible"])  # a job that never ran has no wait
    first = np.searchsorted(history.times, jobs["eligible"])
    last = np.searchsorted(history.times, taken)

    members: dict[Request, list[int]] = defaultdict(list)
    waited = np.flatnonzero(last > first)
    for at, row, size in zip(
        *(each.tolist() for each in (waited, jobs.index[waited], sizes[waited])), strict=True
    ):
        members[size, history.needs.get(row)].append(at)
    waits = {request: _covered(first[of], last[of]) for request, of in members.items()}
    blocked = _fragmented(history, waits, progress) if history.wired else {}

    seconds = {cause: np.zeros(len(jobs)) for cause in CAUSES}
    setup = "waking" if "off" in history.run.tables else "reconfiguration"
    seconds[setup] = (jobs["start"] - jobs["taken"]).fillna(0).to_numpy()
    doubtful, unproved = _doubtful(history), defaultdict(list)
    for request, instants in waits.items():
        spans = history.times[instants + 1] - history.times[instants]
        short = history.idle[instants] < request[0]
        broken = np.isin(instants, blocked.get((request, "fragmentation"), []))
        unserved = np.isin(instants, blocked.get((request, "io"), []))
        reserved = history.reserving[instants]
        down = short & (history.idle[instants] + history.down[instants] >= request[0])
        fits = ~short & ~broken & ~unserved
        for instant in instants[fits & doubtful[instants]].tolist():
            unproved[instant].append(request)
        fits &= ~doubtful[instants]
        of = np.array(members[request])
        begin, end = np.searchsorted(instants, first[of]), np.searchsorted(instants, last[of])
        for cause, applies in (
            ("downtime", down),
            ("capacity", short & ~down),
            ("fragmentation", broken),
            ("io", unserved),
            ("reservation", fits & reserved),
            ("order", fits & ~reserved),
        ):
            total = np.concatenate([[0.0], np.cumsum(spans * applies)])
            seconds[cause][of] = total[end] - total[begin]

    if unproved:
        _add_proved(history, unproved, jobs.index.to_numpy(), seconds, progress)
    if "downtime" not in history.run.tables:
        del seconds["downtime"]
    if setup != "waking":
        del seconds["waking"]
    if "io_count" not in jobs:
        del seconds["io"]
    return pd.DataFrame(seconds, index=jobs.index)


def _doubtful(history: History) -> NDArray[np.bool_]:
    """The instants at which it depends on a job's length why it waits although it fits."""
    doubtful = history.reserving & ~history.built_in
    longest = np.maximum(history.column("requested"), history.column("predicted")).max()
    reach = longest + history.longest_delay
    for _, outage in history.maintenance:
        doubtful |= (history.times < outage.start) & (outage.start <= history.times + reach)
    return doubtful


def _add_proved(
    history: History,
    unproved: dict[int, list[Request]],
    rows: NDArray[np.intp],
    seconds: Seconds,
    progress: Progress,
) -> None:
    """At each such instant, ask about one of each kind of job that waits although it fits."""
    places, kinds = np.full(len(history.asked), -1), history.kinds()
    places[rows] = np.arange(len(rows))
    for done, instant in enumerate(sorted(unproved)):
        progress.report(done / len(unproved), "Finding why jobs waited")
        step, requests = history.last_steps.item(instant), set(unproved[instant])
        obstacles, waiting = Obstacles(history, step), history.waiting(step)
        waiting = waiting[
            (history.asked[waiting] <= history.idle[instant]) & (places[waiting] >= 0)
        ]
        # One that has a reservation is a kind of its own.
        reserved = np.zeros(len(waiting), bool)
        for row in obstacles.reservations:
            reserved |= waiting == row
        _, firsts, kind = np.unique(np.where(reserved, ~waiting, kinds[waiting]), True, True)
        causes = np.array(
            [
                obstacles.of(row).cause
                if (history.asked.item(row), history.needs.get(row)) in requests
                else ""
                for row in waiting[firsts].tolist()
            ]
        )
        span = history.times[instant + 1] - history.times[instant]
        for cause in set(causes) - {""}:
            seconds[cause][places[waiting[(causes == cause)[kind]]]] += span


def _covered(first: NDArray[np.intp], last: NDArray[np.intp]) -> NDArray[np.intp]:
    """The instants that lie in some `first <= instant < last`."""
    order = np.argsort(first, kind="stable")
    first, last = first[order], last[order]
    reach = np.maximum.accumulate(last)
    begin = np.maximum(first, np.concatenate([[0], reach[:-1]]))
    return aranges(begin, np.maximum(reach - begin, 0))


def _fragmented(
    history: History, waits: dict[Request, NDArray[np.intp]], progress: Progress
) -> dict[tuple[Request, str], list[int]]:
    """For each request and cause, the instants at which it waited with enough free nodes."""
    questions = defaultdict(list)
    for request, instants in waits.items():
        for instant in instants[history.idle[instants] >= request[0]].tolist():
            questions[instant].append(request)
    blocked = defaultdict(list)
    count = max(questions, default=-1) + 1
    for instant, free in zip(range(count), history.free_nodes(), strict=False):
        for request in questions.get(instant, ()):
            if cause := history.misfit(*request, free, history.times[instant]):
                blocked[request, cause].append(instant)
        progress.report(instant / count, "Finding why jobs waited")
    return blocked
