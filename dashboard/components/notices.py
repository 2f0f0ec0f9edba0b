"""Notices as they stand on a page. assets/player/notices.js and the reports write the same HTML."""

import json
from collections.abc import Iterable

from dash import html
from dash.development.base_component import Component

from ...engine.core.notices import Notice
from .controls import data


def notice_slot(id: str, notices: Iterable[Notice] = ()) -> html.Div:
    """Give it `notice_list(...)` as children. It takes no room while it is empty."""
    return html.Div(notice_list(notices), id=id, className="notices", role="status")


def notice_list(notices: Iterable[Notice]) -> list[html.Div]:
    """Undo works on a page that has a form: see `form-change` in workbench/pickers.py."""
    return [
        html.Div(_parts(each), className="notice warning" if each.warning else "notice")
        for each in notices
    ]


def _parts(notice: Notice) -> list[Component]:
    parts: list[Component] = [html.Span(notice.text)]
    if notice.details:
        items = html.Ul([html.Li(_parts(detail)) for detail in notice.details])
        parts = [html.Details([html.Summary(notice.text), items])]
    if notice.undo:
        label = "Undo all" if any(detail.undo for detail in notice.details) else "Undo"
        parts.append(html.Button(label, className="undo", **data(undo=json.dumps(notice.undo))))
    return parts
