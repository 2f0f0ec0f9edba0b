"""The adaptive policy's model of speed-up, and the jobs that it moulded."""

import numpy as np
import plotly.graph_objects as go

from ...engine.batch.scheduling.speedup import downey
from ...engine.core.run import Run
from ...engine.core.units import plural
from ...engine.traces.groups import counted
from ...engine.traces.load import size_title
from .theme import BLUE, MUTED, ORANGE, new_figure, text


def speedup_curve(processors: int, parallelism: float, sigma: float, title: str) -> go.Figure:
    sizes = np.unique(np.linspace(1, processors, 200).round())
    figure = new_figure(f"Downey's speed-up, σ = {sigma:g}, A = {parallelism:g}", title, "Speed-up")
    figure.add_scatter(
        name="Modelled", x=sizes, y=[downey(n, parallelism, sigma) for n in sizes], mode="lines"
    )
    return figure.add_scatter(
        name="Linear", x=sizes, y=sizes, mode="lines", line={"color": MUTED, "dash": "dot"}
    )


def moulded_jobs(run: Run) -> go.Figure:
    jobs, title = run.jobs[counted(run)], size_title(run)
    figure = new_figure("Jobs that were moulded", f"{title} asked for", f"{title} given")
    for name, symbol, colour, rows in (
        ("Expanded", "triangle-up", BLUE, jobs[jobs["size"] > jobs["asked_size"]]),
        ("Shrunk", "triangle-down", ORANGE, jobs[jobs["size"] < jobs["asked_size"]]),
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
