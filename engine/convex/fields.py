"""A job's fields as people write them, in a file or in an edit."""

import re

from ..core.errors import InputError
from ..core.quantities import Range, read, read_if_able
from .instance import LONGEST, SHORTEST

IO_RULE = "a count such as 1, or the positions to pin, such as [2, 7] or @2@7"


def whole(value: object) -> int | None:
    number = read_if_able(str(value), "count")
    return None if number is None else int(number)


def _refusal(job: str, field: str, value: object, rule: str) -> InputError:
    fault = f"has no {field}" if value in (None, "") else f"has {field} '{str(value)[:60]}'"
    return InputError(f"Job '{job[:80]}' {fault}. Give {rule}.")


def read_time(value: object, job: str) -> float:
    return _read(value, job, "time", "duration", Range(SHORTEST, LONGEST))


def read_compute(value: object, job: str) -> int:
    return int(_read(value, job, "compute", "node", Range(0, 1e15)))


def _read(value: object, job: str, field: str, unit: str, within: Range) -> float:
    if value in (None, ""):
        raise _refusal(job, field, value, f"its {field}")
    return read(str(value), unit, f"Job '{job[:80]}': {field}", within)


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
