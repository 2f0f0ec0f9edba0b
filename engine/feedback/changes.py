"""The text that records what befalls the processors: `40:slow:P1=4;60:fail:P2;90:join:N1=3`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.errors import InputError, unknown
from ..core.lists import split_records
from ..core.quantities import Range, read
from ..core.units import duration, number

MOST_CHANGES = 500
SHORTEST, LONGEST = 1e-6, 1e9  # seconds
ACTIONS = ("slow", "pause", "fail", "revive", "join")

_FORM = re.compile(r"(.+):([a-z]+):([A-Z][A-Z0-9_]{0,11})(?:=(.+))?", re.IGNORECASE | re.ASCII)
_VALUES = {
    "slow": ("number", Range(0.001, 1e6), "how many times slower it gets, as in 40:slow:P1=4"),
    "join": ("duration", Range(SHORTEST, LONGEST), "its time for a task, as in 90:join:N1=3"),
}


class Change(NamedTuple):
    time: float
    action: str
    processor: str
    value: float | None = None  # how many times slower, or a newcomer's seconds a task

    def __str__(self) -> str:
        value = "" if self.value is None else f"={self.value:.15g}"
        return f"{self.time:.15g}:{self.action}:{self.processor}{value}"

    def in_words(self) -> str:
        if self.action == "slow":
            return f"{self.processor} takes {number(self.value or 1)} times as long"
        if self.action == "join":
            return f"{self.processor} joins, with a time of {duration(self.value or 0)}"
        verb = {"pause": "pauses", "fail": "fails", "revive": "revives"}[self.action]
        return f"{self.processor} {verb}"


def parse_changes(text: str | None) -> list[Change]:
    """In order of time. Those at one time keep the order in which they are written."""
    parts = split_records(text, ":")
    if len(parts) > MOST_CHANGES:
        raise InputError(f"A run takes at most {MOST_CHANGES} events. Remove some.", "events")
    return sorted(map(_parse, parts), key=lambda change: change.time)


def _parse(part: str) -> Change:
    if not (match := _FORM.fullmatch(re.sub(r"\s*([:=])\s*", r"\1", part))):
        raise InputError(
            f"'{part[:80]}' is not an event. Give a time, what happens and "
            "to which processor, as in 60:fail:P2;120:revive:P2.",
            "events",
        )
    time = read(match[1], "clock", "An event's time", Range(0, LONGEST), "events")
    action, name = match[2].lower(), match[3].upper()
    if action not in ACTIONS:
        raise unknown("event", action, ACTIONS, "events")
    if action not in _VALUES:
        if match[4]:
            raise InputError(f"'{part[:80]}' takes no value. End it at {name}.", "events")
        return Change(time, action, name)
    unit, within, wanted = _VALUES[action]
    if not match[4]:
        raise InputError(f"'{part[:80]}' should say {wanted}.", "events")
    value = read(match[4], unit, f"In '{part[:80]}', the value", within, "events")
    return Change(time, action, name, value)


def spell_changes(changes: Iterable[Change]) -> str:
    return ";".join(map(str, changes))


def changes_in_words(text: str | None) -> str:
    said = (f"at {duration(change.time)} {change.in_words()}" for change in parse_changes(text))
    return "; ".join(said) or "no events"
