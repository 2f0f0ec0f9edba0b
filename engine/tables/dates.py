"""Moments in time, as seconds since 1970."""

import math
import re
from collections.abc import Iterable
from datetime import date, datetime
from functools import lru_cache

_EPOCH = datetime(1970, 1, 1)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Hours east of UTC, for the abbreviations that have one meaning.
_ZONES = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2},
    **{"eest": 3, "jst": 9, "aest": 10, "aedt": 11, "est": -5, "edt": -4, "cst": -6, "cdt": -5},
    **{"mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
_TIME = re.compile(
    r"(?:^|[\st_,-]+|:(?=\d\d:\d\d:\d\d))(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?"
    rf"\s*({'|'.join(_ZONES)})?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?![\w:])"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/. ]?)(\d\d?)\2(\d\d?)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
DATELESS = re.compile(
    r"(?i)((ystday|tomorr|today|mon|tue|wed|thu|fri|sat|sun|\d\d? [a-z]{3}|[a-z]{3} +\d\d?"
    r"|\d\d/\d\d)[ -])?\d\d?:\d\d(:\d\d)?"
)


def parse_date(text: str, day_first: bool = True) -> tuple[float, bool]:
    """The moment (NaN if it is none), and whether the text gave its offset from UTC."""
    if len(text) > 64:
        return math.nan, False
    if text[4:5] == "-":
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            pass
        else:
            if moment.tzinfo is None:
                return (moment - _EPOCH).total_seconds(), False
            return moment.timestamp(), True
    text = text.lower()
    time = _TIME.search(text)
    if time is None:
        return _midnight(text, day_first), False
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = time.groups()
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    seconds = float((second or "0").replace(",", "."))
    if int(hour) > 24 or int(minute) > 59 or seconds >= 61:
        return math.nan, False
    offset = _ZONES.get(zone, 0) * 3600
    if sign:
        offset += int(sign + "1") * (int(zone_hours) * 3600 + int(zone_minutes or 0) * 60)
    day = _midnight(f"{text[: time.start()]} {text[time.end() :]}".strip(), day_first)
    return day + hours * 3600 + int(minute) * 60 + seconds - offset, bool(zone or sign)


def date_orders(cells: Iterable[str]) -> tuple[dict[str, str], str | None]:
    """Each order that some cell proves, with that cell; and a cell that has two readings."""
    proofs: dict[str, str] = {}
    doubtful = None
    for cell in cells:
        if found := YEAR_LAST.match(cell):
            first, second = int(found[1]), int(found[3])
            if first > 12 >= second:
                proofs.setdefault("day-first", cell)
            elif second > 12 >= first:
                proofs.setdefault("month-first", cell)
            elif first != second and first <= 12:
                doubtful = doubtful or cell
    return proofs, doubtful


@lru_cache(maxsize=8192)
def _midnight(text: str, day_first: bool) -> float:
    if found := _YEAR_FIRST.fullmatch(text):
        year, month, day = int(found[1]), int(found[3]), int(found[4])
    elif found := YEAR_LAST.fullmatch(text):
        year, month, day = int(found[4]), int(found[3]), int(found[1])
        if not day_first:
            month, day = day, month
    else:
        words = re.findall(r"[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
        words = [word for word in words if not re.match("mon|tue|wed|thu|fri|sat|sun|at$", word)]
        digits = sorted(re.findall(r"\d+", text), key=lambda number: len(number) == 4)
        if len(words) != 1 or words[0][:3] not in _MONTHS or len(digits) != 2:
            return math.nan
        year, month, day = int(digits[1]), _MONTHS.index(words[0][:3]) + 1, int(digits[0])
    if year < 100:
        year += 2000 if year < 70 else 1900
    try:
        return (date(year, month, day) - _EPOCH.date()).days * 86400.0
    except (ValueError, OverflowError):
        return math.nan
