"""Execute a plan in SimPy with task times that differ from the planned ones."""

from collections.abc import Generator

import numpy as np
import simpy

from ..core.arrays import Floats
from ..core.progress import Progress
from ..core.randomness import noise_factors
from .problem import Plan, Problem


def default_trials(problem: Problem) -> int:
    """About the same amount of work, whatever the size."""
    return min(200, max(10, 200_000 // (len(problem.dag) + len(problem.dag.data))))


def noisy_makespans(
    problem: Problem, plan: Plan, noise: float, trials: int, seed: int, progress: Progress
) -> Floats:
    """Each time is scaled by a lognormal factor with mean 1 and standard deviation `noise`.

    The factors depend on the seed alone, so different plans meet the same luck.
    """
    rng = np.random.default_rng([seed, 1])
    execution, planned = Execution(problem, plan), plan.end - plan.start
    makespans = np.empty(trials)
    for trial in range(trials):
        progress.report(trial / trials, f"Execution {trial + 1:,} of {trials:,}")
        makespans[trial] = execution.run(planned * noise_factors(rng, noise, len(planned)))
    return makespans


class Execution:
    """Each processor keeps to its planned order, and starts a task once its data is there."""

    def __init__(self, problem: Problem, plan: Plan) -> None:
        where, links = plan.processor.tolist(), problem.platform.bandwidth.tolist()
        self._queues: list[list[int]] = [[] for _ in links]
        for task in plan.running_order():
            self._queues[where[task]].append(task)
        self._inputs = [
            [
                (parent, data / links[where[parent]][here])
                for parent, data in parents
                if where[parent] != here
            ]
            for here, parents in zip(where, problem.dag.parents, strict=True)
        ]

    def run(self, durations: Floats) -> float:
        """The makespan when the tasks take these times."""
        env, takes = simpy.Environment(), durations.tolist()
        finished = [env.event() for _ in takes]  # the value of each is its time

        def processor(queue: list[int]) -> Generator[simpy.Event, float, None]:
            for task in queue:
                ready = 0.0
                for parent, transfer in self._inputs[task]:
                    ready = max(ready, (yield finished[parent]) + transfer)
                yield env.timeout(max(0.0, ready - env.now) + takes[task])
                finished[task].succeed(env.now)

        for queue in self._queues:
            env.process(processor(queue))
        env.run()
        return float(env.now)
