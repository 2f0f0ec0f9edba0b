"""The options of the workflow lab."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, field_validator

from ..core.errors import InputError
from ..core.scenario import Option, Scenario, Unit
from .dag import MOST_TASKS
from .generators import GENERATORS
from .genetic import Breeding
from .hardware import FASTEST, SLOWEST, parse_links, parse_speeds
from .listing import LIST_SCHEDULERS
from .platform import MOST_PROCESSORS

ALGORITHMS = {name: (rule.__doc__ or name) for name, rule in LIST_SCHEDULERS.items()} | {
    "genetic": "Breed random plans for many generations.",
    "best": "Run the four list schedulers, then search for something shorter than their best.",
}


def _genetic(label: str, help: str, advanced: bool = False) -> Option:
    return Option(
        label, help, "Planner", applies=lambda s: s.algorithm == "genetic", advanced=advanced
    )


class WorkflowScenario(Scenario):
    lab = "workflow"

    tasks: Annotated[
        int | None,
        Field(ge=1, le=MOST_TASKS),
        Option(
            "Tasks",
            "The size of a generated workflow.",
            "Workload",
            applies=lambda s: s.source in GENERATORS,
            examples=("35", "200", "1,000", "8,000"),
            placeholder="a few dozen",
        ),
    ] = None
    width: Annotated[
        int | None,
        Field(ge=1, le=MOST_TASKS),
        Option(
            "Width",
            "Tasks in a layer, branches in a fork, or frequency bands in the imaging pipeline.",
            "Workload",
            applies=lambda s: s.source in GENERATORS and s.source != "independent",
            placeholder="automatic",
            advanced=True,
        ),
    ] = None
    skew: Annotated[
        bool,
        Option(
            "Skew the sizes",
            "Divide the costs of half of the tasks, each by a random 2 to 1,000.",
            "Workload",
            applies=lambda s: s.source != "skewed",
            advanced=True,
        ),
    ] = False

    algorithm: Annotated[
        str, Option("Algorithm", "How the plan is made.", "Planner", choices=ALGORITHMS)
    ] = "heft"
    population: Annotated[
        int, Field(ge=2, le=100_000), _genetic("Chromosomes", "Plans in each generation.")
    ] = Breeding.population
    generations: Annotated[
        int, Field(ge=0, le=100_000), _genetic("Generations", "How many times the plans breed.")
    ] = Breeding.generations
    crossover: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        _genetic("Crossover", "The chance that a child mixes two parents.", True),
    ] = Breeding.crossover
    mutation: Annotated[
        float,
        Field(ge=0, le=1),
        Unit("percent"),
        _genetic("Mutation", "The chance that a child has a task moved, or two swapped.", True),
    ] = Breeding.mutation
    balance: Annotated[
        float,
        Field(ge=0, le=1000),
        _genetic("Balance weight", "How much uneven use of processors counts in fitness.", True),
    ] = Breeding.balance
    budget: Annotated[
        int | None,
        Field(ge=0, le=10_000_000),
        Option(
            "Plans to try",
            "How many plans the search evaluates after the list schedulers.",
            "Planner",
            applies=lambda s: s.algorithm == "best",
            placeholder="automatic",
        ),
    ] = None

    speeds: Annotated[
        str | None,
        Option(
            "Speeds",
            "A speed for each processor; 8x2 is eight of speed 2. A task takes cost / speed.",
            "Processors",
            examples=("1,1.5,2,3", "4x1", "6x1,2x4"),
            placeholder="1,1.5,2,3, or the file's times",
        ),
    ] = None
    processors: Annotated[
        int | None,
        Field(ge=1, le=MOST_PROCESSORS),
        Option(
            "Processors",
            "Repeat or cut the list of speeds to this many.",
            "Processors",
            placeholder="as listed",
        ),
    ] = None
    transfers: Annotated[
        bool,
        Option("Transfers take time", "Off, data moves between processors at once.", "Network"),
    ] = True
    bandwidth: Annotated[
        float | None,
        Field(ge=SLOWEST, le=FASTEST),
        Unit("B/s"),
        Option(
            "Bandwidth",
            "Bytes a second between two processors. If the file gives transfer times, they are "
            "divided by this, and the default is 1.",
            "Network",
            applies=lambda s: s.transfers and not s.links,
            examples=("1 MB/s", "10 MB/s", "100 MB/s"),
            placeholder="10 MB/s, or the file's times",
        ),
    ] = None
    islands: Annotated[
        int,
        Field(ge=1, le=MOST_PROCESSORS),
        Option("Islands", "Groups of processors, with slower links between groups.", "Network"),
    ] = 1
    island_bandwidth: Annotated[
        float | None,
        Field(ge=SLOWEST, le=FASTEST),
        Unit("B/s"),
        Option(
            "Between islands",
            "Bytes a second between processors of different islands.",
            "Network",
            applies=lambda s: s.transfers and s.islands > 1 and not s.links,
            placeholder="10× slower",
        ),
    ] = None
    links: Annotated[
        str | None,
        Option(
            "Bandwidth matrix",
            "Bytes a second from each processor (a row) to each other, as in 0,5,1; 5,0,1; 1,1,0.",
            "Network",
            applies=lambda s: s.transfers,
            placeholder="none",
            advanced=True,
        ),
    ] = None

    noise: Annotated[
        float,
        Field(ge=0, le=2),
        Unit("percent"),
        Option(
            "Noise in task times",
            "Execute the plan with times that vary by this share (their standard deviation).",
            "Execution",
            slider=lambda s: (0, 1, 0.05),
        ),
    ] = 0.0
    trials: Annotated[
        int | None,
        Field(ge=2, le=100_000),
        Option(
            "Executions",
            "How many times the plan is executed with noise.",
            "Execution",
            applies=lambda s: s.noise > 0,
            placeholder="up to 200",
            advanced=True,
        ),
    ] = None

    @field_validator("speeds")
    @classmethod
    def _check_speeds(cls, text: str | None) -> str | None:
        return text if text and parse_speeds(text) else None

    @field_validator("links")
    @classmethod
    def _check_links(cls, text: str | None) -> str | None:
        return text if text and parse_links(text).size else None

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        if (value := str(values.get("bandwidth"))).lower() in ("inf", "infinity", "0", "0.0"):
            raise InputError(
                f"Bandwidth cannot be {value}. Give a positive number, or for instant transfers "
                "switch them off (--no-transfers).",
                "bandwidth",
            )
        return super().parse(values)
