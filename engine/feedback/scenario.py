"""The options of the feedback lab."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from ..core.errors import InputError, unknown
from ..core.lists import read_figures
from ..core.quantities import Range
from ..core.scenario import Option, Scenario, Unit
from ..tables.options import decimal_option
from .changes import LONGEST, SHORTEST, parse_changes, spell_changes
from .samples import GENERATED

MOST_TASKS = 500_000
MOST_PROCESSORS = 1024

MODES = {
    "single": "One task for each request.",
    "batch": "Faster processors get more tasks at a time, and ask again when they run out.",
    "lookahead": "Batches, with the next request sent before the batch ends.",
}
_LISTS = {
    "times": ("duration", "A task's time", Range(SHORTEST, LONGEST)),
    "shares": ("points", "A CPU share", Range(0.1, 100)),
    "latencies": ("duration", "A latency", Range(0, LONGEST)),
}


def _from_file(scenario: Any) -> bool:
    return scenario.source not in GENERATED


class FeedbackScenario(Scenario):
    lab: ClassVar[str] = "feedback"

    tasks: Annotated[
        int,
        Field(ge=1, le=MOST_TASKS),
        Option(
            "Tasks",
            "How many tasks to generate. All are queued at the start.",
            "Workload",
            applies=lambda s: s.source in GENERATED,
        ),
    ] = 800
    spread: Annotated[
        float | None,
        Field(ge=0, le=10),
        Unit("percent"),
        Option(
            "Spread of sizes",
            "The standard deviation of generated sizes, over their mean.",
            "Workload",
            applies=lambda s: s.source in GENERATED,
            placeholder="the sample's",
            advanced=True,
        ),
    ] = None
    column: Annotated[
        str | None,
        Option(
            "Column",
            "The column that holds each task's size.",
            "Workload",
            applies=_from_file,
            placeholder="detected",
        ),
    ] = None
    decimal: Annotated[str | None, decimal_option(_from_file)] = None

    mode: Annotated[
        str, Option("Mode", "How processors ask for work.", "Scheduler", choices=MODES)
    ] = "lookahead"
    scheduler_time: Annotated[
        float,
        Field(ge=0, le=LONGEST),
        Unit("duration"),
        Option("Scheduler time", "How long it takes to answer one request.", "Scheduler"),
    ] = 0.0
    sort: Annotated[
        bool,
        Option(
            "Serve the fastest first",
            "Sort the processor queue by measured time. Otherwise it is in order of arrival.",
            "Scheduler",
        ),
    ] = True
    first_batch: Annotated[
        int,
        Field(ge=1, le=MOST_TASKS),
        Option(
            "First batch",
            "Tasks for a processor that has not been measured yet.",
            "Scheduler",
            applies=lambda s: s.mode != "single",
            advanced=True,
        ),
    ] = 1
    memory: Annotated[
        int,
        Field(ge=1, le=1000),
        Option(
            "Memory (tasks)",
            "A processor's measured time is the mean over this many of its latest tasks.",
            "Scheduler",
            advanced=True,
        ),
    ] = 3

    times: Annotated[
        str,
        Option(
            "Seconds a task",
            "What each processor takes for a task of size 1. 8x2 is eight that take 2 s.",
            "Processors",
            examples=("2,5,10", "4x3", "1,2,3,5,8,13"),
        ),
    ] = "2,5,10"
    processors: Annotated[
        int | None,
        Field(ge=1, le=MOST_PROCESSORS),
        Option(
            "Processors",
            "How many there are. The times, shares and latencies repeat to fill them.",
            "Processors",
            placeholder="as listed",
        ),
    ] = None
    shares: Annotated[
        str | None,
        Option(
            "CPU shares (%)",
            "The part of each processor that the tasks get, as in 100,50,100.",
            "Processors",
            placeholder="100",
            advanced=True,
        ),
    ] = None

    latency: Annotated[
        float,
        Field(ge=0, le=LONGEST),
        Unit("duration"),
        Option(
            "Latency",
            "How long a message takes, one way.",
            "Links",
            applies=lambda s: not s.latencies,
            slider=lambda s: (0, 5, 0.25),
        ),
    ] = 1.0
    latencies: Annotated[
        str | None,
        Option(
            "Each latency (s)",
            "A latency for each processor, as in 1,1,5.",
            "Links",
            placeholder="all alike",
            advanced=True,
        ),
    ] = None
    jitter: Annotated[
        float,
        Field(ge=0, le=10),
        Unit("percent"),
        Option(
            "Jitter",
            "The standard deviation of a message's latency, over its mean.",
            "Links",
            advanced=True,
        ),
    ] = 0.0

    keep_alive: Annotated[
        float,
        Field(ge=SHORTEST, le=LONGEST),
        Unit("duration"),
        Option("Keep-alive", "How often each processor says that it is there.", "Failures"),
    ] = 10.0
    timeout: Annotated[
        float | None,
        Field(ge=SHORTEST, le=10 * LONGEST),
        Unit("duration"),
        Option(
            "Timeout",
            "After this much silence, the scheduler takes a processor's tasks back.",
            "Failures",
            placeholder="3 keep-alives",
        ),
    ] = None
    events: Annotated[
        str | None,
        Option(
            "Events",
            "What befalls the processors, as in 40:slow:P1=4;60:fail:P2;120:revive:P2. "
            "There are also 80:pause:P3 and 90:join:N1=3.",
            "Failures",
            examples=("30:fail:P1", "10:pause:P1;50:revive:P1"),
            placeholder="none",
        ),
    ] = None

    @field_validator("events")
    @classmethod
    def _spell_events(cls, text: str | None) -> str | None:
        return spell_changes(parse_changes(text)) or None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.patience <= self.keep_alive:
            raise InputError(
                f"With a keep-alive every {self.keep_alive:g} s, a timeout of {self.patience:g} s "
                "would give up on healthy processors. Make the timeout the longer.",
                "timeout",
            )
        present = self.names
        for option in ("shares", "latencies"):
            if len(self.listed(option)) > len(present) and not self.processors:
                raise InputError(
                    f"There are more {option} than the {len(present)} processors. Remove some, "
                    "or list more times.",
                    option,
                )
        for change in parse_changes(self.events):
            if change.action == "join":
                if change.processor in present:
                    raise InputError(
                        f"In '{change}', {change.processor} is there already. Give the newcomer "
                        "another name, or use revive.",
                        "events",
                    )
                present.append(change.processor)
            elif change.processor not in present:
                what = f"processor, at {change.time:g} s, named"
                raise unknown(what, change.processor, present[:40], "events")
        return self

    def listed(self, option: str) -> list[float]:
        """The figures in `times`, `shares` or `latencies`."""
        if (text := getattr(self, option)) is None:
            return []
        return read_figures(text, *_LISTS[option], MOST_PROCESSORS, option)

    @property
    def names(self) -> list[str]:
        """The processors that are there from the start."""
        listed = len(self.listed("times"))
        return [f"P{index + 1}" for index in range(self.processors or listed)]

    @property
    def patience(self) -> float:
        """The timeout in force."""
        return self.timeout or 3 * self.keep_alive
