"""The convex lab's part of the page."""

from typing import Any

from dash import Dash, Input, html
from dash.development.base_component import Component
from flask import Response
from plotly.graph_objects import Figure

from ...engine.convex.lab import LAB
from ...engine.convex.prepare import recorded_instance
from ...engine.convex.samples import RANDOM
from ...engine.core.run import Run
from ...engine.core.scenario import Scenario
from ..components.edits import register_edits
from ..components.form_values import FORM_STATE, OPEN, read_despite_mistakes, told_ticket
from ..downloads import download, requested_run
from ..figures.convex import convex_timeline
from ..packing import pack_table
from ..panels.convex import PANELS
from ..panels.findings import FINDINGS
from ..services import Ticket
from .base import LabView, Window

FACTS = ("nodes", "ring", "cut", "floors", "rounded_load", "makespans", "winner")


class ConvexView(LabView):
    scene = "convex"
    panels = (FINDINGS, *PANELS)
    job_columns = ("time", "compute", "io", "windows", "layer")
    kept_groups = ("Planner",)

    def timeline(self, run: Run) -> Figure:
        return convex_timeline(run)

    def extra(self, run: Run, window: Window) -> dict[str, Any]:
        """See `Extra` in assets/player/convex/method.js."""
        return {
            **{name: run.facts[name] for name in FACTS if name in run.facts},
            "bound": run.metrics["lower_bound"],
            "load": run.metrics["lp_load"],
            "edits": LAB.scenario_of(run).edits or "",
            "windows": pack_table(run.tables["windows"]),
            "ledges": pack_table(run.tables["ledges"]),
        }

    def under_source(self, scenario: Scenario) -> list[Component]:
        draw = html.Button(
            "Generate an instance", id="generate", title="Draw random jobs from the next seed"
        )
        return [*super().under_source(scenario), html.Div(draw, className="log-tools")]

    def exports(self, run: Run) -> dict[str, str]:
        return {"Instance (JSON)": "instance.json"}

    def register(self, app: Dash) -> None:
        app.server.get("/api/convex/instance.json", endpoint="convex_instance")(_instance)
        register_edits(app, "convex")
        app.callback(
            OPEN,
            Input("generate", "n_clicks"),
            *FORM_STATE,
            prevent_initial_call=True,
        )(_generate)


def _instance() -> Response:
    text = recorded_instance(requested_run("convex")).to_json()
    return download(text, "instance.json", "application/json")


def _generate(clicks: int, values: list[Any], ids: list[Any], lab: str) -> Ticket:
    current, reset = read_despite_mistakes(values, ids, lab)
    seed = (current.seed + 1) % 2**32
    assert isinstance(current, LAB.scenario_type)
    drawn = current.replace(source=RANDOM, seed=seed, edits=None)
    return told_ticket(current, drawn, reset, "The edits were cleared." * bool(current.edits))


VIEW = ConvexView()
