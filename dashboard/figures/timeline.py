"""The Gantt's axes with the curves beneath, on one time axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from ...engine.core.run import Kind, Run
from ...engine.core.units import UNITS, capitalised, show
from ...engine.labs import get_lab
from ...engine.traces.groups import counted_from
from .theme import MUTED, TEMPLATE, faded, text, time_unit

OVERVIEW_POINTS = 1500
CURVE_HEIGHT = 0.078
CURVE_GAP = 0.022
CURVE_COLOURS = ("#2f8fd8", "#12a995", "#ee7733", "#ee3d8b", "#9480c9")  # clear in both themes
OWN_COLOURS = {
    "down": MUTED,  # as on the Gantt
    "held": "#9480c9",
    "off": "#ee3d8b",  # as are the jobs that wait for nodes to wake
    "gpu_utilization": "#9480c9",
    "stranded": "#ee7733",  # as on the nodes
}
# Fixed, so that the player knows where the plot lies without asking Plotly's private layout.
MARGIN = {"l": 152, "r": 14, "t": 6, "b": 39, "autoexpand": False}
SCALE = {"xanchor": "right", "xshift": -2, "yshift": -6, "font": {"size": 10}}


def time_span(run: Run) -> tuple[float, float]:
    """Plans and outages may reach past the end of a run."""
    held = run.intervals["kind"].isin((Kind.WORK, Kind.SETUP, Kind.LOST))
    ends = run.intervals.loc[held, "end"].to_numpy()
    last = np.nanmax([0.0, ends.max(initial=0.0), *run.events["time"].iloc[-1:]])
    return 0.0, float(last) or 1.0


def overview(
    time: NDArray[Any], value: NDArray[Any], points: int = OVERVIEW_POINTS
) -> tuple[NDArray[Any], NDArray[Any]]:
    """A step curve in few enough points to draw: the mean over each slice of time."""
    if len(time) <= points:
        return time, value
    area = np.concatenate([[0], np.cumsum(value[:-1] * np.diff(time))])
    edges = np.linspace(time[0], time[-1], points)
    means = np.diff(np.interp(edges, time, area)) / np.diff(edges)
    return edges, np.append(means, value[-1])


def timeline_figure(run: Run, whole_shares: bool = False) -> go.Figure:
    """For a lab that changes or adds to the timeline."""
    return go.Figure(plain_timeline(run, whole_shares))


def plain_timeline(
    run: Run,
    whole_shares: bool = False,
    labels: Mapping[str, str] | None = None,
    rows: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """A figure's data and layout. Having Plotly check them would double a replay's time.

    x is in `layout.meta.seconds` seconds. On y, resource r spans r - 0.5 to r + 0.5.
    A curve reaches up to its peak, or with `whole_shares` to 100% if it is a share.
    `labels` chooses and names the curves, and `rows` gives the ticks of the Gantt's axis.
    """
    known = get_lab(run.scenario.lab).curves
    curves = {
        name: known[name]
        for name in labels or known
        if name in run.series and run.series[name].any()
    }
    begin, end = time_span(run)
    seconds, unit = time_unit(end)
    floor = len(curves) * (CURVE_HEIGHT + CURVE_GAP)
    count, names = run.resources.count, run.resources.names
    rows = rows or {"tickformat": ",d", "nticks": 6, **({"dtick": 1} if count <= 6 else {})}
    if 0 < len(names) <= 24:
        rows = {"tickvals": list(range(count)), "ticktext": [text(name[:16]) for name in names]}

    layout: dict[str, Any] = {
        "template": TEMPLATE,
        "margin": MARGIN,
        "showlegend": False,
        "hovermode": False,
        "meta": {"seconds": seconds, "curves": list(curves)},
        "xaxis": {
            "title": {"text": f"Time ({unit})", "standoff": 2, "font": {"size": 11}},
            "range": [begin / seconds, end / seconds],
            "anchor": f"y{len(curves) + 1}" if curves else "y",
            "automargin": False,
            "showline": True,
            "ticks": "outside",
            "ticklen": 3,
            "ticklabeloverflow": "allow",  # with its only date hidden, Plotly misplaces the title
            "tickangle": 0,
            "showgrid": False,
        },
        "yaxis": {
            "domain": [floor, 1],
            "range": [count - 0.5, -0.5],
            "ticklabeloverflow": "allow" if count <= 4 else "hide past domain",
            "showgrid": False,
            "automargin": False,
            **rows,
        },
        "annotations": []
        if "ticktext" in rows
        else [_label(f"{capitalised(run.resources.noun)}s", (floor + 1) / 2)],
    }
    traces, every = [], [name for name in known if name not in OWN_COLOURS]
    for index, (name, curve) in enumerate(curves.items()):
        top = floor - index * (CURVE_HEIGHT + CURVE_GAP) - CURVE_GAP
        values, label = run.series[name].to_numpy(float), labels[name] if labels else curve.label
        highest = float(np.nanmax(values, initial=0)) or 1.0
        if whole_shares and curve.unit == "percent":
            highest = 1.0
        layout[f"yaxis{index + 2}"] = {
            "domain": [max(0, top - CURVE_HEIGHT), top],
            "range": [0, highest * 1.05],
            "fixedrange": True,
            "visible": False,  # an axis takes Plotly long to draw
        }
        # A bare number would read as the value at the cursor.
        scale = "0–" + show(highest, curve.unit if curve.unit in UNITS else "count")
        layout["annotations"] += [
            _label(label, top - CURVE_HEIGHT * 0.62),
            _label(scale, top) | SCALE,
        ]
        x, y = overview(run.series["time"].to_numpy(), values)
        colour = OWN_COLOURS.get(name) or CURVE_COLOURS[every.index(name) % len(CURVE_COLOURS)]
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": label,
                "x": (x / seconds).tolist(),
                "y": y.tolist(),
                "yaxis": f"y{index + 2}",
                "line": {"shape": "hv", "width": 1.2, "color": colour},
                "fill": "tozeroy",
                "fillcolor": faded(colour, 0.3),
            }
        )
    if warm := counted_from(run) / seconds:
        place = {"xref": "x", "yref": "paper", "x0": 0, "x1": warm, "y0": 0, "y1": 1}
        look = {"fillcolor": faded(MUTED, 0.25), "line": {"width": 1, "dash": "dot"}}
        words = {"text": "Warm-up", "textposition": "bottom left", "font": {"size": 11}}
        layout["shapes"] = [{"type": "rect", "label": words, **place, **look}]
    # Plotly draws an axis only if a trace uses it.
    traces.append({"type": "scatter", "x": [], "y": [], "name": ""})
    return {"data": traces, "layout": layout}


def _label(words: str, y: float) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": y, "xshift": 8 - MARGIN["l"]}
    look = {"showarrow": False, "xanchor": "left", "yanchor": "middle"}
    return {"name": "margin", "text": words, **look, **place}  # see assets/player/margin.js
