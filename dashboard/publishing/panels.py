"""One quantity on one pair of axes: curves over an amount, or a row for each name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ...engine.core.arrays import Floats
from ...engine.core.units import number
from ..figures.points import number_axis, spaced

# Paul Tol's colours that are dark enough for a grey print.
INKS = ("#004488", "#cc3311", "#117733", "#000000", "#aa4499", "#997700")
MARKERS = "os^DvP<X>*ph"
DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (3, 1, 1, 1, 1, 1))
MOST_SERIES = len(MARKERS)
MOST_MARKED = 16  # points of a curve; more have a band for their intervals, and fewer markers
_BARS: dict[str, Any] = {"elinewidth": 0.6, "capsize": 1.5, "capthick": 0.6}


def series_style(index: int, joined: bool) -> dict[str, Any]:
    """No two have the same marker, nor the same colour and line."""
    ink, dashes = INKS[index % len(INKS)], DASHES[(index + index // len(INKS)) % len(DASHES)]
    return {
        "color": ink,
        "marker": MARKERS[index],
        "markerfacecolor": "none" if index % 2 else ink,
        "markersize": 4.5 if index % 2 else 3.5,  # so that equal values both show
        "markeredgewidth": 0.7,
        "linewidth": 0.9,
        "clip_on": False,
        "linestyle": (0, dashes) if joined else "none",
    }


def curves(
    axes: Axes,
    positions: Sequence[float],
    values: Floats,
    lows: Floats,
    highs: Floats,
    inches: float,
) -> None:
    """`values` and the ends of their intervals have a row a series."""
    order = np.argsort(positions)
    x, many = np.array(positions)[order], len(positions) > MOST_MARKED
    barred = not (many or np.isnan(lows).all())
    for index, (y, low, high) in enumerate(np.stack([values, lows, highs], 1)[..., order]):
        style, step = series_style(index, True), len(x) // 8 if many else 1
        # A hair apart, so that no series' error bars hide another's.
        aside = (index - (len(values) - 1) / 2) * min(0.025, 0.1 / len(values)) * barred
        moved = axes.transData + ScaledTranslation(aside, 0, axes.figure.dpi_scale_trans)
        axes.plot(x, y, markevery=(index % step, step), transform=moved, **style)
        if np.isnan(low).all():
            continue
        if many:
            alpha = min(0.15, 0.4 / len(values))  # all of them together stay pale
            axes.fill_between(x, low, high, color=style["color"], alpha=alpha, lw=0)
        else:
            reach = y - low, high - y
            axes.errorbar(x, y, reach, fmt="none", ecolor=style["color"], transform=moved, **_BARS)
    most = max(2, int(inches / (0.1 + 0.06 * max(len(_tick(each)) for each in x))))
    if number_axis(x)["type"] == "log":
        axes.set_xscale("log")
        axes.minorticks_off()
        axes.set_xticks(spaced(x.tolist(), True, most))
    elif len(spaced(x.tolist(), False, most)) == len(x):
        axes.set_xticks(x)
    else:
        axes.xaxis.set_major_locator(
            MaxNLocator(most - 1, steps=[1, 2, 5, 10], integer=all(x == x.round()))
        )
    axes.update_datalim([(x[0], 0), (x[-1], 0)])  # even if some runs failed
    axes.set_xmargin(0.05 + 0.06 * barred / inches)
    axes.xaxis.set_major_formatter(lambda value, _: _tick(value))


def rows(axes: Axes, values: Floats, lows: Floats, highs: Floats, bars: bool) -> None:
    """Points with their intervals, or `bars` with their figures."""
    y = np.arange(values.shape[1])
    if bars:
        drawn = axes.barh(y, np.nan_to_num(values[0]), 0.6, color="#9db4cf", ec=INKS[0], lw=0.5)
        axes.bar_label(
            drawn, ["–" if np.isnan(v) else _signed(number(v)) for v in values[0]], padding=2
        )
    for index, (x, low, high) in enumerate(() if bars else zip(values, lows, highs, strict=True)):
        style, places = series_style(index, False), y + 0.8 * ((index + 0.5) / len(values) - 0.5)
        axes.plot(x, places, **style)
        if not np.isnan(low).all():
            reach = x - low, high - x
            axes.errorbar(x, places, xerr=reach, fmt="none", ecolor=style["color"], **_BARS)
    for between in y[1:] if len(values) > 1 else ():
        axes.axhline(between - 0.5, color="0.75", lw=0.4)
    axes.set_ylim(len(y) - 0.5, -0.5)


def value_axis(
    axis: Axis, values: Floats, lows: Floats, highs: Floats, ticks: int, spare: float
) -> tuple[float, float]:
    """Sets the ticks, and gives limits that hold zero and every interval, with a `spare` share."""
    low, high = np.nanmin([0, *values, *lows]), np.nanmax([0, *values, *highs])
    room = spare * (high - low) or 1
    whole = bool(np.all(np.nan_to_num(values) % 1 == 0))
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(lambda value, _: _tick(value))
    axis.grid(color="0.88", lw=0.4)
    return float(low - room * (low < 0)), float(high + room)


def _tick(value: float) -> str:
    return _signed(f"{round(value, 12) + 0:,.{9 if abs(value) >= 1000 else 4}g}")


def _signed(figure: str) -> str:
    return figure.replace("-", "−")
