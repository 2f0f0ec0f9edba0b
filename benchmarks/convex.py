"""Convex allocation

Makespans on random lines with pinned I/O nodes. Times include the audit.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from yardstick import holds, note

from schedscope.engine.convex.generator import generate
from schedscope.engine.convex.scenario import ConvexScenario
from schedscope.engine.convex.solution import solve
from schedscope.engine.labs import execute

LINES = 600
SIZES = ((100, 64, 10), (1000, 256, 3))  # jobs, nodes, seeds


def small_lines() -> bool:
    """5 to 40 jobs on 8 to 40 nodes, with the I/O nodes scattered on every other line."""
    sizes, rows = np.random.default_rng(0), []
    for seed in range(LINES):
        jobs, nodes = sizes.integers((5, 8), 41).tolist()
        solution = solve(generate(jobs, nodes, seed, scattered=bool(seed % 2)))
        assert solution.approximation
        ends = [plan.makespan for plan in (*solution.plans.values(), solution.plan)]
        rows.append(np.array([solution.approximation.floors[-1], *ends]) / solution.bound)
    names = "Before compaction", "`lp`", "`greedy`", "`best`"
    for name, mean, worst in zip(names, np.mean(rows, 0), np.max(rows, 0), strict=True):
        note(name, {f"Over the bound, mean of {LINES}": f"{mean:.3f}", "Worst": f"{worst:.2f}"})
    return holds("`best` is within 5% of the bound on average", np.mean(rows, 0)[-1] <= 1.05)


def whole_runs(jobs: int, nodes: int, seeds: int) -> str:
    """Solving, recording and auditing. It needs a process to itself, for the peak of memory."""

    def peak() -> float:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6

    execute(ConvexScenario(source="classroom"))
    began, ratios = time.process_time(), []
    for seed in range(seeds):
        run = execute(ConvexScenario(source="random", job_count=jobs, node_count=nodes, seed=seed))
        assert run.audit.passed
        ratios.append(run.metrics["ratio"])
    return (
        f"{(time.process_time() - began) / seeds:.2f} s, {peak():.0f} MB, "
        f"{100 * (np.mean(ratios) - 1):.1f}% over the bound"
    )


def main() -> bool:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for jobs, nodes, seeds in SIZES:
            figures = pool.submit(whole_runs, jobs, nodes, seeds).result()
            note(f"`best`, {jobs:,} jobs on {nodes} nodes", figures)
    return small_lines()


if __name__ == "__main__":
    sys.exit(not main())
