"""The clock of a run whose jobs communicate, so that their ends move as others come and go.

The scheduler is told nothing of this. It learns that a job is late when its planned end passes.
"""

import math
from heapq import heappush

from ..allocators.base import Allocator
from ..model import reasons
from ..model.calendar import Calendar
from ..model.job import Job
from ..model.workload import Jobs, Runtimes
from ..topology.traffic import Traffic
from .contention import Attempt, Contention
from .engine import Engine
from .timers import AIMED, ENDS, EXPIRES

RAISE = 1.5  # what a limit is multiplied by, each time that a slowed job reaches it


class SlowedEngine(Engine):
    retimes = True

    def __init__(
        self,
        jobs: Jobs,
        runtimes: Runtimes,
        calendar: Calendar,
        allocator: Allocator,
        traffic: Traffic,
        kills: bool,
    ) -> None:
        super().__init__(jobs, runtimes, calendar, allocator)
        self.contention, self._kills = Contention(traffic), kills
        self.patterns = traffic.model.patterns(len(jobs))
        self.delays: dict[int, float] = {}  # by attempt number: the time that it lost
        self.unfinished: dict[int, float] = {}  # and the work that it had left, if it was killed
        self._attempts: dict[int, Attempt] = {}  # by job
        self._observed: dict[int, float] = {}  # by job

    def observed(self, index: int) -> float:
        return self._observed[index]

    def _retime(self) -> None:
        state = self.state
        first = len(state.journal.allocations) - len(state.started)
        for number, (job, start, planned_end) in enumerate(state.started, first):
            index, part = job.index, self._part(job.index)
            work = part.runtime if part else self._runtimes.seconds[index]
            work *= state.stretches.get(index, 1.0)
            self._starts[index] = start
            self._attempts[index] = Attempt(index, number, start, work, start + work, start)
            self._set_timer(start + work, ENDS, index)
            self._set_timer(planned_end, EXPIRES, index)
            if (deadline := self._deadline(job, start)) < start + job.limit:
                self._set_timer(deadline, EXPIRES, index)  # an earlier attempt raised its limit
            if start > state.now:
                self._set_timer(start, AIMED, index)
            else:
                self._talk(index)
        state.started.clear()
        for attempt in self.contention.settle(state.now):
            self._set_timer(attempt.end, ENDS, attempt.job)

    def _set_timer(self, time: float, kind: int, index: int) -> None:
        heappush(self._timers, (time, kind, index, self._stops.get(index, 0)))

    def _deadline(self, job: Job, start: float) -> float:
        """As without communication, only a request kills, and not an attempt that the log ends."""
        kills = self._kills and not math.isnan(job.requested) and not self._part(job.index)
        return start + job.requested if kills else math.inf

    def _talk(self, index: int) -> None:
        attempt, traffic = self._attempts[index], self.contention.traffic
        if attempt.work and (nodes := self.state.running[index].nodes) > 1:
            place = self.state.journal.allocations[attempt.number]
            pattern = self.patterns[index]
            self.contention.join(
                attempt, traffic.load(pattern, place), traffic.ideal(pattern, nodes)
            )

    def _fire_retimed(self, kind: int, index: int) -> bool:
        state = self.state
        if kind == AIMED:
            state.log(state.ready, index)
            self._talk(index)
            return False
        if kind == EXPIRES:
            self._expire(index)
        elif self._attempts[index].end != state.now:
            return False  # it has moved since this timer was set
        elif self._part(index):
            self._end_part(index)
        else:
            self._end(index, index in self._runtimes.cut_short)
        return True

    def _expire(self, index: int) -> None:
        """A job has outlived its prediction, or has been slowed past its limit."""
        state, attempt = self.state, self._attempts[index]
        job, start, now = state.running[index], attempt.start, state.now
        deadline = self._deadline(job, start)
        if job.estimate < job.limit and now < min(deadline, start + job.limit):
            state.extend(index, start)
            self._set_timer(start + job.limit, EXPIRES, index)
            return
        nodes = state.allocator.nodes_of(index)
        closing = (each.start for each in state.allocator.maintenance if each.nodes & nodes)
        until = min(start + RAISE * (now - start), next(closing, math.inf))
        if min(deadline, until) <= now:
            done = now - start - attempt.delay_at(now)
            self.unfinished[attempt.number] = attempt.work - done
            self._end(index, killed=True)
        else:
            state.raise_limit(index, start, until)
            self._set_timer(until, EXPIRES, index)

    def _end(self, index: int, killed: bool) -> None:
        state = self.state
        job, ran = state.running[index], state.now - self._starts[index]
        self._observed[index] = ran / state.stretches.get(index, 1.0)
        self._stop(index, reasons.TIMEOUT if killed else reasons.FINISH)
        if self.estimator:
            self.estimator.learn(job, self._observed[index])
        self._left(index)

    def _stop(self, index: int, why: int, node: int = 0) -> None:
        attempt = self._attempts.pop(index)
        self.delays[attempt.number] = attempt.delay_at(self.state.now)
        self.contention.leave(attempt)
        super()._stop(index, why, node)
