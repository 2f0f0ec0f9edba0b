"""The options that say how a log is read and which of its jobs are replayed."""

import zoneinfo
from dataclasses import replace
from typing import Annotated, NamedTuple, Self

from pydantic import Field, field_validator, model_validator

from ..core.errors import InputError
from ..core.quantities import Range, read
from ..core.scenario import Choices, Option, Scenario, Unit
from ..tables.options import DECIMAL_MARKS
from .demand import parse_demand
from .edits import parse_edits
from .fields import FIELDS, assignments, stated_units
from .formats import FORMATS
from .trace import Trace

# With these, the jobs are not simply a selection from the log.
RESHAPING = ("load", "edits", "resample", "demand", "warm_up")


class Reading(NamedTuple):
    """The options that decide what is read from a file. None leaves each to the file."""

    format: str | None = None
    columns: str | None = None
    units: str | None = None
    size_by: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    timezone: str | None = None
    year: int | None = None


def _reading(label: str, help: str, choices: Choices | None = None) -> Option:
    return Option(label, help, "Reading", choices, placeholder="from the file", advanced=True)


def _filter(label: str, help: str, placeholder: str = "all") -> Option:
    return Option(label, help, "Workload", placeholder=placeholder, advanced=True)


class TraceOptions(Scenario):
    first: Annotated[
        int | None,
        Field(ge=1),
        Option("First jobs", "Replay only this many jobs.", "Workload", placeholder="all"),
    ] = None
    load: Annotated[
        float,
        Field(ge=0.001, le=1000),
        Option("Load factor", "Divides submit times: 2 doubles the arrival rate.", "Workload"),
    ] = 1.0
    since: Annotated[
        str | None,
        Unit("clock"),
        _filter(
            "Since",
            "Keep jobs submitted from then on: a time into the log (7d), or a date (2024-05-13).",
            "the start",
        ),
    ] = None
    until: Annotated[
        str | None,
        Unit("clock"),
        _filter(
            "Until",
            "Keep jobs submitted before then: a time into the log (14d), or a date.",
            "the end",
        ),
    ] = None
    users: Annotated[
        str | None, _filter("Users", "Keep these users' jobs: ada,ben. !ada leaves Ada out.")
    ] = None
    accounts: Annotated[
        str | None,
        _filter("Accounts", "Keep these accounts' or projects' jobs; !name leaves one out."),
    ] = None
    partitions: Annotated[
        str | None, _filter("Partitions", "Keep these partitions' jobs; !name leaves one out.")
    ] = None
    qos: Annotated[
        str | None, _filter("QOS", "Keep the jobs of these QOS; !name leaves one out.")
    ] = None
    queues: Annotated[
        str | None, _filter("Queues", "Keep these queues' jobs; !name leaves one out.")
    ] = None
    resample: Annotated[
        int | None,
        Field(ge=1, lt=2**32),
        Unit("id"),
        _filter(
            "Resample",
            "Replay a plausible workload, drawn from the users' weeks. Each number gives another.",
            "the log as it is",
        ),
    ] = None
    demand: Annotated[
        str | None,
        Unit("percent"),
        _filter(
            "Demand",
            "More or less work on the same dates: +20%, or by group, as in +10% "
            "account/physics:+50%.",
            "the log's",
        ),
    ] = None
    warm_up: Annotated[
        str | None,
        Unit("duration"),
        _filter(
            "Warm-up",
            "Fill the machine first with the jobs of this long before Since, as in 7d. They count "
            "in no figure. A resampled run has one, unless its log began on an empty machine.",
            "none",
        ),
    ] = None
    edits: Annotated[
        str | None,
        Option(
            "Edits",
            "Change, add or drop jobs: '17:size=64,requested=2h;18:drop'.",
            "Workload",
            hidden=True,
        ),
    ] = None
    pseudonyms: Annotated[
        bool,
        Option(
            "Pseudonyms",
            "Replace the names of users, jobs, groups and nodes, on the page and in every export.",
            "Workload",
            advanced=True,
        ),
    ] = False

    format: Annotated[str | None, _reading("Format", "The kind of file.", FORMATS)] = None
    columns: Annotated[
        str | None,
        _reading("Columns", "Which column holds what, by name or position: submit=Queued,cpus=4."),
    ] = None
    units: Annotated[
        str | None, _reading("Units", "The units of times given as bare numbers: requested=min.")
    ] = None
    size_by: Annotated[
        str | None,
        _reading(
            "Size in",
            "What a job's size counts, where the file has a choice.",
            {"nodes": "Whole nodes", "cpus": "CPUs or cores", "gpus": "GPUs"},
        ),
    ] = None
    date_order: Annotated[
        str | None,
        _reading(
            "Date order",
            "How to read a date such as 03/04/2024.",
            {"day-first": "3 April", "month-first": "March 4"},
        ),
    ] = None
    decimal: Annotated[
        str | None,
        replace(
            _reading(
                "Decimal mark",
                "How to read a number such as 1,234.",
                {"point": "1,234.5", "comma": "1.234,5"},
            ),
            synonyms={mark: name for name, mark in DECIMAL_MARKS.items()},
        ),
    ] = None
    timezone: Annotated[
        str | None,
        _reading("Time zone", "Where the log's clock was, as in Europe/Berlin, for clock changes."),
    ] = None
    year: Annotated[
        int | None,
        Field(ge=1970, le=2200),
        Unit("id"),
        _reading("Year", "The year in which the log begins, if its dates give none."),
    ] = None

    @property
    def reading(self) -> Reading:
        return Reading(*(getattr(self, name) for name in Reading._fields))

    @property
    def invents_jobs(self) -> bool:
        return bool(self.resample or any(parse_demand(self.demand).values()))

    def warm_up_for(self, period: float) -> float:
        """In seconds of the log. A resampled run has one of its periods, unless it asks."""
        if self.warm_up is None:
            return period if self.resample else 0.0
        return read(self.warm_up, "duration", "Warm-up", Range(0, 1e10), "warm_up")

    def magnitude(self, name: str) -> tuple[str, float] | None:
        if name == "demand":
            return "percent", sum(parse_demand(self.demand).values())
        return super().magnitude(name)

    def size_noun(self, trace: Trace) -> str:
        """What a job's size counts. Where a table does not say, it is nodes."""
        intake = trace.intake
        stated = intake.format == "swf" or "proc" in intake.columns.get("size", "").lower()
        return trace.unit if stated or trace.unit != "processor" else "node"

    def concealing(self, whole: Trace) -> Self:
        """With pseudonyms for any names that a subclass's options hold."""
        return self

    @field_validator("columns")
    @classmethod
    def _check_columns(cls, text: str | None) -> str | None:
        assignments(text, FIELDS, "columns")
        return text

    @field_validator("units")
    @classmethod
    def _check_units(cls, text: str | None) -> str | None:
        stated_units(text)
        return text

    @field_validator("edits")
    @classmethod
    def _check_edits(cls, text: str | None) -> str | None:
        parse_edits(text)
        return text

    @field_validator("demand")
    @classmethod
    def _check_demand(cls, text: str | None) -> str | None:
        return text if str(text).lower() != "none" and parse_demand(text) else None

    @model_validator(mode="after")
    def _check_warm_up(self) -> Self:
        self.warm_up_for(0)
        return self

    @field_validator("timezone")
    @classmethod
    def _check_zone(cls, name: str | None) -> str | None:
        if name and not is_zone(name):
            raise InputError(f"There is no time zone '{name[:80]}'. Name one like Europe/Berlin.")
        return name


def is_zone(name: str) -> bool:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return False
    return True
