"""Typed lists of quantities, where a comma may part two values or group the digits of one."""

import re

from .errors import InputError
from .quantities import GROUPED, Range, read

_ONE_VALUE = re.compile(rf"[^,]*?(?<![\d.]){GROUPED}[^,]*|[^,]*")
_SURE = re.compile(r"(?<![\d.])[1-9]\d{0,2}(?:,0\d\d(?!\d))+")
_DOUBTFUL = re.compile(r"(?<![\d.])(?=([1-9]\d{0,2}),([1-9]\d\d)(?![\d.]))")
_LEAP = 8  # neighbours in a list are seldom more than this many times apart


def split_list(text: str) -> list[str]:
    """`64,128` is two values. `1,024` is one, and so is each of `1,152, 2,304`."""
    items = re.split(r",\s+", text.strip())
    if len(items) == 1 or not all(_is_one_value(item) for item in items):
        items = _SURE.sub(lambda number: number[0].replace(",", ""), text).split(",")
    return [item.strip() for item in items]


def _is_one_value(item: str) -> bool:
    return bool(_ONE_VALUE.fullmatch(item)) and all(
        int(right) > _LEAP * int(left) for left, right in _DOUBTFUL.findall(item)[:1]
    )


def split_records(text: str | None, mark: str) -> list[str]:
    """Each record holds `mark`, so a comma ends one only if another follows."""
    plain = re.sub(rf"(?<![^\s;]){GROUPED}", lambda number: number[0].replace(",", ""), text or "")
    records = re.split(rf";|,(?=[^,;]*{re.escape(mark)}|\s*$)", plain)
    return [record.strip() for record in records if record.strip()]


def doubt_in(text: str) -> str:
    """A sentence, if `split_list` parts what looks like one number."""
    kept = " ".join(split_list(text))
    for left, right in _DOUBTFUL.findall(text):
        if int(right) > _LEAP * int(left) and not re.search(f"{left},?{right}", kept):
            return (
                f"{left},{right} was read as two values, {left} and {right}. "
                f"For one, write {left}{right}."
            )
    return ""


def read_figures(
    text: str, unit: str, name: str, within: Range, most: int, option: str
) -> list[float]:
    """A figure for each processor, as in `1,1.5,2`, where `8x2` stands for eight twos."""
    text = re.sub(r"(?<=\d)\s*[xX×*]\s*(?=[\d.])", "x", text).strip("[](), ")
    figures: list[float] = []
    for part in filter(None, split_list(text.replace(";", ","))):
        for item in re.split(r"(?<=[\d%])\s+(?=[-+\d.])", part):
            repeat, written = re.split(r"(?:^([1-9][0-9]{0,8})x|^)", item, maxsplit=1)[1:]
            if len(figures) + int(repeat or 1) > most:
                raise InputError(
                    f"{option.capitalize()} may list at most {most:,} processors.", option
                )
            figures += [read(written, unit, name, within, option)] * int(repeat or 1)
    return figures or [read(text, unit, name, within, option)]
