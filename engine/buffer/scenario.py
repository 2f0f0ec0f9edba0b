"""The options of the buffer lab."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from ..core.amounts import SIZES
from ..core.lists import read_figures
from ..core.quantities import Range, figure_and_word, read, spell
from ..core.registry import Registry
from ..core.scenario import Option, Unit, Value
from ..workflow.generators import GENERATORS
from ..workflow.hardware import FASTEST, SLOWEST
from ..workflow.listing import LIST_SCHEDULERS
from .inflow_options import generated, stepped
from .measures import Measure
from .plan_options import PlanOptions
from .samples import TELESCOPES

MOST_PROCESSORS = 64
LARGEST = 1e30
AMOUNTS = ("capacity", "drain", "link")
_AMOUNT = Range(0, LARGEST, above=True)


def _workflow(label: str, text: str, **more: Any) -> Option:
    return Option(label, text, "Drain", applies=lambda s: s.by_workflows, **more)


def _island(label: str, text: str, **more: Any) -> Option:
    return Option(label, text, "Drain", applies=lambda s: s.planned or s.by_workflows, **more)


def _speeds(text: str) -> list[float]:
    return read_figures(text, "number", "A speed", Range(1e-6, 1e6), MOST_PROCESSORS, "speeds")


class BufferScenario(PlanOptions):
    lab: ClassVar[str] = "buffer"

    capacity: Annotated[
        float | str | None,
        Unit("PB"),
        Option(
            "Capacity",
            "As in 100 PB. A bare number is PB, but for a measured series it is in that unit.",
            "Buffer",
            placeholder="automatic",
        ),
    ] = None
    layout: Annotated[
        str,
        Option(
            "Layout",
            "Where the data waits.",
            "Buffer",
            choices={
                "central": "One buffer feeds every island.",
                "distributed": "Islands own equal shares. An observation goes to the emptiest.",
            },
        ),
    ] = "central"
    when_full: Annotated[
        str,
        Option(
            "When full",
            "What happens to data that does not fit.",
            "Buffer",
            choices={
                "lose": "The telescope goes on, and the excess is lost.",
                "block": "The telescope waits for room, and everything after runs late.",
            },
        ),
    ] = "lose"

    drain_ratio: Annotated[
        float,
        Field(ge=0.01, le=100),
        Option(
            "Drain over mean inflow",
            "How fast processing frees the buffer, as a multiple of the mean inflow.",
            "Drain",
            applies=lambda s: s.drain is None and stepped(s),
            slider=lambda s: (0.8, 1.4, 0.01),
        ),
    ] = 1.02
    drain: Annotated[
        float | str | None,
        Unit("TB/s"),
        Option(
            "Drain",
            "The drain itself: in TB/s for a telescope, and like the values of a measured series.",
            "Drain",
            applies=stepped,
            placeholder="from the ratio",
            advanced=True,
        ),
    ] = None
    islands: Annotated[
        int,
        Field(ge=1, le=32),
        Option(
            "Islands",
            "Compute islands. Each runs one pipeline at a time, or has a share of the drain.",
            "Drain",
            applies=lambda s: s.layout == "distributed" or s.by_workflows or s.planned,
            slider=lambda s: (1, 16, 1),
        ),
    ] = 4
    link: Annotated[
        float | str | None,
        Unit("TB/s"),
        Option(
            "Link to the islands",
            "The one link out of a central buffer, in TB/s or like the values of a series.",
            "Drain",
            applies=lambda s: s.layout == "central",
            placeholder="no limit",
            advanced=True,
        ),
    ] = None

    policy: Annotated[
        str,
        Option(
            "Policy",
            "Whether an observation may start.",
            "Forecast",
            applies=stepped,
            choices={
                "admit-all": "Start every observation as soon as the telescope is free.",
                "forecast-aware": "Defer it while the risk of overflow is above the threshold.",
            },
        ),
    ] = "admit-all"
    threshold: Annotated[
        float,
        Field(ge=0, lt=1),
        Unit("percent"),
        Option(
            "Risk threshold",
            "A forecast risk above this is a warning, and the forecast-aware policy defers.",
            "Forecast",
            applies=stepped,
            slider=lambda s: (0, 0.9, 0.01),
        ),
    ] = 0.1
    horizon: Annotated[
        int | None,
        Field(ge=1, le=1000),
        Option(
            "Horizon (steps)",
            "How far a forecast looks. Empty: 48, or the time that a workflow takes.",
            "Forecast",
            applies=stepped,
            placeholder="automatic",
        ),
    ] = None
    risk: Annotated[
        float,
        Field(ge=0.001, le=0.5),
        Unit("percent"),
        Option(
            "Acceptable risk",
            "Find the capacity that overflows with at most this chance, as in 1%.",
            "Risk",
            applies=lambda s: stepped(s) or s.uncertain,
        ),
    ] = 0.01
    period: Annotated[
        int | None,
        Field(ge=1, le=50_000),
        Option(
            "Period (steps)",
            "How long that capacity must hold. Empty: the run, up to 8,760 steps.",
            "Risk",
            applies=stepped,
            placeholder="the run",
            advanced=True,
        ),
    ] = None
    estimator: Annotated[
        str,
        Option(
            "Estimate of H",
            "Which estimate the forecasts and the capacity use.",
            "Forecast",
            applies=stepped,
            choices={
                "whittle": "Fit the spectrum. Precise, and without bias on this noise.",
                "rs": "The slope of the R/S plot, which the SKA SDP authors use.",
            },
            advanced=True,
        ),
    ] = "whittle"

    processing: Annotated[
        str,
        Option(
            "Drained by",
            "How data leaves the buffer.",
            "Drain",
            applies=stepped,
            choices={
                "rate": "A steady rate, oldest data first.",
                "workflows": "Each observation's workflow runs on an island, then frees its data.",
            },
        ),
    ] = "rate"
    algorithm: Annotated[
        str,
        _island(
            "Scheduler",
            "Plans each workflow on its island. For a series, the drain is what HEFT achieves.",
            choices=Registry("scheduler", LIST_SCHEDULERS).choices(),
        ),
    ] = "heft"
    workflow: Annotated[
        str,
        _workflow(
            "Workflow",
            "The shape of each observation's workflow.",
            choices=Registry("workflow", GENERATORS).choices(),
            advanced=True,
        ),
    ] = "imaging"
    tasks: Annotated[
        int, Field(ge=10, le=2000), _workflow("Tasks", "In each workflow.", advanced=True)
    ] = 40
    speeds: Annotated[
        str, _island("Speeds", "Of the processors in one island; 8x2 is eight of speed 2.")
    ] = "1,1.5,2,3"
    bandwidth: Annotated[
        float | None,
        Field(ge=SLOWEST, le=FASTEST),
        Unit("B/s"),
        Option(
            "Bandwidth in an island",
            "Between two of its processors, for the files that a workflow's tasks pass on.",
            "Drain",
            applies=lambda s: s.planned,
            placeholder="10 MB/s",
            advanced=True,
        ),
    ] = None

    @field_validator("speeds")
    @classmethod
    def _check_speeds(cls, text: str) -> str:
        _speeds(text)
        return text

    @field_validator(*AMOUNTS)
    @classmethod
    def _check_amount(cls, value: float | str | None, info: ValidationInfo) -> Value:
        name = str(info.field_name)
        return None if value is None else cls.typed(name, str(value), info.data)

    @classmethod
    def typed(cls, name: str, text: str, others: Mapping[str, Any]) -> Value:
        """A series' unit is known only once it is read, so until then an amount keeps its own."""
        if name not in AMOUNTS or not text.strip():
            return super().typed(name, text, others)
        label, word = cls.options()[name].label, figure_and_word(text)[1]
        if str(others.get("source")).strip() in TELESCOPES:
            return read(text, cls.unit_of(name), label, _AMOUNT, name)
        if not word:
            return read(text, "number", label, _AMOUNT, name)
        word = word.removesuffix(" a step")
        unit = word if word in SIZES else "GB/s" if word.lower().endswith(("/s", "ps")) else "GB"
        return spell(read(text, unit, label, _AMOUNT, name), unit)

    def readable(self, name: str, value: Value) -> str:
        if name in AMOUNTS and isinstance(value, float) and not generated(self):
            return spell(value, "number")  # in the series' unit, whichever that is
        return super().readable(name, value)

    def magnitude(self, name: str) -> tuple[str, float] | None:
        value = getattr(self, name)
        if name not in AMOUNTS or not isinstance(value, str):
            return super().magnitude(name)
        unit = min(SIZES[figure_and_word(value)[1]])  # any one of its family will do
        return f"in {unit}", read(value, unit)

    def amount(self, name: str, measure: Measure) -> float | None:
        """The capacity, the drain or the link, in the series' unit for it."""
        value: float | str | None = getattr(self, name)
        if not isinstance(value, str):
            return value
        return read(value, measure.unit_of(name), self.options()[name].label, _AMOUNT, name)

    @property
    def processor_speeds(self) -> list[float]:
        return _speeds(self.speeds)

    @property
    def by_workflows(self) -> bool:
        return self.processing == "workflows" and not self.planned
