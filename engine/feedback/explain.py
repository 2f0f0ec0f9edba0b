"""Why a task waited, and why a processor is idle."""

import math
from typing import Any

import numpy as np

from ..core.lab import Explanation
from ..core.run import Run
from ..core.units import duration, plural
from .fleet import State

_ENDINGS = {
    "lost": "but was lost when {name} failed",
    "duplicate": "but another copy's result came first",
    "abandoned": "but the run ended first",
}


def explain(run: Run, job: int, at: float | None, step: int | None = None) -> Explanation:
    """Many steps share a time. Without `step`, all those at `at` have happened."""
    name = f"Task {run.jobs['job_id'].iat[job]}"
    copies = run.tables["copies"]
    own = list(copies[copies["job"] == job].itertuples())
    if at is None:
        return _story(run, job, name, own)
    step = max(0, run.step_at(at)) if step is None else step
    if any(copy.fate == "counted" and copy.received_step <= step for copy in own):
        return _after(run, job, name, own, at)

    queue = run.tables["task_queue"]
    queue = queue[(queue["born"] <= step) & (step < queue["died"])]
    if (place := queue[queue["job"] == job]).size:
        born = place["born"].iat[0]
        ahead = ((queue["born"] > born) | (queue["born"] == born) & (queue["job"] < job)).sum()
        where = f"behind {plural(ahead, 'task')}" if ahead else "at its head"
        how = "is back in" if born else "is in"
        return Explanation("queue", f"{name} {how} the task queue, {where}. {_holdup(run, step)}")
    return _under_way(run, name, [copy for copy in own if copy.sent_step <= step][-1], step)


def _holdup(run: Run, step: int) -> str:
    waiting = run.tables["processor_queue"]
    count = ((waiting["born"] <= step) & (step < waiting["died"])).sum()
    if count:
        return f"The scheduler has {plural(count, 'request')} to answer."
    return "No processor's request has arrived."


def _under_way(run: Run, name: str, copy: Any, step: int) -> Explanation:
    host, row = run.resources.names[copy.processor], ((copy.processor, copy.processor + 1),)
    if copy.end_step <= step and copy.fate == "lost":
        text = f"was lost when {host} failed. The scheduler does not know that yet"
        return Explanation("lost", f"{name} {text}.", row)
    if copy.end_step <= step:
        return Explanation("link", f"{name} is done, and its result is on the link.", row)
    if step < copy.delivered_step:
        return Explanation("link", f"{name} is on the link to {host}.", row)
    if _spell(run, copy.processor, step).state == State.PAUSED:
        return Explanation("paused", f"{name} is held by {host}, which has paused.", row)
    if copy.start_step <= step:
        return Explanation(
            "running", f"{name} has run on {host} since {duration(copy.start)}.", row
        )
    there = run.tables["copies"].iloc[: copy.Index]
    ahead = ((there["processor"] == copy.processor) & (step < there["end_step"])).sum()
    return Explanation("batch", f"{name} waits on {host}, behind {plural(ahead, 'task')}.", row)


def _after(run: Run, job: int, name: str, own: list[Any], at: float) -> Explanation:
    if run.jobs["released"].iat[job] <= at:
        return _story(run, job, name, own)
    missing = int(np.argmax(~(run.jobs["received"].to_numpy() <= at)))
    return Explanation(
        "resequencing",
        f"{name}'s result is in, but waits for that of task {run.jobs['job_id'].iat[missing]}.",
    )


def _story(run: Run, job: int, name: str, own: list[Any]) -> Explanation:
    said: list[str] = []
    for copy in own:
        host = run.resources.names[copy.processor]
        sent = f"{'It' if said else name} went to {host} at {duration(copy.sent)}"
        if copy.fate == "counted":
            behind = copy.start - copy.delivered
            waited = f", waited there for {duration(behind)}" if behind else ""
            said.append(f"{sent}{waited} and ran for {duration(copy.end - copy.start)}.")
        else:
            said.append(f"{sent}, {_ENDINGS[copy.fate].format(name=host)}.")
        if not math.isnan(copy.returned):
            said.append(f"The scheduler took it back from {host} at {duration(copy.returned)}.")
    task = run.jobs.iloc[job]
    if task["processor"] < 0:
        opening = " ".join(said) or f"{name} never left the queue."
        return Explanation("unfinished", f"{opening} No processor was left to run it.")
    if task["resequencing_delay"] > 0:
        said.append(f"Its result waited {duration(task['resequencing_delay'])} for earlier ones.")
    row = int(task["processor"])
    return Explanation("reassigned" if len(own) > 1 else "done", " ".join(said), ((row, row + 1),))


def explain_processor(run: Run, processor: int, at: float) -> Explanation:
    """What a processor is doing at a time, and if nothing, why."""
    at = max(0.0, at)
    name, step = run.resources.names[processor], run.step_at(at)

    def say(cause: str, text: str) -> Explanation:
        return Explanation(cause, f"{name} {text}.", ((processor, processor + 1),))

    if at >= run.facts["until"]:
        return say("done", "has nothing to do: the run is over")
    spell = _spell(run, processor, step)
    if spell is None:
        return say("absent", "has not joined yet")
    if spell.state != State.UP:
        return (
            say("paused", "has paused") if spell.state == State.PAUSED else say("down", "is down")
        )
    gaps = run.tables["gaps"]
    now = gaps[(gaps["processor"] == processor) & (gaps["start"] <= at) & (at < gaps["end"])]
    if now.empty:
        live = run.live(step)
        job = live.loc[live["lo"] == processor, "job"].iat[0]
        return say("running", f"is running task {run.jobs['job_id'].iat[job]}")
    gap = now.iloc[0]
    idle = f"has been idle since {duration(gap['start'])}"
    if at < gap["arrives"]:
        return say("link", f"{idle}: its request is on the link")
    if at >= gap["served"]:
        return say("link", f"{idle}: its next batch is on the link")
    if not run.series["queue_length"].iat[run.series["time"].searchsorted(at, "right") - 1]:
        return say("empty", f"{idle}: the scheduler has no task left to give")
    return say("scheduler", f"{idle}: its request is in the processor queue")


def _spell(run: Run, processor: int, step: int) -> Any:
    spells = run.tables["spells"]
    begun = spells[(spells["processor"] == processor) & (spells["step"] <= step)]
    return next(begun.tail(1).itertuples(), None)
