"""More or less work, written as `+10% account/physics:+50% partition/gpu:+100%`."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..core.errors import InputError, unknown
from ..core.quantities import Range, read
from .groups import GROUPINGS

SHARES = Range(-1, 100)
_ITEM = re.compile(r"(?:(\w+)/([^%]+?)\s*:\s*)?([-+−]?[\d.][\d.,eE+-]*\s*%)[\s,;]*")


class Group(NamedTuple):
    column: str  # of the GROUPINGS
    name: str


EVERYONE = Group("", "")


def parse_demand(text: str | None) -> dict[Group, float]:
    """The share by which each group's work grows."""
    shares: dict[Group, float] = {}
    rest = (text or "").strip()
    while rest:
        if not (item := _ITEM.match(rest)):
            raise InputError(
                f"Cannot read the demand '{rest[:80]}'. Give a percentage for all work, as in "
                "+20%, or for a group, as in account/physics:+50%.",
                "demand",
            )
        group = Group(item[1].lower(), item[2]) if item[1] else EVERYONE
        if group.column not in ("", *GROUPINGS):
            raise unknown("kind of group", group.column, GROUPINGS, "demand")
        if group in shares:
            who = "/".join(group)[:80] if group.column else "all work"
            raise InputError(f"The demand for {who} is given twice. Drop one.", "demand")
        shares[group] = read(item[3], "percent", "Demand", SHARES, "demand")
        rest = rest[item.end() :]
    return shares


def spell_demand(shares: Mapping[Group, float]) -> str:
    return " ".join(
        f"{group.column}/{group.name}:" * (group != EVERYONE)
        + f"{100 * share:+.4f}".rstrip("0").removesuffix(".")
        + "%"
        for group, share in shares.items()
    )


def compounded(text: str, years: float) -> str:
    """The demand after some years, if each share is a yearly rate.

    >>> compounded("+10% account/physics:-50%", 2)
    '+21% account/physics:-75%'
    """
    rates = parse_demand(text)
    return spell_demand({group: (1 + rate) ** years - 1 for group, rate in rates.items()})


def stacked(first: str | None, second: str) -> str:
    """One change of demand on top of another.

    >>> stacked("account/physics:+50%", "+20%")
    'account/physics:+80% +20%'
    """
    both = parse_demand(first), parse_demand(second)
    groups = both[0] | both[1]
    by_group = all(each.keys() - {EVERYONE} for each in both)
    if by_group and len({group.column for group in groups} - {""}) > 1:
        raise InputError(
            "Demand and growth by different kinds of group cannot be combined. Give both by "
            "account, say, or one of them for all work.",
            "demand",
        )
    return spell_demand(
        {
            group: math.prod(1 + each.get(group, each.get(EVERYONE, 0)) for each in both) - 1
            for group in groups
        }
    )
