"""What each lab adds to the page, the player and the report."""

from importlib import import_module

from plotly.graph_objects import Figure

from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ..figures.gantt import gantt_figure
from .base import LabView

# Lab -> the module that holds its `VIEW`.
MODULES = {
    "batch": ".batch",
    "workflow": ".workflow",
    "buffer": ".buffer",
    "convex": ".convex",
    "feedback": ".feedback",
}


def get_view(lab: str) -> LabView:
    view: LabView = import_module(MODULES[lab], __package__).VIEW if lab in MODULES else LabView()
    return view


def figures_of(run: Run) -> dict[str, Figure]:
    """Every figure of a run, complete in itself: for notebooks and for export."""
    view = get_view(run.scenario.lab)
    figures = {"timeline": gantt_figure(run, view.timeline(run))}
    for panel in view.panels:
        if panel.figures and panel.applies(run):
            figures |= panel.figures(run, Progress())
    return figures
