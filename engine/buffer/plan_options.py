"""The options of an observing plan: its edits, what is uncertain about it, and prices."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ..core.scenario import Option, Unit
from .inflow_options import InflowOptions
from .plan_edits import edits_in_words
from .prices import read_prices


def _uncertain(label: str, text: str, **more: Any) -> Option:
    return Option(label, text, "Uncertainty", applies=lambda s: s.planned, **more)


def _surprise(label: str, text: str) -> Option:
    return Option(
        label,
        f"{text} Empty: that of a planned observation, drawn at random.",
        "Uncertainty",
        applies=lambda s: s.planned and s.surprises > 0,
        placeholder="as planned",
        advanced=True,
    )


def _price(label: str, text: str) -> Option:
    return Option(
        label, text, "Prices", applies=lambda s: s.planned, placeholder="not given", advanced=True
    )


class PlanOptions(InflowOptions):
    edits: Annotated[
        str | None,
        Option(
            "Edits",
            "Changes to an observing plan, as in Crab:rate=2TB/s,duration=4h;Vela:drop.",
            "Workload",
            applies=lambda s: s.planned,
            hidden=True,
        ),
    ] = None
    rate_error: Annotated[
        float,
        Field(ge=0, le=2),
        Unit("percent"),
        _uncertain("Error in rates", "Each observation's standard deviation, as in 10%."),
    ] = 0.0
    runtime_error: Annotated[
        float,
        Field(ge=0, le=2),
        Unit("percent"),
        _uncertain("Error in runtimes", "Each pipeline's standard deviation, as in 20%."),
    ] = 0.0
    surprises: Annotated[
        float,
        Field(ge=0, le=500),
        _uncertain(
            "Surprises",
            "How many unplanned observations to expect. Each starts at once, beside the plan.",
        ),
    ] = 0.0
    surprise_duration: Annotated[
        float | None,
        Field(ge=1e-3, le=1e9),
        Unit("duration"),
        _surprise("A surprise's duration", "How long each is observed."),
    ] = None
    surprise_rate: Annotated[
        float | None,
        Field(ge=0, le=1e6),
        Unit("TB/s"),
        _surprise("A surprise's rate", "How fast its data arrives."),
    ] = None
    surprise_work: Annotated[
        float | None,
        Field(ge=0, le=1e18),
        Unit("duration"),
        _surprise("A surprise's work", "Its pipeline's time on a processor of speed 1."),
    ] = None
    future: Annotated[
        int | None,
        Field(ge=1, le=20_000),
        Unit("count"),
        Option(
            "Future to replay",
            "Replay this one of the sampled futures, in place of the plan as written.",
            "Uncertainty",
            applies=lambda s: s.planned and s.uncertain,
            placeholder="none",
            advanced=True,
        ),
    ] = None
    storage_price: Annotated[
        str | None,
        _price("Storage price", "To buy, as in $90 per TB. With no unit, it is for a PB."),
    ] = None
    island_price: Annotated[
        str | None, _price("Island price", "To buy, as in $400k. Any price of processors is added.")
    ] = None
    processor_price: Annotated[
        str | None, _price("Processor price", "To buy each of an island's, as in $25,000.")
    ] = None

    @model_validator(mode="after")
    def _check_prices(self) -> Self:
        read_prices(vars(self))
        return self

    def called(self, name: str, choice: str) -> str:
        return edits_in_words(choice) if name == "edits" and ":" in choice else choice

    @property
    def uncertain(self) -> bool:
        return bool(self.rate_error or self.runtime_error or self.surprises)
