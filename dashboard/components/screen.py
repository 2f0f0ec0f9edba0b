"""The frames that pages share: a sidebar beside the page, and the first screen of a replay."""

from collections.abc import Sequence

from dash import ClientsideFunction, Dash, Input, html
from dash.development.base_component import Component

from .task import task_slot


def with_sidebar(
    sidebar: Component | Sequence[Component], main: html.Main, *stores: Component, name: str = ""
) -> html.Div:
    """`name` is a class for the page's own styles."""
    parts = [html.Aside(sidebar, className="sidebar"), main, *stores]
    return html.Div(parts, className=f"workbench {name}".strip())


def keep_in_address(app: Dash, store: str) -> None:
    """The page's address follows the query in this store."""
    app.clientside_callback(ClientsideFunction("schedscope", "showQuery"), Input(store, "data"))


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
