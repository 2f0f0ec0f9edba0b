"""The job table. Changing a cell edits the scenario, which runs again."""

from collections.abc import Callable
from typing import Any

import dash_ag_grid as dag
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.exceptions import PreventUpdate
from flask import Response

from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import count, duration, plural
from ...engine.traces import editing, export
from ...engine.traces.edits import EDITABLE, parse_edits
from ...engine.traces.load import load_trace, options_of, processors_of
from ...engine.traces.options import TraceOptions
from ..components.form import OPEN
from ..components.share import api_address
from ..routes import download, requested_run
from ..services import run_for, ticket_for
from ..views.base import Panel

MOST_ROWS = 2000
EXPORTS = {"Jobs (SWF)": "jobs.swf", "Jobs (evalys)": "evalys.csv"}
_TITLES = {"submit": "Submit (s)", "runtime": "Runtime (s)", "requested": "Requested (s)"}


def _rows(run: Run, wanted: str) -> list[dict[str, Any]]:
    options = options_of(run)
    jobs, edits = editing.editable_jobs(options), parse_edits(options.edits)
    if wanted := wanted.strip():
        jobs = jobs[jobs["job_id"].str.startswith(wanted) | (jobs["user"] == wanted)]
    results = run.jobs[["job_id", "backfilled"]].assign(wait=run.jobs["start"] - run.jobs["submit"])
    table = jobs[["job_id", "name", *EDITABLE]].head(MOST_ROWS).merge(results, on="job_id")
    rows: list[dict[str, Any]] = table.astype(object).where(table.notna(), None).to_dict("records")
    for row in rows:
        row["edited"] = " ".join(edits.get(row["job_id"]) or ())
        wait = "rejected" if row["wait"] is None else duration(row["wait"])
        row["waited"] = wait + (", backfilled" if row["backfilled"] else "")
    return rows


def _grid(run: Run) -> dag.AgGrid:
    columns: list[dict[str, Any]] = [
        {"field": "job_id", "headerName": "Job"},
        {"field": "name", "cellClass": "result"},
        *(
            {
                "field": name,
                "headerName": _TITLES.get(name, name.title()),
                "editable": not (name == "user" and options_of(run).pseudonyms),
                "cellClassRules": {
                    "editable": "true",
                    "edited": f"params.data.edited.includes('{name}')",
                },
            }
            for name in ("user", "submit", "runtime", "size", "requested")
        ),
        {
            "field": "wait",
            "headerName": "Simulated wait",
            "valueFormatter": {"function": "params.data.waited"},
            "cellClass": "result",
            "minWidth": 190,
        },
    ]
    return dag.AgGrid(
        id="job-grid",
        rowData=_rows(run, ""),
        columnDefs=columns,
        getRowId="params.data.job_id",
        defaultColDef={"flex": 1, "minWidth": 90, "cellDataType": False},
        dashGridOptions={
            "rowHeight": 30,
            "headerHeight": 34,
            "singleClickEdit": True,
            "stopEditingWhenCellsLoseFocus": True,
            "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
        },
        style={"height": "calc(100vh - 230px)", "minHeight": "320px"},
    )


def _content(run: Run, progress: Progress) -> html.Div:
    options, total = options_of(run), len(run.jobs)
    edits = len(parse_edits(options.edits))
    files = {"CSV": "jobs.csv", "SWF": "jobs.swf", "evalys": "evalys.csv"}
    tools = [
        dcc.Input(
            id="job-search", type="text", placeholder="Find a job id or a user", debounce=0.4
        ),
        html.Button("Add a job", id="job-add"),
        html.Button("Drop selected", id="job-drop"),
        html.Button("Undo edits", id="job-undo", disabled=not edits),
        html.Button("Save as a log", id="job-save", title="Keep these jobs in the library"),
        html.Button("New workload", id="job-new", title="Start from one job, on this machine"),
        html.Span(className="spacer"),
        html.Button(
            "Show real names" if options.pseudonyms else "Use pseudonyms",
            id="job-conceal",
            title="For users and job names, on the page and in every export",
        ),
        *(
            html.A(f"↓ {label}", href=api_address(options, file), className="button", download="")
            for label, file in files.items()
        ),
    ]
    state = [
        f"Mean wait {duration(run.metrics['mean_wait'])}." if run.metrics["jobs"] else "",
        f"{plural(edits, 'job')} edited." if edits else "",
        "Click a cell to change it; times may be typed as 90, 15min or 2h.",
        f"At most {count(MOST_ROWS)} of the {count(total)} jobs are listed."
        if total > MOST_ROWS
        else "",
    ]
    return html.Div(
        [
            html.Div(tools, className="row job-tools"),
            html.P(
                [" ".join(state) + " ", html.Span(id="job-error", className="error", role="alert")]
            ),
            _grid(run),
        ],
        className="panel",
    )


def _swf() -> Response:
    return download(export.run_swf(requested_run("batch")), "jobs.swf", "text/plain")


def _evalys() -> Response:
    return download(export.run_evalys(requested_run("batch")), "evalys.csv", "text/csv")


def _register(app: Dash) -> None:
    app.server.get("/api/batch/jobs.swf")(_swf)
    app.server.get("/api/batch/evalys.csv")(_evalys)

    @app.callback(
        OPEN,
        Output("job-error", "children"),
        Output("job-grid", "rowData"),
        Input("job-grid", "cellValueChanged"),
        Input("job-search", "value"),
        [
            Input(f"job-{name}", "n_clicks")
            for name in ("add", "drop", "undo", "save", "new", "conceal")
        ],
        State("job-grid", "selectedRows"),
        State("ticket", "data"),
        prevent_initial_call=True,
    )
    def act(cells: list[Any] | None, wanted: str | None, *rest: Any) -> tuple[Any, str, Any]:
        selected, ticket = rest[-2:]
        run = run_for(ticket)
        if ctx.triggered_id == "job-search":
            return no_update, "", _rows(run, wanted or "")
        if not ctx.triggered[0]["value"]:
            raise PreventUpdate
        options = options_of(run)
        actions: dict[str, Callable[[], TraceOptions]] = {
            "job-grid": lambda: editing.with_cells(
                options, [(c["data"]["job_id"], c["colId"], c.get("value")) for c in cells or ()]
            ),
            "job-add": lambda: editing.with_new_job(options),
            "job-drop": lambda: editing.without(options, [row["job_id"] for row in selected or ()]),
            "job-undo": lambda: options.replace(edits=None),
            "job-save": lambda: editing.saved(options, processors_of(run)),
            "job-new": lambda: editing.fresh(options, processors_of(run)),
            "job-conceal": lambda: editing.with_pseudonyms(options, not options.pseudonyms),
        }
        try:
            changed = actions[ctx.triggered_id]()
            load_trace(changed)
        except InputError as error:
            return no_update, str(error), _rows(run, wanted or "")
        return ticket_for(changed), "", no_update


JOBS = Panel("jobs", "Jobs", content=_content, register=_register)
