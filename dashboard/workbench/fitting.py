"""Fitting a site to the log on the page, and replaying the log on it."""

from functools import partial
from typing import Any

from dash import ALL, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from ...engine.core.naming import identity
from ...engine.core.progress import Progress
from ...engine.core.run import Run
from ...engine.studies.fit.fit import fit_site, keep, log_of
from ...engine.traces.trust.verdict import FEW, Trust
from ..components.form_values import FORM_STATE, OPEN, read_despite_mistakes, told_ticket
from ..components.task import long_callback, task_slot
from ..services import Ticket, scenario_for, services
from .pickers import SITE_STATE, opened


def offer(run: Run, trust: Trust | None) -> list[Component]:
    """For the trust line, which only a log with recorded starts has."""
    if trust is None or trust.verdict == FEW or "site" in run.facts:
        return []
    title = "Infer nodes and rules from the log's first half, and test them on the second"
    return [html.Button("Fit a site", id={"fit": "site"}, title=title)]


def slot(lab: str) -> list[Component]:
    if lab != "batch":
        return []
    return [task_slot("fit"), dcc.Store(id="fit-asked"), dcc.Store(id="fit-made")]


def _fit(progress: Progress, asked: Ticket) -> list[dict[str, str]]:
    log = log_of(scenario_for(asked))
    site = services().pool.perform(partial(fit_site, log, None), progress)
    return [{"source": log.source, "site": keep(site, log)}]


def register(app: Dash) -> None:
    @app.callback(
        Output("fit-asked", "data"),
        Input({"fit": ALL}, "n_clicks"),
        State("ticket", "data"),
        prevent_initial_call=True,
    )
    def ask(clicks: list[int | None], ticket: Ticket) -> Ticket:
        if not any(clicks):  # the button was only drawn
            raise PreventUpdate
        return ticket

    made = Output("fit-made", "data")
    long_callback(app, "fit", [made], [Input("fit-asked", "data")], _fit, on_load=False)

    @app.callback(
        OPEN, Input("fit-made", "data"), *FORM_STATE, SITE_STATE, prevent_initial_call=True
    )
    def use(fitted: dict[str, str], *form: Any) -> Ticket:
        now, reset = read_despite_mistakes(*form[:3])
        if identity(now.source) != identity(fitted["source"]):
            said = "The site that was fitted to the log before this one is in the library."
            return told_ticket(now, now, reset, said)
        said = "It is in the library, and the Site tab says what was inferred."
        return opened(form, None, fitted["site"], said)
