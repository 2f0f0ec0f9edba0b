"""The time axis of a figure: dates if the log has them, and else the time from its start."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from ...engine.core.durations import DAY
from ...engine.core.units import Dates, clock, count
from ...engine.studies.history.periods import PERIODS, Calendar, fitting_period
from .theme import new_figure, time_unit


class TimeAxis:
    """Plotly's dates have no zone, so they are given as the log's clocks showed them."""

    def __init__(self, dates: Dates | None, longest: float) -> None:
        self.dates = dates
        self._seconds, self._unit = time_unit(longest)

    def figure(self, title: str, y: str = "", **layout: Any) -> go.Figure:
        x = f"Time ({self.dates.zone if self.dates else self._unit})"
        hover = "%Y-%m-%d %H:%M" if self.dates else ",.1f"
        return new_figure(title, x, y, **layout).update_xaxes(hoverformat=hover)

    def at(self, times: ArrayLike) -> NDArray[Any]:
        seconds = np.asarray(times, float)
        if self.dates is None:
            return np.asarray(seconds / self._seconds)
        return np.asarray(Calendar(*self.dates).dates(seconds).tz_localize(None), "datetime64[s]")

    def width(self, seconds: float) -> float:
        return seconds * 1000 if self.dates else seconds / self._seconds


def calendar_ticks(
    calendar: Calendar, begin: float, end: float
) -> tuple[str, NDArray[Any], list[str]]:
    """For an axis that counts seconds: its title, where its ticks are, and their labels."""
    step = fitting_period(end - begin, 100)
    longer = list(PERIODS)[list(PERIODS).index(step) :]
    step = next((p for p in longer[::-1] if end - begin >= 3 * PERIODS[p].seconds), step)
    ticks = calendar.edges(begin - 1, end, step)[1:-1]
    ticks = ticks if len(ticks) else np.array([begin])
    ticks, daily = ticks[:: math.ceil(len(ticks) / 6)], PERIODS[step].seconds >= DAY
    if calendar.origin is None:
        labels = [f"day {count(tick / DAY)}" if daily else clock(tick) for tick in ticks]
        return "Time into the log", ticks, labels
    spelling = {"year": "%Y", "month": "%b %Y"}.get(step, "%d %b" if daily else "%H:%M")
    several_days = not daily and end - begin > DAY
    labels = list(calendar.dates(ticks).strftime(spelling + "<br>%d %b" * several_days))
    return f"{'Date' if daily else 'Time'} ({calendar.zone})", ticks, labels
