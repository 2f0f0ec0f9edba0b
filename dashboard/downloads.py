"""The address of a run's file, what a request for a file names, and the reply."""

from urllib.parse import urlencode

import pandas as pd
from flask import Response, request

from ..engine.core.export import to_csv
from ..engine.core.run import Run
from .services import run_for, ticket_of, while_connected


def api_address(run: Run, file: str) -> str:
    ticket = ticket_of(run)
    attempt = {"attempt": ticket["attempt"]} if "attempt" in ticket else {}
    return f"/api/{ticket['lab']}/{file}?{urlencode({'scenario': ticket['query'], **attempt})}"


def requested_run(lab: str) -> Run:
    query, attempt = request.args.get("scenario", ""), request.args.get("attempt", "")
    return run_for({"lab": lab, "query": query, "attempt": attempt}, while_connected())


def report_words() -> tuple[str | None, str]:
    """The title and the notes that the report's form sent."""
    return request.form.get("title"), request.form.get("notes", "")


def download(content: str | bytes, name: str, mimetype: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, mimetype=mimetype, headers=headers)


def download_csv(table: pd.DataFrame, name: str) -> Response:
    return download(to_csv(table), name, "text/csv")
