"""A callback that may take long, with a progress bar, Cancel and a place for its error.

The browser numbers each request and repeats it until the task is done, so a late answer can never
overwrite a newer one. assets/bridge.js is the other half.
"""

from collections.abc import Callable, Sequence
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update
from dash.exceptions import PreventUpdate

from ...engine.core.errors import OUT_OF_MEMORY, Cancelled, InputError
from ..services import services
from ..tasks import BY_HOST, Task

PATIENCE = 0.4  # seconds that a request waits for its task
CURVE_POINTS = 200


def task_slot(name: str) -> html.Div:
    """Put this on the page, where the progress bar and any error should appear."""
    return html.Div(
        [
            dcc.Store(id=f"{name}-request"),
            dcc.Store(id=f"{name}-status"),
            html.Div(id=f"{name}-progress", className="task", role="status"),
        ]
    )


def long_callback(
    app: Dash,
    name: str,
    outputs: Sequence[Output],
    inputs: Sequence[Input | State],
    work: Callable[..., Sequence[Any]],
    on_load: bool = True,
) -> None:
    """Call `work(progress, *values)` in a thread, and give what it returns to `outputs`.

    A newer call cancels the older. An InputError is shown, and leaves the outputs as they were.
    `work` may raise PreventUpdate, but cannot use Dash's `ctx` or `set_props`. Meanwhile it
    may leave provisional values for the outputs in `progress.so_far`.
    """
    app.clientside_callback(
        ClientsideFunction("schedscope", "request"),
        Output(f"{name}-request", "data"),
        *inputs,
        State(f"{name}-request", "id"),
        prevent_initial_call=not on_load,
    )
    app.clientside_callback(
        ClientsideFunction("schedscope", "follow"),
        Input(f"{name}-status", "data"),
        State(f"{name}-request", "data"),
        State(f"{name}-progress", "id"),
        prevent_initial_call=True,
    )

    def answer(request: dict[str, Any]) -> list[Any]:
        task = services().tasks.ensure(
            f"{request['tab']}:{name}",
            request["serial"],
            lambda progress: work(progress, *request["values"]),
        )
        if task.serial != request["serial"]:
            raise PreventUpdate
        task.progress.cancelled |= request.get("action") == "cancel"
        task.progress.stopping |= request.get("action") == "stop"
        done = task.done.wait(PATIENCE)
        so_far, task.progress.so_far = task.progress.so_far, None
        results = task.result if done and not task.error else so_far or [no_update] * len(outputs)
        return [*results, {"serial": task.serial, "poll": request["poll"], **_status(task, done)}]

    app.callback(
        [*outputs, Output(f"{name}-status", "data")],
        Input(f"{name}-request", "data"),
        prevent_initial_call=True,
    )(answer)


def _status(task: Task, done: bool) -> dict[str, Any]:
    progress, error = task.progress, task.error
    if not done:
        curve = progress.curve[:: 1 + len(progress.curve) // CURVE_POINTS]
        return {
            "state": "busy",
            "fraction": progress.fraction,
            "text": progress.text,
            "curve": curve,
        }
    if task.cancelled_by_host and (error is None or isinstance(error, Cancelled)):
        return {"state": "cancelled", "text": BY_HOST}  # a sweep still gives what it has
    if error is None or isinstance(error, PreventUpdate):
        return {"state": "done"}
    if isinstance(error, Cancelled):
        return {"state": "cancelled", "text": "Cancelled. What is shown is from before."}
    if isinstance(error, InputError):
        return {"state": "failed", "text": str(error), "option": error.option}
    if isinstance(error, MemoryError):
        return {"state": "failed", "text": OUT_OF_MEMORY}
    return {
        "state": "failed",
        "text": f"This failed unexpectedly ({error!r}). See the server's log.",
    }
