"""The text that records a run's branches: `3600:policy=fcfs,fso=4;7200:fso=0`."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TypeVar

from ..core.errors import InputError
from ..core.quantities import Range, is_date, read
from ..core.scenario import as_text
from ..core.units import Dates, clock
from .options.site import WHAT_IFS, SiteOptions

Branch = tuple[float, dict[str, str]]
Value = TypeVar("Value")

# The workload and the wiring are fixed for the whole of a run.
_CHANGEABLE = (
    *("policy", "order", "predictor", "backfill_order", "categories", "margin", "placement"),
    *("expansion", "sigma", "parallelism", "fso", "fso_delay", "fso_max_size", "fso_max_share"),
    *("promote_after", *WHAT_IFS),
)
_BRANCH = re.compile(r"([^=]*):(?!\d)(.*)", re.DOTALL)


def changeable() -> tuple[str, ...]:
    """The options that a branch may change, with the parameters of their plug-ins."""
    plugged = SiteOptions.plugged()
    return (*_CHANGEABLE, *(name for name in plugged if plugged[name].chooser in _CHANGEABLE))


def parse_branches(text: str | None) -> list[Branch]:
    """In order of time. Branches at one time are merged, the later text winning."""
    branches: dict[float, dict[str, str]] = {}
    for part in filter(str.strip, (text or "").split(";")):
        match = _BRANCH.fullmatch(part)
        listed = re.split(r",(?!\d)", match[2]) if match else []
        pairs = [pair.partition("=") for pair in listed if pair.strip()]
        if not (match and all(equals for _, equals, _ in pairs)):
            raise InputError(
                f"'{part[:80]}' is not a branch. Give a time and the settings that "
                "change, as in 1h:policy=fcfs,fso=4.",
                "branch",
            )
        time = read(match[1], "clock", "A branch's time", Range(0), "branch")
        for key, _, value in pairs:
            name = key.strip().replace("-", "_")
            if name not in (allowed := changeable()):
                raise InputError(
                    f"A branch cannot change '{name[:80]}'. Only these: {', '.join(allowed)}.",
                    "branch",
                )
            branches.setdefault(time, {})[name] = value.strip()
    return sorted(branches.items())


def is_dated(text: str) -> bool:
    return any(is_date(match[1]) for match in map(_BRANCH.fullmatch, text.split(";")) if match)


def without_dates(text: str, place: Callable[[str], float]) -> str:
    """`place` gives the seconds into the run of a time or a date."""
    matches = ((part, _BRANCH.fullmatch(part)) for part in text.split(";"))
    return ";".join(f"{place(m[1].strip())!r}:{m[2]}" if m else part for part, m in matches)


def phase_at(phases: Sequence[tuple[float, Value]], time: float) -> Value:
    """Of values that each take over at a time, in order, the one that is in force."""
    return phases[max(0, bisect_right(phases, time, key=itemgetter(0)) - 1)][1]


def spell_branches(branches: list[Branch]) -> str:
    return ";".join(
        as_text(float(time))
        + ":"
        + ",".join(f"{name}={_unparted(value)}" for name, value in changes.items())
        for time, changes in branches
    )


def _unparted(value: str) -> str:
    """Commas and semicolons part the branches, so a list takes spaces and 1,024 becomes 1024."""
    return re.sub(
        r"\s*(;|,(?!\d+(?![\w.-]*:)))\s*", " ", re.sub(r"(?<=\d),(?=\d{3}(?!\d|:))", "", value)
    )


def branches_in_words(text: str | None, dates: Dates | None = None) -> str:
    said = [
        f"from {clock(time, dates)}, "
        + " and ".join(f"{name.replace('_', ' ')} {value}" for name, value in changes.items())
        for time, changes in parse_branches(text)
    ]
    return "; ".join(said) or "no branch"
