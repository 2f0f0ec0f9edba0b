"""What an agent sees and may do. An episode and a registered agent both go through this.

An action is a place in the queue, or `slots` to wait for the next event. A job that fits starts.
With backfilling, one that does not gets the reservation, as the head does under EASY, and the agent
is next asked once it has started.
"""

from operator import attrgetter, index
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ..allocators.plan import Plan
from ..allocators.shadow import Shadow
from ..model import reasons
from ..model.job import Allocation, Job
from ..plugin_view import Cluster, Policy

Observation = dict[str, NDArray[Any]]

MOST_SLOTS = 4096


def shapes_for(slots: int) -> dict[str, tuple[int, ...]]:
    """Of the figures in an observation."""
    if not isinstance(slots, int | np.integer) or not 1 <= slots <= MOST_SLOTS:
        raise InputError(f"An agent cannot see {slots!r} jobs. Give slots from 1 to {MOST_SLOTS}.")
    return {"queue": (slots, 4), "running": (slots, 2), "machine": (3,)}


class Decisions:
    def __init__(self, cluster: Cluster, slots: int, backfill: bool, scenario: Any) -> None:
        if backfill and scenario.on_site:
            raise InputError(
                "An agent's backfilling plans with whole nodes, and a site shares them. Clear the "
                "site, or turn backfill off.",
                "policy",
            )
        self.cluster, self.slots, self.shapes = cluster, slots, shapes_for(slots)
        self.mask = np.zeros(slots + 1, np.int8)
        self._state = state = cluster._state
        self._plan = Shadow(state.allocator) if backfill else None
        self._shortest_first = scenario.backfill_order == "shortest"
        self._places: list[Allocation | None] = []
        # A planned end may come from a limit that is the runtime, so it is never shown.
        self._taken = {job: time for time, why, job in cluster.past() if why in reasons.TAKES}

    def begin(self) -> bool:
        """A pass. Returns whether the agent has to choose."""
        state, plan = self._state, self._plan
        if plan:
            changed = plan.update(state.allocator, state.now)
            if plan.booked and not self._reserve(plan, next(iter(plan.booked)), changed):
                return False
        return self._offer()

    def take(self, action: SupportsIndex) -> bool:
        """Returns whether it has to choose again. A masked action does what FCFS or EASY would."""
        slot = self.slot_of(action)
        if not self.mask[slot]:
            slot = 0 if self.mask[0] else self.slots
        if slot == self.slots:
            return False
        job = self._state.queue[slot]
        if place := self._places[slot]:
            self._start(job, place)
        elif self._plan and not self._reserve(self._plan, job, True):
            return False
        return self._offer()

    def slot_of(self, action: SupportsIndex) -> int:
        try:
            slot = index(action)
        except TypeError:
            slot = -1
        if not 0 <= slot <= self.slots:
            raise InputError(
                f"An agent cannot take the action {action!r}. Give a whole number from 0 to "
                f"{self.slots}.",
                "policy",
            )
        return slot

    def observe(self) -> Observation:
        state, now, taken = self._state, self._state.now, self._taken
        seen: Observation = {name: np.zeros(each, np.float32) for name, each in self.shapes.items()}
        # A missing request is NaN, for which `max` keeps the 0.
        waiting = [
            (now - job.submit, max(0.0, job.requested), job.nodes, place is not None)
            for job, place in zip(state.queue, self._places, strict=False)
        ]
        running = sorted(
            (max(0.0, taken[at] + job.requested - now), job.nodes)
            for at, job in state.running.items()
        )
        for name, rows in (("queue", waiting), ("running", running[: self.slots])):
            if rows:
                seen[name][: len(rows)] = rows
        seen["machine"][:] = state.allocator.idle, state.allocator.nodes, len(state.queue)
        seen["action_mask"] = self.mask.copy()
        return seen

    def _offer(self) -> bool:
        """Whether there is anything to do but wait."""
        state, allocator = self._state, self._state.allocator
        idle, now, fit = allocator.idle, state.now, allocator.fit_now
        self._places = places = [
            fit(job, now) if job.nodes <= idle else None for job in state.queue[: self.slots]
        ]
        if not (places if self._plan else any(places)):
            return False
        self.mask[:] = 0
        self.mask[: len(places)] = 1 if self._plan else [place is not None for place in places]
        # On an idle machine that the head fits, there may be no other event to wait for.
        self.mask[-1] = bool(state.running) or not places[0]
        return True

    def _start(self, job: Job, place: Allocation, why: int = reasons.OVERTAKE) -> None:
        self._taken[job.index] = self._state.now
        self.cluster.start(job, place, why)

    def _reserve(self, plan: Plan, job: Job, changed: bool) -> bool:
        """Start the job, or hold nodes for it and backfill. Returns whether it started."""
        state = self._state
        if changed:
            time, place = plan.book(job)
            if time is None:
                self._start(job, place)
                return True
            self.cluster.reserve(job, time, place)
        if not state.allocator.idle:
            return False
        # If nothing came free, no job that was refused can fit.
        lone = not changed and len(state.arrivals) < 2
        others = [job, *(state.arrivals if lone else state.queue)]
        if not lone:
            del others[others.index(job, 1)]
        others = plan.hopefuls(others)  # which takes the first for the reserved one
        for other in sorted(others, key=attrgetter("estimate")) if self._shortest_first else others:
            if other.nodes <= state.allocator.idle and (found := plan.squeeze_in(other)):
                self._start(other, found[0], reasons.FILLS_GAP)
        return False


class Agent(Policy):
    """Subclass this to schedule as in the environment, with the same `slots` and `backfill`."""

    slots: int = 32
    backfill: bool = False
    _decisions: Decisions | None = None

    def act(self, observation: Observation) -> SupportsIndex:
        """The action to take."""
        raise NotImplementedError

    def schedule(self, cluster: Cluster) -> None:
        if self._decisions is None:
            self._decisions = Decisions(cluster, self.slots, self.backfill, self.scenario)
        decisions = self._decisions
        asking = decisions.begin()
        while asking:
            asking = decisions.take(self.act(decisions.observe()))
