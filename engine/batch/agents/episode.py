"""One run, paused whenever the agent has to choose, and what each choice earns."""

from collections.abc import Callable
from typing import SupportsIndex

from ..kernel.journal import STEP
from ..model import reasons
from ..model.job import Job
from ..plugin_view import Cluster
from ..preparation import Workload
from ..results.metrics import SLOWDOWN_FLOOR
from ..scenario import BatchScenario
from ..simulation import Simulation
from .decisions import Decisions

# Of a job, its wait and its runtime. It is paid as the job ends, so it tells no runtime early.
Reward = Callable[[Job, float, float], float]


def _slowdown(job: Job, wait: float, runtime: float) -> float:
    return -max(1.0, (wait + runtime) / max(runtime, SLOWDOWN_FLOOR))


def _wait(job: Job, wait: float, runtime: float) -> float:
    return -wait / 3600


def _node_wait(job: Job, wait: float, runtime: float) -> float:
    return -job.nodes * wait / 3600


REWARDS: dict[str, Reward] = {"slowdown": _slowdown, "wait": _wait, "node-wait": _node_wait}
_ENDS = {why for why, name in reasons.OUTCOMES.items() if name in ("finished", "killed", "lost")}


class Episode:
    """A deep copy is a fork: it shares the workload, and carries on as this one would."""

    def __init__(
        self, scenario: BatchScenario, workload: Workload, slots: int, backfill: bool
    ) -> None:
        self.engine = Simulation(scenario, workload).hand_over()
        self.decisions = Decisions(Cluster(self.engine.state), slots, backfill, scenario)
        self._workload = workload
        self._starts: dict[int, tuple[Job, float]] = {}  # the first of each job
        self._paid = 0  # for so many bytes of the journal
        self.over = not self._next_choice()

    def step(self, action: SupportsIndex) -> None:
        self.over = not (self.decisions.take(action) or self._next_choice())

    def _next_choice(self) -> bool:
        while True:
            for job, start, _ in self.engine.state.started:
                self._starts.setdefault(job.index, (job, start))
            if not self.engine.advance(to_decision=True):
                return False
            if self.decisions.begin():
                return True

    def earned(self, reward: Reward) -> float:
        """By the jobs that have ended since this was last asked. A warm-up's do not count."""
        events, workload, total = self.engine.state.journal.events, self._workload, 0.0
        for time, why, index, _, ran, _ in STEP.iter_unpack(events[self._paid :]):
            if why not in reasons.OUTCOMES:
                continue
            job, start = self._starts.pop(index)
            start, since = min(start, time), workload.counted_from  # it may fail before it computes
            if why not in _ENDS:
                self._starts[index] = job, start
            elif not since or workload.jobs["submit"].iat[index] >= since:
                total += reward(job, start - job.submit, ran)
        self._paid = len(events)
        return total
