"""The options that say what flows into the buffer."""

from typing import Annotated, Any

from pydantic import Field

from ..core.scenario import Option, Scenario, Unit
from ..tables.options import decimal_option
from .hurst import SHORTEST
from .measures import unit_choices
from .plan_table import is_plan
from .samples import TELESCOPES

MOST_STEPS = 200_000


def generated(scenario: Any) -> bool:
    return scenario.source in TELESCOPES


def _noise(label: str, text: str, **more: Any) -> Option:
    return Option(label, text, "Workload", applies=generated, **more)


def _series(label: str, text: str, **more: Any) -> Option:
    return Option(
        label, text, "Workload", applies=lambda s: not (generated(s) or s.planned), **more
    )


def _file(label: str, text: str, **more: Any) -> Option:
    return Option(label, text, "Workload", applies=lambda s: not generated(s), **more)


def stepped(scenario: Any) -> bool:
    """Whether the inflow is a series, generated or measured, and not an observing plan."""
    return not scenario.planned


class InflowOptions(Scenario):
    hurst: Annotated[
        float,
        Field(ge=0.05, le=0.95),
        _noise(
            "Memory H",
            "The Hurst exponent of the generated inflow. Above 0.5, busy spells last.",
            slider=lambda s: (0.05, 0.95, 0.05),
        ),
    ] = 0.8
    deviation: Annotated[
        float,
        Field(ge=0.001, le=1),
        Unit("percent"),
        _noise("Deviation", "The inflow's standard deviation, over its mean.", advanced=True),
    ] = 0.2
    steps: Annotated[
        int,
        Field(ge=SHORTEST, le=MOST_STEPS),
        _noise("Steps", "How many steps of observing to generate.", advanced=True),
    ] = 720
    column: Annotated[
        str | None,
        _series("Column", "The column that holds the inflow.", placeholder="detected"),
    ] = None
    unit: Annotated[
        str | None,
        _file(
            "Unit",
            "What bare numbers count. For a series, it also sets the units of capacity and drain.",
            choices=unit_choices(),
            placeholder="detected",
        ),
    ] = None
    gaps: Annotated[
        str,
        _series(
            "Gaps",
            "What to do about missing or negative values, and missing times.",
            choices={
                "refuse": "Stop and say where the first gap is.",
                "previous": "Repeat the value before the gap.",
                "zero": "Nothing arrived during the gap.",
            },
        ),
    ] = "refuse"
    cumulative: Annotated[
        bool,
        _series("Running total", "The column is a counter: use its increases.", advanced=True),
    ] = False
    combine: Annotated[
        int,
        Field(ge=1, le=1_000_000),
        _series("Rows a step", "Add up this many rows to make each step.", advanced=True),
    ] = 1
    decimal: Annotated[str | None, decimal_option(lambda s: not generated(s))] = None
    date_order: Annotated[
        str | None,
        _file(
            "Date order",
            "For a file whose dates leave it in doubt.",
            choices={"day-first": "31/01/2025", "month-first": "01/31/2025"},
            placeholder="detected",
            advanced=True,
        ),
    ] = None
    step: Annotated[
        float | None,
        Field(ge=1e-6, le=1e9),
        Unit("duration"),
        Option(
            "Step",
            "Seconds from one value to the next. Empty: from the time column, or one hour.",
            "Workload",
            applies=stepped,
            placeholder="automatic",
            advanced=True,
        ),
    ] = None
    history: Annotated[
        int | None,
        Field(ge=0, le=MOST_STEPS),
        Option(
            "History (steps)",
            "Steps before the run, which only teach the forecast. Empty: 512, or 0 for a file.",
            "Workload",
            applies=stepped,
            placeholder="automatic",
            advanced=True,
        ),
    ] = None
    observation: Annotated[
        int,
        Field(ge=1, le=10_000),
        Option(
            "Observation (steps)",
            "How long each one lasts.",
            "Workload",
            applies=stepped,
            advanced=True,
        ),
    ] = 3

    @property
    def planned(self) -> bool:
        """Whether the source is an observing plan. Naming a column makes any table a series."""
        return not generated(self) and not self.column and is_plan(self.source)
