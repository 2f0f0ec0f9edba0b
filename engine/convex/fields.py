"""A job's fields as people write them, in a file or in an edit."""

import re

from ..core.errors import InputError
from ..tables import parse_duration, parse_number
from .instance import LONGEST, SHORTEST

IO_RULE = "a count such as 1, or the positions to pin, such as [2, 7] or @2@7"


def whole(value: object) -> int | None:
    number = parse_number(value)
    return int(number) if abs(number) < 1e15 and number.is_integer() else None


def _refusal(job: str, field: str, value: object, rule: str) -> InputError:
    fault = f"has no {field}" if value in (None, "") else f"has {field} '{str(value)[:60]}'"
    return InputError(f"Job '{job[:80]}' {fault}. Give {rule}.")


def read_time(value: object, job: str) -> float:
    time = parse_duration(value) if isinstance(value, str) else parse_number(value)
    if not SHORTEST <= time <= LONGEST:
        rule = f"a time such as 90 or 15min, from {SHORTEST:g} to {LONGEST:g} seconds"
        raise _refusal(job, "time", value, rule)
    return time


def read_compute(value: object, job: str) -> int:
    count = whole(value)
    if count is None or count < 0:
        raise _refusal(job, "compute", value, "a whole number of compute nodes")
    return count


def read_io(value: object, job: str) -> tuple[int, ...] | int:
    """A list, or text with `@` or brackets, pins nodes. A bare number counts them."""
    given = value.strip() if isinstance(value, str) else value
    if given in (None, ""):
        return 0
    if isinstance(given, str) and given[0] in "@[":
        given = re.findall(r"[^\s@,\[\]]+", given)
    if isinstance(given, list):
        pins = [whole(pin) for pin in given]
        if None not in pins:
            return tuple(sorted({pin for pin in pins if pin is not None})) or 0
    elif (count := whole(given)) is not None and count >= 0:
        return count
    raise _refusal(job, "io", value, IO_RULE)


def spell_io(io: tuple[int, ...] | int) -> str:
    return "".join(f"@{pin}" for pin in io) if isinstance(io, tuple) else str(io)
