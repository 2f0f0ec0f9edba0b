"""The Gymnasium environment's steps. Usage: python benchmarks/environment.py [FOLDER OF LOGS]

An agent that costs nothing plays the head of the queue. The time covers resets, so on windows it
includes preparing each, for the first time. It leaves out reading the file.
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
    detail = f"{1 / step:,.0f} steps a second"
    return at_most(what, step / (bare / len(jobs)), 20, "x the bare loop's job", detail)


def main() -> bool:
    if not find_spec("gymnasium"):
        skip("The environment", "Gymnasium is not installed")
        return True
    met = [
        measure("A step on all of KTH", 1),
        measure("A step on all of KTH, with backfilling", 1, backfill=True),
        measure("A step on windows of 1,024 jobs", 10, window=1024),
        measure(
            "A step on windows of 1,024 jobs, with backfilling", 10, window=1024, backfill=True
        ),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
