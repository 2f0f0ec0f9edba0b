"""What a plan keeps of a batch run beside its metrics: who waited, and how busy the nodes were."""

import math

import pandas as pd

from ...batch.results.cap import cut_by_cap
from ...batch.results.node_time import node_time
from ...batch.scenario import BatchScenario
from ...core.run import Run
from ...traces.groups import counted, queued_of, stated, work_of
from ...traces.load import size_noun_of

# By grouping and group: the jobs that ran, and their mean time queued.
Queued = dict[str, dict[str, list[float]]]

MOST_GROUPS = 100  # of one grouping, the busiest
LENGTH, SIZE = "length", "size"
_LENGTHS = {3600: "under an hour", 6 * 3600: "1 to 6 hours", 86400: "6 to 24 hours"}
_SIZES = {1: "1", 8: "2 to 8", 64: "9 to 64", 512: "65 to 512", math.inf: "over 512"}


def for_plans(run: Run) -> tuple[Queued, list[list[float]], dict[str, dict[str, int]]]:
    jobs, noun = run.jobs, size_noun_of(run)
    groups = {by.column: by.names(jobs, run.facts.get("titles")) for by in stated(jobs)}
    # No option may move a job to another group, so these go by what the log says of it.
    length = work_of(jobs) / jobs["asked_size"].clip(1) + jobs.get("cut", 0)
    groups[LENGTH] = _bands(length, _LENGTHS | {math.inf: "over a day"})
    sizes = {most: f"{name} {noun}{'s' * (most > 1)}" for most, name in _SIZES.items()}
    groups[SIZE] = _bands(jobs["asked_size"], sizes)
    queued, found = queued_of(run)[counted(run)].dropna(), Queued()
    for column, names in groups.items():
        table = queued.groupby(names, observed=True).agg(["size", "mean"])
        table = table.nlargest(MOST_GROUPS, "size")
        found[column] = dict(zip(map(str, table.index), table.to_numpy().tolist(), strict=True))
    cut = {}
    if isinstance(run.scenario, BatchScenario) and run.scenario.max_time:
        hit = cut_by_cap(run, run.scenario) & counted(run)
        named = groups.keys() & {"account", "user"}
        cut = {by: groups[by][hit].value_counts()[:MOST_GROUPS].to_dict() for by in named}
    return found, [list(map(float, kind)) for kind in node_time(run)], cut


def _bands(values: pd.Series, names: dict[float, str]) -> pd.Series:
    return pd.cut(values, [-1, *names], labels=list(names.values()))
