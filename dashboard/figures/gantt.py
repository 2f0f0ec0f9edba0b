"""The Gantt as a figure that is complete without the player."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.utils import image_array_to_data_uri

from ...engine.core.audit import held_intervals
from ...engine.core.run import Run
from .theme import JOB_COLOURS, text
from .timeline import time_span

MOST_SHAPES = 3000
RASTER = (1600, 600)


def gantt_figure(run: Run, timeline: go.Figure) -> go.Figure:
    """The timeline with the finished schedule drawn in: shapes if few, else a picture."""
    figure = go.Figure(timeline).update_layout(height=520, hovermode="closest")
    held, seconds = held_intervals(run), figure.layout.meta["seconds"]
    if len(held) > MOST_SHAPES:
        place = {"xref": "x", "yref": "y", "x": 0, "y": -0.5, "sizing": "stretch"}
        size = {"sizex": time_span(run)[1] / seconds, "sizey": run.resources.count}
        return figure.add_layout_image(source=_raster(run, held), **place, **size)

    for colour, rows in held.groupby(held["job"] % len(JOB_COLOURS)):
        left, right, top, bottom = rows["start"], rows["end"], rows["lo"], rows["hi"]
        gap = np.full(len(rows), np.nan)
        figure.add_scatter(
            x=np.column_stack([left, right, right, left, left, gap]).ravel() / seconds,
            y=np.column_stack([top, top, bottom, bottom, top, gap]).ravel() - 0.5,
            mode="lines",
            fill="toself",
            fillcolor=JOB_COLOURS[colour],
            line={"width": 0.5, "color": "#3b4252"},
            hoverinfo="skip",
        )
    area = (held["end"] - held["start"]) * (held["hi"] - held["lo"])
    largest = held.loc[area.groupby(held["job"]).idxmax()]
    names = [text(name) for name in run.jobs["job_id"].iloc[largest["job"]]]
    wide = (largest["end"] - largest["start"]) > time_span(run)[1] / 40
    roomy = wide & (largest["hi"] - largest["lo"] >= run.resources.count / 24)
    return figure.add_scatter(
        x=(largest["start"] + largest["end"]) / 2 / seconds,
        y=(largest["lo"] + largest["hi"]) / 2 - 0.5,
        mode="text",
        text=[name if fits else "" for name, fits in zip(names, roomy, strict=True)],
        hovertext=names,
        hoverinfo="text",
    )


def _raster(run: Run, held: pd.DataFrame) -> str:
    width, height = RASTER
    pixels = np.zeros((height, width, 4), np.uint8)
    colours = [(*bytes.fromhex(colour[1:]), 255) for colour in JOB_COLOURS]
    x = (held[["start", "end"]].to_numpy() * width / time_span(run)[1]).round().astype(int)
    y = (held[["lo", "hi"]].to_numpy(float) * height / run.resources.count).round().astype(int)
    seen = (x[:, 0] < x[:, 1]) & (y[:, 0] < y[:, 1])
    for job, (left, right), (top, bottom) in zip(held["job"][seen], x[seen], y[seen], strict=True):
        pixels[top:bottom, left:right] = colours[job % len(colours)]
    return str(image_array_to_data_uri(pixels, backend="pypng"))
