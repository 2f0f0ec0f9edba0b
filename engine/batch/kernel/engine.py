"""The clock of a batch run. The caller owns the loop: it calls `advance`, and may `fork`.

A *round* applies what is due at one instant (ends, expired predictions, repairs, outages, then
arrivals) and runs one scheduling pass. A job of no length ends at the instant it starts, which
makes that instant come round again.
"""

import math
from bisect import insort
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from heapq import heapify, heappop, heappush
from typing import Protocol, Self

from ...core.errors import InputError
from ...core.memory import collector_paused
from ...core.units import plural
from ..allocators.base import Allocator
from ..model import reasons
from ..model.calendar import Calendar, Event, Outage
from ..model.job import Job
from ..model.reasons import FINISH, SUBMIT, TIMEOUT
from ..model.workload import Jobs, Part, Runtimes
from ..topology.grid import lowest
from .admission import Admission, Holds
from .power import Powered, PoweredState
from .state import State, step
from .timers import (
    ADMITS,
    AIMED,
    ARRIVES,
    BEGINS,
    ENDS,
    EXPIRES,
    FAILS,
    HOLDS,
    MAINTAINS,
    RESTORES,
    RESUBMITS,
    RETURNS,
    SLEEPS,
    SUBMITS,
    WAKES,
    Timers,
)
from .users import Users, moved

FETCHED = 256
NEXT_TURN = 2.0**-24  # a small enough step for any number of pieces to fit between two arrivals
MOST_IDLE_FAILURES = 20_000  # in a row, while jobs wait and none runs or is still to come


class Scheduler(Protocol):
    def schedule(self, state: State) -> None:
        """One pass, over a queue that is not empty."""


class Order(Protocol):
    def before_pass(self, state: State, first_step: int) -> None: ...
    def after_pass(self, state: State) -> None: ...
    def stopped(self, job: Job, now: float) -> None: ...


class Estimator(Protocol):
    def predict(self, job: Job) -> None: ...
    def learn(self, job: Job, runtime: float) -> None: ...
    def restore(self, job: Job) -> None: ...


class Engine:
    retimes = False  # whether ends move, in which case a subclass keeps the timers of attempts

    def __init__(
        self, jobs: Jobs, runtimes: Runtimes, calendar: Calendar, allocator: Allocator
    ) -> None:
        self.jobs, self.calendar, self._runtimes = jobs, calendar, runtimes
        self._timers: Timers = []
        self.state = (
            PoweredState(allocator, len(jobs), jobs.cabinet, calendar, self._timers)
            if isinstance(allocator, Powered)
            else State(allocator, len(jobs), jobs.cabinet)
        )
        # The rules. With none, the caller decides, in order of arrival and by the jobs' limits.
        self.scheduler: Scheduler | None = None
        self.order: Order | None = None
        self.estimator: Estimator | None = None
        self.admission: Admission | None = None  # a site's, in place of the log's `Jobs.held`

        self.deciding = False  # paused before a pass
        self._stops: dict[int, int] = {}  # by job; a timer of an earlier attempt is cancelled
        self._failed: Counter[int] = Counter()  # by job: how often it has lost a node
        self._parts_done: Counter[int] = Counter()  # by job: how many of its earlier parts
        self._paused = 0  # jobs that are between two parts, or whose users have yet to submit them
        self._turn = -1.0  # the last that was given out
        self._moved: dict[int, tuple[float, float]] = {}  # by job: its own `submit` and `turn`
        self._starts = [0.0] * len(jobs)  # when each last began to compute
        self._coming: list[Job] = []  # the next to arrive is last
        self._idle_failures = 0
        self._failure: Outage | None = None  # the next

        allocator.maintenance = list(calendar.maintenance)
        for outage in calendar.maintenance:
            heappush(self._timers, (outage.start, MAINTAINS, -1, 0))
        self._timers += ((event.start, BEGINS, at, 0) for at, event in enumerate(calendar.events))
        self.users: Users | None = None
        self._held = dict(jobs.held)
        if runtimes.think_times:
            self.users = Users(runtimes.think_times, self.state, self._timers)
            self._paused = len(jobs)
        else:
            self._timers += ((time, HOLDS, index, 0) for index, time in jobs.held.items())
        heapify(self._timers)
        self._draw_failure(0)
        self._fetch(0)

    @property
    def arrived(self) -> int:
        return self._coming[-1].index if self._coming else len(self.jobs)

    @property
    def done(self) -> int:
        """How many jobs have left the cluster for good."""
        return self.arrived - len(self.state.queue) - len(self.state.running) - self._aside

    @property
    def _aside(self) -> int:
        """How many jobs have arrived, and are to join the queue later."""
        return self._paused + (len(self.admission.held) if self.admission else 0)

    @property
    def finished(self) -> bool:
        return self.done == len(self.jobs)

    def admit_by(self, holds: Holds) -> None:
        self.admission = Admission(holds, self.state, self._timers, self.users)

    def fork(self) -> Self:
        """An independent copy. It shares the inputs, and carries on exactly as this one would."""
        return deepcopy(self)

    def observed(self, index: int) -> float:
        """The runtime that a predictor learns from a job that has ended."""
        return self._runtimes.seconds[index]

    def wake_at(self, time: float) -> None:
        """Have a round with a pass at a time that is not past."""
        heappush(self._timers, (time, WAKES, -1, 0))

    def reject(self, job: Job) -> None:
        """Take a waiting job, which the machine can no longer hold, out of the queue."""
        self.state.queue.remove(job)
        self.state.rejects(job)
        self._left(job.index)

    def advance(self, until: float = math.inf, rounds: int = -1, to_decision: bool = False) -> bool:
        """Run what is due before a time, or so many rounds, or up to the next pass.

        Returns whether there is more to do before that time.
        """
        with collector_paused():
            return self._advance(until, rounds, to_decision)

    def _advance(self, until: float, rounds: int, to_decision: bool) -> bool:
        # This loop is where a run spends its time, so it keeps what it needs in local names.
        state, timers, stops, starts = self.state, self._timers, self._stops, self._starts
        queue, arrivals, started = state.queue, state.arrivals, state.started
        allocator, events, coming = state.allocator, state.journal.events, self._coming
        scheduler, order, estimator = self.scheduler, self.order, self.estimator
        runtimes, cut_short = self._runtimes.seconds, self._runtimes.cut_short
        stretches, earlier, held = state.stretches, self._runtimes.earlier, self._held
        wired, released, now = not allocator.counted, allocator.released, state.now
        never, admission, picky = math.inf, self.admission, allocator.picky
        submit, watcher = coming[-1].submit if coming else never, admission or self.users
        due, self.deciding, retimes = self.deciding, False, self.retimes

        while True:
            if due:
                if queue and scheduler:
                    scheduler.schedule(state)
                if started:
                    if admission:
                        self._after_starts(admission)
                    if order:
                        order.after_pass(state)
                    if retimes:
                        self._retime()
                    for job, start, planned_end in started:
                        index = job.index
                        starts[index], end, attempt = start, start + runtimes[index], 0
                        if stops or stretches:
                            attempt = stops.get(index, 0)
                            part = self._part(index) if earlier else None
                            runtime = part.runtime if part else runtimes[index]
                            end = start + runtime * stretches.get(index, 1.0)
                        heappush(timers, (end, ENDS, index, attempt))
                        if start > now:
                            heappush(timers, (start, AIMED, index, attempt))
                        if end > planned_end:
                            heappush(timers, (planned_end, EXPIRES, index, attempt))
                    started.clear()
                while state.alarms:
                    self.wake_at(state.alarms.pop())
                arrivals.clear()
                if allocator.changed:
                    released.clear()
                    allocator.changed = allocator.extended = allocator.altered = False
                if wired:
                    self._note_fragmentation()
            if retimes:
                self._retime()
            if not rounds:
                return True
            rounds -= 1

            alarm = timers[0][0] if timers else never
            now = submit if submit < alarm else alarm
            if now >= until or not (coming or queue or state.running or self._aside):
                return False
            state.now, due = now, False
            if order:
                first_step = state.journal.steps

            while alarm == now and timers and timers[0][0] == now:
                _, kind, index, attempt = heappop(timers)
                if stops and kind < WAKES and stops.get(index, 0) != attempt:
                    continue
                if retimes and kind < WAKES:
                    due |= self._fire_retimed(kind, index)
                    continue
                if kind == ENDS and not (earlier and self._part(index)):
                    runtime = runtimes[index]
                    ran = runtime * stretches.pop(index, 1.0) if stretches else runtime
                    job = state.stop(index, TIMEOUT if index in cut_short else FINISH, ran)
                    if estimator:
                        estimator.learn(job, runtime)
                    if order:
                        order.stopped(job, now)
                    if watcher:
                        watcher.left(index, index not in cut_short)
                elif kind == AIMED:
                    state.log(state.ready, index)
                    continue
                elif kind == SLEEPS:
                    state.switch_off()
                    continue
                elif kind == HOLDS:
                    state.log(reasons.HOLD, index, self.jobs.submit[index])
                    continue
                elif kind >= SUBMITS:
                    self._submit(kind, index)
                    submit = now if coming else never
                    continue
                else:
                    self._fire(kind, index)
                due = True

            while submit == now:
                job = coming.pop()
                if not coming:
                    self._fetch(job.index + 1)
                submit = coming[-1].submit if coming else never
                if estimator:
                    estimator.predict(job)
                if earlier and job.index in earlier:
                    self._size_for_part(job)
                if admission:
                    admission.admit(job)
                    due = True
                    continue
                if held and job.index in held:
                    state.log(
                        reasons.RELEASE, job.index, job.nodes, job.estimate, now - held[job.index]
                    )
                else:
                    events += step(now, SUBMIT, job.index, job.nodes, job.estimate, 0.0)
                if not ((picky or job.nodes > allocator.nodes) and state.rejects(job)):
                    queue.append(job)
                    arrivals.append(job)
                    due = True
                else:
                    self._left(job.index)

            if due and queue:
                if order:
                    order.before_pass(state, first_step)
                if to_decision:
                    self.deciding = True
                    return True

    def _retime(self) -> None:
        """Take over `state.started`, and set timers for the ends that have moved."""

    def _fire_retimed(self, kind: int, index: int) -> bool:
        """Returns whether a pass is due."""
        raise NotImplementedError

    def _fetch(self, first: int) -> None:
        """Jobs are made a few at a time, so that a fork need not copy those far ahead."""
        if not self.users:
            self._coming += reversed(self.jobs.arriving(slice(first, first + FETCHED)))

    def _submit(self, kind: int, index: int) -> None:
        """Under feedback, jobs come one by one. A hold lasts as long as it did in the log."""
        users, now = self.users, self.state.now
        if kind == ARRIVES:
            self._paused -= 1
            self._take_turn(index)
            self._coming.insert(0, self._job(index))
        elif users and users.submit(index):
            logged, eligible = users.logged.submit[index], now
            if self.admission:
                self.admission.holds.move(index, now - logged)
            elif index in self._held:
                eligible = max(now, moved(self.jobs.submit[index], logged, now))
                self._held[index] = now
                self.state.log(reasons.HOLD, index, eligible)
            heappush(self._timers, (eligible, ARRIVES, index, 0))

    def _take_turn(self, index: int) -> None:
        """A job is submitted now, behind all that have arrived."""
        self._turn = max(self._turn, self.arrived - 1) + NEXT_TURN
        self._moved[index] = self.state.now, self._turn

    def _job(self, index: int) -> Job:
        job = self.jobs.submitted(index)
        if index in self._moved:
            job.submit, job.turn = self._moved[index]
        return job

    def _fire(self, kind: int, subject: int) -> None:
        state = self.state
        allocator = state.allocator
        if kind == ENDS:
            self._end_part(subject)
        elif kind == RETURNS:
            self._paused -= 1
            self._requeue(subject, reasons.RETURN)
        elif kind == RESUBMITS:
            self._paused -= 1
            self._take_turn(subject)
            self._requeue(subject, reasons.RESUBMIT)
        elif kind == ADMITS and self.admission:
            self.admission.try_again(subject)
        elif kind == BEGINS:
            self._begin_event(self.calendar.events[subject])
        elif kind == EXPIRES:
            state.extend(subject, self._starts[subject])
        elif kind == RESTORES:
            state.restore(subject)
        elif kind == MAINTAINS:
            outage = allocator.maintenance.pop(0)
            self._begin(outage._replace(nodes=allocator.nodes_to_maintain(outage)), planned=True)
        elif kind == FAILS and self._failure:
            self._check_not_stuck()
            if not self._failure.nodes & allocator.down:  # a node that is off does not fail
                if self.admission:
                    self._begin_event(Event(*self._failure, "down"))
                else:
                    self._begin(self._failure, planned=False)
            self._draw_failure(subject + 1)

    def _draw_failure(self, number: int) -> None:
        if failures := self.calendar.failures:
            self._failure = failures.after(self.state.now, number)
            heappush(self._timers, (self._failure.start, FAILS, number, 0))

    def _begin(self, outage: Outage, planned: bool) -> None:
        state = self.state
        for index in list(state.running):
            if hit := state.allocator.nodes_of(index) & outage.nodes:
                self._interrupt(index, lowest(hit))
        heappush(self._timers, (outage.end, RESTORES, state.take_down(outage, planned), 0))

    def _interrupt(self, index: int, node: int) -> None:
        """A requeued job starts again from nothing, as it was submitted."""
        failures = self.calendar.failures
        self._failed[index] += 1
        lost = failures and self._failed[index] > failures.requeues
        self._stop(index, reasons.LOST if lost else reasons.REQUEUE, node)
        if lost:
            self._left(index)
        else:
            self._requeue(index)

    def _begin_event(self, event: Event) -> None:
        state, failures = self.state, self.calendar.failures
        for index in list(state.running) if event.kind == "down" else ():
            if state.allocator.nodes_of(index) & event.nodes:
                self._failed[index] += 1
                spent = failures and self._failed[index] > failures.requeues
                requeue = state.allocator.may_requeue(index) and not spent
                self._stop(index, reasons.STRUCK if requeue else reasons.STRUCK_FOR_GOOD)
                self._after_stop(index, requeue)
        heappush(self._timers, (event.end, RESTORES, state.begin(event, event.reservation < 0), 0))

    def _after_starts(self, admission: Admission) -> None:
        state = self.state
        for job, _, _ in state.started:
            admission.holds.started(job.index, state.now)
        while state.preempted:
            job, requeue = state.preempted.pop()
            self._stops[job.index] = self._stops.get(job.index, 0) + 1
            if self.order:
                self.order.stopped(job, state.now)
            self._after_stop(job.index, requeue)
        admission.set_timers()

    def _after_stop(self, index: int, requeue: bool) -> None:
        if requeue:
            self._paused += 1
            heappush(
                self._timers, (self.state.now + self.calendar.requeue_delay, RETURNS, index, 0)
            )
        else:
            self._left(index)

    def _left(self, index: int) -> None:
        """For good, and not as it did in the log."""
        if watcher := self.admission or self.users:
            watcher.left(index, False)

    def _part(self, index: int) -> Part | None:
        """The earlier part that a job is in, unless it has come to its last."""
        parts, done = self._runtimes.earlier.get(index, ()), self._parts_done[index]
        return parts[done] if done < len(parts) else None

    def _size_for_part(self, job: Job) -> None:
        if part := self._part(job.index):
            job.size, job.nodes = part.size, self.state.nodes_for(part.size)
            self.state.stretches[job.index] = 1.0  # so that its start records that size

    def _end_part(self, index: int) -> None:
        part = self._runtimes.earlier[index][self._parts_done[index]]
        self._stop(index, part.why)
        self._parts_done[index] += 1
        self._paused += 1
        kind = RESUBMITS if part.why == reasons.SPLIT else RETURNS
        heappush(self._timers, (self.state.now + part.pause, kind, index, 0))

    def _stop(self, index: int, why: int, node: int = 0) -> None:
        state = self.state
        self._stops[index] = self._stops.get(index, 0) + 1
        stopped = state.stop(index, why, max(0.0, state.now - self._starts[index]), node)
        state.stretches.pop(index, None)
        if self.order:
            self.order.stopped(stopped, state.now)

    def _requeue(self, index: int, said: int | None = None) -> None:
        state, job = self.state, self._job(index)
        self._size_for_part(job)
        if said is not None:
            state.log(said, index, job.nodes)
        if state.rejects(job):
            self._left(index)
            return
        if self.admission:
            state.since[index] = state.now
        if self.estimator:
            self.estimator.restore(job)
        state.requeue(job)
        if not self.order and not self.admission:
            insort(state.queue, state.queue.pop(), key=lambda job: job.turn)

    def _check_not_stuck(self) -> None:
        state = self.state
        idle = bool(state.queue) and not state.running and self.arrived == len(self.jobs)
        idle = idle and not self._aside
        idle = idle and all(outage.end <= state.now for outage in self.calendar.maintenance)
        self._idle_failures = self._idle_failures + 1 if idle else 0
        if self._idle_failures > MOST_IDLE_FAILURES:
            raise InputError(
                f"The run would never end. A job of {plural(state.queue[0].nodes, 'node')} has "
                f"waited through {MOST_IDLE_FAILURES:,} failures on an idle machine, because some "
                "of the nodes that it needs are always down. Make failures rarer or repairs "
                "quicker.",
                "mtbf",
            )

    def _note_fragmentation(self) -> None:
        state = self.state
        allocator, noted, lost = state.allocator, state.journal.fragmented, 0
        if state.queue and (head := state.queue[0]).nodes <= allocator.idle:
            if head.io:  # waiting for I/O nodes is not fragmentation
                head = replace(head, io=None)
            if not allocator.fit(head, allocator.free, state.now, allocator.running):
                lost = allocator.idle
        if lost != (noted[-1][1] if noted else 0):
            noted.append((state.now, lost))
