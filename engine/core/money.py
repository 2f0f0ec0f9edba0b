"""Sums of money, as people type and read them."""

import math
import re

from .errors import InputError
from .quantities import ANY, Range, read
from .units import count, number

SIGNS = "$€£¥"
_MULTIPLES = {"k": 1000, "K": 1000, "M": 10**6}


def read_money(text: str, name: str, within: Range = ANY) -> float:
    """As in `12,000`, `$12k` or `1.5M €`."""
    text = text.strip().strip(f"{SIGNS} ")
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise InputError(
            f"'{text}' could be {text.replace('.', ',')} or about {text.partition('.')[0]}. "
            "Write it without the point."
        )
    times = _MULTIPLES.get(text[-1:], 1)
    return read(text[:-1] if times > 1 else text, "number", name, within) * times


def money(amount: float, currency: str) -> str:
    if not math.isfinite(amount):
        return "not given"
    figure = count(abs(amount)) if abs(amount) >= 100 else number(abs(amount))
    shown = f"{figure} {currency}" if currency[-1:].isalpha() else currency + figure
    return "−" * (amount < 0) + shown
