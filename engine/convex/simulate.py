"""Solve an instance and record the result as a Run.

Besides what every Run holds, `tables` has:

- `windows`: each `job`'s eligible windows from left to right, as a `first` node and a `length`,
  with their `weight` in the linear program. Where the algorithm worked them out: whether rounding
  took the window (`rounded`), and the start that it offered greedy placement (`offer`);
- `nodes`: each node's `kind`, its `lp_load`, its `load` in the schedule, and its `price` in the
  linear program's dual;
- `ledges`: Gergov's, as `left`, `right` and `level`, counted from the node `facts["cut"]`, and the
  steps at which each is `born` and has `died`.
"""

import time
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from ..core.progress import Progress
from ..core.run import Resources, Run
from .approximation import guarantee
from .edits import edit_notices
from .fields import spell_io
from .instance import IO
from .metrics import curves, measure
from .prepare import load
from .scenario import ConvexScenario
from .sentences import REASONS
from .solution import Solution, solve
from .steps import Steps


def simulate(scenario: ConvexScenario, progress: Progress) -> Run:
    progress.report(0.0, "Reading the instance")
    instance, intake = load(scenario)
    import_module("scipy.optimize")  # slow the first time, and no part of the solve
    began = time.perf_counter()
    solution = solve(instance, scenario.algorithm, scenario.time_limit, progress)
    progress.report(0.95, "Recording the steps")
    steps = Steps(solution, scenario.algorithm)
    names = (f"I/O {node}" if kind == IO else str(node) for node, kind in enumerate(instance.nodes))
    return Run(
        scenario=scenario,
        input=intake,
        resources=Resources(instance.size, "node", tuple(names)),
        jobs=_jobs(solution, scenario.algorithm),
        intervals=steps.intervals,
        events=steps.events,
        reasons=tuple(REASONS.values()),
        series=curves(solution),
        metrics=measure(solution, scenario.algorithm),
        clock="steps",
        tables={"windows": _windows(solution), "nodes": _nodes(solution), "ledges": steps.ledges},
        facts=_facts(solution) | _changes(scenario),
        simulate_seconds=time.perf_counter() - began,
    )


def _jobs(solution: Solution, algorithm: str) -> pd.DataFrame:
    jobs, plan, windows = solution.instance.jobs, solution.plan, solution.windows
    table = pd.DataFrame(
        {
            "job_id": [job.id for job in jobs],
            "start": plan.start,
            "end": plan.end,
            "time": plan.times,
            "compute": [job.compute for job in jobs],
            "io": [spell_io(job.io) for job in jobs],
            "first": windows.first[plan.window],
            "held": windows.length[plan.window],
            "windows": np.diff(windows.offsets),
        }
    )
    if solution.approximation and algorithm != "exact":
        table["layer"] = solution.approximation.layer + 1
    return table


def _windows(solution: Solution) -> pd.DataFrame:
    windows = solution.windows
    table = pd.DataFrame(
        {
            "job": windows.owner,
            "first": windows.first,
            "length": windows.length,
            "weight": solution.relaxation.weights,
        }
    )
    if solution.approximation:
        table["rounded"] = table.index.isin(solution.approximation.plan.window)
    if solution.offers is not None:
        table["offer"] = solution.offers
    return table


def _nodes(solution: Solution) -> pd.DataFrame:
    windows, relaxation, plan = solution.windows, solution.relaxation, solution.plan
    return pd.DataFrame(
        {
            "kind": list(solution.instance.nodes),
            "lp_load": windows.loads(relaxation.weights * plan.times[windows.owner]),
            "load": windows.loads_of(plan.window, plan.times),
            "price": relaxation.prices,
        }
    )


def _changes(scenario: ConvexScenario) -> dict[str, Any]:
    if not scenario.edits:
        return {}
    unedited, _ = load(scenario.replace(edits=None))
    return {"changes": [notice.plain() for notice in edit_notices(unedited, scenario.edits)]}


def _facts(solution: Solution) -> dict[str, Any]:
    instance, method = solution.instance, solution.approximation
    facts: dict[str, Any] = {
        "nodes": instance.nodes,
        "ring": instance.ring,
        "guarantee": guarantee(instance) if method else None,
        "makespans": {name: plan.makespan for name, plan in solution.plans.items()},
        "winner": solution.winner,
        "timed_out": solution.timed_out,
        "padded": int(solution.windows.padded.sum()),
    }
    if method:
        facts |= {
            "cut": method.cut,
            "rounded_load": float(method.loads.max()),
            "floors": method.floors.tolist(),
        }
    if solution.stages:
        facts["proved_bound"] = float(solution.stages[-1].bound)
    return facts
