"""The page of any lab: controls, headline figures, the replay, and tabs beneath."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dash
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from ...engine import sharing
from ...engine.core.errors import InputError
from ...engine.core.naming import identity
from ...engine.core.progress import Progress
from ...engine.core.scenario import Scenario
from ...engine.core.sources import display_name
from ...engine.labs import all_labs, get_lab
from ...engine.studies.reporting import about_results
from .. import uploads
from ..components.form_values import FORM, OPEN, read_form, rewritten
from ..components.headline import headline
from ..components.intake import input_notices
from ..components.navigation import add_page
from ..components.notices import notice_list
from ..components.screen import first_screen, with_sidebar
from ..components.task import long_callback
from ..components.trust import trust_line
from ..components.upload import library_link
from ..downloads import api_address
from ..place import settings_in
from ..services import page_of, services, ticket_of, trusts_at_hand
from ..views import get_view
from ..workbench import fitting, form, share, tabs
from ..workbench.baseline import partition_line
from ..workbench.choosing import has_history


def scenario_in(lab: str, query: dict[str, Any]) -> tuple[Scenario, str]:
    """The scenario that an address names, or else the opening one and what was wrong."""
    settings = settings_in(get_lab(lab).scenario_type.model_fields, query)
    opening = services().opening
    fallback = opening if opening and opening.lab == lab else sharing.from_query(lab, {})
    try:
        scenario = sharing.from_query(lab, settings) if settings else fallback
        get_lab(lab).locate(scenario)
        return scenario, ""
    except InputError as error:
        return fallback, f"This link cannot be opened, so the opening run is shown instead. {error}"


def layout(lab: str, /, **query: Any) -> html.Div:
    scenario, problem = scenario_in(lab, query)
    actions = [
        html.Button(
            "Pin as baseline",
            id="pin",
            title="Keep this run, to compare others with it",
            disabled=True,  # until there is a run
        ),
        html.Button("Clear pins", id="clear-pins", title="Forget the pinned runs", hidden=True),
        html.A("Compare", id="compare", className="button", href="/compare", hidden=True),
        html.Button(
            "Branch from here",
            id="branch",
            title="Change the settings from the cursor on, and compare the two futures",
            hidden=not get_view(lab).branchable,
            disabled=True,
        ),
    ]
    foot = (*fitting.slot(lab), tabs.tab_strip(lab, query.get("tab")))
    screen = first_screen(f"{get_lab(lab).title} lab", "run", actions, problem, *foot)
    return with_sidebar(
        [form.form(scenario), share.run_sharing()],
        html.Main([screen, tabs.tab_body()]),
        share.linked_place(query),
        dcc.Store(id="ticket"),
        dcc.Store(id="painted"),  # the ticket again, for what can wait until its run is drawn
        dcc.Store(id="shown-metrics"),
        dcc.Store(id="shown-parts"),
        dcc.Store(id="baseline"),
    )


def _simulate(
    progress: Progress,
    values: list[Any],
    ids: list[dict[str, str]],
    lab: str,
    baseline: dict[str, Any] | None,
    previous: dict[str, Any] | None,
) -> list[Any]:
    run = services().cache.run(asked := read_form(values, ids, lab), progress)
    source, earlier = run.scenario.source, baseline or previous
    before = earlier["metrics"] if earlier and earlier["source"] == identity(source) else None
    (trust,) = trusts_at_hand([run], progress)
    figures = {"source": identity(source), "metrics": run.metrics, "ticket": ticket_of(run)}
    since = "in the baseline" if baseline else "in the previous run"
    moved = partition_line(run, baseline if before else None, trust, progress)
    judged = trust_line(run, trust, cure=fitting.offer(run, trust))
    # By id. The page draws these while it waits for the replay, and only those that differ.
    parts = {
        "headline": {"children": headline(run, before, since, trust)},
        "warnings": {"children": [*judged, *notice_list(about_results([run]))]},
        "partitions": {"children": moved},
        "input-notices": {"children": notice_list(input_notices(run))},
        "to-library": {
            "href": "/library" if source in get_lab(lab).samples else library_link(source)
        },
        "tabs": {"options": tabs.tab_choices(run)},
        "share-run": {"children": share.share_content(run)},
        "report-form": {"action": api_address(run, "report.html")},
    }
    return [
        ticket_of(run),
        figures
        | {"history": has_history(run.scenario), "input": source, "name": display_name(source)},
        parts,
        # The form learns where a search stopped, or the next change would start it all again.
        rewritten(asked, run.scenario) if progress.stopping else dash.no_update,
    ]


def register(app: Dash) -> None:
    panels: dict[Callable[[Dash], None], None] = {}
    for lab in all_labs():
        add_page(lab.name, partial(layout, lab.name), page_of(lab.name))
        view = get_view(lab.name)
        view.register(app)
        panels |= {panel.register: None for panel in view.panels if panel.register}
    fitting.register(app)
    for add_callbacks in (form.register, uploads.register, share.register, tabs.register, *panels):
        add_callbacks(app)

    outputs = [
        Output("ticket", "data"),
        Output("shown-metrics", "data"),
        Output("shown-parts", "data"),
        OPEN,
    ]
    inputs = [*FORM, State("baseline", "data"), State("shown-metrics", "data")]
    long_callback(app, "run", outputs, inputs, _simulate)
    app.clientside_callback(
        ClientsideFunction("schedscope", "showRun"),
        Input("ticket", "data"),
        State("shown-metrics", "data"),
        State("shown-parts", "data"),
        share.LINKED,
        prevent_initial_call=True,
    )
