"""The workflows that observations bring, each scheduled on the processors of one island.

Task costs and transfers grow together, so one schedule serves for a workflow of any size.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.sources import Source
from ..workflow.generators import GENERATORS, generate
from ..workflow.listing import LIST_SCHEDULERS, heft
from ..workflow.platform import Platform
from ..workflow.prepare import DEFAULT_BANDWIDTH
from ..workflow.problem import Plan, Problem
from ..workflow.readers import read_workflow
from ..workflow.samples import DEFAULT_TASKS
from .scenario import BufferScenario

VARIANTS = 16  # a series' observations take turns at this many workflows
MOST_TASKS = 20_000


class Pipeline(NamedTuple):
    problem: Problem
    plan: Plan
    notices: tuple[str, ...] = ()

    @property
    def costs(self) -> np.ndarray:
        """Each task's seconds at speed 1, on the processor that it was given."""
        dag = self.problem.dag
        own = dag.cost[np.arange(len(dag)), self.plan.processor] if dag.cost.ndim == 2 else dag.cost
        return np.asarray(own)

    @property
    def work(self) -> float:
        """If a task's cost depends on the processor, its mean counts."""
        return float(self.problem.dag.cost.reshape(len(self.problem.dag), -1).mean(axis=1).sum())


def plan_workflows(scenario: BufferScenario, progress: Progress) -> dict[str, pd.DataFrame]:
    """A series' workflows. Their times are relative: HEFT's mean makespan is 1."""
    platform = Platform.of(scenario.processor_speeds)
    rng = np.random.default_rng([scenario.seed, 3])
    pipelines, yardsticks = [], []
    for _ in range(VARIANTS):
        progress.report(0.0, "Scheduling the workflows")
        problem = Problem(GENERATORS[scenario.workflow](scenario.tasks, rng, None), platform)
        plan = LIST_SCHEDULERS[scenario.algorithm](problem)
        yardsticks.append((plan if scenario.algorithm == "heft" else heft(problem)).makespan)
        pipelines.append(Pipeline(problem, plan))
    tables = tabulated(pipelines)
    tables["tasks"][["start", "end"]] /= np.mean(yardsticks)
    tables["edges"]["transfer"] /= np.mean(yardsticks)
    return tables


def tabulated(pipelines: Sequence[Pipeline]) -> dict[str, pd.DataFrame]:
    """The tables `tasks` and `edges`. An edge names its tasks by their rows."""
    tasks, edges, first = [], [], 0
    for number, (problem, plan, _) in enumerate(pipelines):
        dag = problem.dag
        placed = {"processor": plan.processor, "start": plan.start, "end": plan.end}
        tasks.append(
            pd.DataFrame({"workflow": number, "task": dag.ids, "group": dag.groups} | placed)
        )
        link = problem.platform.bandwidth[plan.processor[dag.parent], plan.processor[dag.child]]
        ends = {"parent": first + dag.parent, "child": first + dag.child}
        edges.append(pd.DataFrame(ends | {"transfer": dag.data / link}))
        first += len(dag)
    return {
        "tasks": pd.concat(tasks, ignore_index=True),
        "edges": pd.concat(edges, ignore_index=True),
    }


def makespans(tasks: pd.DataFrame) -> list[float]:
    spans: list[float] = tasks.groupby("workflow")["end"].max().tolist()
    return spans


def pipeline_of(source: Source, scenario: BufferScenario) -> Pipeline:
    """A workflow that a plan names, scheduled as the workflow lab would on one island."""
    speeds = tuple(scenario.processor_speeds)
    return _scheduled(source, scenario.seed, speeds, scenario.bandwidth, scenario.algorithm)


@lru_cache(maxsize=128)
def _scheduled(
    source: Source, seed: int, speeds: tuple[float, ...], bandwidth: float | None, algorithm: str
) -> Pipeline:
    notices = []
    if source.path:
        dag, intake = read_workflow(source.path, source.name)
        notices += [*intake.notices, *(each.in_a_line() for each in intake.changes())]
        _require_few(source, len(dag))
    else:
        shape, _, size = source.name.partition(":")
        _require_few(source, tasks := int(size or DEFAULT_TASKS[shape]))
        dag = generate(shape, tasks, seed)
    if not dag.cost.any():
        raise InputError(f"The tasks of '{source.name}' take no time. Give them their costs.")
    if dag.cost.ndim == 2 and dag.cost.shape[1] != len(speeds):
        notices.append(
            f"It times each task on {dag.cost.shape[1]} processors, and an island has "
            f"{len(speeds)}, so each task's mean time was used."
        )
        dag = replace(dag, cost=dag.cost.mean(axis=1), processors=())
    links = 1.0 if dag.data_in_seconds else bandwidth or DEFAULT_BANDWIDTH
    problem = Problem(dag, Platform.of(speeds, links))
    said = tuple(f"Workflow '{source.name}': {notice}" for notice in notices)
    return Pipeline(problem, LIST_SCHEDULERS[algorithm](problem), said)


def _require_few(source: Source, tasks: int) -> None:
    if tasks > MOST_TASKS:
        raise InputError(
            f"'{source.name}' has {tasks:,} tasks, and a pipeline may have {MOST_TASKS:,}. Give "
            "its work instead."
        )
