"""What storage and islands cost to buy, from prices such as `€20 per TB` and `1.5M`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..core.amounts import SIZES, converted
from ..core.errors import InputError, blaming
from ..core.money import SIGNS, read_money
from ..core.quantities import Range

PRICED = ("storage", "island", "processor")  # each has an option, such as `storage_price`
_RANGE = Range(0, 1e13)
_PER = re.compile(r"/| (?:per|an?) ", re.IGNORECASE)
_CURRENCY = re.compile(rf"^[A-Z]{{3}}(?![A-Za-z])|(?<![A-Za-z])[A-Z]{{3}}$|[{SIGNS}]")


class Prices(NamedTuple):
    storage: float | None  # of a PB
    island: float | None
    processor: float | None
    currency: str


def read_prices(options: Mapping[str, Any]) -> Prices:
    amounts, currency = dict.fromkeys(PRICED), ""
    for thing in PRICED:
        if not (text := options[option := f"{thing}_price"]):
            continue
        with blaming(option):
            amounts[thing], own = _read(thing, text)
        if own and currency and own != currency:
            raise InputError(
                f"The prices are in both {currency} and {own}. Write them all in one.", option
            )
        currency = currency or own
    return Prices(**amounts, currency=currency or "$")


def _read(thing: str, text: str) -> tuple[float, str]:
    """The amount, and its currency if it names one."""
    figure, *rest = (part.strip() for part in _PER.split(text, maxsplit=1))
    units = ["PB", *SIZES["PB"]] if thing == "storage" else [thing]
    named = rest[0] if rest else units[0]
    if not (per := next((unit for unit in units if unit.lower() == named.lower()), None)):
        example = "$90 per TB" if thing == "storage" else "$120k"
        raise InputError(
            f"The {thing} price cannot be per '{named[:40]}'. Give what it costs to buy, as in "
            f"{example}."
        )
    currency = found[0] if (found := _CURRENCY.search(figure)) else ""
    amount = read_money(figure.replace(currency, "", 1), f"The {thing} price", _RANGE)
    return amount * (converted(1, "PB", per) if thing == "storage" else 1), currency
