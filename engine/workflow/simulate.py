"""Plan a workflow and record the result as a Run.

Besides what every Run holds, `tables` has:

- `edges`: parent, child, data, and when the data `arrives` in the final plan;
- `times`: each task's `time` on each processor, a task after another;
- `links`: the `bandwidth` from each processor to each, a sender after another;
- `offers`, from a list scheduler: laid out like `times`, the data's `arrival` and the `start`
  that each processor offered when the task's turn came;
- `convergence`, from a search: for each step, how much was `tried`, the leader's makespan
  (`best`), and the `other` figure in its sentence;
- `executions`: the `makespan` of each execution with noise.
"""

import time
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.run import Resources, Run
from .genetic import Breeding, evolve
from .improve import default_budget, search
from .listing import LIST_SCHEDULERS, ListPlan
from .metrics import curves, measure
from .noise import default_trials, noisy_makespans
from .prepare import load, pose
from .problem import Plan, Problem
from .scenario import WorkflowScenario
from .search import History
from .steps import list_steps, search_steps
from .waits import arrivals, blockers, deciding_chain

MOST_GENES = 10_000_000  # chromosomes times tasks and edges


def simulate(scenario: WorkflowScenario, progress: Progress) -> Run:
    progress.report(0.0, "Reading the workflow")
    dag, intake = load(scenario)
    began = time.perf_counter()
    problem = pose(dag, scenario)
    progress.report(0.0, "Planning")
    result = _plan(problem, scenario, progress)
    facts: dict[str, Any] = {"planning_seconds": time.perf_counter() - began}
    if isinstance(result, History):
        plan, steps = result.plan, search_steps(result)
        facts["drafts_dropped"] = result.offered - len(result.drafts)
        if result.stopped_at is not None:
            limit = "generations" if scenario.algorithm == "genetic" else "budget"
            scenario = scenario.replace(**{limit: result.stopped_at})
    else:
        plan, steps = result, list_steps(problem, result, scenario.algorithm)

    trials = (scenario.trials or default_trials(problem)) if scenario.noise else 0
    executed = noisy_makespans(problem, plan, scenario.noise, trials, scenario.seed, progress)
    platform = problem.platform
    names = dag.processors or tuple(f"P{number + 1}" for number in range(len(platform)))
    edges = {"parent": dag.parent, "child": dag.child, "data": dag.data}
    return Run(
        scenario=scenario,
        input=intake,
        resources=Resources(len(platform), "processor", names),
        jobs=_jobs(problem, plan),
        intervals=steps.intervals,
        events=steps.events,
        reasons=steps.reasons,
        series=curves(problem, plan),
        metrics=measure(problem, plan, executed),
        clock="steps",
        tables={
            "edges": pd.DataFrame(edges | {"arrives": arrivals(problem, plan)}),
            "times": pd.DataFrame({"time": problem.times.ravel()}),
            "links": pd.DataFrame({"bandwidth": platform.bandwidth.ravel()}),
            "executions": pd.DataFrame({"makespan": executed}),
            **steps.tables,
        },
        facts=facts | _facts(problem, plan),
        simulate_seconds=time.perf_counter() - began,
    )


def _plan(problem: Problem, scenario: WorkflowScenario, progress: Progress) -> ListPlan | History:
    if scenario.algorithm == "best":
        budget = default_budget(problem) if scenario.budget is None else scenario.budget
        return search(problem, budget, scenario.seed, progress)
    if scenario.algorithm != "genetic":
        return LIST_SCHEDULERS[scenario.algorithm](problem)
    size = len(problem.dag) + len(problem.dag.data) + len(problem.platform)
    if scenario.population * size > MOST_GENES:
        raise InputError(
            f"{scenario.population:,} chromosomes of this workflow would take too much memory. "
            f"Use at most {MOST_GENES // size:,}, or a list scheduler such as heft.",
            "population",
        )
    breeding = Breeding(**scenario.model_dump(include=set(Breeding.__dataclass_fields__)))
    return evolve(problem, breeding, scenario.seed, progress)


def _jobs(problem: Problem, plan: Plan) -> pd.DataFrame:
    dag = problem.dag
    ready = np.zeros(len(dag))
    np.maximum.at(ready, dag.child, arrivals(problem, plan))
    return pd.DataFrame(
        {
            "job_id": dag.ids,
            "start": plan.start,
            "end": plan.end,
            "processor": plan.processor,
            "group": dag.groups,
            "height": dag.heights,
            "ready": ready,
            "rank_up": problem.up,
            "rank_down": problem.down,
            "waited_for": blockers(problem, plan),
        }
    )


def _facts(problem: Problem, plan: Plan) -> dict[str, Any]:
    return {
        "speeds": problem.platform.speeds.tolist(),
        "islands": problem.platform.island.tolist(),
        "timed_by_file": problem.dag.cost.ndim == 2,
        "data_in_seconds": problem.dag.data_in_seconds,
        "critical_path": problem.critical_path,
        "deciding_chain": deciding_chain(problem, plan),
        "path_bound": problem.path_bound,
        "work_bound": problem.work_bound,
    }
