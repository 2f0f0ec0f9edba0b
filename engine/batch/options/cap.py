"""The options for a walltime cap."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import field_validator, model_validator

from ...core.errors import InputError, unknown
from ...core.quantities import Range, read
from ...core.scenario import Option, Unit
from ...core.units import duration
from ...sites.model import Site
from .downtime import DowntimeOptions, read_length

EVERY = ""  # stands for the partitions that are not named
_NAMED = re.compile(r"(?:^|[\s,;]+)([^\s,;:]*[^\s,;:\d-][^\s,;:]*)\s*:\s*")


def _typed(text: str | None) -> dict[str, str]:
    usual, *named = _NAMED.split(text or "")
    return ({EVERY: usual} if usual else {}) | dict(zip(named[::2], named[1::2], strict=True))


def parse_caps(text: str | None) -> dict[str, float]:
    """`2d gpu:12h long:none`, by partition."""
    caps = {}
    for name, typed in _typed(text).items():
        if name and re.search(r"d\s+\d+\s*d|(h|min|s)[\s,;]+\d+\s*d", typed):
            raise InputError("Give the cap for all partitions first, as in 2d gpu:12h.")
        label = f"The cap of {name[:40]}" if name else "The walltime cap"
        lifted = typed.lower() in ("none", "unlimited")
        caps[name] = math.inf if lifted else read_length(typed, label, Range(1, 1e10))
    return caps


def renamed_caps(text: str, partitions: Mapping[str, str]) -> str:
    return " ".join(
        f"{partitions.get(name, name)}:{typed}" if name else typed
        for name, typed in _typed(text).items()
    )


class CapOptions(DowntimeOptions):
    max_time: Annotated[
        str | None,
        Unit("duration"),
        Option(
            "Walltime cap",
            "The longest that a job may run at a stretch, as in 2d. On a site also by partition: "
            "2d gpu:12h. A bare number is seconds.",
            "Policy",
            placeholder="no cap",
            advanced=True,
        ),
    ] = None
    over_max_time: Annotated[
        str,
        Option(
            "Over the cap",
            "What happens to a job that needs longer than the walltime cap.",
            "Policy",
            choices={
                "split": "It saves a checkpoint, and the rest joins the back of the queue.",
                "kill": "It is killed at the cap.",
            },
            applies=lambda s: s.max_time is not None,
            advanced=True,
        ),
    ] = "split"
    checkpoint: Annotated[
        str,
        Unit("duration"),
        Option(
            "Checkpoint cost",
            "The time that each cut costs a job, to save its state and load it again. The default "
            "is an assumption.",
            "Policy",
            applies=lambda s: s.splits,
            advanced=True,
        ),
    ] = "10min"

    @field_validator("max_time")
    @classmethod
    def _check_caps(cls, text: str | None) -> str | None:
        return text if min(parse_caps(text).values(), default=math.inf) < math.inf else None

    @field_validator("checkpoint")
    @classmethod
    def _check_checkpoint(cls, text: str) -> str:
        read_length(text, "The checkpoint cost", Range(0, 1e10))
        return text

    @model_validator(mode="after")
    def _check_cap(self) -> Self:
        if self.max_time and self.policy == "adaptive":
            raise InputError(
                "The policy adaptive changes how long jobs run, so they cannot be cut to a "
                "walltime cap. Clear the cap, or choose another policy.",
                "max_time",
            )
        if self.splits and self.checkpoint_cost >= (cap := min(self.caps.values())):
            raise InputError(
                f"A checkpoint of {duration(self.checkpoint_cost)} leaves no time for work under a "
                f"cap of {duration(cap)}. Raise the cap, or lower the checkpoint cost.",
                "checkpoint",
            )
        return self

    @property
    def caps(self) -> dict[str, float]:
        return parse_caps(self.max_time)

    @property
    def splits(self) -> bool:
        return self.max_time is not None and self.over_max_time == "split"

    @property
    def checkpoint_cost(self) -> float:
        return read(self.checkpoint, "duration")

    def caps_on(self, site: Site) -> list[float]:
        """For each of its partitions."""
        caps, names = self.caps, [each.name for each in site.partitions]
        for name in caps:
            if name != EVERY and name not in names:
                raise unknown("partition", name, names, "max_time")
        return [caps.get(name, caps.get(EVERY, math.inf)) for name in names]

    def capped(self, site: Site) -> Site:
        """A cap lowers a partition's time limits, and never raises them."""
        if not self.max_time:
            return site
        partitions = list(site.partitions)
        for at, (each, cap) in enumerate(zip(site.partitions, self.caps_on(site), strict=True)):
            if cap < (math.inf if each.max_time is None else each.max_time):
                usual = each.default_time and min(each.default_time, cap)
                partitions[at] = each.model_copy(update={"max_time": cap, "default_time": usual})
        return site.but(partitions=tuple(partitions))
