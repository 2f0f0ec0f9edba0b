"""Taking a file into the library, for any lab."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from dash import ALL, Dash, Input, State
from flask import Response, jsonify, request
from werkzeug.utils import secure_filename

from ..engine import sharing
from ..engine.core import library
from ..engine.core.errors import InputError
from ..engine.labs import get_lab
from ..engine.traces.store import take_in
from .components import form
from .components.upload import library_link
from .services import Ticket, ticket_for


def _store(path: Path, name: str, lab: str) -> tuple[library.Entry, bool]:
    """The entry, and whether the lab's own page can take it from here."""
    if lab == "batch":
        return take_in(path, name)
    try:
        get_lab(lab).check(get_lab(lab).scenario_type.parse({"source": str(path)}))
    except InputError as error:
        # What a control can settle is asked beside that control.
        if error.option == "source" or error.option not in get_lab(lab).scenario_type.options():
            raise
    return library.add(path, name, lab), True


def _upload(lab: str) -> Response:
    """The body is the file. Answers with its reference, or with why it is refused."""
    name = request.args.get("name", "").strip()[-120:] or "upload"
    try:
        if name.lower().endswith(".toml"):
            raise InputError(f"'{name}' is a scenario. Open it under Share and export.")
        with tempfile.TemporaryDirectory(prefix="schedscope-") as folder:
            path = Path(folder) / (secure_filename(name) or "upload")
            with path.open("wb") as file:
                shutil.copyfileobj(request.stream, file)
            entry, clear = _store(path, name, lab)
    except InputError as error:
        return jsonify(error=str(error))
    except OSError as error:
        return jsonify(error=f"Cannot store '{name}': {error.strerror}. Free some disk space.")
    return jsonify(source=entry.reference, clear=clear, library=library_link(entry.reference))


def register(app: Dash) -> None:
    app.server.post("/api/<lab>/upload")(_upload)

    @app.callback(
        form.OPEN,
        Input("uploaded", "data"),
        State({"option": ALL}, "value"),
        *form.FORM[1:],
        prevent_initial_call=True,
    )
    def open_upload(upload: dict[str, Any], values: list[Any], ids: list[Any], lab: str) -> Ticket:
        try:
            current = form.read_form(values, ids, lab)
        except InputError:
            current = sharing.from_page(lab, {"source": upload["source"]})
        return ticket_for(form.with_source(current, upload["source"]))
