"""The bar at the top of every page."""

import dash
from dash import html

from ...engine.labs import MODULES as LABS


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
