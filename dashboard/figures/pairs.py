"""Buffer size against cluster size, and what each pair costs."""

from collections.abc import Callable

import plotly.graph_objects as go

from ...engine.core.amounts import converted, handiest
from ...engine.core.units import capitalised
from ...engine.studies.telescope import advice
from ...engine.studies.telescope.pairs import LAYOUTS, Pair, Pairs
from .theme import BAD, BLUE, GREEN, MUTED, ORANGE, new_figure, text

_LINES = {"central": {"color": BLUE}, "distributed": {"color": ORANGE, "dash": "dash"}}
Link = Callable[[Pair], str]


def pair_figures(pairs: Pairs, link: Link | None = None) -> dict[str, go.Figure]:
    """With `link`, each point carries the address of its run."""
    unit = handiest(pairs.floor, "PB")[1]
    title, axis = "Buffer size against cluster size", f"Buffer needed ({unit})"
    drawn = {
        "pairs": _figure(pairs, title, axis, lambda p: converted(p.capacity, "PB", unit), link)
    }
    if pairs.priced:
        axis = f"To buy ({text(pairs.prices.currency)})"
        drawn["costs"] = _figure(pairs, "Cost of each pair", axis, pairs.cost, link)
    return drawn


def _figure(
    pairs: Pairs, title: str, axis: str, height: Callable[[Pair], float], link: Link | None
) -> go.Figure:
    most, tallest = pairs.tried[-1].islands, max(map(height, [*pairs.tried, pairs.current]))
    # Clusters that are far too small would flatten the part that matters.
    top = min(tallest, 2 * max(map(height, [*(pairs.ranked() or pairs.tried), pairs.current])))
    figure = new_figure(
        title,
        "Islands",
        axis,
        height=400,
        xaxis={"range": [0.5, most + 0.5], "dtick": 1 if most <= 16 else 2},
        yaxis_range=[0, 1.06 * top],
    )

    def add(name: str, points: list[Pair], **style: object) -> None:
        figure.add_scatter(
            name=name,
            x=[each.islands for each in points],
            y=[*map(height, points)],
            hovertext=[_hover(pairs, each) + "<br>Click to open" * bool(link) for each in points],
            hoverinfo="text",
            customdata=[*map(link, points)] if link else None,
            **{"mode": "markers", **style},
        )

    for layout in LAYOUTS:
        own = [each for each in pairs.tried if each.layout == layout]
        add(capitalised(layout), own, mode="lines+markers", line=_LINES[layout], marker_size=7)
    if behind := [each for each in pairs.tried if not each.keeps_up]:
        add("Cannot keep up", behind, marker={"color": BAD, "symbol": "x", "size": 10})
    ring = {"color": MUTED, "symbol": "circle-open", "size": 20, "line": {"width": 3}}
    add("Current", [pairs.current], marker=ring)
    if pairs.cheapest:
        add("Cheapest", [pairs.cheapest], marker={"color": GREEN, "symbol": "diamond", "size": 14})
    return figure


def _hover(pairs: Pairs, pair: Pair) -> str:
    lines = [advice.name(pair), f"Risk: {advice.risk_of(pair)}"]
    lines += [advice.price(pairs, pairs.cost(pair))] * pairs.priced
    lines += ["Cannot keep up"] * (not pair.keeps_up)
    return "<br>".join(map(text, lines))
