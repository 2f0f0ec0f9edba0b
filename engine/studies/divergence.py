"""The first decision in which two runs differ."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from ..core.ranges import spell_range
from ..core.run import Kind, Run
from ..core.units import capitalised

Grant = tuple[str, int, int, float]  # job id, lo, hi, start


@dataclass(frozen=True)
class Divergence:
    time: float | None  # a planner's steps have none
    steps: tuple[int, int]  # where each run stands then
    sentences: tuple[str, str]


def _decisions(run: Run, numbered: bool) -> list[tuple[int, tuple[Grant, ...]]]:
    """Each step at which resources are given, with who gets which. Plans are not yet decisions."""
    kind, lived = run.intervals["kind"], run.intervals["born"] < run.intervals["died"]
    # An attempt that was stopped while its links were aimed never began.
    granted = (kind <= Kind.SETUP) | ((kind == Kind.LOST) & lived)
    held = run.intervals[granted].sort_values(["born", "job", "lo"])
    ids, found = run.jobs["job_id"].to_numpy(), dict[int, list[Grant]]()
    for born, job, lo, hi, start in zip(
        *(held[name].tolist() for name in ("born", "job", "lo", "hi", "start")), strict=True
    ):
        found.setdefault(born, []).append((ids[job], lo, hi, start))
    if not numbered:
        return [
            (step, ((given[0][0], 0, sum(hi - lo for _, lo, hi, _ in given), given[0][3]),))
            for step, given in found.items()
        ]
    return [(step, tuple(given)) for step, given in found.items()]


def _where(run: Run, given: tuple[Grant, ...]) -> str:
    ranges = [spell_range(lo, hi) for _, lo, hi, _ in given]
    shown = " ".join(ranges[:4]) + " …" * (len(ranges) > 4)
    return f" {capitalised(run.resources.noun)}s: {shown}."


def first_difference(baseline: Run, other: Run) -> Divergence | None:
    runs = (baseline, other)
    # On a flat machine, which nodes a job gets is no decision. Added nodes renumber a site's CPUs.
    numbered = all(run.facts.get("topology") not in ("flat", "site") for run in runs)
    for pair in zip_longest(*(_decisions(run, numbered) for run in runs), fillvalue=(None, ())):
        if pair[0][1] == pair[1][1]:
            continue
        steps, time = [step for step, _ in pair], None
        if baseline.clock == "time":
            times = [
                np.inf if s is None else run.events["time"].iat[s]
                for run, s in zip(runs, steps, strict=True)
            ]
            time = float(min(times))
            steps = [s if t == time else None for s, t in zip(steps, times, strict=True)]
        said = [
            "Nothing starts." if s is None else run.describe(s)
            for run, s in zip(runs, steps, strict=True)
        ]
        if said[0] == said[1]:
            said = [
                said[0] + _where(run, given) for run, (_, given) in zip(runs, pair, strict=True)
            ]
        stands = [
            s if s is not None else len(run.events) - 1 if time is None else run.step_at(time)
            for run, s in zip(runs, steps, strict=True)
        ]
        return Divergence(time, (stands[0], stands[1]), (said[0], said[1]))
    return None
