"""Numbers as people read them. assets/player/format.js spells them the same way."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from .amounts import SIZES, converted, handiest
from .durations import SPANS

_LAST_DATE = 1e11  # in the year 5138; an endless time limit may reach further
_PLACEHOLDER = re.compile(r"\{(job|a|b|c)(?::([\w-]+))?\}")


def _rounded(value: float, decimals: int = 0) -> float:
    # Halves round up, as in JavaScript; Python's own rounding would send them to even.
    scale = 10.0**decimals
    return math.floor(value * scale + 0.5) / scale


def count(value: float) -> str:
    return f"{_rounded(value):,.0f}"


def _decimals(value: float) -> int:
    return min(9, 2 - math.floor(math.log10(abs(value)))) if 0 < abs(value) < 100 else 0


def number(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    if not (decimals := _decimals(value)):
        return count(value)
    return f"{_rounded(value, decimals):.{decimals}f}".rstrip("0").rstrip(".")


def duration(seconds: float) -> str:
    """The two largest units, as in `3 h 20 min`."""
    if seconds < 0:
        return "−" + duration(-seconds)
    if seconds < 59.95:
        return f"{number(seconds)} s"
    for (large, large_name), (small, small_name) in pairwise(SPANS):
        if seconds + small / 2 >= large and (large == 60 or seconds >= large - 30):
            whole, rest = divmod(int(_rounded(seconds / small)), large // small)
            return f"{whole:,} {large_name}" + (f" {rest} {small_name}" if rest else "")
    return "1 min"


class Dates(NamedTuple):
    """What makes the times of a run dates."""

    origin: float  # time 0, in seconds since 1970
    zone: str


def clock(seconds: float, dates: Dates | None = None) -> str:
    """A moment in a run: `2025-03-03 14:20:00`, or without dates `day 3 14:20:00`, from day 0.

    An hour that the clocks repeat has its offset, so that it reads back as the same moment.
    """
    if dates and 0 <= dates.origin + seconds < _LAST_DATE:
        moment = datetime.fromtimestamp(math.floor(dates.origin + seconds), ZoneInfo(dates.zone))
        return str(moment if moment.fold else moment.replace(tzinfo=None))
    days, rest = divmod(math.floor(seconds), 86400)
    text = f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"
    return f"day {days} {text}" if days else text


def percent(share: float) -> str:
    return f"{_rounded(share * 100, 1):.1f}".removesuffix(".0") + "%"


def signed_percent(share: float) -> str:
    return ("−" if share < 0 else "+" if share > 0 else "") + show(abs(share), "percent")


def size_in_bytes(value: float) -> str:
    power = min(6, max(0, math.floor(math.log10(max(abs(value), 1)) / 3)))
    return f"{number(value / 1000**power)} {('B', 'kB', 'MB', 'GB', 'TB', 'PB', 'EB')[power]}"


def amount(value: float, unit: str) -> str:
    """In one of the units of `amounts`, or a handier one: `547 TB` for so many bytes."""
    value, unit = handiest(value, unit)
    return f"{number(value)} {unit}"


def rounded_up(least: float, unit: str) -> float:
    """A minimum, raised to the next figure that `amount` prints exactly."""
    value, shown = handiest(least, unit)
    scale = 10 ** _decimals(value)
    raised = converted(math.ceil(round(value * scale, 9)) / scale, shown, unit)
    return raised if handiest(raised, unit)[1] == shown else rounded_up(raised, unit)


def plural(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves `CPUs` alone."""
    return text[0].upper() + text[1:]


def in_a_sentence(label: str) -> str:
    """In lower case, unless it begins with an abbreviation."""
    return label[0].lower() + label[1:] if label[1].islower() else label


def listing(items: Sequence[str], most: int | None = None) -> str:
    """`a, b and c`, or past `most` items, `a, b and 7 more`."""
    if most is not None and len(items) > most:
        items = [*items[:most], f"{count(len(items) - most)} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


UNITS: dict[str, Callable[[float], str]] = {
    "count": count,
    "number": number,
    "duration": duration,
    "clock": clock,
    "percent": percent,
    "bytes": size_in_bytes,
}


def show(value: float | None, unit: str, dates: Dates | None = None) -> str:
    """A value in one of UNITS, or an amount. Any other unit is a noun to count, as in `3 nodes`."""
    if value is None or not math.isfinite(value):
        return "–"
    if unit == "clock":
        return clock(value, dates)
    if unit in SIZES:
        return amount(value, unit)
    return UNITS[unit](value) if unit in UNITS else plural(value, unit.replace("_", " "))


def fill_template(
    template: str,
    values: Mapping[str, float],
    jobs: Sequence[str],
    resources: Sequence[str],
    dates: Dates | None = None,
) -> str:
    """Fill `{job}` and `{a:unit}`. Besides those of `show`, a unit is `job` or `resource`."""

    def fill(match: re.Match[str]) -> str:
        value, unit = values[match[1]], match[2] or "job"
        if unit == "job":
            return jobs[int(value)]
        if unit == "resource":
            return resources[int(value)] if resources else count(value)
        return show(value, unit, dates)

    return _PLACEHOLDER.sub(fill, template)
