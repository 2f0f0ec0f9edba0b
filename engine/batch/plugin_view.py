"""What a plug-in policy is, and what it sees of a run. Nothing here leads to a true runtime."""

from collections.abc import Iterator
from typing import Any

from .allocators.base import Allocator, Hold
from .allocators.shared.allocator import SharedNodes, not_one_number
from .kernel.state import State
from .model import reasons
from .model.calendar import Outage
from .model.job import Allocation, Job


class Cluster:
    """The machine and its queue at one instant: all that a policy sees and can do.

    `queue` holds the waiting jobs in the chosen order. `free - spot.claim` takes what `fit`
    offered, and `free + claim` returns what a running job holds.

    A policy that starts only what `fit` offers drains for maintenance by itself. One that also
    reserves must pass `at`, and try the ends of the windows as start times, or it fails the audit.
    If nodes power down, it must add `spot.delay` to a job's estimate.

    On a site, `idle` and `job.nodes` count CPUs, and `fit` keeps to the partitions and limits.
    `free`, `running`, `reserve`, `mould`, and `fit` with `room` or a later `at` raise an error.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self.cabinet = state.cabinet
        self.queue = state.queue  # the waiting jobs, in the chosen order
        self.arrivals = state.arrivals  # those that have joined it since the last pass
        # By these, a subclass of a built-in policy tells whether its plan is still up to date.
        self._passes = self._changes = 0

    @property
    def now(self) -> float:
        return self._state.now

    @property
    def machine(self) -> Allocator:
        return self._state.allocator

    @property
    def idle(self) -> int:
        """How many nodes are free."""
        return self._state.allocator.idle

    @property
    def free(self) -> int:
        """The free resources: a count on a flat machine, or else a bit for each node."""
        return self._whole_nodes().free

    @property
    def running(self) -> list[Hold]:
        """(planned end, job index, resources), soonest first. Nodes that are down have index -1."""
        return self._whole_nodes().running

    @property
    def maintenance(self) -> list[Outage]:
        """The windows still to begin, soonest first. Each has `start`, `end` and `nodes`."""
        return self._state.allocator.maintenance

    @property
    def freed(self) -> bool:
        """Whether nodes may have come free since the last pass."""
        return self.machine.altered or bool(self.machine.released)

    @property
    def expired(self) -> bool:
        """Whether a job has outlived its prediction since the last pass."""
        return self.machine.extended

    def fit(self, job: Job, room: int | None = None, at: float | None = None) -> Allocation | None:
        """Where the job could start, clear of maintenance: now, or in `room` at a later time."""
        allocator, now = self._state.allocator, self._state.now
        if room is not None or (at is not None and at > now):
            self._whole_nodes()
        if at is not None and at > now:
            return allocator.fit_later(job, at, allocator.free if room is None else room)
        if room is not None and allocator.common(room, allocator.free) != room:
            return allocator.fit(job, room, now, allocator.running)  # at some time not given
        return allocator.fit_now(job, now, room)

    def start(
        self, job: Job, spot: Allocation, why: int = reasons.OVERTAKE, shadow: float = 0.0
    ) -> None:
        """Give a waiting job its nodes. `why` and `shadow` explain it if it is not the first."""
        if isinstance(allocator := self._state.allocator, SharedNodes):
            why, shadow = reasons.CHOSEN, allocator.hosts(spot)
        self._changes += 1
        self._state.start(job, spot, why, shadow)

    def reserve(
        self, job: Job, time: float, spot: Allocation, why: int = reasons.RESERVE_BEHIND
    ) -> None:
        """Reserve nodes for a job from `time` on. The audit holds a policy to this."""
        # Nothing shows that a plug-in chose the first gap, so its step does not say so.
        why = reasons.RESERVE_CHOSEN if why == reasons.RESERVE_BEHIND else why
        self._whole_nodes()
        self._state.reserve(job, time, spot, why)

    def withdraw(self, job: Job) -> None:
        """Take back a job's reservation, if it has one."""
        self._state.withdraw(job)

    def wake_at(self, time: float) -> None:
        """Ask for a pass at a later time, even if nothing else happens then."""
        self._state.wake_at(time)

    def mould(self, job: Job, size: int, stretch: float) -> None:
        """Give a waiting job another size, and multiply its times by `stretch`."""
        self._whole_nodes()
        self._changes += 1
        self._state.resize(job, size, stretch, reasons.RESIZE)

    def nodes_for(self, size: int) -> int:
        return self._state.nodes_for(size)

    def past(self) -> Iterator[tuple[float, int, int]]:
        """The time, reason and job of each step so far."""
        return self._state.journal.past()

    def _whole_nodes(self) -> Allocator:
        if isinstance(self._state.allocator, SharedNodes):
            raise not_one_number()
        return self._state.allocator


class Policy:
    """Subclass this to schedule your own way. One instance serves one run."""

    def __init__(self, scenario: Any) -> None:
        self.scenario = scenario

    def schedule(self, cluster: Cluster) -> None:
        """One pass, after an instant's ends and submissions. The queue is never empty."""
        raise NotImplementedError


class PluggedIn:
    """A plug-in policy, as the engine's scheduler."""

    def __init__(self, policy: Policy, state: State) -> None:
        self.policy, self._cluster = policy, Cluster(state)

    def schedule(self, state: State) -> None:
        self._cluster._passes += 1
        self.policy.schedule(self._cluster)
