"""Fair share over time, and shares against what was used. Tables have a column for each member."""

import pandas as pd
import plotly.graph_objects as go

from .theme import BLUE, COLOURS, DASHES, MUTED, hatching, new_figure, text
from .times import TimeAxis
from .waits import name_bars


def _over_time(title: str, x: TimeAxis, y: str, table: pd.DataFrame, spelling: str) -> go.Figure:
    figure = x.figure(title, y, showlegend=True, hovermode="x unified")
    for index, (name, values) in enumerate(table.items()):
        figure.add_scatter(
            name=text(name),
            x=x.at(table.index),
            y=values,
            mode="lines",
            line={"dash": DASHES[index % len(DASHES)], "color": COLOURS[index % len(COLOURS)]},
            hovertemplate=f"%{{y:{spelling}}}",
        )
    return figure


def factors_over_time(title: str, x: TimeAxis, factors: pd.DataFrame) -> go.Figure:
    figure = _over_time(title, x, "Factor (higher goes first)", factors, ".2f")
    return figure.update_traces(line_shape="hv").update_yaxes(range=[0, 1.03])


def factors_in_rows(title: str, x: TimeAxis, factors: pd.DataFrame) -> go.Figure:
    """A row for each, where lines would be too many to follow."""
    figure = x.figure(title, margin_t=48)
    figure.add_heatmap(
        x=x.at(factors.index),
        y=[text(name) for name in factors],
        z=factors.T.round(3).to_numpy(),
        zmin=0,
        zmax=1,
        ygap=2,
        colorscale="Blues",
        colorbar={"thickness": 10, "outlinewidth": 0},
        hovertemplate="%{y}: %{z:.2f}<extra></extra>",
    )
    figure.update_xaxes(showgrid=False)
    return figure.update_yaxes(type="category", autorange="reversed", dtick=1, showgrid=False)


def usage_over_time(title: str, x: TimeAxis, usage: pd.DataFrame, shares: pd.Series) -> go.Figure:
    """A thin line marks each one's share."""
    figure = _over_time(title, x, "Part of all recent usage", usage, ".1%")
    for share, trace in zip(shares, figure.data, strict=True):
        figure.add_hline(share, line={"width": 1, "color": trace.line.color}, opacity=0.6)
    return figure.update_yaxes(tickformat=".0%", rangemode="tozero")


def shares_against_use(title: str, noun: str, shares: pd.Series, used: pd.Series) -> go.Figure:
    figure = new_figure(title, noun.capitalize(), "Part of the whole", showlegend=True)
    for name, values, marker in (
        ("Share", shares, {"color": MUTED, "pattern": hatching("/")}),
        ("CPU time used", used, {"color": BLUE}),
    ):
        labels = {"texttemplate": "%{y:.0%}", "textposition": "outside", "cliponaxis": False}
        figure.add_bar(name=name, y=values, marker=marker, hovertemplate="%{y:.1%}", **labels)
    return name_bars(figure, shares.index).update_yaxes(tickformat=".0%")
