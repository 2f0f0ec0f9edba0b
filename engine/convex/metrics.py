"""Figures and curves of a schedule."""

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.lab import Metric
from .instance import IO
from .solution import Solution

METRICS = {
    "makespan": Metric("Makespan", "duration", "When the last job ends.", "lower", True),
    "lower_bound": Metric(
        "Lower bound",
        "duration",
        "No schedule is shorter: the linear program's load L or the longest job, whichever is "
        "greater.",
        headline=True,
    ),
    "ratio": Metric("Ratio", "number", "Makespan / lower bound.", "lower", True),
    "utilization": Metric(
        "Utilisation",
        "percent",
        "The share of the compute nodes' time that jobs asked for.",
        "higher",
        True,
    ),
    "unneeded": Metric(
        "Held unneeded",
        "percent",
        "Of the node time that jobs hold, the share that they hold only to be convex.",
        "lower",
        True,
    ),
    "lp_load": Metric(
        "Fractional load", "duration", "L: the least that the busiest node must carry."
    ),
    "load": Metric("Greatest load", "duration", "The work on the busiest node.", "lower"),
    "stacked_makespan": Metric(
        "Before compaction", "duration", "The makespan of Gergov's stacked colours.", "lower"
    ),
    "solver_gap": Metric(
        "Solver's gap",
        "percent",
        "Makespan / the bound that the exact solver proved − 1. It is 0 unless time ran out.",
        "lower",
        True,
    ),
}
CURVES = {
    "compute": Metric("Compute held", "count", "Compute nodes held, in the final schedule."),
    "io": Metric("I/O held", "count", "I/O nodes held, in the final schedule."),
}


def io_held(solution: Solution) -> Floats:
    """How many I/O nodes each job holds."""
    is_io = np.array([kind == IO for kind in solution.instance.nodes], float)
    return solution.windows.totals(is_io)[solution.plan.window]


def measure(solution: Solution, algorithm: str) -> dict[str, float]:
    instance, plan = solution.instance, solution.plan
    compute, io = np.array([(job.compute, job.io_needed) for job in instance.jobs]).T
    held = solution.windows.length[plan.window]
    compute_nodes = max(1, instance.size - len(instance.io_nodes))
    figures = {
        "makespan": plan.makespan,
        "lower_bound": solution.bound,
        "ratio": plan.makespan / solution.bound,
        "utilization": compute @ plan.times / (compute_nodes * plan.makespan),
        "unneeded": (held - compute - io) @ plan.times / (held @ plan.times),
        "lp_load": min(solution.relaxation.load, solution.bound),
        "load": solution.windows.loads_of(plan.window, plan.times).max(),
    }
    if algorithm == "lp" and solution.approximation:
        figures["stacked_makespan"] = solution.approximation.floors[-1]
    if algorithm == "exact":
        figures["solver_gap"] = solution.gap
    return {name: float(value) for name, value in figures.items()}


def curves(solution: Solution) -> pd.DataFrame:
    plan, io = solution.plan, io_held(solution)
    time, moment = np.unique(np.concatenate([plan.start, plan.end]), return_inverse=True)
    held = {"compute": solution.windows.length[plan.window] - io, "io": io}
    changes = {name: np.bincount(moment, np.append(each, -each)) for name, each in held.items()}
    return pd.DataFrame({"time": time, **{name: by.cumsum() for name, by in changes.items()}})
