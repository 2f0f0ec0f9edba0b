"""The trade-off between slowdown and the longest wait, on each part of a tuned log."""

import math
from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go

from ...engine.batch.scenario import BatchScenario
from ...engine.core.arrays import Floats
from ...engine.core.units import capitalised, duration, number
from ...engine.studies.tune import words
from ...engine.studies.tune.tuning import EARLIER, LATER, Tuning
from .points import Scale, hovering, points_figure
from .theme import BAD, BLUE, GREEN, MUTED, ORANGE, faded

Opener = Callable[[BatchScenario, int], str] | None  # the address of a setting, on a part
TITLES = {
    LATER: "The later part, which had no say in the choice",
    EARLIER: "The earlier part, on which the choice was made",
}
HEIGHT = 420
HIDDEN = 0.02  # of the plot: a point this near a large marker lies under it
WIDE = 12  # a ratio of figures, beyond which an axis is logarithmic


def tuning_figures(tuning: Tuning, opener: Opener = None) -> dict[str, go.Figure]:
    ran = (part for part in TITLES if tuning.front(part))
    return {f"{words.PARTS[part]}-part": _trade_off(tuning, part, opener) for part in ran}


def _trade_off(tuning: Tuning, part: int, opener: Opener) -> go.Figure:
    results = {each: tuning.result(each, part) for each in tuning.tried}
    results = {each: result for each, result in results.items() if math.isfinite(result.slowdown)}
    slowdowns, waits = zip(*results.values(), strict=True)
    scale, limit = Scale.fitting("duration", waits), tuning.limit(part)
    figure = points_figure(TITLES[part], scale.title("Longest wait"), "Slowdown", height=HEIGHT)

    def trace(settings: list[BatchScenario]) -> dict[str, object]:
        own = [results[each] for each in settings]
        return {"x": scale(each.longest for each in own), "y": [each.slowdown for each in own]}

    line = {"color": MUTED, "width": 1.5, "shape": "hv"}
    front = trace(tuning.front(part))
    figure.add_scatter(**front, mode="lines", line=line, name="Best trade-offs", hoverinfo="skip")
    if limit > 0:
        ends = [min(slowdowns), max(slowdowns)]
        figure.add_scatter(
            x=scale([limit, limit]),
            y=ends,
            mode="lines",
            line={"color": BAD, "width": 1.5, "dash": "dash"},
            name=f"Limit: {duration(limit)}",
            hoverinfo="skip",
        )
    promising = tuning.front(EARLIER)
    # Plotly gives a click to the smaller of two markers, even if the larger hides it.
    marked = [each for each in (tuning.base, tuning.chosen) if each in results]
    places = dict(zip(results, np.c_[_shares(waits), _shares(slowdowns)], strict=True))
    seen = [s for s in results if all(math.dist(places[s], places[m]) > HIDDEN for m in marked)]
    barred = [each for each in seen if tuning.obstacle(each, EARLIER)]
    rest = [each for each in seen if each not in barred]
    groups = {
        "Cannot be chosen": (barred, MUTED, "x-thin-open", 7),
        "Other settings": ([s for s in rest if s not in promising], faded(MUTED, 0.6), "circle", 7),
        "Among the earlier part's best": ([s for s in rest if s in promising], BLUE, "diamond", 9),
        "Current": ([tuning.base], ORANGE, "square", 13),
        "Chosen": ([tuning.chosen] if tuning.chosen else [], GREEN, "star", 17),
    }
    for name, (members, colour, symbol, size) in groups.items():
        if settings := [each for each in members if each in results]:
            hover = hovering((_lines(tuning, each, bool(opener)) for each in settings), (), None)
            links = [opener(each, part) for each in settings] if opener else None
            figure.add_scatter(
                **trace(settings),
                **hover | {"customdata": links},
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": size},
                name=name,
                cliponaxis=False,
            )
    return figure.update_layout(xaxis=_axis(waits), yaxis=_axis(slowdowns))


def _shares(values: tuple[float, ...]) -> Floats:
    """How far along its axis each is drawn."""
    places = np.log(values) if _axis(values)["type"] == "log" else np.array(values)
    return np.asarray((places - places.min()) / (np.ptp(places) or 1))


def _axis(values: tuple[float, ...]) -> dict[str, str]:
    if 0 < WIDE * min(values) < max(values):
        return {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
    return {"type": "linear", "rangemode": "normal" if max(values) else "nonnegative"}


def _lines(tuning: Tuning, setting: BatchScenario, opens: bool) -> list[str]:
    lines = capitalised(words.label(tuning, setting)).split(", ")
    for part, name in enumerate(words.PARTS):
        if math.isfinite((result := tuning.result(setting, part)).slowdown):
            figures = f"slowdown {number(result.slowdown)}, longest wait {duration(result.longest)}"
            lines.append(f"{name.capitalize()}: {figures}")
    click = "replay it" if setting == tuning.base else "compare it with the current setting"
    return [*lines, words.remark(tuning, setting), f"Click to {click}" * opens]
