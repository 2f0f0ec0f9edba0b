"""Small workflows, and slow but obvious planners to check the real ones against."""

import math

import numpy as np
from hypothesis import strategies as st

from schedscope.engine.labs import execute
from schedscope.engine.workflow.dag import Dag
from schedscope.engine.workflow.platform import Platform
from schedscope.engine.workflow.prepare import load, pose
from schedscope.engine.workflow.problem import Problem
from schedscope.engine.workflow.scenario import WorkflowScenario


def plan(source="topcuoglu", progress=None, **options):
    return execute(WorkflowScenario.parse({"source": str(source), **options}), progress)


def problem_of(source="topcuoglu", **options):
    scenario = WorkflowScenario.parse({"source": str(source), **options})
    return pose(load(scenario)[0], scenario)


def dag_of(costs, edges=()):
    parent, child, data = np.array(edges, dtype=float).reshape(-1, 3).T
    ids = tuple(f"t{task}" for task in range(len(costs)))
    return Dag(ids, ids, np.array(costs, dtype=float), parent.astype(int), child.astype(int), data)


@st.composite
def problems(draw, most_tasks=12, most_processors=4):
    """Whole numbers and powers of two, so that ties are common and sums are exact."""
    tasks, count = draw(st.integers(1, most_tasks)), draw(st.integers(1, most_processors))
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    label = rng.permutation(tasks)  # input order need not follow the edges
    density = rng.choice([0.1, 0.3, 0.7])
    edges = [
        (label[low], label[high], rng.integers(0, 12))
        for high in range(tasks)
        for low in range(high)
        if rng.random() < density
    ]
    costs = rng.integers(0, 9, (tasks, count) if draw(st.booleans()) else tasks)
    links = 2.0 ** rng.integers(-1, 3, (count, count))
    return Problem(dag_of(costs, edges), Platform.of(2.0 ** rng.integers(0, 3, count), links))


def arrival(problem, placed, task, processor):
    """`placed` maps a task to its (processor, start, end)."""
    dag, latest = problem.dag, 0.0
    for parent, child, data in zip(dag.parent, dag.child, dag.data, strict=True):
        if child == task:
            source, _, end = placed[parent]
            link = (
                math.inf if source == processor else problem.platform.bandwidth[source, processor]
            )
            latest = max(latest, end + data / link)
    return latest


def earliest_slot(problem, placed, task, processor):
    """Try the data's arrival and every later end, until the task clashes with nothing."""
    ready, takes = arrival(problem, placed, task, processor), problem.times[task, processor]
    taken = [(start, end) for host, start, end in placed.values() if host == processor]
    for begin in sorted([ready, *(end for _, end in taken if end > ready)]):
        if not any(begin < end and start < begin + takes for start, end in taken):
            return processor, begin, begin + takes
    raise AssertionError("the time after the last task is always free")


def optimum(problem):
    """Branch over every ready task on every processor."""
    parents = [{parent for parent, _ in edges} for edges in problem.dag.parents]
    best = math.inf

    def branch(placed, last_start):
        nonlocal best
        makespan = max((end for _, _, end in placed.values()), default=0.0)
        if makespan >= best:
            return
        if len(placed) == len(parents):
            best = makespan
        for task, needs in enumerate(parents):
            if task not in placed and needs <= placed.keys():
                for processor in range(len(problem.platform)):
                    slot = earliest_slot(problem, placed, task, processor)
                    if slot[1] >= last_start:  # each schedule is met once, in order of start
                        branch(placed | {task: slot}, slot[1])

    branch({}, 0.0)
    return best


def assert_legal(problem, result):
    slots = zip(result.processor, result.start, result.end, strict=True)
    placed = dict(enumerate(slots))
    for task, (host, start, end) in placed.items():
        assert end == start + problem.times[task, host]
        assert start >= arrival(problem, placed, task, host)
        for other, (elsewhere, begins, ends) in placed.items():
            assert other == task or elsewhere != host or ends <= start or end <= begins
    assert result.makespan >= problem.lower_bound * (1 - 1e-12)
