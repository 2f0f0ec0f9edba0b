"""A pod's usable share for each size of job."""

import pandas as pd
import plotly.graph_objects as go

from .theme import BLUE, ORANGE, hatching, new_figure


def usable_share(expected: pd.DataFrame, measured: pd.DataFrame | None, noun: str) -> go.Figure:
    """Each table has a row for each size, and the columns `optical` and `fixed`."""
    figure = new_figure("Usable share of the pod", f"Size of job ({noun}s)", "Usable share")
    sizes = [f"{size:,}" for size in expected.index]
    for kind, name, colour, hatch in (
        ("optical", "Optical switches", BLUE, ""),
        ("fixed", "Fixed blocks", ORANGE, "/"),
    ):
        figure.add_bar(
            name=name,
            x=sizes,
            y=(expected if measured is None else measured)[kind],
            offsetgroup=kind,
            marker={"color": colour, "pattern": hatching(hatch)},
            texttemplate="%{y:.0%}",
            insidetextanchor="start",
        )
    for kind in expected if measured is not None else ():
        figure.add_scatter(
            name="Binomial model",
            x=sizes,
            y=expected[kind],
            offsetgroup=kind,
            mode="markers",
            marker={
                "symbol": "diamond",
                "size": 9,
                "color": "#fff",
                "line": {"width": 1.5, "color": "#14181f"},
            },
            legendgroup="model",
            showlegend=kind == "optical",
        )
    figure.update_layout(scattermode="group").update_xaxes(type="category")
    return figure.update_yaxes(tickformat=".0%", hoverformat=".1%", range=[0, 1.05])
