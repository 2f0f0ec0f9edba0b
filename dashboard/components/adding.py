"""The ways to get a job log: upload it, export it from Slurm, or fetch it from the archive."""

from typing import Any

from dash import ALL, Dash, Input, Output, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from ...engine.core.progress import Progress
from ...engine.traces import archive
from ...engine.traces.readers.slurm import SACCT_COMMAND
from .cards import plain_table
from .controls import data
from .sites import gathering
from .task import long_callback, task_slot
from .upload import library_link, upload_button


def ways_to_add() -> list[Component]:
    drop = [
        html.H1("Drop your cluster’s job log here"),
        html.P(
            "Slurm sacct, PBS or Torque accounting, SWF, GWF, Batsim, or any CSV or Excel table of "
            "jobs. Plain, gzip or zip, up to 200 MB. Drop your Slurm configuration with it. It all "
            "goes only to this SchedScope server."
        ),
        upload_button("Choose a file", "batch", "library", "primary"),
    ]
    exporting = [
        html.H2("From Slurm"),
        html.P("On a login node, this writes the last 30 days of every user’s jobs:"),
        html.Pre(SACCT_COMMAND, id="sacct-command"),
        html.Button("Copy", **data(copy="sacct-command")),
        *gathering(),
        html.H2("From PBS or Torque"),
        html.P("Zip the daily files in server_priv/accounting, and drop the zip."),
        html.H2("From a spreadsheet"),
        html.P(
            "Give each job a row, with its submit time, its runtime (or start and end) and its "
            "size. With requested times and users, more can be said about it."
        ),
    ]
    return [
        html.Div(drop, className="card drop-zone"),
        html.Div(
            [html.Div(exporting, className="card prose"), _archive()], className="columns even"
        ),
    ]


def _archive() -> html.Div:
    def action(name: str, log: archive.Log) -> Component:
        if entry := archive.fetched(log):
            return html.A("Open", href=library_link(entry.reference), className="button")
        return html.Button("Fetch", id={"fetch": name}, title=f"Download {log.address}")

    rows = [(name, log.title, action(name, log)) for name, log in archive.LOGS.items()]
    return html.Div(
        [
            html.H2("From the Parallel Workloads Archive"),
            task_slot("fetch"),
            plain_table(("Name", "Machine", ""), rows),
            dcc.Store(id="fetch-name"),
        ],
        className="card prose archive",
    )


def _fetch(progress: Progress, name: str) -> list[str]:
    return [library_link(archive.fetch(name, progress).reference)]


def register(app: Dash) -> None:
    @app.callback(
        Output("fetch-name", "data"), Input({"fetch": ALL}, "n_clicks"), prevent_initial_call=True
    )
    def choose(clicks: list[int | None]) -> Any:
        if not any(clicks):
            raise PreventUpdate
        return ctx.triggered_id["fetch"]

    go_to = Output("log-address", "href", allow_duplicate=True)
    long_callback(app, "fetch", [go_to], [Input("fetch-name", "data")], _fetch, on_load=False)
