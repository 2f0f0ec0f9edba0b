"""What each task of a plan waited for."""

import numpy as np

from ..core.arrays import Floats, Ints
from .problem import Plan, Problem


def arrivals(problem: Problem, plan: Plan) -> Floats:
    """When each edge's data reaches the child."""
    dag, where = problem.dag, plan.processor
    link = problem.platform.bandwidth[where[dag.parent], where[dag.child]]
    return np.asarray(plan.end[dag.parent] + dag.data / link)


def blockers(problem: Problem, plan: Plan) -> Ints:
    """For each task, the one that set its start, or -1.

    That is the parent whose data came last if the task began at once, or else the task before it
    on its processor.
    """
    dag, blocker = problem.dag, np.full(len(plan.order), -1)
    running = np.array(plan.running_order())
    rows = running[np.argsort(plan.processor[running], kind="stable")]
    follows = plan.processor[rows[1:]] == plan.processor[rows[:-1]]
    blocker[rows[1:][follows]] = rows[:-1][follows]
    binding = arrivals(problem, plan) >= plan.start[dag.child]
    blocker[dag.child[binding]] = dag.parent[binding]
    return blocker


def deciding_chain(problem: Problem, plan: Plan) -> list[int]:
    """The tasks that set the makespan, first to last: each waited for the one before."""
    blocker = blockers(problem, plan).tolist()
    chain = [int(plan.end.argmax())]
    while blocker[chain[-1]] >= 0:
        chain.append(blocker[chain[-1]])
    return chain[::-1]
