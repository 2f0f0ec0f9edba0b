"""Figures and tables in which a click opens a run, with assets/player/dash/studies.js."""

from collections.abc import Mapping, Sequence

from dash import html
from plotly.graph_objects import Figure

from ...engine.core.scenario import Scenario
from ..services import link_to
from .cards import figure_card, plain_table

_TONES = {"better": "better", "met": "better", "worse": "worse", "missed": "worse"}


def opening_figures(figures: Mapping[str, Figure]) -> html.Div:
    """Each point's `customdata` is the address that it opens."""
    cards = [figure_card(name, figure, f"figure-{name}") for name, figure in figures.items()]
    return html.Div(cards, className="figures opens")


def linked_table(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    scenarios: Sequence[Scenario | None],
    labels: Sequence[str] = (),
) -> html.Table:
    """Give `labels` where the run that opens has another figure than its row."""
    return plain_table(
        [*header, ""],
        (
            [
                *(html.B(cell, className=_TONES[cell]) if cell in _TONES else cell for cell in row),
                html.A(label, href=link_to(scenario)) if scenario else "",
            ]
            for row, scenario, label in zip(
                rows, scenarios, labels or ["Open"] * len(rows), strict=True
            )
        ),
    )
