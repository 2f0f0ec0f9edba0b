"""Sets of resources as ranges."""

import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np
import pandas as pd

from .errors import InputError
from .run import Kind, Run

MOST_LISTED = 65_536
Pairs = tuple[tuple[int, int], ...]


class PairsByJob:
    """Two columns of a table that has a `job` column. Indexing by job gives its rows."""

    def __init__(self, table: pd.DataFrame, first: str, second: str) -> None:
        order = np.argsort(table["job"].to_numpy(), kind="stable")
        self._first, self._second = (table[name].to_numpy()[order] for name in (first, second))
        self._bounds: list[int] = [0, *np.bincount(table["job"]).cumsum().tolist()]

    def __getitem__(self, job: int) -> Pairs:
        if job + 1 >= len(self._bounds):
            return ()
        rows = slice(self._bounds[job], self._bounds[job + 1])
        return tuple(zip(self._first[rows].tolist(), self._second[rows].tolist(), strict=True))


def spell_range(lo: int, hi: int) -> str:
    return str(lo) if hi == lo + 1 else f"{lo}-{hi - 1}"


def spell_members(members: Iterable[int]) -> str:
    """Ascending numbers as `0-3 8`."""
    runs = groupby(enumerate(members), lambda pair: pair[1] - pair[0])
    spans = ([member for _, member in run] for _, run in runs)
    return " ".join(spell_range(span[0], span[-1] + 1) for span in spans)


def parse_ranges(text: str) -> list[int]:
    """The numbers in `0-3 8`, `8,0-3` or `[0, 8]`, ascending."""
    spans = []
    for item in re.findall(r"[^\s,;|\[\]]+", text):
        match = re.fullmatch(r"([0-9]{1,9})(?:\.0|[-–]([0-9]{1,9}))?", item)
        if not match or not int(match[1]) <= int(match[2] or match[1]) < MOST_LISTED:
            raise InputError(
                f"'{item[:40]}' is not a node or a range of nodes. Give numbers from 0 to "
                f"{MOST_LISTED - 1}, as in 3,17,40-43."
            )
        spans.append((int(match[1]), int(match[2] or match[1]) + 1))
    members: list[int] = []
    for lo, hi in sorted(spans):
        members += range(max(lo, members[-1] + 1 if members else 0), hi)
    return members


def ranges_by_job(run: Run) -> list[str]:
    """The resources each job worked on, as in `0-3 8`."""
    work = run.intervals[run.intervals["kind"] == Kind.WORK]
    if run.clock == "steps":
        work = work[work["died"] >= len(run.events)]
    order = np.lexsort((work["lo"], work["job"]))
    parts: list[list[str]] = [[] for _ in range(len(run.jobs))]
    for job, lo, hi in work[["job", "lo", "hi"]].to_numpy()[order].tolist():
        parts[job].append(spell_range(lo, hi))
    return [" ".join(dict.fromkeys(ranges)) for ranges in parts]
