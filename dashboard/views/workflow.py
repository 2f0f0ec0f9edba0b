"""The workflow lab's part of the page."""

from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from ...engine.core.run import Run
from ...engine.workflow.lab import LAB
from ..figures.graph_layout import MOST_SEPARATE, Layout, by_group, by_task, is_readable
from ..figures.workflow import workflow_timeline
from ..packing import pack, pack_table
from ..panels.findings import FINDINGS
from ..panels.workflow import PANELS
from .base import Detail, LabView, Window

MOST_OFFERS = 300_000  # beyond this, each task keeps only its best few


class WorkflowView(LabView):
    scene = "workflow"
    panels = (FINDINGS, *PANELS)
    details = (
        Detail("Kind", "group", "text"),
        Detail("Path before", "rank_down", "duration"),
        Detail("Path ahead", "rank_up", "duration"),
    )
    kept_groups = ("Planner", "Processors", "Network")

    def timeline(self, run: Run) -> Figure:
        return workflow_timeline(run)

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        """See `Extra` in assets/player/workflow/draft.js."""
        layouts = {"groups": _packed(by_group(run))}
        if len(run.jobs) <= MOST_SEPARATE:
            layouts["tasks"] = _packed(by_task(run))
        return {
            "algorithm": LAB.scenario_of(run).algorithm,
            "bound": run.metrics["lower_bound"],
            "islands": run.facts["islands"],
            "critical": pack(run.facts["critical_path"]),
            "edges": pack_table(run.tables["edges"][["parent", "child", "data"]]),
            "bandwidth": pack(run.tables["links"]["bandwidth"]),
            "layouts": layouts,
            "view": "tasks" if is_readable(run) else "groups",
            "offers": _offers(run) if "offers" in run.tables else None,
        }


def _packed(layout: Layout) -> dict[str, Any]:
    nodes, links = pack_table(layout.nodes), pack_table(layout.links)
    return {"nodeOf": pack(layout.node_of), "nodes": nodes, "links": links}


def _offers(run: Run) -> dict[str, Any]:
    """For each task, `each` processors: the one it took, then the others by finish time."""
    tasks, count = len(run.jobs), run.resources.count
    arrival, start = (run.tables["offers"][name].to_numpy() for name in ("arrival", "start"))
    finish = start + run.tables["times"]["time"].to_numpy()
    rank = finish.reshape(tasks, count).copy()
    rank[np.arange(tasks), run.jobs["processor"]] = -np.inf
    processor = np.argsort(rank, axis=1, kind="stable")[:, : max(2, MOST_OFFERS // tasks)]
    cells = (processor + count * np.arange(tasks)[:, None]).ravel()
    return {
        "each": processor.shape[1],
        "processor": pack(processor.ravel()),
        "arrival": pack(arrival[cells]),
        "start": pack(start[cells]),
        "finish": pack(finish[cells]),
    }


VIEW = WorkflowView()
