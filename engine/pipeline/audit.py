"""Check the plans of a buffer's workflows, from their tables alone."""

from collections.abc import Iterator

import numpy as np

from ..core.run import Run

_SLACK = 1e-9


def faults(run: Run) -> Iterator[str]:
    tasks, edges = run.tables["tasks"], run.tables["edges"]
    arrives = tasks["end"].to_numpy()[edges["parent"]] + edges["transfer"]
    for row in edges["child"][tasks["start"].to_numpy()[edges["child"]] < arrives - _SLACK]:
        yield f"Task {tasks['task'][row]} starts before its data has arrived."
    ordered = tasks.sort_values(["start", "end"])
    free = ordered.groupby(["workflow", "processor"])["end"].shift()
    for task in ordered["task"][ordered["start"] < free - _SLACK]:
        yield f"Task {task} starts while its processor is busy."
    if not np.allclose(run.facts["paces"], ordered.groupby("workflow")["end"].max()):
        yield "The islands did not take as long as the plans of their workflows."
