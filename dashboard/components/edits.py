"""The server's half of assets/player/dash/edits.js, for a lab whose input is edited on the page."""

from functools import partial
from urllib.parse import parse_qsl

from dash import Dash
from flask import Response, jsonify, request

from ...engine import sharing
from ...engine.core.errors import InputError
from ...engine.labs import get_lab


def register_edits(app: Dash, lab: str) -> None:
    route = app.server.get(f"/api/{lab}/try-edits", endpoint=f"{lab}_try_edits")
    route(partial(_try_edits, lab))


def _try_edits(lab: str) -> Response:
    """Why a scenario cannot take these edits, so that the page refuses them and stays as it is."""
    values = dict(parse_qsl(request.args.get("scenario", "")))
    try:
        get_lab(lab).check(sharing.from_query(lab, values | {"edits": request.args.get("edits")}))
    except InputError as error:
        return jsonify(error=str(error))
    return jsonify(error=None)
