"""What the benchmarks share: the bare loop, the timer and the real logs."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
import simpy

TRACES = Path(__file__).resolve().parents[2] / "shared" / "traces"


def trace_path(name: str) -> str:
    """A log from the folder named on the command line, or else from beside the checkout."""
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else TRACES
    for path in sorted(folder.glob(f"{name}*")):
        return str(path)
    print(f"Skipped: {name} is not in {folder}. Name a folder that holds the archive's logs.")
    sys.exit(0)


def bare_loop(jobs: pd.DataFrame) -> Callable[[], None]:
    """A SimPy run that submits each job and waits out its runtime, scheduling nothing."""
    rows = list(zip(jobs["submit"].tolist(), jobs["runtime"].tolist(), strict=True))

    def job(env: simpy.Environment, runtime: float) -> Iterator[simpy.Event]:
        yield env.timeout(runtime)

    def submissions(env: simpy.Environment) -> Iterator[simpy.Event]:
        for submit, runtime in rows:
            yield env.timeout(max(0, submit - env.now))
            env.process(job(env, runtime))

    def run() -> None:
        env = simpy.Environment()
        env.process(submissions(env))
        env.run()

    return run


def best_times(*tasks: Callable[[], object], rounds: int = 7) -> list[float]:
    """The least processor time of each task. They take turns, so that noise hits all alike."""
    best = [float("inf")] * len(tasks)
    for _ in range(rounds):
        for index, task in enumerate(tasks):
            gc.collect()
            began = time.process_time()
            task()
            best[index] = min(best[index], time.process_time() - began)
    return best


def report(what: str, seconds: float, yardstick: float, target: float) -> bool:
    ratio = seconds / yardstick
    verdict = "met" if ratio <= target else "MISSED"
    print(f"{what}: {seconds:.3f} s, {ratio:.2f} x the bare loop (at most {target:g}: {verdict})")
    return ratio <= target
