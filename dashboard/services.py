"""What one running application shares between its requests."""

from dataclasses import dataclass
from typing import TypedDict, cast
from urllib.parse import parse_qsl

from flask import Flask, current_app

from ..engine import sharing
from ..engine.core.progress import Progress
from ..engine.core.run import Run
from ..engine.core.scenario import Scenario
from .cache import RunCache
from .tasks import Tasks


@dataclass(frozen=True)
class Services:
    cache: RunCache
    tasks: Tasks
    opening: Scenario | None

    def attach(self, server: Flask) -> None:
        server.extensions["schedscope"] = self


def services() -> Services:
    return cast(Services, current_app.extensions["schedscope"])


class Ticket(TypedDict):
    """How a page refers to a run. The server keeps no state for a tab."""

    lab: str
    query: str


def ticket_for(scenario: Scenario) -> Ticket:
    return {"lab": scenario.lab, "query": sharing.to_query(scenario)}


def scenario_for(ticket: Ticket) -> Scenario:
    return sharing.from_query(ticket["lab"], dict(parse_qsl(ticket["query"])))


def run_for(ticket: Ticket, progress: Progress | None = None) -> Run:
    return services().cache.run(scenario_for(ticket), progress)


def page_of(lab: str) -> str:
    return "/" if lab == "batch" else f"/{lab}"


def link_to(scenario: Scenario) -> str:
    """The address at which a scenario opens."""
    return f"{page_of(scenario.lab)}?{sharing.to_query(scenario)}"
