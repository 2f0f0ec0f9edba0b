"""FCFS, EASY and conservative backfilling as plug-ins, to subclass. They run the built-in pass."""

import math
from collections.abc import Iterable, Iterator

from ..core.errors import InputError
from .allocators.plan import Plan
from .kernel.state import State
from .model.job import Job
from .plugin_view import Cluster, Policy
from .scheduling.backfill import Backfill


class Easy(Policy):
    """Reserve for the head of the queue, and let jobs overtake if they will not delay it."""

    depth: float = 1  # how many waiting jobs get a reservation
    _replans = True  # at any depth over 1
    _pass: "_Hooked | None" = None

    def may_backfill(self, job: Job, cluster: Cluster) -> bool:
        """Whether a job that has no reservation may overtake, if that delays none."""
        return True

    def backfill_key(self, job: Job, cluster: Cluster) -> float:
        """Jobs are tried for a gap from the lowest key up, ties in the order of the queue."""
        return job.estimate if self.scenario.backfill_order == "shortest" else 0.0

    def schedule(self, cluster: Cluster) -> None:
        self._pass = self._pass or _Hooked(self, cluster)
        self._pass.resume()


class Fcfs(Easy):
    """Start jobs from the head of the queue while they fit. Nobody overtakes."""

    depth = 0

    def may_backfill(self, job: Job, cluster: Cluster) -> bool:
        return False


class Conservative(Easy):
    """Reserve for every job as it arrives. A job overtakes only if it delays nobody."""

    depth = math.inf


class _Hooked(Backfill):
    def __init__(self, policy: Easy, cluster: Cluster) -> None:
        depth = policy.depth
        if not isinstance(depth, int | float) or depth < 0 or depth % 1 > 0 or math.isnan(depth):
            raise InputError(
                f"A policy's depth cannot be {depth!r}. Give a whole number from 0, or math.inf.",
                "policy",
            )
        if policy.scenario.on_site:
            raise InputError(
                "A subclass of a built-in policy plans with whole nodes, and a site shares them. "
                "Clear the site, or subclass Policy.",
                "policy",
            )
        super().__init__(depth, policy.scenario.backfill_order)
        self.policy, self.cluster = policy, cluster
        self.sorts = type(policy).backfill_key is not Easy.backfill_key
        self.fickle = self.sorts or type(policy).may_backfill is not Easy.may_backfill
        self._expected = (1, 0)

    def resume(self) -> None:
        cluster, state = self.cluster, self.cluster._state
        if not state.queue:
            return
        if (cluster._passes, cluster._changes) != self._expected:
            self._catch_up(state)
        if self.plan and self.depth > 1 and (state.allocator.extended or state.allocator.altered):
            self.withdraw_overtaken(state, self.plan)  # before the plan forgets them
        self.schedule(state)
        if not self.depth and type(self.policy).may_backfill is not Fcfs.may_backfill:
            for job in self._allowed(state.queue[1:]):
                if found := state.allocator.fit_now(job, state.now):
                    state.start(job, found)
        self._expected = (cluster._passes + 1, cluster._changes)

    def _catch_up(self, state: State) -> None:
        """The subclass has left a pass out, or has started or resized jobs itself."""
        self.backlog, waiting = None, set(state.queue)
        if self.plan:
            for job, (time, _) in list(self.plan.booked.items()):
                if job not in waiting or time < state.now:
                    self.plan.cancel(job)
        state.allocator.alter()

    def candidates(self, state: State, plan: Plan) -> Iterable[Job]:
        if self.fickle and self.depth:
            return self._allowed(plan.hopefuls(state.queue))
        return super().candidates(state, plan)

    def move_up(self, state: State, plan: Plan) -> None:
        if not self.sorts or self.depth == 1:
            return super().move_up(state, plan)
        booked = self._by_key(job for job in state.queue if job in plan.booked)
        for job in plan.in_turn(booked, state):
            if self.start_or_reserve(state, plan, job):
                booked.remove(job)
        return None

    def _by_key(self, jobs: Iterable[Job]) -> list[Job]:
        return sorted(jobs, key=lambda job: self.policy.backfill_key(job, self.cluster))

    def _allowed(self, jobs: list[Job]) -> Iterator[Job]:
        """Each is asked about in its turn, when those before it have started."""
        for job in self._by_key(jobs):
            if job.nodes <= self.cluster.idle and self.policy.may_backfill(job, self.cluster):
                yield job
