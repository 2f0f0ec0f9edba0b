"""The optional columns that say which I/O nodes a job needs.

They stay text until a machine with I/O nodes asks for them, so they never stop a log from loading.
"""

from collections.abc import Iterator

import pandas as pd

from ..core.errors import InputError, blaming
from ..core.ranges import MOST_LISTED, parse_ranges
from ..tables import parse_number

IO_FIELDS = ("io_count", "io_pins")


def with_io_columns(jobs: pd.DataFrame) -> pd.DataFrame:
    return jobs.assign(**{name: "" for name in IO_FIELDS if name not in jobs})


def stated_io(jobs: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Each job's id, count and pins. Empty text means that the log does not say."""
    table = with_io_columns(jobs)
    return zip(*(table[name].tolist() for name in ("job_id", *IO_FIELDS)), strict=True)


def io_count(text: str, job: str, option: str = "columns") -> int:
    value = float(parse_number(text) if text else 0)
    if not (0 <= value <= MOST_LISTED and value.is_integer()):
        raise InputError(
            f"Job {job}: io_count cannot be '{text[:40]}'. Give the number of I/O nodes that it "
            "needs, such as 0 or 2.",
            option,
        )
    return int(value)


def io_pins(text: str, job: str, option: str = "columns") -> list[int]:
    with blaming(option, f"Job {job}, io_pins: "):
        return parse_ranges(text)
