"""A paper's figure: ours in solid colour, and the published values hollow."""

import math

import plotly.graph_objects as go

from ...engine.core.units import show
from ...engine.studies.papers.reproduction import Reproduction, measure_of
from ...engine.studies.papers.study import Figure, Point
from ...engine.studies.papers.verdicts import spell_position
from .points import Linker, Scale, hovering, number_axis, points_figure, series_style
from .theme import MUTED, faded, text

ALIKE = 5  # figures of one measure share an axis, unless one is this many times as high


def _shared_top(result: Reproduction, figure: Figure) -> float:
    def top(each: Figure) -> float:
        values = (v for p in each.points for v in (p.published, result.ours(each, p)))
        return max((value for value in values if value and math.isfinite(value)), default=0)

    own, others = top(figure), (top(f) for f in result.figures if f.measure == figure.measure)
    return max([own, *(other for other in others if other <= ALIKE * own)])


def paper_figure(result: Reproduction, figure: Figure, link: Linker = None) -> go.Figure:
    measure = measure_of(figure)
    series: dict[str, list[Point]] = {}
    for point in figure.points:
        series.setdefault(point.series, []).append(point)
    top = _shared_top(result, figure)
    scale = Scale.fitting(measure.unit, [top])
    drawn = points_figure(
        figure.title,
        text(figure.x_label),
        scale.title(measure.label),
        height=370,
        yaxis={"rangemode": "tozero", "autorangeoptions": {"include": scale([1.05 * top])}},
        bargap=0.3,
    )
    bars = figure.kind == "bars"
    numbers = [point.x for point in figure.points if not isinstance(point.x, str)]
    numeric = not bars and len(numbers) == len(figure.points)
    for index, (name, points) in enumerate(series.items()):
        style, ours = series_style(index), [result.ours(figure, point) for point in points]
        colour, label = style["marker"]["color"], text(name) if len(series) > 1 else "Ours"
        hover = [
            (
                f"{name}; {figure.x_label}: {spell_position(point.x)}",
                f"Ours: {show(value, measure.unit)}"
                + f", mean of {point.repeats}" * (point.repeats > 1),
                f"Published: {show(point.published, measure.unit)}" * (point.published is not None),
                f"Click to open {result.opened(figure, point) or 'this run'}" * bool(link),
            )
            for point, value in zip(points, ours, strict=True)
        ]
        trace = {
            "x": [point.x if numeric else text(spell_position(point.x)) for point in points],
            **hovering(hover, (point.scenario for point in points), link),
        }
        if bars:
            drawn.add_bar(y=scale(ours), name=label, marker_color=colour, offsetgroup=name, **trace)
        else:
            drawn.add_scatter(
                y=scale(ours), name=label, mode="lines+markers", cliponaxis=False, **style, **trace
            )
        published = scale(point.published for point in points)
        if all(value is None for value in published):
            continue
        if bars:
            hollow = {"color": faded(colour, 0.15), "line": {"color": colour, "width": 1.5}}
            group = f"{name}, published"
            drawn.add_bar(y=published, marker=hollow, offsetgroup=group, showlegend=False, **trace)
        else:
            # With only some positions published, a line between them would invent the rest.
            drawn.add_scatter(
                y=published,
                mode="markers" if None in published else "lines+markers",
                marker={"color": colour, "symbol": "diamond-open", "size": 13, "line_width": 2},
                line={"color": colour, "dash": "dot", "width": 1.5},
                showlegend=False,
                **trace,
            )
    if any(point.published is not None for point in figure.points):
        key = {"color": MUTED, "symbol": "square-open" if bars else "diamond-open", "size": 11}
        drawn.add_scatter(x=[None], y=[None], mode="markers", marker=key, name="Published")
    axis = number_axis(numbers, figure.log_x) if numeric else {"type": "category"}
    return drawn.update_layout(xaxis=axis, showlegend=len(drawn.data) > 1)
