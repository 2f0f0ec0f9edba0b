"""What one running application shares between its requests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NotRequired, TypedDict, cast
from urllib.parse import parse_qsl

from flask import Flask, current_app, has_request_context

from ..engine import sharing
from ..engine.core.progress import Progress
from ..engine.core.run import Run
from ..engine.core.scenario import Scenario
from ..engine.studies.sweep.local import Shared
from ..engine.studies.trust import Obtain, is_quick, trusts_of
from ..engine.traces.samples import SAMPLES
from ..engine.traces.trust.verdict import Trust
from ..engine.workers.pool import Pool
from .cache import RunCache
from .lessons.shelf import Shelf
from .place import Place, query_at
from .tasks import Tasks


@dataclass(frozen=True)
class Services:
    pool: Pool
    cache: RunCache
    sweeps: Shared
    tasks: Tasks
    opening: Scenario | None
    shelf: Shelf

    @property
    def own_log(self) -> Scenario | None:
        """The opening scenario, if it replays a log that is no sample."""
        opening = self.opening
        return (
            opening
            if opening and opening.lab == "batch" and opening.source not in SAMPLES
            else None
        )

    def attach(self, server: Flask) -> None:
        server.extensions["schedscope"] = self


def services() -> Services:
    return cast(Services, current_app.extensions["schedscope"])


def while_connected() -> Progress:
    """For work done within a request: it is cancelled if the browser hangs up."""
    return services().tasks.of_request().progress if has_request_context() else Progress()


class Ticket(TypedDict):
    """How a page refers to a run. The server keeps no state for a tab."""

    lab: str
    query: str
    attempt: NotRequired[str]  # which one, of a run that may end otherwise next time
    notice: NotRequired[dict[str, Any]]  # for a form: what else the choice that led here changed


def ticket_for(scenario: Scenario) -> Ticket:
    return {"lab": scenario.lab, "query": sharing.to_query(scenario)}


def ticket_of(run: Run) -> Ticket:
    """The ticket that finds this very run again."""
    ticket = ticket_for(run.scenario)
    if "attempt" in run.facts:
        ticket["attempt"] = run.facts["attempt"]
    return ticket


def scenario_for(ticket: Ticket) -> Scenario:
    return sharing.from_query(ticket["lab"], dict(parse_qsl(ticket["query"])))


def run_for(ticket: Ticket, progress: Progress | None = None) -> Run:
    return services().cache.run(scenario_for(ticket), progress, ticket.get("attempt", "")[:12])


def at_hand(runs: Sequence[Run], progress: Progress | None = None) -> Obtain:
    """For a page that must not wait: a long log's baseline counts only if it is in memory."""
    cache = services().cache
    return partial(cache.run, progress=progress) if all(map(is_quick, runs)) else cache.in_memory


def trusts_at_hand(runs: Sequence[Run], progress: Progress | None = None) -> list[Trust | None]:
    return trusts_of(runs, at_hand(runs, progress))


def page_of(lab: str) -> str:
    return "/" if lab == "batch" else f"/{lab}"


def link_to(scenario: Scenario, place: Place | None = None) -> str:
    """The address at which a scenario opens."""
    return f"{page_of(scenario.lab)}?{query_at(scenario, place or Place())}"
