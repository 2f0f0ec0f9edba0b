"""The options for maintenance, node failures and powering idle nodes down."""

import re
from typing import Annotated, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from ...core.errors import InputError
from ...core.lists import split_records
from ...core.quantities import Range, read
from ...core.ranges import parse_ranges
from ...core.scenario import Option, Unit
from ..model.calendar import PowerSaving
from .io import IoOptions

MOST_WINDOWS = 200
_WINDOW = re.compile(r"(.+)\+([^+@/]+)(?:/([^+@/]+)|@([^+]+))?")


class Window(NamedTuple):
    """Maintenance, as it was typed. With no number and no list of nodes it takes every node."""

    start: str  # a time into the run, or a date
    length: float
    nodes: int | None
    listed: list[int]


def require_clear(text: str) -> None:
    if clock := re.fullmatch(r"\s*([0-9]+):([0-9]{2})\s*", text):
        large, small = map(int, clock.groups())
        raise InputError(
            f"'{text.strip()[:20]}' could be hours or minutes. "
            f"Write {large}h{small}min or {large}min{small}s."
        )


def read_length(text: str, name: str, within: Range) -> float:
    require_clear(text)
    return read(text, "duration", name, within)


def parse_maintenance(text: str | None) -> list[Window]:
    windows = []
    for part in split_records(text, "+"):
        match = _WINDOW.fullmatch(part)
        listed = parse_ranges(match[4] or "") if match else []
        if not match or (match[4] and not listed):
            raise InputError(
                f"'{part[:80]}' is not a maintenance window. Give its start and a length "
                "above 0, as in 2d+8h. Add /64 to take only that many nodes, or @0-15 to list "
                "them.",
                "maintenance",
            )
        require_clear(match[1])
        length = read_length(match[2], "A maintenance window's length", Range(0, 1e10, above=True))
        count = int(read(match[3], "count", "A window's size", Range(1))) if match[3] else None
        windows.append(Window(match[1].strip(), length, count, listed))
    if len(windows) > MOST_WINDOWS:
        raise InputError(f"Give at most {MOST_WINDOWS} maintenance windows.", "maintenance")
    return windows


def _has_failures(scenario: "DowntimeOptions") -> bool:
    return scenario.mtbf is not None


class DowntimeOptions(IoOptions):
    maintenance: Annotated[
        str | None,
        Option(
            "Maintenance",
            "START+LENGTH, known ahead: 2d+8h, or 2024-05-13 08:00+1d. Add /64 to take only that "
            "many nodes, or @0-15 to list them. Part several with commas. "
            "A bare number is seconds.",
            "Downtime",
            placeholder="as in 2d+8h",
            advanced=True,
        ),
    ] = None
    mtbf: Annotated[
        str | None,
        Unit("duration"),
        Option(
            "Node MTBF",
            "Each node's mean time between failures, as in 365d. On a pod it is each host's. "
            "The seed draws them.",
            "Downtime",
            placeholder="no failures",
            advanced=True,
        ),
    ] = None
    repair: Annotated[
        str,
        Unit("duration"),
        Option(
            "Repair time",
            "How long a failed node stays down, as in 4h. A bare number is seconds.",
            "Downtime",
            applies=_has_failures,
            advanced=True,
        ),
    ] = "4h"
    requeues: Annotated[
        int,
        Field(ge=0, le=100),
        Option(
            "Requeues",
            "How often a job whose node fails starts again from nothing. After that it is lost.",
            "Downtime",
            applies=_has_failures,
            advanced=True,
        ),
    ] = 5
    power_down: Annotated[
        str | None,
        Unit("duration"),
        Option(
            "Power down after",
            "Switch off a node that has had no job for this long, as in 30min: Slurm's "
            "SuspendTime. A bare number is seconds.",
            "Downtime",
            placeholder="never",
            advanced=True,
        ),
    ] = None
    wake_time: Annotated[
        str,
        Unit("duration"),
        Option(
            "Wake time",
            "How long a job waits for a node that is off. The default is an assumption: time one "
            "of your own nodes.",
            "Downtime",
            applies=lambda scenario: scenario.power_down is not None,
            advanced=True,
        ),
    ] = "3min"

    @field_validator("maintenance")
    @classmethod
    def _check_maintenance(cls, text: str | None) -> str | None:
        return text if str(text).lower() != "none" and parse_maintenance(text) else None

    @field_validator("mtbf", "repair")
    @classmethod
    def _check_duration(cls, text: str | None, info: ValidationInfo) -> str | None:
        if text is not None:
            read_length(text, cls.options()[str(info.field_name)].label, Range(0, 1e15, above=True))
        return text

    @field_validator("power_down")
    @classmethod
    def _check_power_down(cls, text: str | None) -> str | None:
        if text is None or text.lower() in ("none", "never"):
            return None
        read_length(text, "The idle time", Range(1, 1e10))
        return text

    @field_validator("wake_time")
    @classmethod
    def _check_wake_time(cls, text: str) -> str:
        read_length(text, "The wake time", Range(0, 86400))
        return text

    @model_validator(mode="after")
    def _check_power(self) -> Self:
        if self.power_down and self.network.wired:
            raise InputError(
                "Nodes power down only on a flat machine or a site, not on a mesh or torus or any "
                "other network. Choose one of those, or clear that.",
                "power_down",
            )
        if self.power_down and self.repeats:
            raise InputError(
                "The recorded schedule is what really happened, so no node powers down in it. "
                "Clear that, or choose another policy.",
                "power_down",
            )
        return self

    @property
    def power_saving(self) -> PowerSaving | None:
        if self.power_down is None:
            return None
        return PowerSaving(read(self.power_down, "duration"), read(self.wake_time, "duration"))
