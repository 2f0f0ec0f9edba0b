"""Why a job runs where and when it does."""

from typing import Any

import pandas as pd

from ..core.lab import Explanation
from ..core.run import Run
from ..core.units import duration, percent, plural
from .instance import IO


def explain(run: Run, row: int, at: float | None) -> Explanation:
    """`at` is a time in the final schedule."""
    job, size = run.jobs.iloc[row], run.resources.count
    name, first, end = job["job_id"], int(job["first"]), int(job["first"] + job["held"])
    nodes = f"nodes {first} to {(end - 1) % size}" if job["held"] > 1 else f"node {first}"
    span = f"on {nodes} from {duration(job['start'])} to {duration(job['end'])}"
    if at is None:
        cause, wait = _hold_up(run, job)
        parts = f"{name} runs {span}.", _choice(run, row), _surplus(run, job), wait
        text = " ".join(filter(None, parts))
    elif at >= job["end"]:
        cause, text = "done", f"{name} is done. It ran {span}."
    elif at >= job["start"]:
        cause, text = "running", f"{name} is running {span}."
    else:
        cause, text = _waiting(run, job, at)
    ranges = ((first, end),) if end <= size else ((first, size), (0, end - size))
    return Explanation(cause, text, ranges, f"{name} holds {nodes}")


def _nodes(run: Run, job: Any) -> set[int]:
    return {(int(job["first"]) + step) % run.resources.count for step in range(int(job["held"]))}


def _neighbours(run: Run, job: Any) -> pd.DataFrame:
    """The jobs that run before this one on any of its nodes."""
    jobs, size = run.jobs, run.resources.count
    ahead = (jobs["first"] - job["first"]) % size
    meets = (ahead < job["held"]) | (ahead + jobs["held"] > size)
    return jobs[meets & (jobs["start"] < job["start"])]


def _contested(run: Run, job: Any, other: Any) -> tuple[str, str]:
    """The cause, and a node that both hold: a pin of this job's, if one is shared."""
    shared = _nodes(run, job) & _nodes(run, other)
    pins = shared & set(map(int, job["io"].split("@")[1:]))
    node = min(pins or shared)
    kind = "I/O node" if run.facts["nodes"][node] == IO else "node"
    return ("io", f"its I/O node {node}") if pins else ("nodes", f"{kind} {node}")


def _hold_up(run: Run, job: Any) -> tuple[str, str]:
    before = _neighbours(run, job)
    if before.empty:
        return "none", "It waits for nothing."
    other = before.loc[before["end"].idxmax()]
    cause, node = _contested(run, job, other)
    return cause, f"It starts when {other['job_id']} frees {node}."


def _waiting(run: Run, job: Any, at: float) -> tuple[str, str]:
    before, turn = _neighbours(run, job), f"Its turn comes at {duration(job['start'])}."
    before = before[before["end"] > at]
    if before.empty:
        return "none", f"{job['job_id']} has not started. {turn}"
    other = before.loc[before["start"].idxmin()]
    cause, node = _contested(run, job, other)
    if other["start"] <= at:
        return cause, f"{job['job_id']} waits: {other['job_id']} holds {node}. {turn}"
    return "gap", (
        f"The nodes of {job['job_id']} are free, but not for long enough: {other['job_id']} takes "
        f"{node} at {duration(other['start'])}. {turn}"
    )


def _choice(run: Run, row: int) -> str:
    windows = run.tables["windows"]
    own = windows[windows["job"] == row]
    if len(own) == 1:
        return "That is its only window."
    opening = f"Of its {plural(len(own), 'window')},"
    if run.facts["winner"] == "greedy":
        return f"{opening} none was free sooner when its turn came."
    if run.facts["winner"] == "exact":
        return f"{opening} the exact solver chose this one."
    weight = own["weight"][own["rounded"]].iloc[0]
    if weight == 1:
        return f"{opening} the linear program put all its weight on this one."
    return f"{opening} the linear program put {percent(weight)} here, and rounding the rest."


def _surplus(run: Run, job: Any) -> str:
    counted, *pins = job["io"].split("@")
    io = sum(run.facts["nodes"][node] == IO for node in _nodes(run, job))
    extra = {"compute": job["held"] - io - job["compute"], "I/O": io - int(counted or len(pins))}
    held = [plural(count, f"{kind} node") for kind, count in extra.items() if count]
    return f"To be convex it also holds {' and '.join(held)} that it does not need." if held else ""
