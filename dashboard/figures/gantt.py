"""The Gantt as a figure that is complete without the player."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.utils import image_array_to_data_uri

from ...engine.core.audit import held_intervals
from ...engine.core.run import Kind, Run
from ...engine.studies.history.periods import Calendar
from .theme import DOWN_FILL, DOWN_INK, JOB_COLOURS, LOST_INK, text
from .timeline import time_span
from .times import calendar_ticks

MOST_SHAPES = 3000
RASTER = (1600, 600)


class Mark(NamedTuple):
    """How a kind of interval is told from ordinary work. With no shape it is only outlined."""

    name: str
    fill: str
    ink: str
    shape: str


MARKS = {
    Kind.DOWN: Mark("Down", DOWN_FILL, DOWN_INK, "x"),
    Kind.RESERVED: Mark("Maintenance, known ahead", "", "#c9a100", ""),
    Kind.LOST: Mark("Lost work", "", LOST_INK, "\\"),
}
_OUT_OF_USE = {
    "down": "down",
    "drain": "drained",
    "reservation": "reserved",
    "maintenance": "in maintenance",
    "absent": "not yet added",
}


def marks_of(run: Run) -> dict[Kind, Mark]:
    """On a site, more than failures and maintenance keep jobs off nodes."""
    if "kind" not in (table := run.tables.get("downtime", {})):
        return MARKS
    kinds = set(table["kind"][(table["reservation"] < 0) & (table["born"] < len(run.events))])
    *most, last = [words for kind, words in _OUT_OF_USE.items() if kind in kinds] or ["down"]
    down = f"{', '.join(most)} or {last}" if most else last
    ahead = "Reservation" if (table["kind"] == "reservation").any() else "Maintenance"
    ahead += "" if (table["reservation"] >= 0).any() else " ahead"  # one in use stays marked
    names = {Kind.DOWN: down.capitalize(), Kind.RESERVED: ahead}
    return {kind: mark._replace(name=names.get(kind, mark.name)) for kind, mark in MARKS.items()}


def marked_intervals(run: Run) -> dict[Kind, pd.DataFrame]:
    """The rows of each mark that the run has. An outage that never began was never down."""
    kinds, born = run.intervals["kind"].to_numpy(), run.intervals["born"].to_numpy()
    found = {kind: (kinds == kind) & (born < len(run.events)) for kind in MARKS}
    return {kind: run.intervals[rows] for kind, rows in found.items() if rows.any()}


def gantt_figure(run: Run, timeline: go.Figure | dict[str, Any]) -> go.Figure:
    """The timeline with the finished schedule drawn in: shapes if few, else a picture."""
    figure = go.Figure(timeline).update_layout(height=520, hovermode="closest")
    held, seconds = held_intervals(run), figure.layout.meta["seconds"]
    until, looks = time_span(run)[1], marks_of(run)
    if run.dates:
        title, ticks, labels = calendar_ticks(Calendar(*run.dates), 0, until)
        title += f", from {run.when(0)}"
        figure.update_xaxes(title_text=title, tickvals=ticks / seconds, ticktext=labels)
    marks = {
        kind: rows[rows["start"] < until]
        for kind, rows in marked_intervals(run).items()
        if (rows["start"] < until).any()
    }
    if marks:
        figure.update_traces(showlegend=False).update_layout(showlegend=True, margin_t=30)
    if len(held) + len(marks.get(Kind.DOWN, ())) > MOST_SHAPES:
        place = {"xref": "x", "yref": "y", "x": 0, "y": -0.5, "sizing": "stretch"}
        size = {"sizex": until / seconds, "sizey": run.resources.count}
        for kind, rows in marks.items():
            # The picture holds the patterned ones, so a shape with no area makes their key.
            keyed = rows[:1].assign(end=0.0, start=0.0, hi=0, lo=0) if MARKS[kind].shape else rows
            _add_mark(figure, looks[kind], keyed, seconds)
        return figure.add_layout_image(
            source=_raster(run, held, marks), layer="below", **place, **size
        )

    # Down time lies beneath the jobs, which run on while a node drains.
    if Kind.DOWN in marks:
        _add_mark(figure, looks[Kind.DOWN], marks[Kind.DOWN], seconds)
    for colour, rows in held.groupby(held["job"] % len(JOB_COLOURS)):
        figure.add_scatter(
            **_outlines(rows, seconds),
            fill="toself",
            fillcolor=JOB_COLOURS[colour],
            line={"width": 0.5, "color": "#3b4252"},
            showlegend=False,
        )
    for kind, rows in marks.items():
        if kind != Kind.DOWN:
            _add_mark(figure, looks[kind], rows, seconds)
        if MARKS[kind].shape:
            _add_hover(figure, run, looks[kind], rows, seconds)
    area = (held["end"] - held["start"]) * (held["hi"] - held["lo"])
    largest = held.loc[area.groupby(held["job"]).idxmax()]
    names = [text(name) for name in run.jobs["job_id"].iloc[largest["job"]]]
    wide = (largest["end"] - largest["start"]) > until / 40
    roomy = wide & (largest["hi"] - largest["lo"] >= run.resources.count / 24)
    return figure.add_scatter(
        x=(largest["start"] + largest["end"]) / 2 / seconds,
        y=(largest["lo"] + largest["hi"]) / 2 - 0.5,
        mode="text",
        text=[name if fits else "" for name, fits in zip(names, roomy, strict=True)],
        hovertext=names,
        hoverinfo="text",
        showlegend=False,
    )


def _outlines(rows: pd.DataFrame, seconds: float) -> dict[str, Any]:
    left, right, top, bottom = rows["start"], rows["end"], rows["lo"], rows["hi"]
    gap = np.full(len(rows), np.nan)
    return {
        "x": np.column_stack([left, right, right, left, left, gap]).ravel() / seconds,
        "y": np.column_stack([top, top, bottom, bottom, top, gap]).ravel() - 0.5,
        "mode": "lines",
        "hoverinfo": "skip",
    }


def _add_mark(figure: go.Figure, mark: Mark, rows: pd.DataFrame, seconds: float) -> None:
    look: dict[str, Any] = {"line": {"width": 2, "color": mark.ink, "dash": "dot"}}
    if mark.shape:
        ground = mark.fill or "rgba(255,255,255,0.35)"
        pattern = {"shape": mark.shape, "bgcolor": ground, "fgcolor": mark.ink, "size": 6}
        look = {"fill": "toself", "fillpattern": pattern, "line": {"width": 0}}
    figure.add_scatter(**_outlines(rows, seconds), name=mark.name, showlegend=True, **look)


def _add_hover(figure: go.Figure, run: Run, mark: Mark, rows: pd.DataFrame, seconds: float) -> None:
    ids = run.jobs["job_id"].array
    whose = ["" if job < 0 else f" of job {text(ids[job])}" for job in rows["job"]]
    figure.add_scatter(
        x=(rows["start"] + rows["end"].clip(upper=time_span(run)[1])) / 2 / seconds,
        y=(rows["lo"] + rows["hi"]) / 2 - 0.5,
        mode="markers",
        marker={"opacity": 0, "color": mark.fill or mark.ink},
        hovertext=[
            f"{mark.name}{job} from {run.when(start)} until {run.when(end)}"
            for job, start, end in zip(whose, rows["start"], rows["end"], strict=True)
        ],
        hoverinfo="text",
        showlegend=False,
    )


def _raster(run: Run, held: pd.DataFrame, marks: dict[Kind, pd.DataFrame]) -> str:
    width, height = RASTER
    pixels = np.zeros((height, width, 4), np.uint8)
    scale = np.array([width / time_span(run)[1]] * 2 + [height / run.resources.count] * 2)

    def boxes(rows: pd.DataFrame) -> Iterator[tuple[int, tuple[slice, slice]]]:
        edges = (rows[["start", "end", "lo", "hi"]].to_numpy(float) * scale).round().astype(int)
        seen = (edges[:, 0] < edges[:, 1]) & (edges[:, 2] < edges[:, 3])
        for job, (left, right, top, bottom) in zip(rows["job"][seen], edges[seen], strict=True):
            yield job, (slice(top, bottom), slice(left, right))

    colours = list(map(_opaque, JOB_COLOURS))
    for job, box in boxes(held):
        pixels[box] = colours[job % len(colours)]
    y, x = np.indices((height, width))
    y //= 2  # the picture is shown about twice as flat
    falling = (x - y) % 12 < 2
    patterns = {"\\": falling, "x": falling | ((x + y) % 12 < 2)}
    for kind, rows in marks.items():
        if not (mark := MARKS[kind]).shape:
            continue
        covered = np.zeros((height, width), bool)
        for _, box in boxes(rows):
            covered[box] = True
        if mark.fill:
            covered &= pixels[..., 3] == 0
            pixels[covered] = _opaque(mark.fill)
        pixels[covered & patterns[mark.shape]] = _opaque(mark.ink)
    return str(image_array_to_data_uri(pixels, backend="pypng"))


def _opaque(colour: str) -> tuple[int, ...]:
    return (*bytes.fromhex(colour[1:]), 255)
