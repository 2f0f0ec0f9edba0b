"""Workflow planners

On 16 processors. SAGA (anrg-saga) is timed too if `SAGA_PYTHON` names a Python that has it.
"""

import json
import math
import os
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from yardstick import at_least, at_most, best_times, skip

from schedscope.engine.workflow.dag import Dag
from schedscope.engine.workflow.generators import generate
from schedscope.engine.workflow.genetic import draw
from schedscope.engine.workflow.listing import caeft, heft
from schedscope.engine.workflow.platform import Platform
from schedscope.engine.workflow.population import Evaluator
from schedscope.engine.workflow.prepare import load, pose
from schedscope.engine.workflow.problem import Problem
from schedscope.engine.workflow.scenario import WorkflowScenario

SPEEDS, BANDWIDTH = [1, 1.5, 2, 3] * 4, 1e7
PLATFORM = Platform.of(SPEEDS, BANDWIDTH)

PEER = """
import itertools, json, logging, sys, time
from saga import Network, TaskGraph
from saga.schedulers.heft import HeftScheduler

logging.disable(logging.WARNING)
tasks, edges, speeds, bandwidth = json.load(sys.stdin)
nodes = [(f"P{number}", float(speed)) for number, speed in enumerate(speeds)]
links = [(a, b, bandwidth) for (a, _), (b, _) in itertools.combinations(nodes, 2)]
network = Network.create(nodes, links)
graph = TaskGraph.create(map(tuple, tasks), map(tuple, edges))
began = time.process_time()
makespan = HeftScheduler().schedule(network, graph).makespan
print(json.dumps([time.process_time() - began, makespan]))
"""


def against_saga(python: str, dag: Dag) -> bool:
    edges = zip(dag.parent.tolist(), dag.child.tolist(), dag.data.tolist(), strict=True)
    given = [
        list(zip(dag.ids, dag.cost.tolist(), strict=True)),
        [(dag.ids[parent], dag.ids[child], data) for parent, child, data in edges],
        SPEEDS,
        BANDWIDTH,
    ]
    theirs, makespan = min(
        json.loads(subprocess.check_output([python, "-c", PEER], input=json.dumps(given).encode()))
        for _ in range(3)
    )
    (ours,) = best_times(lambda: heft(Problem(dag, PLATFORM)))
    print(f"Makespans: {heft(Problem(dag, PLATFORM)).makespan:.1f}, SAGA {makespan:.1f}")
    return at_least("HEFT against SAGA's", theirs / ours, 50, "x as fast", f"{ours:.3f} s")


def scales(shape: str, schedule: Callable[[Problem], object]) -> bool:
    few, many = generate(shape, 1000), generate(shape, 8000)
    small, large = best_times(
        lambda: schedule(Problem(few, PLATFORM)), lambda: schedule(Problem(many, PLATFORM))
    )
    what = f"{schedule.__name__.upper()}, {shape}, 8,000 tasks against 1,000"
    return at_most(what, large / small, 15, detail=f"{large:.3f} s")


def arrays_pay() -> bool:
    """The baseline is a lean loop over plain lists, with its inputs prepared beforehand."""
    scenario = WorkflowScenario(source="topcuoglu")
    problem = pose(load(scenario)[0], scenario)
    evaluate, count = Evaluator(problem), len(problem.platform)
    population = draw(np.random.default_rng(0), evaluate.cuts, count, 1000)
    tasks = np.array(problem.dag.by_height)[population.task]
    chromosomes = list(zip(tasks.T.tolist(), population.processor.T.tolist(), strict=True))
    times, links = problem.times.tolist(), problem.platform.bandwidth.tolist()
    parents = problem.dag.parents

    def one(order: list[int], hosts: list[int]) -> tuple[float, float]:
        free, busy, placed = [0.0] * count, [0.0] * count, {}
        for task, host in zip(order, hosts, strict=True):
            start = free[host]
            for parent, data in parents[task]:
                source, end = placed[parent]
                start = max(start, end + data / links[source][host])
            free[host] = start + times[task][host]
            busy[host] += times[task][host]
            placed[task] = host, free[host]
        mean = sum(busy) / count
        return max(free), math.sqrt(sum((b - mean) ** 2 for b in busy) / count) / max(free)

    assert np.allclose(np.transpose([one(*genes) for genes in chromosomes]), evaluate(population))
    arrays, singly = best_times(
        lambda: [evaluate(population) for _ in range(1000)],
        lambda: [len([one(*genes) for genes in chromosomes]) for _ in range(1000)],
        rounds=2,
    )
    what = "1,000 chromosomes 1,000 times, as arrays against singly"
    return at_least(what, singly / arrays, 20, "x as fast", f"{arrays:.2f} s")


def main() -> bool:
    results = [scales("layered", heft), scales("imaging", heft), scales("layered", caeft)]
    results.append(arrays_pay())
    if python := os.environ.get("SAGA_PYTHON"):
        results.append(against_saga(python, generate("layered", 1000)))
    else:
        skip("HEFT against SAGA's", "set SAGA_PYTHON to a Python that has anrg-saga")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main())
