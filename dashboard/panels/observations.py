"""An observing plan as a table. assets/player/dash/observations.js turns a change into an edit."""

import math
from itertools import count
from typing import Any
from urllib.parse import quote

import dash_ag_grid as dag
import pandas as pd
from dash import ClientsideFunction, Dash, Input, html
from flask import Response

from ...engine.buffer import plan_words, words
from ...engine.buffer.plan_edits import FIELDS
from ...engine.buffer.plan_table import FIGURES
from ...engine.buffer.programme import written_plan
from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.quantities import spell
from ...engine.core.run import Run
from ...engine.core.units import Dates, clock, duration
from ...engine.workflow.samples import SAMPLES as WORKFLOWS
from ..components.cards import EDITING, download_button
from ..components.controls import data
from ..components.edits import register_edits
from ..downloads import api_address, download_csv, requested_run
from .base import Panel

EXPORTS = {"Plan (CSV)": "plan.csv"}
_WIDTHS = {"name": 170, "start": 180, "workflow": 105, "runtime": 122, "peak": 112}
_RESULTS = {"data": "Data", "runtime": "Pipeline", "lost": "Lost", "peak": "At the peak"}


def plan_as_text(run: Run) -> tuple[pd.DataFrame, str]:
    """The plan as edited, in cells that read back the same, and the moment at which it ends."""
    rows, written = written_plan(words.options_of(run))
    dates = None if written.origin is None else Dates(written.origin, "UTC")

    def typed(value: float, unit: str) -> str:
        if unit == "clock" and (dates or value.is_integer()):
            return clock(value, dates)
        return "" if math.isnan(value) else spell(float(f"{value:.12g}"), unit)

    cells = {name: rows[name].apply(typed, args=(unit,)) for name, (unit, _) in FIGURES.items()}
    ends = float(math.ceil((rows["start"] + rows["duration"]).max()))
    return rows.assign(**cells)[[*FIELDS, "edited"]], typed(ends, "clock")


def _addition(cells: pd.DataFrame, start: str) -> str:
    """The edit that repeats the last observation once all have ended."""
    taken = set(cells["name"])
    name = next(name for n in count(1) if (name := f"New {n}") not in taken)
    values = cells.iloc[-1][list(FIELDS[1:])].to_dict() | {"start": start}
    return f"{quote(name)}:" + ",".join(f"{k}={quote(v, safe='')}" for k, v in values.items())


def _grid(run: Run, cells: pd.DataFrame) -> dag.AgGrid:
    jobs = run.jobs
    results = {
        "name": jobs["job_id"],
        "data": [words.amount(run, each) for each in jobs["amount"]],
        "runtime": (jobs["end"] - jobs["processing"]).map(duration),
        "lost": [words.amount(run, each) if each else "" for each in jobs["lost"]],
        "peak": [words.amount(run, each) if each else "" for each in jobs["at_peak"]],
    }
    columns: list[dict[str, Any]] = [
        {
            "field": name,
            "editable": True,
            "cellClassRules": {
                "editable": "true",
                "edited": f"params.data.edited.split(' ').includes('{name}')",
            },
        }
        for name in FIELDS
    ]
    columns += [
        {"field": name, "headerName": title, "cellClass": "result"}
        for name, title in _RESULTS.items()
        if any(results[name])
    ]
    return dag.AgGrid(
        id="observations-grid",
        rowData=cells.merge(pd.DataFrame(results)).assign(id=cells["name"]).to_dict("records"),
        columnDefs=[each | {"minWidth": _WIDTHS.get(each["field"], 96)} for each in columns],
        getRowId="params.data.id",
        defaultColDef={"flex": 1, "cellDataType": False, "sortable": False},
        dashGridOptions=EDITING,
        style={"height": f"min(100vh - 230px, {30 * len(cells) + 60}px)", "minHeight": "160px"},
    )


def _answer(run: Run) -> str:
    """The picture is out of sight while the table is edited."""
    said = plan_words.answer(run)
    return f"{said['title']} {said['needs']}. {said['verdict']}{'.' * bool(said['verdict'])}"


def _content(run: Run, progress: Progress) -> html.Div:
    (cells, ends), unedited = plan_as_text(run), not words.options_of(run).edits
    tools = [
        html.Button(
            "Add an observation", id="observations-add", **data(edit=_addition(cells, ends))
        ),
        html.Button("Drop selected", id="observations-drop"),
        html.Button("Undo", id="observations-undo", disabled=unedited, **data(repeats="")),
        html.Button("Undo all edits", id="observations-reset", disabled=unedited),
        html.Strong(_answer(run), id="observations-answer", role="status"),
        html.Span(className="spacer"),
        download_button("↓ CSV", api_address(run, "plan.csv")),
    ]
    hint = (
        "Click a cell to change it. Work is time on a processor of speed 1. A workflow is "
        f"{', '.join(WORKFLOWS)}, or the name of an uploaded one. "
    ) + "The results are those of the future that is replayed. " * bool(run.facts["future"])
    return html.Div(
        [
            html.Div(tools, className="row job-tools"),
            html.P([hint, html.Span(id="observations-error", className="error", role="alert")]),
            _grid(run, cells),
        ],
        className="panel",
    )


def _csv() -> Response:
    if not words.is_planned(run := requested_run("buffer")):
        raise InputError("This run's input is a series, not an observing plan.")
    return download_csv(plan_as_text(run)[0][list(FIELDS)], "plan.csv")


def _register(app: Dash) -> None:
    register_edits(app, "buffer")
    app.server.get("/api/buffer/plan.csv", endpoint="buffer_plan")(_csv)
    app.clientside_callback(
        ClientsideFunction("schedscope", "editPlan"),
        Input("observations-grid", "cellValueChanged"),
        prevent_initial_call=True,
    )


OBSERVATIONS = Panel(
    "observations", "Observations", content=_content, applies=words.is_planned, register=_register
)
