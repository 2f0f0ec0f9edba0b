"""The checks that only an observing plan's run needs. Like the audit, they share no logic."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..core.frames import under_way
from ..core.lists import read_figures
from ..core.quantities import ANY
from ..core.run import Run

SLACK = 1e-6
_MOMENT = 1e-4  # seconds


def differ(found: Any, expected: Any, scale: float) -> Any:
    return ~np.isclose(found, expected, rtol=SLACK, atol=SLACK * scale)


def stored_by(pours: pd.DataFrame, times: Any) -> Any:
    """What pours that may overlap have stored by each of these times, which are in order."""
    came, ended = np.zeros(len(times)), np.zeros(len(times) + 1)
    for start, end, stored in pours[["start", "end", "stored"]].to_numpy().tolist():
        first, beyond = np.searchsorted(times, (start, end))
        came[first:beyond] += stored * (times[first:beyond] - start) / (end - start)
        ended[beyond] += stored
    return came + ended.cumsum()[:-1]


def _observing(run: Run) -> Iterator[str]:
    """Each observation brings what the plan says, on time unless a full buffer blocked it."""
    jobs, plan, spells = run.jobs, run.tables["plan"], run.tables["spells"]
    produced = plan["rate"] * plan["duration"]
    for job in jobs["job_id"][differ(jobs["amount"], produced, produced.mean())]:
        yield f"What observation {job} produced is not what was stored or lost."
    blocks = run.scenario.model_dump()["when_full"] == "block"
    spans = np.append(0, (spells["end"] - spells["start"]).cumsum() * blocks)
    before, by_its_end = (
        spans[np.searchsorted(spells["end"], jobs[name] + _MOMENT)]
        for name in ("start", "observed")
    )
    late = jobs["start"] - plan["start"]
    for job in jobs["job_id"][(late < -_MOMENT) | (late > before + _MOMENT)]:
        yield f"Observation {job} does not start as planned."
    longer = jobs["observed"] - jobs["start"] - plan["duration"]
    for job in jobs["job_id"][differ(longer, by_its_end - before, _MOMENT / SLACK)]:
        yield f"Observation {job} does not last as long as planned."


def _hardware(run: Run) -> Iterator[str]:
    """Pipelines and copies take as long as the processors and the link need."""
    jobs, plan, text = run.jobs, run.tables["plan"], run.scenario.model_dump()["speeds"]
    speeds = np.array(read_figures(text, "number", "A speed", ANY, len(text) * 10**9, "speeds"))
    paces = [1 / speeds.sum()]  # the last is for work without a workflow
    if (tasks := run.tables.get("tasks")) is not None:
        took, needs = tasks["end"] - tasks["start"], tasks["cost"] / speeds[tasks["processor"]]
        for task in tasks["task"][differ(took, needs, SLACK * tasks["end"].max())]:
            yield f"Task {task} does not take the time that its processor needs."
        paces[:0] = tasks.groupby("workflow")["end"].max() / run.facts["works"]
    stored, link = jobs["amount"] - jobs["lost"], run.facts["link"] or np.inf
    for what, start, end, needs in (
        ("pipeline", "processing", "end", plan["work"] * np.array(paces)[plan["pipeline"]]),
        ("copy", "copying", "processing", stored / link),
    ):
        slack = 1e-9 * jobs["end"].max() + 1
        for job in jobs["job_id"][differ(jobs[end] - jobs[start], needs, slack)]:
            yield f"The {what} of observation {job} does not take the time that the hardware needs."


def _queueing(run: Run) -> Iterator[str]:
    """An observation waits only while the link, or every island that it may use, is busy."""
    for _, jobs in run.jobs.groupby(run.jobs["island"] * (run.facts["tanks"] > 1)):
        waiting = jobs[jobs["copying"] > jobs["observed"] + 2 * _MOMENT]
        at = waiting["copying"] - _MOMENT
        busy = under_way(jobs["copying"], jobs["end"], at) * run.facts["tanks"]
        linked = under_way(jobs["copying"], jobs["processing"], at) > 0
        for job in waiting["job_id"][(busy < run.facts["islands"]) & ~linked]:
            yield f"Observation {job} waits although an island is free for it."


def _peak(run: Run) -> Iterator[str]:
    """The peak is what the levels show, and the sampled futures agree with the replay."""
    metrics, facts = run.metrics, run.facts
    peak, overflowed = metrics["plan_peak"], len(run.tables["spells"]) > 0
    highest = run.tables["levels"].filter(like="tank_").to_numpy().max() * facts["tanks"]
    if peak <= highest if overflowed else differ(peak, highest, 0):
        yield f"The plan is said to peak at {peak:g}, but the buffer reaches {highest:g}."
    if facts["sampled_peak"] is not None and differ(facts["sampled_peak"], peak, 0):
        yield f"The plan peaks at {peak:g}, but it was sized for {facts['sampled_peak']:g}."
    if facts["samples"] == 1 and differ(metrics["capacity_needed"], peak, 0):
        yield "Nothing is uncertain, but the capacity needed is not the plan's peak."


CHECKS = (_observing, _hardware, _queueing, _peak)
