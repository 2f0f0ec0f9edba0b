"""The clock of a batch run.

One SimPy process sleeps from instant to instant. At each it applies the ends, then the expired
predictions, then the submissions, and runs one scheduling pass. A job of no length ends at the
instant it starts, which makes that instant come round again.
"""

import math
from bisect import bisect_left, insort
from collections.abc import Generator
from copy import copy
from heapq import heappop
from operator import attrgetter

import pandas as pd
import simpy

from ..core.errors import InputError
from ..core.memory import collector_paused
from ..core.progress import Progress
from . import reasons
from .cluster import AIMED, ENDS, EXPIRES, Cluster
from .job import Job
from .machine import GridMachine
from .orders import ORDERS, Fifo, Order
from .policies import POLICIES
from .predictors import PREDICTORS
from .predictors.base import Oracle, Predictor, Requested
from .preparation import Workload, build_machine
from .scenario import BatchScenario

_PREDICTION_OPTIONS = {"predictor", "categories", "margin"}


def _jobs_of(table: pd.DataFrame, limits: list[float], cabinet: int) -> list[Job]:
    submit, size, requested, user, name = (
        table[column].tolist() for column in ("submit", "size", "requested", "user", "name")
    )
    nodes = (-(-table["size"] // cabinet)).tolist()
    columns = (submit, size, nodes, requested, limits, limits, user, name)
    with collector_paused():
        return list(map(Job, range(len(table)), *columns))


class Simulation:
    def __init__(self, scenario: BatchScenario, workload: Workload, progress: Progress) -> None:
        self.progress = progress
        self.nodes = workload.nodes
        table = workload.jobs
        self.runtimes: list[float] = table["runtime"].tolist()  # at the sizes submitted
        limits = table["limit"].tolist()
        self.jobs = _jobs_of(table, limits, scenario.cabinet)
        for index, need in workload.needs.items():
            self.jobs[index].io = need
        self.predictions = list(limits)  # as first made, at the sizes submitted
        self.fragmented: list[tuple[float, int]] = []  # (time, nodes idle for want of a box)
        self._as_submitted: dict[int, Job] = {}
        self._table = table

        (_, self.settings), *self.branches = scenario.phases()
        self.cluster = Cluster(
            build_machine(self.settings, self.nodes), list(self.runtimes), scenario.cabinet
        )
        self.policy = POLICIES[self.settings.policy](self.settings)
        self.order = self._new_order()
        self.predictor = self._new_predictor()

    def run(self) -> None:
        env = simpy.Environment()
        env.run(env.process(self._clock(env)))

    def discard_records(self) -> None:
        """Free the Python objects of a finished run, once they have been copied into arrays."""
        cluster = self.cluster
        self.jobs, self.runtimes, self.predictions = [], [], []
        cluster.log, cluster.runtimes, cluster.began, cluster.promises = [], [], [], []
        cluster.lapsed = {}

    def _clock(self, env: simpy.Environment) -> Generator[simpy.Event, None, None]:
        cluster, jobs = self.cluster, self.jobs
        timers, queue, arrivals = cluster.timers, cluster.queue, cluster.arrivals
        running, plans, record = cluster.running, cluster.plans, cluster.log.extend
        submits = [job.submit for job in jobs] + [math.inf]
        on_grid = isinstance(cluster.machine, GridMachine)
        branch_at = self.branches[0][0] if self.branches else math.inf
        arrived = finished = report_at = 0
        report_every = 1 if on_grid else 32
        now = 0.0

        while True:
            then = submits[arrived]
            if timers and timers[0][0] < then:
                then = timers[0][0]
            if then >= branch_at:
                if then == math.inf and (branch_at == math.inf or not queue):
                    return
                then = branch_at
            yield simpy.Timeout(env, then - now)
            # The instant is taken from the events, since sums of timeouts would drift.
            cluster.now = now = then
            due = now == branch_at
            if due:
                branch_at = self._branch()

            while timers and timers[0][0] == now:
                _, timer, index = heappop(timers)
                if timer == ENDS:
                    job, plan = jobs[index], plans.pop(index)
                    del running[bisect_left(running, plan)]
                    cluster.free += plan[2]
                    cluster.idle += job.nodes
                    cluster.freed = True
                    record((now, reasons.FINISH, index, job.nodes, cluster.runtimes[index], 0))
                    if self.predictor:
                        self.predictor.learn(self._submitted(job), self.runtimes[index])
                    if self.order:
                        self.order.finished(job, now)
                    finished += 1
                elif timer == AIMED:
                    record((now, reasons.AIMED, index, 0, 0, 0))
                    continue
                elif timer == EXPIRES:
                    self._expire(jobs[index])
                due = True

            while submits[arrived] == now:
                job = jobs[arrived]
                if self.predictor:
                    self._predict(self.predictor, job)
                record((now, reasons.SUBMIT, arrived, job.nodes, job.estimate, 0))
                arrived += 1
                if (on_grid or job.nodes > self.nodes) and self._rejects(job):
                    continue
                queue.append(job)
                arrivals.append(job)
                due = True

            if due and queue:
                if self.order:
                    self._ordered_pass(self.order)
                else:
                    self.policy.schedule(cluster)
                arrivals.clear()
            cluster.freed = cluster.expired = False
            if on_grid and due:
                self._note_fragmentation()
            if finished >= report_at:
                report_at = finished + report_every
                self.progress.report(finished / len(jobs), "Simulating")

    def _ordered_pass(self, order: Order) -> None:
        cluster, now = self.cluster, self.cluster.now
        if cluster.rank is None:
            cluster.queue.sort(key=lambda job: (order.key(job, now), job.index))
        elif cluster.arrivals:
            del cluster.queue[-len(cluster.arrivals) :]
            for job in cluster.arrivals:
                insort(cluster.queue, job, key=cluster.rank)
        taken: list[Job] = []
        cluster.taken = taken
        self.policy.schedule(cluster)
        for job in taken:
            order.started(job, now)
        cluster.taken = None

    def _rejects(self, job: Job) -> bool:
        cluster = self.cluster
        if cluster.machine.can_ever_hold(job.nodes):
            if refusal := job.io and cluster.machine.refusal(job):
                cluster.log.extend((cluster.now, refusal[0], job.index, *refusal[1:], 0))
            return bool(refusal)
        why = reasons.TOO_LARGE if job.nodes > self.nodes else reasons.NO_SHAPE
        cluster.log.extend((cluster.now, why, job.index, job.nodes, self.nodes, 0))
        return True

    def _predict(self, predictor: Predictor, job: Job) -> None:
        self._as_submitted[job.index] = seen = copy(job)
        if isinstance(predictor, Oracle):
            job.estimate = self.runtimes[job.index]
        else:
            # A filled-in or raised request is the runtime, which a learner must not see.
            seen.limit = seen.estimate = job.requested
            guess = predictor.predict(seen)
            if guess is None:
                job.estimate = job.limit if math.isnan(job.requested) else job.requested
            elif not 0 <= guess < math.inf:
                raise InputError(
                    f"The predictor returned {guess}. It must return seconds, or None.", "predictor"
                )
            else:
                guess = max(float(guess), 1.0)
                job.estimate = job.requested if guess > job.requested else guess
        self.predictions[job.index] = job.estimate

    def _submitted(self, job: Job) -> Job:
        """The job as a learner saw it, before any moulding."""
        seen = self._as_submitted.pop(job.index, None)
        if seen is None:
            size = int(self._table["size"].iat[job.index])
            requested = float(self._table["requested"].iat[job.index])
            seen = copy(job)
            seen.size, seen.nodes = size, self.cluster.nodes_for(size)
            seen.requested = seen.limit = seen.estimate = requested
        return seen

    def _expire(self, job: Job) -> None:
        cluster, index = self.cluster, job.index
        cluster.log.extend((cluster.now, reasons.EXPIRE, index, job.estimate, job.limit, 0))
        job.estimate = job.limit
        cluster.running.remove(cluster.plans[index])
        planned_end = cluster.began[index] + job.limit
        cluster.plans[index] = (planned_end, index, cluster.plans[index][2])
        insort(cluster.running, cluster.plans[index])
        cluster.expired = True

    def _note_fragmentation(self) -> None:
        cluster = self.cluster
        head = cluster.queue[0] if cluster.queue else None
        if head and head.io:  # waiting for I/O nodes is not fragmentation
            head = Job.of_size(head.nodes)
        lost = cluster.idle if head and head.nodes <= cluster.idle and not cluster.fit(head) else 0
        if lost != (self.fragmented[-1][1] if self.fragmented else 0):
            self.fragmented.append((cluster.now, lost))

    def _new_order(self) -> Order | None:
        """None stands for order of arrival, which needs no sorting."""
        kind, cluster = ORDERS[self.settings.order], self.cluster
        if kind is Fifo:
            cluster.rank = attrgetter("index")
            return None
        order = kind()
        cluster.rank = None if order.ages else lambda job: (order.key(job, cluster.now), job.index)
        return order

    def _new_predictor(self) -> Predictor | None:
        """None stands for the requests, which the jobs already carry."""
        kind = PREDICTORS[self.settings.predictor]
        return None if kind is Requested else kind(self.settings)

    def _branch(self) -> float:
        """Switch to the next settings, and return the time of the branch after this one."""
        cluster, now = self.cluster, self.cluster.now
        before, (_, self.settings) = self.settings, self.branches.pop(0)
        changed = self.settings.differences(before).keys()
        freer = self.settings.fso >= before.fso and self.settings.scatters == before.scatters
        if changed <= {"placement", "fso"} and freer:
            # Every reservation is still legal, and planning afresh would be a change of its own.
            self.policy.scenario = self.settings
            cluster.freed = True
        else:
            self.policy = POLICIES[self.settings.policy](self.settings)
            for job in cluster.queue:
                cluster.withdraw(job)
        cluster.log.extend((now, reasons.BRANCH, -1, 0, 0, 0))
        cluster.machine = build_machine(self.settings, self.nodes)
        cluster.queue[:] = [job for job in cluster.queue if not self._rejects(job)]

        if changed & _PREDICTION_OPTIONS:
            self.predictor = self._new_predictor()
            self._teach_predictor()
        if "order" in changed:
            self.order = self._new_order()
            self._teach_order()
        order = self.order or Fifo()
        cluster.queue.sort(key=lambda job: (order.key(job, now), job.index))
        return self.branches[0][0] if self.branches else math.inf

    def _teach_predictor(self) -> None:
        """A predictor that takes over learns the past, and predicts the waiting jobs afresh."""
        predictor = self.predictor
        self._as_submitted.clear()
        for _, why, index in self.cluster.past():
            if predictor and why == reasons.FINISH:
                predictor.learn(self._submitted(self.jobs[index]), self.runtimes[index])
        for job in self.cluster.queue:
            self.predictions[job.index] = job.estimate = job.limit
            if predictor:
                self._predict(predictor, job)

    def _teach_order(self) -> None:
        for time, why, index in self.cluster.past():
            if self.order and why in reasons.TAKES:
                self.order.started(self.jobs[index], time)
            elif self.order and why == reasons.FINISH:
                self.order.finished(self.jobs[index], time)
