"""The bookmarked moments. They live in the browser, so its script fills this page."""

from dash import ClientsideFunction, Dash, Input, Output, html
from flask import Blueprint, Response, jsonify, request

from ...engine.core.errors import InputError
from .. import moments
from ..components.navigation import add_page
from ..downloads import download
from ..report.page import Report, render
from ..report.slides import heading_of
from ..workbench import share

blueprint = Blueprint("moments", __name__, url_prefix="/api/moments")


def layout(**_: object) -> html.Div:
    tools = [
        html.Button("Save", id="save-moments", title="Save the sequence as a file"),
        html.Button("Open", id="open-moments", title="Open a saved sequence in place of this one"),
        html.Button("Clear", id="clear-moments", title="Remove every moment"),
        html.Button("Undo", id="undo-moments", className="primary", hidden=True),
    ]
    sidebar = [
        html.Div(
            [
                html.H1("Moments"),
                html.Div(tools, className="row"),
                html.P(id="moments-error", className="error", role="alert"),
                html.Ol(id="moment-list"),
            ],
            className="form",
        ),
        share.report_dialog("/api/moments/report.html"),
    ]
    nothing = [
        html.H2("No moments yet"),
        html.P(["In any lab, press the bookmark button or ", html.Kbd("B"), "to keep one."]),
        html.P(["Then press the screen button at the top or ", html.Kbd("P"), "to present."]),
        html.A("Open the batch lab", href="/"),
    ]
    screen = [html.Div(id="slide", className="slide"), html.Div(id="stage", className="stage")]
    return html.Div(
        [
            html.Aside(sidebar, className="sidebar"),
            html.Main([html.Div(screen, className="screen"), html.Div(nothing, className="empty")]),
        ],
        id="moments",
        className="workbench none",
    )


def _asked(text: str | bytes) -> list[moments.Moment]:
    if not (found := moments.from_json(text)):
        raise InputError("There are no moments yet. Press B in a lab to bookmark one.")
    return found


@blueprint.post("/headline")
def headline() -> Response:
    (slide,) = moments.slides(_asked(request.get_data())[:1])
    attempts = [run.facts.get("attempt", "") for run in slide.runs]
    return jsonify(**heading_of(slide.runs, slide.labels, slide.trusts), attempts=attempts)


@blueprint.post("/moments.toml")
def save() -> Response:
    saved = moments.to_toml(moments.concealed(_asked(request.get_data())))
    return download(saved, "moments.toml", "text/plain")


@blueprint.post("/read")
def read() -> Response:
    return jsonify([moment.plain() for moment in moments.from_toml(request.get_data())])


@blueprint.post("/report.html")
def report() -> Response:
    slides = moments.slides(moments.concealed(_asked(request.form.get("moments", "[]"))))
    page = Report(
        title=request.form.get("title") or "A sequence of moments",
        subtitle="A SchedScope report. Press P to present it, and the arrow keys to move on.",
        notes=request.form.get("notes", ""),
        slides=slides,
    )
    return download(render(page), "moments.html", "text/html")


def register(app: Dash) -> None:
    add_page("moments", layout)
    app.server.register_blueprint(blueprint)
    # Dash starts a new page's callback only if it has an output there.
    app.clientside_callback(
        ClientsideFunction("schedscope", "showMoments"),
        Output("slide", "title"),
        Input("moments", "id"),
    )
