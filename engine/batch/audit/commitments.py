"""Everything that the scheduler had to plan around: running jobs, reservations and outages."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...core.run import Kind, Run
from ..model import reasons
from .pairs import Rows, pairs

RUNNING, RESERVED, OUTAGE = range(3)
Filter = Callable[[Rows, Rows], NDArray[np.bool_]]  # of pairs: a question, and another row


class Commitments:
    """Each row is known from step `born` until step `died`, and needs nodes `since` to `until`.

    The reservations come first, in the order of their own table. The run's rows are segments.
    """

    def __init__(self, run: Run, wired: bool) -> None:
        self.run, self.wired = run, wired
        self.times: NDArray[np.float64] = run.events["time"].to_numpy()
        parts = [self._reservations(), *self._running(), self._outages()]
        self.kind = np.repeat([RESERVED, RUNNING, RUNNING, OUTAGE], [len(p[0]) for p in parts])
        self.job, self.born, self.died, self.since, self.until, self.nodes = map(
            np.concatenate, zip(*parts, strict=True)
        )
        self.starts = len(parts[0][0]) + np.arange(len(parts[1][0]))  # the rows made by a start
        self.sets = self._sets() if wired else []

    def _reservations(self) -> list[NDArray[Any]]:
        table = self.run.tables["promises"]
        job, born, died, time, until, nodes = (
            table[name].to_numpy() for name in ("job", "born", "died", "time", "until", "nodes")
        )
        # A job of no length needs its nodes too, for an instant.
        return [job, born, died, time, np.maximum(until, np.nextafter(time, np.inf)), nodes]

    def _running(self) -> Iterator[list[NDArray[Any]]]:
        """As each job was first planned, and then as it was planned each time it outlived that."""
        jobs = self.run.jobs
        born, died, taken, start, limit, nodes = (
            jobs[name].to_numpy()
            for name in ("taken_step", "end_step", "taken", "start", "limit", "vertices")
        )
        planned = np.asarray(jobs.get("planned_end", start + jobs["estimate"].to_numpy()))
        steps = self.run.steps_of("expire")
        late, ran = self.run.events["job"].to_numpy()[steps], np.flatnonzero(born >= 0)
        raised = self.run.events["reason"].to_numpy()[steps] == reasons.OVERRUN
        granted = self.run.events[reasons.column(reasons.OVERRUN, "end")].to_numpy()[steps]
        replanned, following = died.copy(), died[late]
        for at in reversed(range(len(steps))):
            following[at], replanned[late[at]] = replanned[late[at]], steps[at]
        until = np.where(raised, granted, (start + limit)[late])
        yield [ran, born[ran], replanned[ran], taken[ran], planned[ran], nodes[ran]]
        yield [late, steps, following, taken[late], until, nodes[late]]

    def _outages(self) -> list[NDArray[Any]]:
        if (table := self.run.tables.get("downtime")) is None:
            return [np.empty(0, np.int64)] * 6
        known = np.where(table["planned"], 0, table["born"])
        columns = (table[name].to_numpy() for name in ("died", "start", "end", "nodes"))
        return [np.full(len(table), -1), known, *columns]

    def _sets(self) -> list[int]:
        """The nodes of each row, with a bit for each."""
        sets: dict[tuple[Any, ...], int] = defaultdict(int)
        names = ("kind", "job", "born", "start", "end", "lo", "hi")
        for kind, job, born, start, end, lo, hi in zip(
            *(self.run.intervals[name].tolist() for name in names), strict=True
        ):
            nodes = (1 << hi) - (1 << max(lo, 0))
            if kind == Kind.WORK:
                sets[RUNNING, job] |= nodes
            elif kind == Kind.PLAN:
                sets[RESERVED, born] |= nodes
            elif kind == Kind.DOWN:
                sets[OUTAGE, start, end] |= nodes
        columns = (self.kind, self.job, self.born, self.since, self.until)
        return [
            sets[(kind, since, until) if kind == OUTAGE else (kind, born if kind else job)]
            for kind, job, born, since, until in zip(*(c.tolist() for c in columns), strict=True)
        ]

    def padded(self) -> Self:
        """As conservative backfilling books them: a job of no length holds its nodes for 1 s."""
        twin, jobs = copy(self), self.run.jobs
        instant = (self.job >= 0) & (jobs["estimate"].to_numpy()[self.job] == 0)
        twin.until = self.until + instant
        return twin

    def exact(self) -> Rows:
        """All rows but a flat machine's maintenance that may share nodes with another outage."""
        outages, kept = np.flatnonzero(self.kind == OUTAGE), np.ones(len(self.job), bool)
        if len(outages) and not self.wired:
            since, until = self.since[outages], self.until[outages]
            for row in outages[self.run.tables["downtime"]["planned"]]:
                kept[row] = ((since < self.until[row]) & (self.since[row] < until)).sum() < 2
        return np.flatnonzero(kept)

    def live(self, step: int) -> Rows:
        return np.flatnonzero((self.born <= step) & (step < self.died))

    def beside(
        self, rows: Rows, steps: Rows, among: Rows, died: NDArray[Any] | None = None
    ) -> Iterator[tuple[Rows, Rows]]:
        """For each row at its step, the live rows of other jobs that overlap it in time."""
        died = self.died if died is None else died
        for asked, at in pairs(steps, self.born[among], died[among]):
            row, other = rows[asked], among[at]
            since = np.maximum(self.since[row], self.since[other])
            near = (since < np.minimum(self.until[row], self.until[other])) & (
                self.job[row] != self.job[other]
            )
            yield asked[near], other[near]

    def clashes(
        self,
        rows: Rows,
        steps: Rows,
        among: Rows,
        died: NDArray[Any] | None = None,
        counts: Filter | None = None,
    ) -> NDArray[np.bool_]:
        """Whether, as things stood at its step, the others left each row too few of its nodes."""
        found, sets = np.zeros(len(rows), bool), self.sets
        for asked, other in self.beside(rows, steps, among, died):
            if counts:
                kept = counts(asked, other)
                asked, other = asked[kept], other[kept]
            if self.wired:
                both = zip(rows[asked].tolist(), other.tolist(), strict=True)
                found[asked[np.array([bool(sets[a] & sets[b]) for a, b in both], bool)]] = True
                continue
            # The load is highest as something begins, so what ends before all that is left out.
            row = rows[asked]
            since = np.maximum(self.since[other], self.since[row])
            left = self.run.resources.count - self.nodes[rows]
            later, nodes = since > self.since[row], self.nodes[other]
            found |= np.bincount(asked, nodes * ~later, len(rows)) > left
            first = np.full(len(rows), np.inf)
            np.minimum.at(first, asked[later], since[later])
            kept = self.until[other] > first[asked]
            # Each question's changes add up to nothing, so one running total serves them all.
            whose = np.tile(asked[kept], 2)
            order = np.lexsort((np.concatenate([self.until[other[kept]], since[kept]]), whose))
            load = np.cumsum(np.concatenate([-nodes[kept], nodes[kept]])[order])
            found[whose[order][load > left[whose[order]]]] = True
        return found
