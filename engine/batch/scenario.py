"""The options of a batch run."""

import math
import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from ..core.errors import InputError
from ..core.scenario import Option
from ..traces.options import TraceOptions
from .branches import parse_branches, spell_branches
from .orders import ORDERS
from .placement import PLACEMENTS
from .policies import POLICIES
from .predictors import PREDICTORS

MOST_FLAT = 2_000_000
MOST_TORUS = 65_536
MOST_DIMENSIONS = 6


def _has_grid(scenario: "BatchScenario") -> bool:
    return scenario.layout != "flat"


def _has_optics(scenario: "BatchScenario") -> bool:
    return _has_grid(scenario) and scenario.fso > 0


def _has_partial_optics(scenario: "BatchScenario") -> bool:
    return _has_optics(scenario) and scenario.fso < 2 * len(scenario.sides)


def _is_adaptive(scenario: "BatchScenario") -> bool:
    return scenario.policy == "adaptive"


def _is_clustered(scenario: "BatchScenario") -> bool:
    return scenario.predictor == "cluster"


class BatchScenario(TraceOptions):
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

    machine: Annotated[
        str | None,
        Option(
            "Machine",
            "A number of nodes, such as 128, or the sides of a torus, such as 32x32.",
            "Machine",
            examples=("32x32", "2x4x8x16", "2x2x2x8x16", "24x24x24"),
            placeholder="as in the log",
        ),
    ] = None
    topology: Annotated[
        str | None,
        Option(
            "Topology",
            "How nodes are wired. By default a number is flat and a shape is a torus.",
            "Machine",
            choices={
                "flat": "Any free nodes serve.",
                "mesh": "A job needs a box of neighbours.",
                "torus": "A job needs a box, which may wrap around.",
            },
            placeholder="by shape",
        ),
    ] = None
    placement: Annotated[
        str,
        Option(
            "Placement",
            "Which of the free boxes a job takes.",
            "Machine",
            choices=PLACEMENTS.choices,
            applies=_has_grid,
        ),
    ] = "first-fit"
    cabinet: Annotated[
        int,
        Field(ge=1, le=MOST_FLAT),
        Option(
            "Cabinet size",
            "Processors in each node of the machine. A node runs one job.",
            "Machine",
            advanced=True,
        ),
    ] = 1
    guest_dims: Annotated[
        int | None,
        Field(ge=1, le=MOST_DIMENSIONS),
        Option(
            "Guest dimensions",
            "Jobs take only boxes with as many dimensions as they can, up to this.",
            "Machine",
            applies=_has_grid,
            placeholder="any",
            advanced=True,
        ),
    ] = None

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
            applies=_has_grid,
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

    @field_validator("machine")
    @classmethod
    def _spell_machine(cls, text: str | None) -> str | None:
        if text is None:
            return None
        sides = re.split(r"\s*[xX×*]\s*", text)
        if not all(re.fullmatch("[0-9]{1,12}", side) and int(side) for side in sides):
            raise InputError(
                f"'{text[:80]}' is not a machine. Give a number of nodes, such as 128, or sides "
                "of 1 or more joined by x, such as 32x32."
            )
        if len(sides) > MOST_DIMENSIONS:
            raise InputError(
                f"That machine has {len(sides)} dimensions. Use {MOST_DIMENSIONS} or fewer."
            )
        return "x".join(str(int(side)) for side in sides)

    @field_validator("branch")
    @classmethod
    def _spell_branch(cls, text: str | None) -> str | None:
        return spell_branches(parse_branches(text)) or None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if _has_grid(self) and not self.machine:
            raise InputError(
                f"A {self.layout} needs a shape. Give the machine's sides, such as 32x32.",
                "machine",
            )
        nodes, most = math.prod(self.sides), MOST_TORUS if _has_grid(self) else MOST_FLAT
        if nodes > most:
            raise InputError(
                f"That machine has {nodes:,} nodes; a {self.layout} machine may have {most:,}. "
                "Use a smaller one, or group processors in cabinets.",
                "machine",
            )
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
    def sides(self) -> tuple[int, ...]:
        return tuple(map(int, self.machine.split("x"))) if self.machine else ()

    @property
    def layout(self) -> str:
        """The topology, with its default filled in."""
        return self.topology or ("torus" if len(self.sides) > 1 else "flat")

    @property
    def uses_estimates(self) -> bool:
        return (
            self.policy != "fcfs"
            or self.order not in ("fifo", "lifo", "biggest", "smallest", "fair-share")
            or self.placement != "first-fit"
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
        return next(settings for since, settings in reversed(self.phases()) if since <= at)

    def branched(self, at: float, **changes: Any) -> Self:
        """This scenario with other settings from `at` on. Any later branches are dropped."""
        earlier = [branch for branch in parse_branches(self.branch) if branch[0] <= at]
        given = {name: "" if value is None else str(value) for name, value in changes.items()}
        return self.replace(branch=spell_branches([*earlier, (at, given)]))
