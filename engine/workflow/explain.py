"""Why a task runs where and when it does."""

import numpy as np

from ..core.lab import Explanation
from ..core.run import Run
from ..core.units import duration


def explain(run: Run, task: int, at: float | None) -> Explanation:
    """`at` is a time in the final plan."""
    row = run.jobs.iloc[task]
    here = int(row["processor"])
    name, host = row["job_id"], run.resources.names[here]
    span = f"on {host} from {duration(row['start'])} to {duration(row['end'])}"
    if at is None:
        cause, held = _hold_up(run, task)
        text = " ".join([f"{name} runs {span}.", held, *_choice(run, task), *_role(run, task)])
    elif at >= row["end"]:
        cause, text = "done", f"{name} is done. It ran {span}."
    elif at >= row["start"]:
        cause, text = "running", f"{name} is running {span}."
    else:
        cause, text = _waiting(run, task, at)
    return Explanation(cause, text, ((here, here + 1),), f"{name} is planned on {host}")


def _hold_up(run: Run, task: int) -> tuple[str, str]:
    row = run.jobs.iloc[task]
    if row["waited_for"] < 0 or row["start"] == 0:
        return "none", "It waits for nothing."
    other = run.jobs.iloc[int(row["waited_for"])]
    if row["ready"] < row["start"]:
        return "processor", (
            f"It could start {duration(row['start'] - row['ready'])} sooner, but the processor "
            f"runs {other['job_id']} first."
        )
    if other["end"] < row["start"]:
        return "transfer", (
            f"It starts when the data from {other['job_id']} arrives, after "
            f"{duration(row['start'] - other['end'])} in transit from "
            f"{run.resources.names[int(other['processor'])]}."
        )
    return "parent", f"It starts as soon as its parent {other['job_id']} ends."


def _choice(run: Run, task: int) -> list[str]:
    steps = np.flatnonzero(run.events["job"] == task).tolist()
    return [f"It was placed at step {step + 1:,}. {run.describe(step)}" for step in steps]


def _role(run: Run, task: int) -> list[str]:
    if task in run.facts["deciding_chain"]:
        return ["It is in the chain that sets the makespan: any delay to it delays the end."]
    return []


def _waiting(run: Run, task: int, at: float) -> tuple[str, str]:
    jobs, edges = run.jobs, run.tables["edges"]
    row = jobs.iloc[task]
    name, host = row["job_id"], run.resources.names[int(row["processor"])]
    inputs = edges[edges["child"] == task]
    parents = jobs.iloc[inputs["parent"]].assign(arrives=inputs["arrives"].to_numpy())
    unfinished = parents[parents["end"] > at]
    if len(unfinished):
        last = unfinished.loc[unfinished["end"].idxmax()]
        others = f" and {len(unfinished) - 1:,} more" if len(unfinished) > 1 else ""
        return "parent", (
            f"{name} waits for its parent {last['job_id']}{others}, until {duration(last['end'])}."
        )
    if len(parents) and row["ready"] > at:
        last = parents.loc[parents["arrives"].idxmax()]
        return "transfer", (
            f"{name} waits for data from {last['job_id']}, which reaches {host} at "
            f"{duration(last['arrives'])}."
        )
    ahead = jobs[(jobs["processor"] == row["processor"]) & (jobs["end"] > at)]
    first = ahead.loc[ahead["start"].idxmin()]
    state = "is running" if first["start"] <= at else "is kept for"
    return "processor", (
        f"{name} has its data, but {host} {state} {first['job_id']}. Its turn comes at "
        f"{duration(row['start'])}."
    )
