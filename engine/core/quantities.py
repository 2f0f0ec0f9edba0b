"""The reader of every quantity that a person types, in a field, a flag, a link or a goal.

It takes whatever `units.show` prints. A unit is one of these:

- `number`, `percent`, `duration`, `clock` or `bytes`, as there
- `count`, or a noun to count, such as `node`; `id` is a whole number that takes no commas
- `minutes`, a duration, and `points`, a percentage, whose bare numbers count in those
- a unit from `amounts`, such as `PB` or `Gb/s`, in which its bare numbers count
"""

import math
import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from .amounts import SIZES, converted, handiest
from .durations import SPANS, parse_duration
from .errors import InputError
from .numbers import parse_number

GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)"  # a whole number, with its thousands
TIMES = {"duration": 1, "clock": 1, "minutes": 60}  # the seconds in a bare number
_SHARES = {"percent": 100, "points": 1}  # the percentage in a bare number
_NOUNS = (
    *("job", "task", "step", "row", "run", "window", "seed", "plan", "generation", "message"),
    *("island", "terminal", "node", "I/O node", "cabinet", "processor", "CPU", "GPU", "user"),
    "chip",
)
_FIGURE = re.compile(r"([-+]?[\d.][\d.,'’ ]*(?:[eE][-+]?\d+)?) ?(.*)")


class Range(NamedTuple):
    least: float = -math.inf
    most: float = math.inf
    above: bool = False  # whether `least` itself is left out
    below: bool = False

    def holds(self, value: float) -> bool:
        edge = (self.above and value == self.least) or (self.below and value == self.most)
        return self.least <= value <= self.most and not edge


ANY = Range()


class _Unclear(Exception):
    """Its text says why, and what to write instead."""


def read(
    text: str, unit: str, name: str = "A value", within: Range = ANY, option: str | None = None
) -> float:
    """Seconds for a time, and a share for `percent`. An error calls it `name`.

    >>> read("3 h 20 min", "duration"), read("1,024 TB", "PB"), read("−1%", "percent")
    (12000.0, 1.024, -0.01)
    """
    try:
        value = _value(_tidy(text), "B" if unit == "bytes" else unit)
    except _Unclear as doubt:
        raise InputError(f"{name} cannot be '{text.strip()[:80]}': {doubt}", option) from None
    if not (math.isfinite(value) and within.holds(value)):
        raise refusal(text, unit, name, within, option)
    return value


def read_if_able(text: str, unit: str) -> float | None:
    with suppress(InputError):
        return read(text, unit)
    return None


def refusal(text: str, unit: str, name: str, within: Range, option: str | None) -> InputError:
    least, most, above, below = within
    if is_whole(unit):
        least, most, above, below = least + above, most - below, False, False
    ends = [f"{'above' if above else 'from'} {spell(least, unit)}"] if least > -math.inf else []
    if most < math.inf:
        word = "to under" if below else "to" if ends and not above else "up to"
        ends.append(f"{word} {spell(most, unit)}")
    elif ends and not above:
        ends.append("up")
    kind, examples = _wanted(unit)
    return InputError(
        f"{name} cannot be '{text.strip()[:80]}'. Give {' '.join([kind, *ends])}{examples}.", option
    )


def _wanted(unit: str) -> tuple[str, str]:
    if unit in TIMES:
        return "a time", f", such as {'day 3 14:20:00' if unit == 'clock' else '15 min'} or 2 h"
    if unit in _SHARES:
        return "a percentage", ", with its % sign" * (unit == "percent")
    if unit in SIZES or unit == "bytes":
        return f"an amount in {unit}", ""
    if unit in ("number", "count", "id"):
        return "a number" if unit == "number" else "a whole number", ""
    return f"a whole number of {unit.replace('_', ' ')}s", ""


def is_whole(unit: str) -> bool:
    return not (unit in ("number", "bytes") or unit in TIMES or unit in _SHARES or unit in SIZES)


def is_date(text: str) -> bool:
    """Whether a moment is written as a date, which only a log can place."""
    return bool(re.search(r"\d+([-/.])\w+\1\d", text))


def _tidy(text: str) -> str:
    text = " ".join(text.replace("−", "-").split())
    return re.sub(r"(?<=\d)_(?=\d)", "", text) if len(text) < 100 else ""


def figure_and_word(text: str) -> tuple[str, str]:
    """`1,159 nodes` as its number and what follows. With no number, both are empty."""
    found = _FIGURE.fullmatch(_tidy(text))
    return (found[1].strip(), found[2]) if found else ("", "")


def _value(text: str, unit: str) -> float:
    figure, word = figure_and_word(text)
    if unit in TIMES and (word or not figure):
        return _seconds(text, TIMES[unit])
    value = _number(figure, is_whole(unit))
    if math.isnan(value):
        return value
    if unit in TIMES:
        return value if TIMES[unit] == 1 else round(value * TIMES[unit], 9)
    if unit in SIZES:
        return _amount(value, word, unit) if word else value
    if unit in _SHARES and word in ("%", "points", "pt"):
        return _times(value, Decimal(1) / _SHARES[unit])
    if not is_whole(unit):
        fits = not word or (unit == "number" and word in ("×", "x"))
        return _times(value, Decimal("0.01")) if word == "%" else value if fits else math.nan
    nouns = _NOUNS if unit == "count" else (unit.replace("_", " "),)
    named = not word or word.lower().removesuffix("s") in map(str.lower, nouns)
    return value if named and value.is_integer() and abs(value) <= 2**53 else math.nan


def _times(value: float, factor: Decimal) -> float:
    return float(Decimal(repr(float(value))) * factor)


def _number(figure: str, whole: bool) -> float:
    value = parse_number(figure)
    if whole and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", figure):
        raise _Unclear(
            f"it could mean {value:g} or {figure.replace('.', ',')}. Write a whole number, with "
            "no point."
        )
    if math.isnan(value) and not math.isnan(other := parse_number(figure, ",")):
        if "." in figure:
            raise _Unclear(f"a point marks decimals here. If you mean {_grouped(other)}, write so.")
        left, right = figure.split(",")
        raise _Unclear(
            f"the comma could mark decimals ({other:.15g}), group thousands, or part two values "
            f"({left} and {right}). Write one number, with a point for decimals."
        )
    return value


def _seconds(text: str, bare: float) -> float:
    if text[:1] in ("-", "+"):
        return _seconds(text[1:].strip(), bare) * (-1 if text[0] == "-" else 1)
    if day := re.fullmatch(r"(?i)day (\d[\d,]*?)(?:,? (\d\d?:\d\d(?::\d\d)?(?:\.\d+)?))?", text):
        return 86400 * _number(day[1], True) + parse_duration(day[2] or "0", 60)
    text = re.sub(rf"(?<![\d.:]){GROUPED}", lambda number: number[0].replace(",", ""), text)
    words = re.findall(r"(?<=\d) ?([a-zμ]+)", text.lower())
    terms = [word for word in words if word != "e"]  # `2 s 5 s` is two times, not one
    return parse_duration(text, bare) if len(set(terms)) == len(terms) else math.nan


def _amount(value: float, word: str, unit: str) -> float:
    word = re.sub(r"(?i)bytes?", "B", word.removesuffix(" a step")).replace("bps", "b/s")
    meant = [name for name in SIZES[unit] if name.lower() == word.lower()]
    if word not in meant and len(meant) > 1:
        raise _Unclear(f"it could mean {meant[0]} (bytes) or {meant[1]} (bits). Write one of them.")
    return converted(value, word if word in meant else meant[0], unit) if meant else math.nan


def spell(value: float, unit: str) -> str:
    """As readable as can be while `read` still gives exactly this value."""
    unit = "B" if unit == "bytes" else unit
    if unit in TIMES:
        readable, exact = _terms(value), f"{_grouped(value)} s"
    elif unit in _SHARES:
        readable, exact = f"{_grouped(_times(value, Decimal(_SHARES[unit])))}%", _grouped(value)
    elif unit in SIZES:
        amount, name = handiest(value, unit)
        readable, exact = f"{_grouped(amount)} {name}", f"{_grouped(value)} {unit}"
    else:
        return _grouped(value).replace(",", "" if unit == "id" else ",")
    return readable if read_if_able(readable, unit) == value else exact


def _grouped(value: float) -> str:
    if isinstance(value, int) and abs(value) < 10**16:
        return f"{value:,}"
    return f"{float(value):,}".removesuffix(".0").replace("e+", "e").replace("e-0", "e-")


def _terms(seconds: float) -> str:
    if not 60 <= seconds < 86400 * 10_000:
        return f"{_grouped(seconds)} s"
    terms = []
    for size, name in SPANS:
        whole, seconds = divmod(seconds, size)
        terms += [f"{whole:,.0f} {name}"] * bool(whole)
    return " ".join(terms)
