"""From a scenario to the problem that it poses."""

from functools import lru_cache
from itertools import cycle, islice

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.intake import Intake
from ..core.run import Run
from ..core.sources import Source, locate
from .dag import Dag
from .generators import generate, skew
from .hardware import parse_links, parse_speeds
from .platform import MOST_PROCESSORS, Platform
from .problem import Problem
from .readers import read_workflow
from .samples import DEFAULT_TASKS, SAMPLES
from .scenario import WorkflowScenario

DEFAULT_SPEEDS = (1.0, 1.5, 2.0, 3.0)
DEFAULT_BANDWIDTH = 1e7
MOST_PAIRS = 8_000_000  # tasks times processors: a plan keeps a few numbers for each pair
_PROCESSORS = ("speeds", "processors", "islands", "links")
_RATES = ("bandwidth", "island_bandwidth", "links")


def load(scenario: WorkflowScenario) -> tuple[Dag, Intake]:
    source = locate(scenario.source, SAMPLES)
    if source.path is None:
        tasks = scenario.tasks or DEFAULT_TASKS[source.name]
        dag = generate(source.name, tasks, scenario.seed, scenario.width)
        intake = Intake(tasks, tasks, format="generated")
    else:
        dag, intake = _read(source)
    if scenario.skew and scenario.applies("skew"):
        dag = skew(dag, np.random.default_rng([scenario.seed, 2]))
    return dag, intake


@lru_cache(maxsize=4)
def _read(source: Source) -> tuple[Dag, Intake]:
    assert source.path is not None
    return read_workflow(source.path, source.name)


def pose(dag: Dag, scenario: WorkflowScenario) -> Problem:
    speeds = _speeds(dag, scenario)
    count = len(speeds)
    if len(dag) * count > MOST_PAIRS or count > MOST_PROCESSORS:
        raise InputError(
            f"{len(dag):,} tasks on {count:,} processors are too many to plan. Use at most "
            f"{min(MOST_PROCESSORS, MOST_PAIRS // len(dag)):,} processors.",
            "processors" if scenario.processors else "speeds",
        )
    if scenario.islands > count:
        raise InputError(
            f"{count} processors cannot make {scenario.islands} islands. Use fewer islands.",
            "islands",
        )
    between = scenario.island_bandwidth if scenario.transfers else None
    bandwidth = _bandwidth(dag, scenario, count)
    return Problem(dag, Platform.of(speeds, bandwidth, scenario.islands, between))


def unfitting(before: WorkflowScenario, after: WorkflowScenario) -> list[str]:
    """The options of the platform that another workflow cannot take, or would read otherwise."""
    found = [name for name in _PROCESSORS + _RATES if name in after.settings()]
    if not found:
        return []
    try:
        dag, _ = load(after)
        # Where a file gives transfer times, a bandwidth is no number of bytes but a divisor.
        otherwise = dag.data_in_seconds != load(before)[0].data_in_seconds
    except InputError:
        return []  # the run says why
    gone = _RATES * otherwise
    try:
        pose(dag, after)
    except InputError:
        gone += _PROCESSORS
    return [name for name in found if name in gone]


def recorded_problem(run: Run) -> Problem:
    """The problem that a run solved, from the run alone: its file may since have changed."""
    count, jobs, tables = run.resources.count, run.jobs, run.tables
    times = tables["times"]["time"].to_numpy().reshape(-1, count)
    parent, child, data = (tables["edges"][name].to_numpy() for name in ("parent", "child", "data"))
    dag = Dag(tuple(jobs["job_id"]), tuple(jobs["group"]), times, parent, child, data)
    links = tables["links"]["bandwidth"].to_numpy().reshape(count, count)
    return Problem(dag, Platform.of([1.0] * count, links))


def _speeds(dag: Dag, scenario: WorkflowScenario) -> list[float]:
    timed = dag.cost.shape[1] if dag.cost.ndim == 2 else 0
    default = [1.0] * timed or DEFAULT_SPEEDS
    speeds = parse_speeds(scenario.speeds) if scenario.speeds else default
    count = scenario.processors or len(speeds)
    if timed and count != timed:
        option = "processors" if scenario.processors else "speeds"
        raise InputError(
            f"This workflow gives each task's time on {timed} processors, but {count} are asked "
            f"for. Leave {option} empty, or ask for {timed}.",
            option,
        )
    return list(islice(cycle(speeds), count))


def _bandwidth(dag: Dag, scenario: WorkflowScenario, count: int) -> float | Floats:
    if not scenario.transfers:
        return np.inf
    if not scenario.links:
        return scenario.bandwidth or (1.0 if dag.data_in_seconds else DEFAULT_BANDWIDTH)
    links = parse_links(scenario.links)
    if len(links) != count:
        raise InputError(
            f"The bandwidth matrix has {len(links)} rows, but there are {count} processors. Give "
            "a row and a column for each.",
            "links",
        )
    return links
