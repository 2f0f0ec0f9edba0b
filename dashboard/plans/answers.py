"""A plan in an address, its runs, and what the page shows of them."""

import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from ...engine import sharing
from ...engine.core.errors import Cancelled, InputError
from ...engine.core.progress import Progress
from ...engine.core.recent import Recent
from ...engine.core.scenario import Scenario
from ...engine.plugins import uses_plugin
from ...engine.studies.plans.briefing import brief_of
from ...engine.studies.plans.mixes import with_proposed
from ...engine.studies.plans.model import Plan
from ...engine.studies.plans.privacy import concealed
from ...engine.studies.plans.stored import from_toml, to_toml
from ...engine.studies.plans.study import Study
from ...engine.studies.sweep.outcomes import Outcome
from ...engine.studies.sweep.runner import Runner
from ...engine.traces.load import quotable
from ..cache import new_attempt
from ..comparing import link_to_runs
from ..report.brief import brief_body
from ..services import services

Answer = dict[str, Any]  # as in assets/player/plan/answer.js
PLANS_KEPT = 8
REDRAW = 1.5  # seconds at least between two provisional answers

# The store on disk keeps neither failed runs nor a plug-in's. The key is as for a sweep's answer.
_outcomes: Recent[tuple[str, str], dict[Scenario, Outcome]] = Recent(PLANS_KEPT)


def opened(content: bytes) -> Plan:
    """A file or a link, which may name no path."""
    return concealed(with_proposed(from_toml(content)))


def plan_in(query: Mapping[str, Any]) -> Plan:
    if not isinstance(text := query.get("plan"), str):
        raise InputError("This link is damaged: it must give 'plan' once.")
    return opened(text.encode(errors="replace"))


def query_of(plan: Plan) -> str:
    return urlencode({"plan": to_toml(plan)}, safe="@:,")


def recalled(plan: Plan, attempt: str = "") -> Study:
    """With the runs that are finished."""
    study = Study(plan)
    study.outcomes |= (_outcomes.get((query_of(plan), attempt)) or {}).copy()
    study.recall()
    return study


def run(plan: Plan, progress: Progress) -> Answer:
    """The answer so far is in `progress`, and is what a cancelled plan gives."""
    study, due, shown = Study(plan), 0.0, 0
    attempt = new_attempt() * any(uses_plugin(each.scenario) for each in study.candidates)
    _outcomes.put(key := (query_of(plan), attempt), study.outcomes)
    progress.subject = sharing.title_of(study.base)

    def show(fraction: float, text: str) -> None:
        nonlocal due, shown
        progress.report(fraction, text)
        if time.monotonic() > due and (results := study.results()) and results.workloads > shown:
            progress.so_far = [answer_of(study, attempt)]
            due, shown = time.monotonic() + REDRAW, results.workloads

    try:
        with suppress(Cancelled), Runner(backend=services().sweeps) as runner:
            study.run(runner, Progress(show))
    except InputError:
        _outcomes.put(key, {})  # or the failed baseline would be recalled, and never tried again
        raise
    study.recall()  # a cancel may come before the stored runs are all read
    if (answer := answer_of(study, attempt)) is None:
        raise Cancelled
    return answer


def answer_of(study: Study, attempt: str = "") -> Answer | None:
    """None until the first ranges are known."""
    if (brief := brief_of(study)) is None:
        return None
    base, *options = (quotable(each.scenario) for each in study.candidates)
    named = zip(study.candidates[1:], options, strict=True)
    return {
        "query": query_of(study.plan),
        "attempt": attempt,
        "brief": brief_body(brief),
        "complete": study.complete,
        "failed": bool(study.errors),
        "replays": [[each.name, link_to_runs(base, scenario)] for each, scenario in named],
        "notes": study.notes,
    }
