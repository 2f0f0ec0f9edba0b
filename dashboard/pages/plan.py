"""The Plan page: a centre's options, compared in a brief. assets/player/plan/ draws the editor."""

import base64
from typing import Any, cast
from urllib.parse import parse_qsl

from dash import ClientsideFunction, Dash, Input, Output, dcc, html, no_update
from flask import Response, abort, request

from ...engine import sharing
from ...engine.batch.scenario import BatchScenario
from ...engine.core.errors import InputError
from ...engine.core.progress import Progress
from ...engine.core.scenario import Scenario
from ...engine.core.stored import MOST_BYTES
from ...engine.core.units import plural
from ...engine.labs import get_lab
from ...engine.studies.plans.briefing import brief_of
from ...engine.studies.plans.candidates import baseline_of
from ...engine.studies.plans.export import groups_table, options_table, runs_table
from ...engine.studies.plans.mixes import with_proposed
from ...engine.studies.plans.model import Plan
from ...engine.studies.plans.privacy import concealed
from ...engine.studies.plans.stored import to_toml
from ...engine.traces.load import load_whole
from ...engine.traces.samples import SAMPLES
from ..comparing import link_to_runs
from ..components.controls import data, error_slot
from ..components.form_values import FORM, read_form
from ..components.navigation import add_page
from ..components.screen import link_error, with_sidebar
from ..components.task import long_callback, task_slot
from ..downloads import download, download_csv
from ..plans import answers
from ..plans.draft import Draft, draft_of, fault_of, option_names, plan_of
from ..plans.fields import changes_for, fields_for
from ..plans.starts import STARTS, starts_for
from ..report.brief import BRIEF_FILES, brief_file
from ..services import scenario_for, services
from ..workbench import form
from ..workbench.pickers import DEMO

UNFOLDED = ("source", "site", "first", "machine", "policy", "pseudonyms")
TABLES = {"options.csv": options_table, "groups.csv": groups_table, "runs.csv": runs_table}


def _at_hand(base: Scenario) -> BatchScenario:
    """A link that needs a file says so, and opens once that is dropped on the page."""
    get_lab("batch").locate(base)
    return cast(BatchScenario, base)


def _linked(query: dict[str, Any]) -> tuple[BatchScenario, Plan | None]:
    """A `scenario` takes the place of the plan's baseline. With neither, there is an example."""
    plan = answers.plan_in(query) if query.keys() - {"scenario"} else None
    if "scenario" in query:
        base = scenario_for({"lab": "batch", "query": str(query["scenario"])})
    elif plan:
        base = baseline_of(plan)
    else:
        demo = {"source": DEMO, **SAMPLES[DEMO].preset}
        base = services().own_log or sharing.from_page("batch", demo)
    return _at_hand(base), plan


def layout(**query: Any) -> html.Div:
    problem, afresh = "", list[Any]()
    try:
        base, plan = _linked(query)
    except InputError as error:
        problem = f"This link cannot be opened, so an example is shown instead. {error}"
        base, plan = _linked({})
    if plan and baseline_of(plan).files() != base.files():
        back = html.A("Back to that plan", href=f"/plan?{answers.query_of(plan)}")
        afresh = ["Your last plan was about another log or site, so this starts afresh. ", back]
    draft = draft_of(plan) if plan and not afresh else None
    options = base.options()
    sidebar = [
        html.P("The baseline", className="sidebar-title"),
        form.form(base, options, folded=options.keys() - {*UNFOLDED}),
    ]
    files = [
        dcc.Upload(html.Button("Open"), id="open-plan", max_size=MOST_BYTES),
        html.Button("Save", id="save-plan", title="As a file that schedscope plan runs"),
        html.Button("Copy link", **data(copy="link")),
    ]
    main = [
        html.Header([html.H1("Plan"), html.Div(files, className="row")]),
        link_error(problem),
        html.P(afresh, id="plan-afresh", className="hint", hidden=not afresh),
        error_slot("open-error"),
        html.Div(id="plan-editor"),
        task_slot("draft"),
        task_slot("plan"),
        html.Div(id="plan-answer"),
    ]
    return with_sidebar(
        sidebar,
        html.Main(main, className="page planning"),
        dcc.Store(id="plan-draft", data={"revision": 0, "draft": draft, "start": not draft}),
        *(dcc.Store(id=f"plan-{name}") for name in ("checked", "asked", "answered", "opened")),
    )


def _with_mixes(plan: Plan, draft: Draft) -> tuple[Draft, str]:
    """They replace the unnamed purchases, which are as a rule the mixes for an earlier budget."""
    kept = tuple(
        option
        for option, typed in zip(plan.option, draft["option"], strict=True)
        if any(text and not key.startswith("buy:") for key, text in typed.items())
    )
    after = with_proposed(plan.model_copy(update={"option": kept, "propose": True}))
    added, gone = len(after.option) - len(kept), len(plan.option) - len(kept)
    said = f"Proposed {plural(added, 'option')}" + f", in place of {gone}" * bool(gone) + "."
    return draft_of(after), said


def _check(progress: Progress, asked: dict[str, Any], *filled: Any) -> list[Any]:
    """What the editor needs to know of its draft. Nothing is run.

    With `start`, the draft is that starting point, or else the first that suits the baseline.
    """
    draft = asked["draft"] or Draft(own={}, costs={}, node=[], option=[])
    found: dict[str, Any] = {"revision": asked["revision"]}
    try:
        base = cast(BatchScenario, read_form(*filled))
        load_whole(base, progress)
        starts = {name: draft_of(plan) for name, plan in starts_for(base).items()}
        if asked["start"] and starts:
            draft = found["draft"] = starts.get(asked["start"]) or next(iter(starts.values()))
        found |= {
            "fields": fields_for(base),
            "starts": {name: [STARTS[name].label, STARTS[name].note] for name in starts},
            "start": next((name for name in starts if starts[name] == draft), None),
            "changes": [changes_for(base, option) for option in draft["option"]],
            "names": option_names(draft),
        }
        plan = concealed(plan_of(draft, base))
        if asked.get("propose"):
            found["proposed"], found["said"] = _with_mixes(plan, draft)
        elif base.pseudonyms:
            found["concealed"] = draft_of(plan)
        if plan.budget and not plan.option:  # a run would propose mixes that no card shows
            raise InputError("Add an option, or choose Propose mixes.", "option")
        study = answers.recalled(plan)
        found |= {"query": answers.query_of(plan), "answer": answers.answer_of(study)}
    except InputError as error:
        found["fault"] = fault_of(error, draft)
    return [found]


def _run(progress: Progress, asked: dict[str, Any]) -> list[Any]:
    return [answers.run(answers.plan_in(dict(parse_qsl(asked["query"]))), progress)]


def _file(name: str) -> Response:
    plan = answers.plan_in(request.args)
    if name == "plan.toml":
        return download(to_toml(plan), name, "text/plain")
    if name not in (*BRIEF_FILES, *TABLES):
        abort(404)
    study = answers.recalled(plan, request.args.get("attempt", ""))
    if (brief := brief_of(study)) is None:
        raise InputError("The runs of this plan are not here. Run it first.")
    if name in TABLES:
        return download_csv(TABLES[name](study), name)
    link = request.host_url.rstrip("/") + link_to_runs(*brief.replays)
    # A server is often called after its cluster.
    content = brief_file(brief, name, "" if study.base.pseudonyms else link)
    return download(content, name, BRIEF_FILES[name])


def register(app: Dash) -> None:
    add_page("plan", layout)
    app.server.add_url_rule("/api/plan/<name>", "plan", _file)
    checked, answered = Output("plan-checked", "data"), Output("plan-answered", "data")
    long_callback(app, "draft", [checked], [Input("plan-draft", "data"), *FORM], _check)
    long_callback(app, "plan", [answered], [Input("plan-asked", "data")], _run, on_load=False)
    for function, store in {
        "showDraft": "plan-checked",
        "showAnswer": "plan-answered",
        "showRunning": "plan-status",
    }.items():
        app.clientside_callback(
            ClientsideFunction("schedscope", function),
            Input(store, "data"),
            prevent_initial_call=True,
        )

    app.clientside_callback(
        "(link) => void (link && location.assign(link))", Input("plan-opened", "data")
    )

    @app.callback(
        Output("plan-opened", "data"),
        Output("open-error", "children"),
        Output("open-plan", "contents"),
        Input("open-plan", "contents"),
        prevent_initial_call=True,
    )
    def open_file(contents: str) -> tuple[Any, str, None]:
        try:
            plan = answers.opened(base64.b64decode(contents.partition(",")[2]))
            _at_hand(baseline_of(plan))
        except InputError as error:
            return no_update, str(error), None
        return f"/plan?{answers.query_of(plan)}", "", None
