"""What the adaptive policy assumed, and what it did."""

from typing import cast

import numpy as np
import plotly.graph_objects as go

from ...engine.batch.scenario import BatchScenario
from ...engine.batch.speedup import downey
from ...engine.batch.summary import PEEKS
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import plural
from ..figures.theme import COLOURS, MUTED, new_figure, text
from ..views.base import Panel


def _adaptive(run: Run) -> list[BatchScenario]:
    phases = cast(BatchScenario, run.scenario).phases()
    return [settings for _, settings in phases if settings.policy == "adaptive"]


def speedup_curve(processors: int, parallelism: float, sigma: float) -> go.Figure:
    sizes = np.unique(np.linspace(1, processors, 200).round())
    figure = new_figure(
        f"Downey's speed-up, σ = {sigma:g}, A = {parallelism:g}", "Processors", "Speed-up"
    )
    figure.add_scatter(
        name="Modelled", x=sizes, y=[downey(n, parallelism, sigma) for n in sizes], mode="lines"
    )
    return figure.add_scatter(
        name="Linear", x=sizes, y=sizes, mode="lines", line={"color": MUTED, "dash": "dot"}
    )


def moulded_jobs(run: Run) -> go.Figure:
    jobs = run.jobs
    figure = new_figure("Jobs that were moulded", "Processors asked for", "Processors given")
    for name, symbol, colour, rows in (
        ("Expanded", "triangle-up", COLOURS[0], jobs[jobs["size"] > jobs["asked_size"]]),
        ("Shrunk", "triangle-down", COLOURS[1], jobs[jobs["size"] < jobs["asked_size"]]),
    ):
        pairs = rows.groupby(["asked_size", "size"])["job_id"].agg(["size", "first"])
        figure.add_scatter(
            name=name,
            x=pairs.index.get_level_values(0),
            y=pairs.index.get_level_values(1),
            mode="markers",
            marker={"symbol": symbol, "color": colour, "size": 9},
            hovertext=[
                f"{plural(n, 'job')}, such as {text(first)}" for n, first in pairs.to_numpy()
            ],
        )
    ends = [jobs["asked_size"].min(), jobs["asked_size"].max()]
    figure.add_scatter(
        name="As asked", x=ends, y=ends, mode="lines", line={"color": MUTED, "dash": "dot"}
    )
    doublings = {"type": "log", "tickvals": [2**power for power in range(22)]}
    return figure.update_xaxes(**doublings).update_yaxes(**doublings)


def _figures(run: Run, progress: Progress) -> dict[str, go.Figure]:
    settings = _adaptive(run)[-1]
    processors = run.resources.count * settings.cabinet
    return {
        "speed-up": speedup_curve(processors, settings.parallelism or processors, settings.sigma),
        "moulded-jobs": moulded_jobs(run),
    }


def _sentences(run: Run, progress: Progress) -> list[str]:
    change = np.sign(run.jobs["size"] - run.jobs["asked_size"])
    expanded, shrank = (plural((change == sign).sum(), "job") for sign in (1, -1))
    found = [f"{expanded} expanded and {shrank} shrank."]
    if any(settings.predictor == "requested" for settings in _adaptive(run)):
        found.append(PEEKS)
    return found


SPEEDUP = Panel(
    "speedup", "Speed-up", _figures, _sentences, applies=lambda run: bool(_adaptive(run))
)
