"""Lengths of time."""

import math
import re

from .numbers import parse_number

HOUR, DAY, WEEK = 3600, 86400, 7 * 86400
SPANS = ((DAY, "d"), (HOUR, "h"), (60, "min"), (1, "s"))  # the units in which times are written
SECONDS = {
    spelling: seconds
    for seconds, spellings in {
        1e-9: "ns",
        1e-6: "us μs",
        1e-3: "ms msec millis milliseconds",
        1.0: "s sec secs second seconds",
        60.0: "m min mins minute minutes",
        3600.0: "h hr hrs hour hours",
        86400.0: "d day days",
        604800.0: "w week weeks",
    }.items()
    for spelling in spellings.split()
}
TWO_PARTS = re.compile(r"\d+:\d\d")
_CLOCK = re.compile(
    r"(?:(\d{1,9})(?:[-+:.]| ?d(?:ays?)?,? ?))??(\d{1,9}):(\d\d?)(?::(\d\d?))?([.,]\d+)?"
)
_TERM = re.compile(r"(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?) ?([a-zμ]+),? ?")


def parse_duration(text: str, unit: float = 1.0, decimal: str = ".") -> float:
    """Seconds from `90`, `01:30:00`, `2-01:30:00`, `1h 30m` or `PT1H30M`, else NaN.

    A bare number counts in `unit`. `30:00` is minutes and seconds, or hours and minutes if the
    unit is a minute or more.
    """
    text = text.strip().lower().replace("(s)", "s")  # LSF writes `600 second(s)`
    if len(text) > 64:
        return math.nan
    if clock := _CLOCK.fullmatch(text):
        days, first, second, third, fraction = clock.groups()
        part = float("0." + fraction[1:]) if fraction else 0.0
        if int(second) > 59 or int(third or 0) > 59:
            return math.nan
        if third is None and days is None and unit < 60:
            return int(first) * 60 + int(second) + part
        whole = int(days or 0) * 86400 + int(first) * 3600 + int(second) * 60 + int(third or 0)
        return whole + part
    number = parse_number(text, decimal)
    if not math.isnan(number):
        return round(number * unit, 9) if unit != 1 else number
    if days_hours := re.fullmatch(r"(\d{1,3})-(\d\d?)", text):
        return int(days_hours[1]) * 86400.0 + int(days_hours[2]) * 3600
    if text.startswith("p"):
        if "m" in text.partition("t")[0]:
            return math.nan  # months have no fixed length
        text = text[1:].replace("t", "")
    terms = _TERM.findall(text)
    if not terms or _TERM.sub("", text):
        return math.nan
    return sum(_amount(amount, decimal) * SECONDS.get(name, math.nan) for amount, name in terms)


def _amount(text: str, decimal: str) -> float:
    number = parse_number(text, decimal)
    return float(text.replace(",", ".")) if math.isnan(number) else number
