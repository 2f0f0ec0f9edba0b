"""What figures of many runs share: an axis in a metric's unit, and points that open their run."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from ...engine.core.scenario import Scenario
from .theme import COLOURS, DASHES, new_figure, text, time_unit

# A point's `customdata` is the address of its run, where there is a server to open it.
Linker = Callable[[Scenario], str] | None
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "star", "cross")
MOST_TICKS = 14

# Beneath the plot, a legend can wrap without running into the title.
ROOMY: dict[str, Any] = {
    "title": {"xref": "container", "x": 0.025, "y": 1, "yanchor": "top", "pad": {"t": 14}},
    "legend": {"xref": "container", "yref": "container", "x": 0.02, "y": 0, "yanchor": "bottom"},
    "margin": {"t": 52},
    "hovermode": "closest",
}


def points_figure(title: str, x: str, y: str = "", **layout: Any) -> go.Figure:
    """The axes' titles are as `Scale.title` or `text` gives them."""
    return new_figure(text(title), x, y).update_layout(ROOMY, **layout)


@dataclass(frozen=True)
class Scale:
    divisor: float
    unit: str

    @classmethod
    def fitting(cls, unit: str, values: Iterable[float | None]) -> "Scale":
        largest = max((abs(v) for v in values if v is not None and math.isfinite(v)), default=0)
        if unit == "duration":
            return cls(*time_unit(largest))
        if unit == "percent":
            return cls(0.01, "%")
        return cls(1, "" if unit in ("count", "number") else unit)

    def __call__(self, values: Iterable[float | None]) -> list[float | None]:
        return [v / self.divisor if v is not None and math.isfinite(v) else None for v in values]

    def title(self, label: str) -> str:
        return text(with_unit(label, self.unit))


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def series_style(index: int) -> dict[str, Any]:
    """Symbols and dashes, so that colour never carries the meaning alone."""
    colour = COLOURS[index % len(COLOURS)]
    return {
        "marker": {"color": colour, "symbol": SYMBOLS[index % len(SYMBOLS)], "size": 9},
        "line": {"color": colour, "dash": DASHES[index // len(COLOURS) % len(DASHES)], "width": 2},
    }


def hovering(
    lines: Iterable[Iterable[str]], scenarios: Iterable[Scenario | None], link: Linker
) -> dict[str, Any]:
    """A trace's hover labels, and the addresses that a click opens."""
    labels = ["<br>".join(map(text, filter(None, each))) for each in lines]
    links = [link(scenario) if scenario else "" for scenario in scenarios] if link else None
    return {"hovertext": labels, "hoverinfo": "text", "customdata": links}


def number_axis(positions: Iterable[float], logarithmic: bool | None = None) -> dict[str, Any]:
    """Ticks at the values tried, if they are few. Values that multiply get a logarithmic axis."""
    values = sorted(set(positions))
    if logarithmic is None:
        middle = values[len(values) // 2]
        logarithmic = values[0] > 0 and values[-1] >= 16 * values[0] and values[-1] > 3 * middle
    axis: dict[str, Any] = {"type": "log" if logarithmic else "linear"}
    ticks = spaced(values, logarithmic, MOST_TICKS)
    if logarithmic or ticks == values:
        axis |= {"tickvals": ticks, "ticktext": [f"{value:,.9g}" for value in ticks]}
    return axis


def spaced(values: Sequence[float], logarithmic: bool, most: int) -> list[float]:
    """Of some ascending values, those that leave each tick its share of the axis."""
    position = math.log if logarithmic else float
    gap, ticks = (position(values[-1]) - position(values[0])) / most, [values[0]]
    for value in values[1:]:
        if position(value) - position(ticks[-1]) >= gap:
            ticks.append(value)
    return ticks
