"""What the Sweep and Compare pages offer for a paper."""

from collections.abc import Callable
from pathlib import Path

from dash import html
from dash.development.base_component import Component
from flask import Response

from ..components.cards import download_button
from ..components.controls import aria
from ..downloads import download
from .exhibit import Exhibit
from .files import MIMETYPES, publish

_OFFERED = {
    **{
        title: {f"{stem}.pdf": "PDF", f"{stem}.svg": "SVG", f"{stem}-bare.pdf": "PDF, no caption"}
        for title, stem in (("One column", "figure"), ("Two columns", "figure-wide"))
    },
    "Table": {"table.tex": "LaTeX"},
}
PAPER_FILES = [name for files in _OFFERED.values() for name in files]


def paper_links(address: Callable[[str], str]) -> list[Component]:
    def row(title: str, files: dict[str, str]) -> html.Tr:
        links = [
            download_button(label, address(name), **aria(label=f"{title}: {label}"))
            for name, label in files.items()
        ]
        return html.Tr([html.Td(title), html.Td(html.Div(links, className="row"))])

    return [
        html.H3("For a paper"),
        html.Table(html.Tbody([row(*each) for each in _OFFERED.items()])),
    ]


def paper_file(exhibit: Exhibit, name: str) -> Response:
    """`name` is one of PAPER_FILES. Any notices are in the file itself."""
    suffix = Path(name).suffix
    made = publish(exhibit, suffix, wide="wide" in name, caption="bare" not in name)
    return download(made.content, name, MIMETYPES[suffix])
