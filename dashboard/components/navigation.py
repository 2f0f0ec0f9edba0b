"""The list of pages, and the bar at the top of each."""

from collections.abc import Callable

import dash
from dash import html
from dash.development.base_component import Component

from ...engine.labs import MODULES as LABS


def add_page(
    name: str, layout: Callable[..., Component], order: int, title: str = "", path: str = ""
) -> None:
    """The bar lists the pages by `order`. The title and path default to the name."""
    title, path = title or name.capitalize(), path or f"/{name}"
    dash.register_page(
        name, path, name=title, title=f"{title} · SchedScope", layout=layout, order=order
    )


def navigation() -> html.Header:
    """Plain links, so that each page starts afresh and the browser's own history serves."""
    pages = [page for page in dash.page_registry.values() if page["name"]]
    pages.sort(key=lambda page: page["order"] or 0)

    def links(of_labs: bool) -> html.Div:
        chosen = [page for page in pages if (page["module"] in LABS) == of_labs]
        return html.Div([html.A(page["name"], href=page["path"]) for page in chosen])

    return html.Header(
        [
            html.Button("Skip the menus", id="skip", className="skip"),
            html.A(
                [html.Img(src="/assets/logo.svg", alt=""), "SchedScope"],
                href="/",
                className="brand",
            ),
            html.Nav([links(True), links(False)]),
            html.Button(
                "Present",
                id="present",
                className="quiet",
                title="Hide the controls and enlarge the rest for a projector (P)",
            ),
            html.Button(
                "Theme", id="theme", className="quiet", title="Switch between light and dark"
            ),
        ],
        className="masthead",
    )
