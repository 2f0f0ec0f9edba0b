"""A scenario on the engine: its options become rules, and each branch changes them in mid-run."""

import inspect
import itertools
import math
import time
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

from ..core.progress import Progress
from ..core.registry import Registry
from .allocators.base import Allocator
from .allocators.power import Power, PoweredCounts
from .allocators.shared.allocator import SharedNodes
from .allocators.shared.powered import PoweredNodes
from .allocators.shared.tables import Layout
from .allocators.shared.usage import Usage
from .branches import phase_at
from .kernel.engine import Engine
from .kernel.slowed import SlowedEngine
from .model import reasons
from .model.calendar import KNOWN_AHEAD
from .model.job import Job
from .model.workload import Hindsight
from .on_site.setup import Setup
from .pace import Pace
from .plugin_view import PluggedIn, Policy
from .predictors import PREDICTORS
from .predictors.base import Requested
from .predictors.estimator import Estimator
from .preparation import Workload, build_allocator
from .scenario import BatchScenario
from .scheduling import POLICIES, SITE_DEPTHS
from .scheduling.orders import ORDERS, Fifo, Order
from .scheduling.promotion import Promotion
from .scheduling.ranking import BY_ARRIVAL, Ranking
from .scheduling.slurm.holds import Holds
from .scheduling.slurm.scheduler import Slurm

PREDICTION_OPTIONS = {"predictor", "categories", "margin"}

COMPILING = "Simulating. The first large run on a site takes about 20 s more, to compile."


class Simulation:
    def __init__(self, scenario: BatchScenario, workload: Workload) -> None:
        self.scenario, self.workload = scenario, workload
        (_, self.settings), *self._branches = scenario.phases()
        nodes = len(workload.site.nodes.each_node) if workload.site else workload.nodes
        self.power = Power(workload.power, nodes) if workload.power else None
        allocator: Allocator
        if workload.site:
            allocator = self._site_allocator(workload.site, 0.0, None)
        elif self.power:
            allocator = PoweredCounts(nodes, self.power)
        else:
            allocator = build_allocator(self.settings, workload.nodes, bool(workload.calendar))
        inputs = workload.known, workload.runtimes, workload.calendar, allocator
        self.engine: Engine
        if scenario.communicates:
            traffic = scenario.traffic_on(nodes)
            self.engine = SlowedEngine(*inputs, traffic, kills=scenario.overrun == "kill")
        else:
            self.engine = Engine(*inputs)
        if workload.site:
            self.engine.admit_by(Holds(workload.site.conditions))
        self.hindsight = Hindsight(workload.runtimes)
        self.estimator = Estimator(workload.known)
        self._order: Order = ORDERS.build(self.settings.order, self.settings)
        self._promotion: Promotion | None = None
        self._set_policy()
        self._set_predictor()
        self._set_ranking()

    def fork(self) -> Self:
        return deepcopy(self)

    def hand_over(self) -> Engine:
        """For a caller that makes each pass itself. It finds the queue as a plug-in would."""
        self.engine.scheduler = None
        if self.engine.order or self.workload.site:  # or else the engine keeps it in order
            self._set_ranking()
        return self.engine

    def run(self, progress: Progress | None = None) -> None:
        """To the end, through every branch."""
        pace, cold = Pace(progress := progress or Progress(), time.monotonic), self._cold_kernels()
        if cold:
            progress.report(0.0, COMPILING)
        while True:
            until = self._branches[0][0] if self._branches else math.inf
            while self.engine.advance(until, pace.rounds):
                if cold and cold != (cold := self._cold_kernels()):
                    pace.restart(self.engine)
                pace.report(self.engine, self.settings, COMPILING * bool(cold))
            if not self._branches or self.engine.finished:
                return
            self.branch(*self._branches.pop(0))

    def _cold_kernels(self) -> int:
        allocator, scheduler = self.engine.state.allocator, self.engine.scheduler
        plans = isinstance(scheduler, Slurm) and scheduler.backfills
        return allocator.kernels.cold(plans) if isinstance(allocator, SharedNodes) else 0

    def branch(self, at: float, settings: BatchScenario) -> None:
        """Switch to other settings. All that is due before that time must have happened."""
        state, before, self.settings = self.engine.state, self.settings, settings
        # A plug-in with other parameters is built afresh, as another plug-in would be.
        choosers = {name: each.chooser for name, each in settings.plugged().items()}
        changed = {choosers.get(name, name) for name in settings.differences(before)}
        state.now = at
        if self.workload.site and isinstance(old := state.allocator, SharedNodes):
            state.allocator = self._site_allocator(self.workload.site, at, old.usage)
            state.allocator.take_over(old)
        # With more freedom of placement every reservation is still legal, and planning afresh
        # would be a change of its own.
        freer = settings.fso >= before.fso and settings.scatters == before.scatters
        replans = not (changed <= {"placement", "fso"} and freer)
        if replans:
            for job in state.queue:
                state.withdraw(job)
        elif isinstance(self.engine.scheduler, PluggedIn):
            self.engine.scheduler.policy.scenario = settings
        step = state.journal.steps
        state.log(reasons.BRANCH)

        if not state.allocator.counted:
            allocator = build_allocator(settings, self.workload.nodes)
            allocator.take_over(state.allocator)
            state.allocator = allocator
        if state.allocator.picky:
            for job in list(filter(state.allocator.refusal, state.queue)):
                self.engine.reject(job)
        if replans:
            self._set_policy()
        state.allocator.alter()
        if changed & PREDICTION_OPTIONS:
            self._set_predictor()
            self._teach_predictor()
        if "order" in changed:
            self._order = ORDERS.build(settings.order, settings)
            self._teach_order()
        self._set_ranking()
        if self.engine.order:
            state.journal.note_queue(step, state.queue.copy(), len(state.queue))
        self.engine.wake_at(at)

    def _site_allocator(self, setup: Setup, at: float, usage: Usage | None) -> SharedNodes:
        site = phase_at(setup.versions, at)
        if usage:
            usage.follow(site.priority, at)
        elif any(version.priority.weighted for _, version in setup.versions):
            usage = Usage(setup.usage, site.priority, setup.started)
        ahead = [event for event in self.workload.calendar.events if event.kind in KNOWN_AHEAD]
        parts = Layout(site, setup.requests), ahead, usage
        return PoweredNodes(*parts, self.power) if self.power else SharedNodes(*parts)

    def _build(self, registry: Registry[Any], name: str) -> Any:
        """A plug-in gets the whole scenario, and a built-in part only the options that it names."""
        part = registry[name]
        if not registry.is_built_in(name):
            return registry.build(name, self.settings, self.settings)
        offered = dict(self.settings) | {"hindsight": self.hindsight}
        return part(**{option: offered[option] for option in inspect.signature(part).parameters})

    def _set_policy(self) -> None:
        engine, name = self.engine, self.settings.policy
        if self.workload.site and name in SITE_DEPTHS:
            engine.scheduler = Slurm(engine.state, SITE_DEPTHS[name], self.settings.order == "fifo")
            return
        policy = self._build(POLICIES, name)
        if isinstance(policy, Policy):  # whose constructor may not have kept it
            vars(policy).setdefault("scenario", self.settings)
        engine.state.in_turn = reasons.START_LOGGED if self.settings.repeats else reasons.START
        engine.scheduler = PluggedIn(policy, engine.state) if isinstance(policy, Policy) else policy

    def _set_predictor(self) -> None:
        name = self.settings.predictor
        predicts = PREDICTORS[name] is not Requested
        self.estimator.predictor = self._build(PREDICTORS, name) if predicts else None
        if predicts:
            self.engine.estimator = self.estimator

    def _set_ranking(self) -> None:
        engine, state = self.engine, self.engine.state
        untidy = isinstance(engine.scheduler, PluggedIn | None)
        if (after := self.settings.promotion_wait) != (self._promotion and self._promotion.after):
            self._promotion, state.promoted = Promotion(after, state) if after else None, {}
        # A branch may have rejected some.
        state.promoted = {
            job: at for job, at in state.promoted.items() if not state.gone[job.index]
        }
        # Once the queue has been recorded, the record must be kept up.
        if untidy or engine.order or after or type(self._order) is not Fifo:
            engine.order = ranking = Ranking(self._order, state, untidy, self._promotion)
            ranking.sort()
        elif not self.workload.site:
            state.rank = BY_ARRIVAL

    def _teach_predictor(self) -> None:
        """A predictor that takes over learns the past, and predicts the waiting jobs afresh."""
        state, workload = self.engine.state, self.workload
        for _, why, index in state.journal.past():
            if why in (reasons.FINISH, reasons.TIMEOUT):
                job = workload.known.submitted(index)
                self.estimator.learn(job, self.engine.observed(index))
        for job in state.queue:
            self.estimator.predict_afresh(job, state.now)

    def _teach_order(self) -> None:
        """So does an order, from the jobs as they are now."""
        state, running, segments = self.engine.state, dict[int, Job](), itertools.count()
        calls: list[tuple[Callable[[Job, float], None], Job, float]] = []
        for when, why, index in state.journal.past():
            if why in reasons.TAKES:
                running[index] = job = self.workload.known.submitted(index)
                job.size, stretch = state.journal.resized.get(next(segments), (job.size, 1.0))
                job.nodes = state.nodes_for(job.size)
                job.estimate = self.estimator.predictions.item(index) * stretch
                job.limit, job.requested = job.limit * stretch, job.requested * stretch
                calls.append((self._order.started, job, when))
            elif why == reasons.EXPIRE:
                running[index].estimate = running[index].limit
            elif why in reasons.OUTCOMES:
                calls.append((self._order.finished, running.pop(index), when))
        for call, job, when in calls:
            call(job, when)
