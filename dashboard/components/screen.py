"""The first screen of a page that replays runs."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from .task import task_slot


def link_error(problem: str) -> html.P:
    return html.P(problem, id="link-error", className="warning", role="alert", hidden=not problem)


def first_screen(
    title: str, task: str, actions: Sequence[Component], problem: str, *foot: Component
) -> html.Div:
    """Headline, warnings and stage. `problem` says what was wrong with the link, if anything."""
    topline = [
        html.H1(title),
        html.Div(id="headline", className="headline card"),
        html.Div(id="warnings"),
        html.Div(id="partitions"),
        html.Div(actions, className="actions"),
    ]
    return html.Div(
        [
            html.Div(topline, className="topline"),
            link_error(problem),
            task_slot(task),
            html.Div(id="stage", className="stage"),
            *foot,
        ],
        className="screen",
    )
