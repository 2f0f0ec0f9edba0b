"""The options of the convex lab."""

from typing import Annotated, Any

from pydantic import Field

from ..core.scenario import Option, Scenario, Unit
from .instance import MOST_JOBS, MOST_NODES
from .samples import RANDOM
from .solution import ALGORITHMS, DEFAULT_SECONDS

TOPOLOGIES = {
    "line": "A job's interval must lie between the two ends.",
    "ring": "The last node touches the first, so an interval may wrap around.",
}


def _drawn(label: str, help: str, **more: Any) -> Option:
    return Option(label, help, "Workload", applies=lambda s: s.source == RANDOM, **more)


class ConvexScenario(Scenario):
    lab = "convex"

    job_count: Annotated[
        int, Field(ge=1, le=MOST_JOBS), _drawn("Jobs", "How many jobs a random instance has.")
    ] = 20
    node_count: Annotated[
        int,
        Field(ge=2, le=MOST_NODES),
        _drawn("Nodes", "How many nodes a random instance has, of both kinds together."),
    ] = 24
    io_count: Annotated[
        int | None,
        Field(ge=1, lt=MOST_NODES),
        _drawn("I/O nodes", "How many of those nodes are I/O nodes.", placeholder="one in 4"),
    ] = None
    widest: Annotated[
        int | None,
        Field(ge=1, lt=MOST_NODES),
        _drawn(
            "Widest job",
            "The most compute nodes that a random job asks for.",
            placeholder="a third",
        ),
    ] = None
    counted: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        _drawn(
            "Counted share",
            "The share of random jobs that take any I/O node. The others are pinned to one.",
            slider=lambda s: (0, 1, 0.05),
        ),
    ] = 0.0
    scattered: Annotated[
        bool,
        _drawn("Scatter the I/O nodes", "Put the I/O nodes at random places, not evenly apart."),
    ] = False

    topology: Annotated[
        str | None,
        Option(
            "Topology",
            "Whether the ends of the machine are joined.",
            "Machine",
            choices=TOPOLOGIES,
            placeholder="the input's",
        ),
    ] = None
    edits: Annotated[
        str | None,
        Option(
            "Edits",
            "Changes to nodes and jobs, made in order, as in @3:io;@0:add;a:time=5,io=@4;b:drop.",
            "Machine",
            placeholder="none",
            advanced=True,
        ),
    ] = None

    algorithm: Annotated[
        str, Option("Algorithm", "How the schedule is made.", "Planner", choices=ALGORITHMS)
    ] = "best"
    time_limit: Annotated[
        float,
        Field(gt=0, le=600),
        Unit("duration"),
        Option(
            "Time limit",
            "Seconds that the exact solver may take, before it settles for its best so far.",
            "Planner",
            applies=lambda s: s.algorithm == "exact",
        ),
    ] = DEFAULT_SECONDS
