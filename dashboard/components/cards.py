"""Figures and tables as they stand on a page."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import dcc, html
from dash.development.base_component import Component
from plotly.graph_objects import Figure

from ...engine.core.lab import Metric
from ...engine.studies.reporting import MOST_FINDINGS
from ..figures.theme import CONFIG, title_of
from .controls import data

# For a grid whose cells are typed in, and whose rows are ticked.
EDITING: dict[str, Any] = {
    "rowHeight": 30,
    "headerHeight": 34,
    "singleClickEdit": True,
    "stopEditingWhenCellsLoseFocus": True,
    "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
}


def figure_card(name: str, figure: Figure, id: str | dict[str, Any] | None = None) -> html.Figure:
    """A figure with buttons that save it as `name`.svg or .png."""
    graph: dict[str, Any] = {"id": id} if id else {}
    height = {"height": f"{figure.layout.height or 340}px"}
    buttons = [
        html.Button(
            kind.upper(),
            className="quiet",
            title=f"Save as {kind.upper()}",
            **data(save=kind, name=name),
        )
        for kind in ("svg", "png")
    ]
    return html.Figure(
        [
            *([html.Figcaption(title)] if (title := title_of(figure)) else []),
            dcc.Graph(figure=figure, config=CONFIG, style=height, **graph),
            html.Div(buttons, className="save"),
        ],
        className="card figure",
        # A reused plot keeps the last figure's least tick spacing, and its range for a reset.
        key=f"{name} {figure.layout.xaxis.range}",
    )


def figure_grid(figures: Mapping[str, Figure]) -> html.Div:
    return html.Div([figure_card(*named) for named in figures.items()], className="figures")


def sentences(lines: Iterable[str]) -> html.Ul:
    return html.Ul([html.Li(line) for line in lines], className="sentences")


def prose_card(title: str, lines: Iterable[str], *more: Component, **props: Any) -> html.Section:
    return html.Section([html.H2(title), sentences(lines), *more], className="card prose", **props)


def finding_list(lines: Sequence[str]) -> html.Div:
    """The first few, and the rest folded away."""
    rest = lines[MOST_FINDINGS:]
    folded = html.Details([html.Summary(f"{len(rest)} more"), sentences(rest)], hidden=not rest)
    return html.Div([sentences(lines[:MOST_FINDINGS]), folded], className="findings")


def plain_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> html.Table:
    """A small table. The first column is words and the others are figures."""
    return html.Table(
        [
            html.Thead(html.Tr([html.Th(cell) for cell in header])),
            html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows]),
        ],
        className="table",
    )


def table_card(header: Sequence[Any], rows: Iterable[Sequence[Any]], **more: Any) -> html.Div:
    return html.Div(plain_table(header, rows), className="card", **more)


def metric_name(metric: Metric) -> html.Span:
    """A metric's label, with its meaning as a tooltip."""
    return html.Span(metric.label, title=metric.help)


def tile(label: str, value: str, *change: Component, tone: str = "", **more: Any) -> html.Div:
    """A headline figure."""
    parts = [html.Span(label, className="label"), html.Strong(value), *change]
    return html.Div(parts, className=f"tile {tone}".strip(), **more)


def download_button(label: str, address: str, **more: Any) -> html.A:
    return html.A(label, href=address, className="button", download="", **more)


def data_grid(table: pd.DataFrame, id: str, **options: Any) -> Component:
    """A sortable table of many rows. Cells are shown as text, never as markup."""
    settings: dict[str, Any] = {
        "columnDefs": [{"field": name, "headerName": name} for name in table],
        "defaultColDef": {"sortable": True, "filter": True, "minWidth": 96, "flex": 1},
        "dashGridOptions": {"suppressFieldDotNotation": True, "rowHeight": 30, "headerHeight": 34},
        "style": {"height": "420px"},
    }
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    grid: Component = dag.AgGrid(id=id, rowData=rows, **(settings | options))
    return grid
