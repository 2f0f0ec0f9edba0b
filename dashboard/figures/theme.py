"""One look for every figure. The style sheet recolours text and lines for the dark theme."""

import html
from typing import Any

import plotly.graph_objects as go

# Paul Tol's colour-blind-safe schemes: "vibrant" for lines and bars, "light" for jobs.
COLOURS = ("#0077bb", "#ee7733", "#009988", "#ee3377", "#33bbee", "#cc3311", "#8a8f98")
JOB_COLOURS = (
    *("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#b3a2e3"),
    "#d9b38c",
)
CAUSE_COLOURS = {
    "reconfiguration": "#ee3377",
    "waking": "#ee3377",
    "downtime": "#997700",
    "capacity": "#0077bb",
    "fragmentation": "#ee7733",
    "io": "#8855cc",
    "reservation": "#009988",
    "order": "#8a8f98",
    "limit": "#8855cc",
    "resources": "#0077bb",
    "priority": "#009988",
}
BLUE, ORANGE, GREEN = COLOURS[:3]
GOOD, BAD, MUTED = "#009988", "#cc3311", "#8a8f98"
DOWN_FILL, DOWN_INK, LOST_INK = "#667085", "#dfe2e9", "#a81800"  # as in assets/player/marks.js
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
TIME_TICKS = (1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400)  # on a log axis
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "responsive": True}

_AXIS = {
    "gridcolor": "#e6e8ee",
    "linecolor": "#c9cdd6",
    "zeroline": False,
    "automargin": True,
    "ticklabelstandoff": 3,
    "title": {"standoff": 8},
}
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": "#3b4252"},
        "title": {
            "x": 0,
            "xref": "paper",
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 12},
            "font": {"size": 14, "weight": 600},
        },
        "colorway": COLOURS,
        "paper_bgcolor": "#ffffff",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 56, "r": 16, "t": 72, "b": 44},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "bgcolor": "rgba(0,0,0,0)",
        },
        "hoverlabel": {"font": {"family": FONT}},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def new_figure(title: str = "", x: str = "", y: str = "", **layout: Any) -> go.Figure:
    """An empty figure. `x` and `y` are the axes' titles, with their units."""
    figure = go.Figure(layout={"template": TEMPLATE})
    figure.update_layout(title_text=title, xaxis_title_text=x, yaxis_title_text=y)
    return figure.update_layout(**layout)


def text(value: object) -> str:
    """A user's text for a label: Plotly would read tags, TeX and `%{...}` in it."""
    return html.escape(str(value), quote=False).replace("$", "&#36;").replace("%", "&#37;")


def title_of(figure: go.Figure) -> str:
    """As plain text."""
    return html.unescape(figure.layout.title.text or "")


def time_unit(longest: float) -> tuple[float, str]:
    """The seconds in, and the name of, a unit that suits an axis reaching this far."""
    for seconds, name in ((86400, "days"), (3600, "h"), (60, "min")):
        if longest >= 4 * seconds:
            return seconds, name
    return 1, "s"


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def hatching(shape: str, opacity: float = 0.35) -> dict[str, Any]:
    """A pale pattern over a bar, so that colour never carries the meaning alone."""
    return {"shape": shape, "fillmode": "overlay", "fgcolor": "#fff", "fgopacity": opacity}
