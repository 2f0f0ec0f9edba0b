"""The Gymnasium environment

On KTH, an agent that costs nothing plays the head of the queue. Resets count.
"""

import sys
from importlib.util import find_spec
from itertools import count

from yardstick import at_most, bare_loop, best_times, skip, trace_path

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.traces.load import load_trace


def measure(what: str, episodes: int, **settings: object) -> bool:
    from schedscope.gym import SchedulingEnv

    kth = trace_path("KTH-SP2")
    jobs = load_trace(BatchScenario(source=kth)).jobs
    env, seeds, steps = SchedulingEnv(kth, overrun="kill", **settings), count(), []

    def play() -> None:
        steps.append(0)
        for _ in range(episodes):
            env.reset(seed=next(seeds))
            over = False
            while not over:
                over = env.step(0)[2]
                steps[-1] += 1

    bare, seconds = best_times(bare_loop(jobs), play, rounds=3)
    step = seconds / min(steps)
    return at_most(what, step / (bare / len(jobs)), 20, "x the bare loop's job")


def main() -> bool:
    if not find_spec("gymnasium"):
        skip("The environment", "Gymnasium is not installed")
        return True
    met = [
        measure("A step", 1),
        measure("With backfilling", 1, backfill=True),
        measure("On windows of 1,024 jobs", 10, window=1024),
        measure("With both", 10, window=1024, backfill=True),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
