"""Boxes, optical links and scattering, as jobs communicate more."""

import numpy as np
import plotly.graph_objects as go

from ...engine.batch.lab import LAB
from ...engine.core.units import percent, show
from ...engine.studies.break_even import BreakEven
from .points import with_unit
from .theme import COLOURS, DASHES, new_figure, time_unit

WIDE_RANGE = 8  # beyond this ratio, a linear axis would hide where the lines cross


def break_even_figure(study: BreakEven) -> go.Figure:
    table, metric = study.table(), LAB.metrics[study.metric]
    least, most = table.min(axis=None), table.max(axis=None)
    scale, unit = time_unit(least) if metric.unit == "duration" else (1, "")
    wide = 0 < WIDE_RANGE * least < most
    remarks = ", ".join(filter(None, [unit, "log scale" * bool(wide)]))
    figure = new_figure(
        "Where placement starts to pay",
        "Share of a job's logged runtime spent communicating",
        with_unit(metric.label, remarks),
    )
    for name, colour, dash in zip(table, COLOURS, DASHES, strict=False):
        figure.add_scatter(
            name=name,
            x=study.shares,
            y=table[name] / scale,
            mode="lines+markers",
            line={"color": colour, "dash": dash},
            hovertext=[
                f"{name} at {percent(share)}: {show(value, metric.unit)}"
                for share, value in table[name].items()
            ],
            hoverinfo="text",
        )
    crossings = ((name, study.share(name)) for name in study.rivals)
    for place, (name, share) in enumerate(crossings, 1):
        if share is not None and round(share, 2) > study.shares[0]:
            height = np.interp(share, study.shares, table[name]) / scale
            figure.add_scatter(
                x=[share],
                y=[height],
                mode="markers+text",
                marker={"color": COLOURS[place], "symbol": "circle-open", "size": 14},
                text=[percent(round(share, 2))],
                textposition="top center" if place == 1 else "bottom center",
                cliponaxis=False,
                hovertext=f"{name} break even",
                hoverinfo="text",
                showlegend=False,
            )
    figure.update_yaxes(type="log" if wide else "linear")
    return figure.update_xaxes(tickformat=".0%")
