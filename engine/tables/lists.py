"""A figure for each processor, as people type them in an option."""

import re

from ..core.errors import InputError
from .numbers import parse_number


def parse_figures(
    text: str, option: str, bounds: tuple[float, float], most: int, complaint: str
) -> list[float]:
    """`1,1.5,2`, where `8x2` stands for eight twos. `complaint` follows an item that is refused."""
    figures: list[float] = []
    for item in re.split(r"[\s,;]+", re.sub(r"\s*[x×*]\s*", "x", text.lower()).strip("[](), ")):
        repeat, _, written = item.rpartition("x")
        figure = parse_number(written)
        if not bounds[0] <= figure <= bounds[1] or not re.fullmatch(r"([1-9][0-9]{0,8})?", repeat):
            raise InputError(f"'{item[:40]}' {complaint}", option)
        if len(figures) + int(repeat or 1) > most:
            raise InputError(f"{option.capitalize()} may list at most {most:,} processors.", option)
        figures += [figure] * int(repeat or 1)
    return figures
