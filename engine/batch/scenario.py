"""The options of a batch run."""

import math
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from ..core.errors import InputError
from ..core.ranges import parse_ranges, spell_members
from ..core.scenario import Option
from .branches import parse_branches, phase_at, spell_branches
from .io_nodes import spread
from .machine_options import PRESETS, MachineOptions, has_boxes, has_grid
from .orders import ORDERS
from .policies import POLICIES
from .predictors import PREDICTORS


def _has_optics(scenario: "BatchScenario") -> bool:
    return has_boxes(scenario) and scenario.fso > 0


def _has_partial_optics(scenario: "BatchScenario") -> bool:
    return _has_optics(scenario) and scenario.fso < 2 * len(scenario.sides)


def _has_io(scenario: "BatchScenario") -> bool:
    return bool(scenario.io_sites)


def _is_adaptive(scenario: "BatchScenario") -> bool:
    return scenario.policy == "adaptive"


def _is_clustered(scenario: "BatchScenario") -> bool:
    return scenario.predictor == "cluster"


class BatchScenario(MachineOptions):
    lab: ClassVar[str] = "batch"

    overrun: Annotated[
        str,
        Option(
            "Overrun",
            "What happens to a job that ran past its request.",
            "Workload",
            choices={"extend": "Raise the request.", "kill": "Cut the runtime."},
            advanced=True,
        ),
    ] = "extend"

    policy: Annotated[
        str, Option("Policy", "Who starts next.", "Policy", choices=POLICIES.choices)
    ] = "easy"
    order: Annotated[
        str,
        Option(
            "Queue order",
            "Who is at the head of the queue.",
            "Policy",
            choices=ORDERS.choices,
            applies=lambda s: s.policy != "conservative",
        ),
    ] = "fifo"
    predictor: Annotated[
        str,
        Option(
            "Predictor",
            "Where the runtime estimates that plans rely on come from.",
            "Policy",
            choices=PREDICTORS.choices,
            applies=lambda s: s.uses_estimates,
        ),
    ] = "requested"
    backfill_order: Annotated[
        str,
        Option(
            "Backfill order",
            "Who is tried first when there is a gap to fill.",
            "Policy",
            choices={"queue": "The order of the queue.", "shortest": "Shortest estimate first."},
            applies=lambda s: s.policy not in ("fcfs", "conservative"),
        ),
    ] = "queue"
    categories: Annotated[
        int,
        Field(ge=1, le=64),
        Option("Categories", "How many clusters of runtimes.", "Policy", applies=_is_clustered),
    ] = 5
    margin: Annotated[
        float,
        Field(ge=0, le=10),
        Option(
            "Margin (σ)",
            "Standard deviations added to the mean of a job's category.",
            "Policy",
            applies=_is_clustered,
        ),
    ] = 2.0
    expansion: Annotated[
        float,
        Field(ge=1, le=64),
        Option(
            "Expansion",
            "How many times larger the head may grow; twice this when it waits alone.",
            "Policy",
            applies=_is_adaptive,
        ),
    ] = 2.0
    sigma: Annotated[
        float,
        Field(ge=0, le=100),
        Option(
            "Variance (σ)",
            "Downey's variance of parallelism. At 0, speed-up is linear.",
            "Policy",
            applies=_is_adaptive,
        ),
    ] = 1.0
    parallelism: Annotated[
        float | None,
        Field(ge=1, le=1e12),
        Option(
            "Parallelism (A)",
            "Downey's average parallelism: the most that a job can speed up.",
            "Policy",
            applies=_is_adaptive,
            placeholder="machine size",
        ),
    ] = None

    fso: Annotated[
        int,
        Field(ge=0, le=1000),
        Option(
            "FSO terminals",
            "Free-space optical terminals on each node. Two a dimension make any nodes serve.",
            "Optical links",
            applies=has_boxes,
            slider=lambda s: (0, max(2 * len(s.sides), s.fso), 1),
        ),
    ] = 0
    fso_delay: Annotated[
        float,
        Field(ge=0, le=1e9),
        Option(
            "Aiming delay (s)",
            "How long a job holds its nodes while its optical links are aimed.",
            "Optical links",
            applies=_has_optics,
            advanced=True,
        ),
    ] = 5.0
    fso_max_size: Annotated[
        float,
        Field(ge=0, le=1),
        Option(
            "Size limit",
            "Only jobs of at most this share of the machine get optical links.",
            "Optical links",
            applies=_has_partial_optics,
            advanced=True,
        ),
    ] = 1.0
    fso_max_share: Annotated[
        float,
        Field(ge=0, le=1),
        Option(
            "Stand-in limit",
            "The share of a job's nodes that may stand in for busy ones; one always may.",
            "Optical links",
            applies=_has_partial_optics,
            advanced=True,
        ),
    ] = 0.2

    io_nodes: Annotated[
        int | None,
        Field(ge=0),
        Option(
            "I/O nodes",
            "How many nodes also lead to storage. They are spread evenly.",
            "I/O and traffic",
            applies=lambda s: has_grid(s) and not s.io_at,
            placeholder="by machine",
        ),
    ] = None
    io_at: Annotated[
        str | None,
        Option(
            "I/O nodes at",
            "The I/O nodes, listed in place of a count, as in 3,17,40-43.",
            "I/O and traffic",
            applies=has_grid,
            placeholder="none",
        ),
    ] = None
    io_share: Annotated[
        float,
        Field(ge=0, le=1),
        Option(
            "Share needing I/O",
            "Where the log does not say, this share of jobs needs I/O nodes, drawn by the seed.",
            "I/O and traffic",
            applies=_has_io,
        ),
    ] = 0.0
    io_pinned: Annotated[
        float,
        Field(ge=0, le=1),
        Option(
            "Share pinned",
            "Of those, the share tied to one given I/O node. Any I/O nodes serve the others.",
            "I/O and traffic",
            applies=lambda s: _has_io(s) and s.io_share > 0,
        ),
    ] = 0.0
    traffic: Annotated[
        bool,
        Option(
            "Measure shared links",
            "Route each job's traffic in dimension order, and count the links that jobs share.",
            "I/O and traffic",
            applies=has_grid,
        ),
    ] = False

    branch: Annotated[
        str | None,
        Option(
            "Branch",
            "Settings that change during the run, as in 3600:policy=fcfs,fso=4.",
            "Branch",
            placeholder="none",
            advanced=True,
        ),
    ] = None

    @field_validator("backfill_order", mode="before")
    @classmethod
    def _fifo_is_the_queue(cls, value: Any) -> Any:
        return "queue" if value == "fifo" else value

    @field_validator("branch")
    @classmethod
    def _spell_branch(cls, text: str | None) -> str | None:
        return spell_branches(parse_branches(text)) or None

    @field_validator("io_at")
    @classmethod
    def _spell_io_nodes(cls, text: str | None) -> str | None:
        return spell_members(parse_ranges(text or "")).replace(" ", ",") or None

    @model_validator(mode="after")
    def _check_io_nodes(self) -> Self:
        nodes, listed = math.prod(self.sides), parse_ranges(self.io_at or "")
        if not has_grid(self):
            return self
        if listed and self.io_nodes not in (None, len(listed)):
            raise InputError("Give the I/O nodes as a count or as a list, not both.", "io_nodes")
        if listed and listed[-1] >= nodes:
            raise InputError(
                f"This machine has no node {listed[-1]}. List nodes from 0 to {nodes - 1}.", "io_at"
            )
        if (self.io_nodes or 0) > nodes:
            raise InputError(
                f"This machine has {nodes:,} nodes. Ask for no more I/O nodes than that.",
                "io_nodes",
            )
        return self

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.policy == "conservative" and self.order != "fifo":
            raise InputError(
                "Conservative backfilling reserves in order of arrival. Use the fifo order.",
                "order",
            )
        try:
            self.phases()
        except InputError as error:
            raise InputError(f"In the branch: {error}", "branch") from None
        return self

    @property
    def io_sites(self) -> tuple[int, ...]:
        """The numbers of the I/O nodes. A flat machine has none."""
        if not has_grid(self):
            return ()
        if self.io_at:
            return tuple(parse_ranges(self.io_at))
        if self.io_nodes is None and self.machine in PRESETS:
            return spread(self.sides, PRESETS[self.machine].io_nodes)
        return spread(self.sides, self.io_nodes or 0)

    @property
    def uses_estimates(self) -> bool:
        return (
            self.policy != "fcfs"
            or self.order not in ("fifo", "lifo", "biggest", "smallest", "fair-share")
            or self.placement not in ("first-fit", "scattered")
        )

    def phases(self) -> list[tuple[float, Self]]:
        """When each set of settings takes over. A branch with no effect is left out."""
        if not self.branch:
            return [(0.0, self)]
        phases = [(0.0, self.replace(branch=None))]
        settings = phases[0][1]
        for time, changes in parse_branches(self.branch):
            settings = settings.replace(**changes)
            if any(map(settings.applies, settings.differences(phases[-1][1]))):
                phases.append((time, settings))
        return phases

    def in_force(self, at: float) -> Self:
        """The settings that apply at a time."""
        return phase_at(self.phases(), at)

    def branched(self, at: float, **changes: Any) -> Self:
        """This scenario with other settings from `at` on. Any later branches are dropped."""
        earlier = [branch for branch in parse_branches(self.branch) if branch[0] <= at]
        given = {name: "" if value is None else str(value) for name, value in changes.items()}
        return self.replace(branch=spell_branches([*earlier, (at, given)]))
