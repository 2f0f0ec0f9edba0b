"""Figures and curves of a plan."""

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.frames import under_way
from ..core.lab import Metric
from .problem import Plan, Problem
from .waits import arrivals

METRICS = {
    "makespan": Metric("Makespan", "duration", "When the last task ends.", "lower", True),
    "lower_bound": Metric(
        "Lower bound",
        "duration",
        "No plan is shorter: the longest chain at the best speeds, or all the work shared "
        "perfectly, whichever is longer. It ignores transfers, so it may be out of reach.",
        headline=True,
    ),
    "gap": Metric("Over the bound", "percent", "Makespan / lower bound − 1.", "lower", True),
    "utilization": Metric(
        "Utilisation", "percent", "The share of processor time spent on tasks.", "higher", True
    ),
    "speedup": Metric(
        "Speed-up", "number", "Time on the best single processor / makespan.", "higher", True
    ),
    "imbalance": Metric(
        "Imbalance", "percent", "The standard deviation of the processors' utilisations.", "lower"
    ),
    "transfers": Metric("Transfers", "count", "Edges between different processors.", "lower"),
    "transfer_time": Metric(
        "Transfer time", "duration", "The time of all transfers, added up.", "lower"
    ),
    "executed_mean": Metric(
        "Executed: mean", "duration", "The mean makespan with noisy task times.", "lower"
    ),
    "executed_p95": Metric(
        "Executed: 95%", "duration", "95% of executions with noisy times end by then.", "lower"
    ),
}
CURVES = {
    "busy": Metric("Busy processors", "count", "Processors running a task, in the final plan."),
    "moving": Metric("Transfers", "count", "Edges whose data is in transit, in the final plan."),
}


def measure(problem: Problem, plan: Plan, executed: Floats) -> dict[str, float]:
    """With no noise, the plan is executed exactly as planned."""
    dag, makespan, bound = problem.dag, plan.makespan, problem.lower_bound
    busy = np.bincount(plan.processor, plan.end - plan.start, len(problem.platform))
    shares = busy / (makespan or 1.0)
    outcomes = executed if len(executed) else np.array([makespan])
    figures = {
        "makespan": makespan,
        "lower_bound": bound,
        "gap": max(0.0, makespan / bound - 1) if bound else 0.0,
        "utilization": shares.mean(),
        "speedup": problem.times.sum(axis=0).min() / makespan if makespan else 1.0,
        "imbalance": shares.std(),
        "transfers": (plan.processor[dag.parent] != plan.processor[dag.child]).sum(),
        "transfer_time": (arrivals(problem, plan) - plan.end[dag.parent]).sum(),
        "executed_mean": outcomes.mean(),
        "executed_p95": np.quantile(outcomes, 0.95),
    }
    return {name: float(value) for name, value in figures.items()}


def curves(problem: Problem, plan: Plan) -> pd.DataFrame:
    sent, received = plan.end[problem.dag.parent], arrivals(problem, plan)
    time = np.unique(np.concatenate(([0.0], plan.start, plan.end, received)))
    busy, moving = under_way(plan.start, plan.end, time), under_way(sent, received, time)
    return pd.DataFrame({"time": time, "busy": busy, "moving": moving}, dtype=float)
