"""What the run says is so: a sample of the reasons for its steps and for its jobs' waits."""

import math
from collections.abc import Callable, Iterator
from functools import cache, reduce
from operator import or_
from random import Random

import numpy as np

from ...core.run import Kind
from ..branches import phase_at
from ..model import reasons
from ..model.causes import Wait
from ..model.segments import jobs_of_segments
from ..scenario import BatchScenario
from .commitments import OUTAGE, RESERVED, RUNNING, Commitments
from .pairs import Rows
from .wiring import surely_fits

Waits = Callable[[int, int], list[Wait]]  # of the first so many jobs in the queue at a step
STEPS, JOBS = 8, 3  # the size of each sample


class Reasons:
    def __init__(self, commitments: Commitments, scenario: BatchScenario, waits: Waits) -> None:
        self.all, self.run, self.scenario, self.waits = (
            commitments,
            commitments.run,
            scenario,
            waits,
        )
        self.phases = scenario.phases()
        self.owners = jobs_of_segments(self.run)
        self.checked = 0
        self.jobs = cache(lambda name: self.run.jobs[name].to_numpy())
        self.events = cache(lambda name: self.run.events[name].to_numpy())
        self._down = cache(self._nodes_down)

    def false_ones(self) -> Iterator[str]:
        run, random = self.run, Random(self.scenario.seed)

        def sample(steps: Rows) -> list[int]:
            return sorted(steps[random.sample(range(len(steps)), min(STEPS, len(steps)))].tolist())

        for step in sample(run.steps_of("backfill")) + sample(run.steps_of("reserve")):
            self.checked += 1
            if not self._step_is_true(step):
                yield f"Step {step + 1} gives a false reason: {run.describe(step)}"

        series = run.series
        queued = series["time"].to_numpy()[series["queue_length"].to_numpy() > 0]
        for instant in sample(np.arange(len(queued))):
            first, end = (
                np.searchsorted(self.all.times, queued[instant], s) for s in ("left", "right")
            )
            step = random.randrange(first, end)
            live = self.all.live(step)
            for wait in self.waits(step, JOBS):
                self.checked += 1
                if not self._wait_is_true(wait, step, live):
                    name = run.jobs["job_id"].iat[wait.segment]
                    yield f"At step {step + 1}, job {name} is falsely said to wait on {wait.cause}."

    def _of_kind(self, live: Rows, kind: int) -> Rows:
        return live.compress(self.all.kind[live] == kind)

    def _nodes_down(self, step: int) -> set[int]:
        if "downtime" not in self.run.tables:
            return set()
        rows = self.run.live(step)
        rows = rows[rows["kind"] == Kind.DOWN]
        return set().union(*map(range, rows["lo"], rows["hi"]))

    def _idle(self, step: int, live: Rows) -> int:
        busy = int(self.all.nodes[self._of_kind(live, RUNNING)].sum())
        return self.run.resources.count - busy - len(self._down(step))

    def _is_waiting(self, segment: int, step: int) -> bool:
        joined, taken, ended = (
            self.jobs(name)[segment] for name in ("submit_step", "taken_step", "end_step")
        )
        left = taken if taken >= 0 else ended
        return bool(joined <= step and (left < 0 or step < left))

    def _step_is_true(self, step: int) -> bool:
        every, live = self.all, self.all.live(step)
        why = int(self.events("reason")[step])

        def figure(name: str) -> float:
            return float(self.events(reasons.column(why, name))[step])

        if self.run.reasons[why].kind == "reserve":
            short = figure("nodes") > (idle := self._idle(step, live))
            if why in (reasons.RESERVE_ANYWAY, reasons.RESERVE_IO, reasons.RESERVE_DRAIN):
                return figure("idle") == idle and not short
            return figure("idle") == idle and (short or why != reasons.RESERVE_FULL)
        segments = np.flatnonzero(self.owners == int(figure("head")))
        if not any(self._is_waiting(segment, step) for segment in segments.tolist()):
            return False
        if why not in (reasons.ENDS_IN_TIME, reasons.USES_SPARE):
            return True
        reserved = self._of_kind(live, RESERVED)
        due = every.since[reserved[np.isin(every.job[reserved], segments)]].tolist()
        (end,) = every.until[live[(every.born[live] == step) & (every.kind[live] == RUNNING)]]
        return due == [figure("due")] and (
            why == reasons.USES_SPARE or figure("end") == end <= due[0]
        )

    def _wait_is_true(self, wait: Wait, step: int, live: Rows) -> bool:
        every, now, idle = self.all, self.all.times[step], self._idle(step, live)
        if wait.idle != idle or not self._is_waiting(wait.segment, step):
            return False
        if wait.nodes > idle:
            down = wait.nodes <= idle + len(self._down(step))
            return wait.cause == ("downtime" if down else "capacity")
        if wait.cause == "fragmentation":
            return every.wired and not self._has_place(wait.nodes, step, live)
        if wait.cause == "io":
            return "io_count" in self.run.jobs and self.run.jobs["io_count"].iat[wait.segment] > 0
        if wait.cause == "downtime":
            ahead = every.since[self._of_kind(live, OUTAGE)]
            return (
                now <= wait.due < wait.until and wait.due in ahead and self._could_last(wait, now)
            )
        if wait.cause == "order":
            strict = phase_at(self.phases, now).policy == "fcfs"
            return wait.other < 0 or (strict and self._is_waiting(wait.other, step))
        reserved = self._of_kind(live, RESERVED)
        if wait.cause != "reservation" or wait.other < 0:
            return wait.cause == "reservation" and len(reserved) > 0
        blamed = reserved[(every.job[reserved] == wait.other) & (every.since[reserved] == wait.due)]
        if not (len(blamed) and wait.due < wait.until and self._could_last(wait, now)):
            return False
        return every.wired or self._overfills(wait, now, live[every.job[live] != wait.segment])

    def _could_last(self, wait: Wait, now: float) -> bool:
        """Whether the job's limit reaches that far, once any links are aimed and nodes are up."""
        settings = phase_at(self.phases, now)
        limit = max(self.jobs(name)[wait.segment] for name in ("requested", "limit", "predicted"))
        if "superseded" in self.run.tables:
            limit = max(limit, self.run.tables["superseded"]["predicted"].max())
        delay = settings.fso_delay if self.all.wired and settings.fso else 0
        delay += saving.wake_time if (saving := settings.power_saving) else 0
        return bool(
            wait.until <= now + delay + limit or math.isclose(wait.until, now + delay + limit)
        )

    def _overfills(self, wait: Wait, now: float, others: Rows) -> bool:
        """Whether a flat machine would at some time have too few nodes, if the job started now."""
        since, until, nodes = self.all.since[others], self.all.until[others], self.all.nodes[others]
        for time in np.unique(np.maximum(since[since < wait.until], now)):
            if (
                nodes[(since <= time) & (time < until)].sum() + wait.nodes
                > self.run.resources.count
            ):
                return True
        return False

    def _has_place(self, size: int, step: int, live: Rows) -> bool:
        count = self.run.resources.count
        busy = reduce(or_, (self.all.sets[row] for row in self._of_kind(live, RUNNING)), 0)
        octets = np.frombuffer(busy.to_bytes(count // 8 + 1, "little"), np.uint8)
        free = 1 - np.unpackbits(octets, count=count, bitorder="little")
        free[list(self._down(step))] = 0
        return surely_fits(self.scenario, size, free)
