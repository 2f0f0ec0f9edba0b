"""The options that say how jobs are scheduled."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from ...core.errors import InputError
from ...core.quantities import Range, read
from ...core.scenario import Option, Unit
from ..predictors import PREDICTORS
from ..scheduling import POLICIES
from ..scheduling.orders import ORDERS
from .machine import MachineOptions


def _is_adaptive(scenario: "PolicyOptions") -> bool:
    return scenario.policy == "adaptive"


def _promotion_wait(text: str) -> float:
    return read(text, "duration", "Promote after", Range(1, 1e10), "promote_after")


def _is_clustered(scenario: "PolicyOptions") -> bool:
    return scenario.predictor == "cluster"


class PolicyOptions(MachineOptions):
    overrun: Annotated[
        str,
        Option(
            "Overrun",
            "What happens to a job that ran, or is slowed, past its request.",
            "Workload",
            choices={"extend": "Raise the request.", "kill": "Cut the runtime."},
            applies=lambda s: not s.repeats,
            advanced=True,
        ),
    ] = "extend"
    feedback: Annotated[
        bool,
        Option(
            "User feedback",
            "Users wait for one job's result before they submit the next, where the log shows that "
            "they did.",
            "Workload",
            advanced=True,
        ),
    ] = False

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
            applies=lambda s: not s.repeats,
        ),
    ] = "fifo"
    promote_after: Annotated[
        str | None,
        Unit("duration"),
        Option(
            "Promote after",
            "Jobs that have waited this long go first, in order of arrival, as in 55h. Under EASY, "
            "others then overtake them only if their requests allow, whatever is predicted. A bare "
            "number is seconds.",
            "Policy",
            applies=lambda s: not s.repeats and s.called("order", s.order) != "fifo",
            placeholder="never",
            advanced=True,
        ),
    ] = None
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
            applies=lambda s: s.policy not in ("fcfs", "conservative", "recorded"),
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

    @field_validator("backfill_order", mode="before")
    @classmethod
    def _fifo_is_the_queue(cls, value: Any) -> Any:
        return "queue" if value == "fifo" else value

    @field_validator("promote_after")
    @classmethod
    def _check_promotion(cls, text: str | None) -> str | None:
        if text is None or text.lower() in ("never", "none"):
            return None
        _promotion_wait(text)
        return text

    @model_validator(mode="after")
    def _check_feedback(self) -> Self:
        if self.feedback and self.load != 1:
            raise InputError(
                "A load factor moves submissions, but under user feedback the users decide when "
                "they submit. Clear one of them. Demand adds work and keeps the think times.",
                "feedback",
            )
        return self

    @property
    def repeats(self) -> bool:
        """Whether the run is the recorded schedule, and no simulation."""
        return self.policy == "recorded"

    @property
    def promotion_wait(self) -> float | None:
        """In seconds. None if no job is ever promoted, as in a queue that goes by arrival."""
        text = self.promote_after
        return _promotion_wait(text) if text and self.applies("promote_after") else None

    @property
    def replans(self) -> bool:
        """Whether the policy may make all its reservations afresh when a prediction expires."""
        return getattr(POLICIES[self.policy], "_replans", False)

    @property
    def uses_estimates(self) -> bool:
        return not self.repeats and (
            self.policy != "fcfs"
            or self.order not in ("fifo", "lifo", "biggest", "smallest", "fair-share")
            or self.placement not in ("first-fit", "scattered")
        )
