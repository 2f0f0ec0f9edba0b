"""The job table. Changing a cell edits the scenario, which runs again."""

from typing import Any

import dash_ag_grid as dag
from dash import Dash, html
from flask import Response

from ...engine.batch.results.attempts import attempt_table
from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.core.units import count, duration, plural
from ...engine.traces import export
from ...engine.traces.edits import parse_edits
from ...engine.traces.groups import counted, groupings
from ...engine.traces.io_needs import IO_FIELDS
from ...engine.traces.load import load_whole, options_of
from ...engine.traces.recorded import is_record
from ..components.cards import EDITING, download_button
from ..components.controls import text_box
from ..downloads import api_address, download, download_csv, requested_run
from .base import Panel
from .filters import register_filters
from .job_actions import register_actions
from .job_rows import MOST_ROWS, job_rows

EXPORTS = {"Jobs (SWF)": "jobs.swf", "Jobs (evalys)": "evalys.csv"}
_TITLES = {
    "submit": "Submit (s)",
    "runtime": "Runtime (s)",
    "requested": "Requested (s)",
    "io_count": "I/O count",
    "io_pins": "I/O pins",
}


def _grid(run: Run) -> dag.AgGrid:
    longest_id = int(run.jobs["job_id"][:MOST_ROWS].str.len().max())
    io = IO_FIELDS if "io_used" in run.jobs else ()
    options = options_of(run)
    editable = not options.invents_jobs
    titles = _TITLES | {"size": f"Size ({options.size_noun(load_whole(options))}s)"}
    columns: list[dict[str, Any]] = [
        {"field": "job_id", "headerName": "Job", "minWidth": 40 + 9 * min(20, longest_id)},
        {"field": "name", "cellClass": "result"},
        *(
            {
                "field": name,
                "headerName": titles.get(name, name.title()),
                "minWidth": max(80, 30 + 8 * len(titles.get(name, ""))),
                "editable": editable and not (name == "user" and options.pseudonyms),
                "cellClassRules": {
                    "editable": str(editable).lower(),
                    "edited": f"params.data.edited.includes('{name}')",
                },
            }
            for name in ("user", "submit", "runtime", "size", "requested", *io)
        ),
        *([{"field": "io_used", "headerName": "I/O used", "cellClass": "result"}] if io else []),
        {
            "field": "wait",
            "headerName": "Recorded wait" if is_record(run) else "Simulated wait",
            "tooltipField": "waited",
            "valueFormatter": {"function": "params.data.waited"},
            "cellClass": "result",
            "minWidth": 310 if run.metrics["lost_work"] or "counted_from" in run.facts else 190,
        },
        *(
            {"field": by.column, "headerName": by.label, "cellClass": "result", "minWidth": 110}
            for by in groupings(run.jobs)
            if by.column != "user"
        ),
    ]
    return dag.AgGrid(
        id="job-grid",
        rowData=job_rows(run, ""),
        columnDefs=columns,
        getRowId="params.data.job_id",
        defaultColDef={"flex": 1, "minWidth": 80, "cellDataType": False},
        dashGridOptions=EDITING,
        style={"height": "calc(100vh - 230px)", "minHeight": "320px"},
    )


def _content(run: Run, progress: Progress) -> html.Div:
    options, total = options_of(run), len(run.jobs)
    edits, warm = len(parse_edits(options.edits)), int((~counted(run)).sum())
    files = {"CSV": "jobs.csv", "SWF": "jobs.swf", "evalys": "evalys.csv"}
    if "segments" in run.tables:
        files["Attempts"] = "attempts.csv"
    tools = [
        text_box(
            "job-search",
            placeholder="Find a job, user or group",
            persistence=options.source,
            persistence_type="memory",
        ),
        html.Button("Add a job", id="job-add", disabled=options.invents_jobs),
        html.Button("Drop selected", id="job-drop", disabled=options.invents_jobs),
        html.Button("Undo edits", id="job-undo", disabled=not edits),
        html.Button("Save as a log", id="job-save", title="Keep these jobs in the library"),
        html.Button("New workload", id="job-new", title="Start from one job, on this machine"),
        html.Span(className="spacer"),
        html.Button(
            "Show real names" if options.pseudonyms else "Use pseudonyms",
            id="job-conceal",
            title="For users, jobs, groups and nodes, on the page and in every export",
        ),
        *(download_button(f"↓ {label}", api_address(run, file)) for label, file in files.items()),
    ]
    state = [
        f"Mean wait {duration(run.metrics['mean_wait'])}." if run.metrics["jobs"] else "",
        f"{plural(edits, 'job')} edited." if edits else "",
        f"The warm-up's {plural(warm, 'job')} count in no figure." if warm else "",
        "These jobs are copies. To edit them, save them as a log."
        if options.invents_jobs
        else "Click a cell to change it; times may be typed as 90, 15min or 2h.",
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


def _attempts() -> Response:
    if "segments" not in (run := requested_run("batch")).tables:
        raise InputError("This run has no maintenance or failures, so each job has one attempt.")
    return download_csv(attempt_table(run), "attempts.csv")


def _register(app: Dash) -> None:
    app.server.get("/api/batch/jobs.swf")(_swf)
    app.server.get("/api/batch/evalys.csv")(_evalys)
    app.server.get("/api/batch/attempts.csv")(_attempts)

    register_actions(app)
    register_filters(app)


JOBS = Panel("jobs", "Jobs", content=_content, register=_register)
