"""The workflow planners' speed, as ratios within one run.

    python benchmarks/workflow.py [PYTHON]

PYTHON is an interpreter that has the package anrg-saga. Its licence is restrictive, so it lives
in an environment of its own, and that comparison is skipped without it.
"""

import json
import math
import subprocess
import sys
from collections.abc import Callable

import numpy as np
from yardstick import best_times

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


def meets(text: str, ratio: float, low: float = 0, high: float = math.inf) -> bool:
    target = f"at least {low:g}" if low else f"at most {high:g}"
    print(f"{text}: ratio {ratio:.1f} (target: {target})")
    return low <= ratio <= high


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
    return meets(f"HEFT {ours:.3f} s, SAGA {theirs:.2f} s", theirs / ours, low=50)


def scales(shape: str, schedule: Callable[[Problem], object]) -> bool:
    few, many = generate(shape, 1000), generate(shape, 8000)
    small, large = best_times(
        lambda: schedule(Problem(few, PLATFORM)), lambda: schedule(Problem(many, PLATFORM))
    )
    text = f"{schedule.__name__} on {shape}: 1,000 tasks {small:.3f} s, 8,000 {large:.3f} s"
    return meets(text, large / small, high=15)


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
    text = f"1,000 chromosomes 1,000 times: arrays {arrays:.2f} s, singly {singly:.1f} s"
    return meets(text, singly / arrays, low=20)


def main() -> int:
    results = [scales("layered", heft), scales("imaging", heft), scales("layered", caeft)]
    results.append(arrays_pay())
    if sys.argv[1:]:
        results.append(against_saga(sys.argv[1], generate("layered", 1000)))
    else:
        print("Skipped SAGA: name a Python that has anrg-saga.")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
