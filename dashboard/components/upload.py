"""The upload button. assets/player/dash/uploading.js sends the file to dashboard/uploads.py."""

from urllib.parse import urlencode

from dash import dcc, html
from dash.development.base_component import Component

from ..guards import MOST_UPLOAD
from .controls import data


def upload_button(label: str, lab: str, then: str, className: str = "") -> html.Button:
    """While it is on a page, a file may be dropped anywhere. `then` is `form` or `library`."""
    return html.Button(
        label,
        id="upload",
        className=className,
        title="Or drop files anywhere on the page",
        **data(lab=lab, then=then, most=str(MOST_UPLOAD)),
    )


def upload_tools(lab: str) -> list[Component]:
    """What stands under a form's choice of input."""
    library = html.A("Library", id="to-library", href="/library", className="button")
    return [
        html.Div([upload_button("Upload a file", lab, "form"), library], className="log-tools"),
        dcc.Store(id="uploaded"),
    ]


def library_link(source: str, site: str = "") -> str:
    """With `site`, the log's page replays it there."""
    asked = {"source": source} | ({"site": site} if site else {})
    return f"/library?{urlencode(asked, safe='@')}"
