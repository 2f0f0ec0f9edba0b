"""Taking files into the library, for any lab."""

import shutil
from functools import partial
from pathlib import Path
from typing import IO, Any

from dash import Dash, Input
from flask import Response, jsonify, request
from pathvalidate import sanitize_filename

from ..engine.core import library
from ..engine.core.errors import InputError
from ..engine.core.home import scratch_folder
from ..engine.core.units import listing
from ..engine.workers.admission import admit_all
from ..engine.workers.places import Lane
from .components.form_values import FORM_STATE, OPEN
from .components.sites import site_link
from .components.upload import library_link
from .services import Ticket, services, while_connected
from .workbench import pickers


def _upload(lab: str) -> Response:
    """The body is one file, or a form of several. Answers with references, or with a refusal."""
    known = {entry.digest for entry in library.entries(lab)}
    try:
        with scratch_folder() as folder:
            work = partial(admit_all, files := _received(folder), lab)
            admitted = services().pool.perform(work, while_connected(), Lane.BOUNDED)
    except InputError as error:
        return jsonify(error=str(error))
    source, clear, site, unused = admitted
    log, own = (entry and entry.reference for entry in (source, site))
    # The page's site goes along to the library, where a log may have questions to answer first.
    at_hand = own or request.args.get("site", "")
    address = library_link(log, at_hand) if log else site_link(at_hand)
    said = f"Not used: {listing(unused, 3)}." * bool(unused)
    if source and source.digest in known and source.name not in files and len(files) == 1:
        said = f"The library has this file already, as '{source.name}'. {said}".strip()
    return jsonify(source=log, site=own, clear=clear, library=address, said=said)


def _received(folder: Path) -> dict[str, Path]:
    given: list[tuple[str | None, IO[bytes]]] = [(request.args.get("name"), request.stream)]
    if "several" in request.args:
        given = [(file.filename, file.stream) for file in request.files.getlist("files")]
    files = {}
    for number, (written, content) in enumerate(given):
        name = (written or "").strip()[-120:] or "upload"
        if name in files:
            raise InputError(f"Two of the files are called '{name}'. Leave one out, or zip them.")
        (own := folder / str(number)).mkdir()
        files[name] = own / _on_disk(name)
        with files[name].open("wb") as file:
            shutil.copyfileobj(content, file)
    if not files:
        raise InputError("No file arrived. Choose the files again.")
    return files


def _on_disk(name: str) -> str:
    """As near to the name as a disk allows, since a reader's errors quote it."""
    return sanitize_filename(name[-60:], "_").strip(".") or "upload"


def register(app: Dash) -> None:
    app.server.post("/api/<lab>/upload", endpoint="upload")(_upload)

    @app.callback(
        OPEN, Input("uploaded", "data"), *FORM_STATE, pickers.SITE_STATE, prevent_initial_call=True
    )
    def open_upload(upload: dict[str, Any], *form: Any) -> Ticket:
        return pickers.opened(form, upload["source"], upload.get("site"), upload.get("said", ""))
