"""The unit of time that a column's name gives."""

import re

from ..core.durations import SECONDS
from .names import bracketed


def unit_in(name: str) -> float | None:
    """The seconds in the unit that a column's name gives: `Wait (min)`, `wait_hours`, `waitMs`.

    For a clock such as `(hh:mm)` it is the unit of the last part.
    """
    remark = bracketed(name).lower().removeprefix("in ").rstrip(".")
    if clock := re.fullmatch(r"(?:d+[-:])?(?:[hm]+:)+([ms])\1?", remark):
        return SECONDS[clock[1]]
    words = re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]+", name)
    last = words[-1].lower() if len(words) > 1 and not remark else ""
    return SECONDS.get(remark) or SECONDS.get(last)
