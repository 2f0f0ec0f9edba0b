"""What the job table's cells and buttons do."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, no_update, set_props
from dash.exceptions import PreventUpdate
from flask import Response, jsonify, request

from ...engine.core.errors import InputError
from ...engine.core.units import show
from ...engine.traces import editing
from ...engine.traces.load import load_trace, load_whole, processors_of
from ...engine.traces.options import TraceOptions
from ..components.form_values import FORM_STATE, OPEN, read_form, told_ticket
from ..services import Ticket, run_for, scenario_for, ticket_for
from .job_rows import job_rows

BUTTONS = ("add", "drop", "undo", "save", "new", "conceal")
_SAID = {
    "undo": "The edits were taken back.",
    "save": "The jobs were saved as a log of their own, which is now the input.",
    "new": "A new workload replaced the input.",
}

# Dash calls this again whenever the table is redrawn, so only what is newer than the last action
# counts. It also drops an answer when a newer request is on its way, so each request repeats all
# that was typed since the run on screen arrived, and a fast typist loses nothing.
_NEXT_ACTION = """(cells, ...clicks) => {
  const [last, shown] = clicks.splice(-2);
  const times = [cells?.at(-1)?.timestamp, ...clicks].map((time) => time ?? 0);
  const at = Math.max(...times);
  if (at <= (last?.at ?? 0)) return dash_clientside.no_update;
  if (at !== times[0]) return { at, button: times.indexOf(at) - 1 };
  const typed = cells.map((cell) => [cell.data.job_id, cell.colId, cell.value ?? null]);
  return { at, shown, cells: [...(last?.shown === shown ? last.cells : []), ...typed] };
}"""


def action_store() -> dcc.Store:
    """The store is outside the table's panel, so that a redraw does not repeat an action."""
    return dcc.Store(id="job-action")


def _typed(options: TraceOptions, cells: list[Any]) -> TraceOptions:
    for cell in cells[:-1]:
        with suppress(InputError):  # it was refused when it was the last
            options = editing.with_cells(options, [cell])
    return editing.with_cells(options, cells[-1:])


def _asked() -> tuple[TraceOptions, str]:
    options = scenario_for({"lab": "batch", "query": request.args.get("scenario", "")})
    assert isinstance(options, TraceOptions)
    return options, request.args.get("job", "")


def _values() -> Response:
    """A job as the table lists it: before the run raises its request or cuts its runtime."""
    options, job = _asked()
    jobs = editing.editable_jobs(options)
    if (found := jobs[jobs["job_id"] == job]).empty:
        raise InputError(f"This run has no job '{job[:80]}'. Select another.")
    size = options.size_noun(load_whole(options))
    units = {"requested": "duration", "runtime": "duration", "size": size}
    return jsonify({name: show(found[name].item(), unit) for name, unit in units.items()})


def _changed() -> Response:
    """The ticket and the edits of a run in which one job has the values that a form gives."""
    options, job = _asked()
    cells = [(job, field, typed) for field, typed in request.form.items() if typed.strip()]
    changed = editing.with_cells(options, cells)
    load_trace(changed)
    return jsonify(**ticket_for(changed), edits=changed.edits)


def register_actions(app: Dash) -> None:
    app.server.add_url_rule("/api/batch/changed", "changed", _changed, methods=["POST"])
    app.server.add_url_rule("/api/batch/job", "job", _values)
    app.clientside_callback(
        _NEXT_ACTION,
        Output("job-action", "data"),
        Input("job-grid", "cellValueChanged"),
        [Input(f"job-{name}", "n_clicks_timestamp") for name in BUTTONS],
        State("job-action", "data"),
        State("ticket", "modified_timestamp"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output("job-grid", "rowData"), Input("job-search", "value"), State("ticket", "data")
    )
    def search(wanted: str | None, ticket: Ticket) -> list[dict[str, Any]]:
        if not wanted and not ctx.triggered_id:
            raise PreventUpdate
        return job_rows(run_for(ticket), wanted or "")

    @app.callback(
        OPEN,
        Input("job-action", "data"),
        State("job-grid", "selectedRows", allow_optional=True),
        State("job-search", "value", allow_optional=True),
        State("ticket", "data"),
        *FORM_STATE,
        prevent_initial_call=True,
    )
    def act(
        action: dict[str, Any], selected: Any, wanted: str | None, ticket: Ticket, *form: Any
    ) -> Any:
        name = BUTTONS[action["button"]] if "button" in action else "type"
        run, ticked = run_for(ticket), [row["job_id"] for row in selected or ()]
        actions: dict[str, Callable[[TraceOptions], TraceOptions]] = {
            "type": lambda now: _typed(now, action["cells"]),
            "add": editing.with_new_job,
            "drop": lambda now: editing.without(now, ticked),
            "undo": lambda now: now.replace(edits=None),
            "save": lambda now: editing.saved(now, processors_of(run)),
            "new": lambda now: editing.fresh(now, processors_of(run)),
            "conceal": lambda now: editing.with_pseudonyms(now, not now.pseudonyms),
        }
        try:
            options = read_form(*form)
            assert isinstance(options, TraceOptions)
            changed = actions[name](options)
            load_trace(changed)
        except InputError as error:
            set_props("job-grid", {"rowData": job_rows(run, wanted or "")})
            set_props("job-error", {"children": str(error)})
            return no_update
        if name == "add":
            set_props("job-grid", {"scrollTo": {"rowIndex": len(job_rows(run, "")) - 1}})
        set_props("job-error", {"children": ""})
        return told_ticket(options, changed, _SAID.get(name, ""))
