"""Which reservations a logged event took away, so that their jobs may start later."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Flags
from ..model import reasons
from ..model.segments import jobs_of_segments
from ..options.optics import has_optics
from ..scenario import BatchScenario
from .commitments import Commitments
from .pairs import MOST_PAIRS, Rows, count_pairs, pairs


class Lapses:
    """An *upset* is an expired prediction or limit, or a failure. Rows are the reservations."""

    def __init__(self, commitments: Commitments, scenario: BatchScenario) -> None:
        self.all, self.scenario, self.run = commitments, scenario, commitments.run
        self.padded, self.exact = commitments.padded(), commitments.exact()
        self.times, self.jobs = commitments.times, jobs_of_segments(self.run)
        why = self.run.events["reason"].to_numpy()
        self.upsets = np.flatnonzero(
            np.isin(why, (reasons.EXPIRE, reasons.OVERRUN, reasons.FAILURE, reasons.HOST_FAILURE))
        )
        self.taken = self.run.jobs["taken_step"].to_numpy()
        self.unlisted: Flags = self.run.tables["promises"]["unlisted"].to_numpy()

    def of(self, rows: Rows) -> tuple[Flags, Flags]:
        """Which lapsed, and of which others that cannot be told."""
        died = self.all.died[rows]
        lapsed = np.isin(died, self.run.steps_of("branch"))
        # After an expiry, conservative backfilling makes its whole plan again. With optical links
        # it may not find the old place, or take one sooner that must be aimed.
        afresh = self._under(rows, lambda s: s.replans and has_optics(s))
        lapsed |= afresh & self._ends_with(rows, self.run.steps_of("expire"))
        asked = ~lapsed & (died < self.taken[self.all.job[rows]])
        asked &= self._under(rows, lambda settings: settings.policy != "conservative")
        lapsed[asked] = self._overtaken(rows[asked])

        left = np.flatnonzero(~lapsed)
        stride = 1 + 4 * count_pairs(died[left] - 1, self.all.born, self.all.died) // MOST_PAIRS
        unknown = ~lapsed & self._hidden(rows)
        unknown[np.setdiff1d(left, left[::stride])] = True
        for test in (self._replanned, self._upset):
            asked = ~lapsed & ~unknown
            lapsed[asked] = test(rows[asked])
        return lapsed, unknown

    def _when(self, rows: Rows) -> NDArray[np.float64]:
        return self.times.take(self.all.died[rows], mode="clip")

    def _ends_with(self, rows: Rows, steps: Rows) -> Flags:
        """Whether each ended in the same instant as one of these steps."""
        return np.isin(self._when(rows), self.times[steps])

    def _under(self, rows: Rows, test: Callable[[Any], bool]) -> Flags:
        """Whether the settings that were in force as each ended pass a test."""
        found, when = np.zeros(len(rows), bool), self._when(rows)
        for since, settings in self.scenario.phases():
            found[when >= since] = test(settings)
        return found

    def _overtaken(self, rows: Rows) -> Flags:
        """Whether, since each was made, another job has got ahead of its own in the queue."""
        found = self._ends_with(rows, self.run.steps_of("requeue"))
        if (queues := self.run.tables.get("queues")) is None:
            return found
        steps, jobs = queues["step"].to_numpy(np.int64), queues["job"].to_numpy()

        asked = np.flatnonzero(self._under(rows, lambda settings: settings.order != "fifo"))
        # A piece may get ahead where the one before it had been, which the record cannot show.
        anew = np.flatnonzero(self.run.events["reason"] == reasons.RESUBMIT)
        found[asked] |= self._ends_with(rows[asked], anew)
        born, died = self.all.born[rows[asked]], self.all.died[rows[asked]]
        owners, starts = self.jobs[self.all.job[rows[asked]]].tolist(), np.append(0, steps)

        def ahead(at: Rows) -> Iterator[list[int]]:
            """The jobs ahead of each at a step, as far as the queue is recorded."""
            ends = steps.searchsorted(at, "right")
            firsts = steps.searchsorted(starts[ends])
            for job, first, end in zip(owners, firsts.tolist(), ends.tolist(), strict=True):
                head = jobs[first:end].tolist()
                yield head[: head.index(job)] if job in head else head

        for at, then, *now in zip(asked, ahead(born), ahead(died - 1), ahead(died), strict=True):
            found[at] |= not set(then).issuperset(chain(*now))
        return found

    def _hidden(self, rows: Rows) -> Flags:
        """Whether an upset or a branch came while some of the plan was not listed."""
        every, unlisted = self.all, np.flatnonzero(self.unlisted)
        changes = np.union1d(self.upsets, self.run.steps_of("branch"))
        since, until = every.died[unlisted], self.taken[every.job[unlisted]]
        blind = changes[
            np.searchsorted(np.sort(since), changes, "right")
            > np.searchsorted(np.sort(until), changes, "right")
        ]
        last = np.where(self.unlisted[rows], self.taken[every.job[rows]], every.died[rows])
        found: Flags = blind.searchsorted(every.born[rows]) < blind.searchsorted(last, "right")
        return found

    def _upset(self, rows: Rows) -> Flags:
        """Whether each had its nodes until some upset, and then no longer."""
        every, found = self.all, np.zeros(len(rows), bool)
        for upset, at in pairs(self.upsets, every.born[rows], every.died[rows]):
            step, row = self.upsets[upset], rows[at]
            after = self.padded.clashes(row, step, np.arange(len(every.job)))
            in_time = self.times[step] <= every.since[row]
            found[at[after & in_time & ~every.clashes(row, step - 1, self.exact)]] = True
        return found

    def _replanned(self, rows: Rows) -> Flags:
        """Whether planning afresh after an upset gave the nodes of each to a job ahead of it."""
        every, found = self.all, np.zeros(len(rows), bool)
        at = np.flatnonzero(self._ends_with(rows, self.upsets))
        rows, when = rows[at], self._when(rows[at])
        first = self.upsets[np.searchsorted(self.times[self.upsets], when)]
        by_arrival = self._under(rows, lambda settings: settings.order == "fifo")
        turns = np.asarray(self.run.jobs.get("turn_step", self.jobs))
        # Whatever began with a start or a reservation after the upset is part of the new plan.
        choices = self.run.steps_of("start", "backfill", "reserve")
        chosen: Flags = np.isin(every.born, choices) & (every.job >= 0)

        def is_ahead(asked: Rows, other: Rows) -> Flags:
            behind = turns[every.job[other]] > turns[every.job[rows[asked]]]
            new = chosen[other] & (every.born[other] > first[asked])
            counts: Flags = ~(new & behind & by_arrival[asked])
            return counts

        among, displaced = np.arange(len(every.job)), np.zeros(len(rows), bool)
        for step in (every.died[rows] - 1, np.searchsorted(self.times, when, "right") - 1):
            displaced |= self.padded.clashes(rows, step, among, counts=is_ahead)
        before = np.maximum(first - 1, every.born[rows])
        found[at] = (
            displaced & (when <= every.since[rows]) & ~every.clashes(rows, before, self.exact)
        )
        return found
