"""Gergov's packing of jobs whose intervals are fixed, within three times the greatest load.

Jobs are first set on ledges, where they may overlap but end within the load. At first the line is
one ledge at level 0. Each turn removes the lowest ledge. The longest job that overlaps it and no
other ledge takes its level, and leaves a ledge on top and one on each side. Three colours then
separate the jobs that overlap, and the colours run one after another.
"""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Ints


class Ledge(NamedTuple):
    left: int  # nodes left <= n < right
    right: int
    level: float


class Turn(NamedTuple):
    """The lowest ledge is removed. It takes a job, or with none (-1) it is lost."""

    ledge: Ledge
    job: int
    added: tuple[Ledge, ...]


def set_on_ledges(left: Ints, right: Ints, times: Floats, size: int) -> list[Turn]:
    ledges, turns = [Ledge(0, size, 0.0)], []  # in order, and never overlapping
    waiting = np.argsort(-times, kind="stable")
    while len(waiting):
        lowest = min(ledges, key=lambda ledge: ledge.level)
        at = bisect_left(ledges, lowest)
        clear_from = ledges[at - 1].right if at else 0
        clear_to = ledges[at + 1].left if at + 1 < len(ledges) else size
        lo, hi = left[waiting], right[waiting]
        fits = (lo < lowest.right) & (hi > lowest.left) & (lo >= clear_from) & (hi <= clear_to)
        turn = Turn(lowest, -1, ())
        if fits.any():
            job = int(waiting[fits.argmax()])
            waiting = waiting[waiting != job]
            begin, end = max(int(left[job]), lowest.left), min(int(right[job]), lowest.right)
            parts = (
                lowest._replace(right=begin),
                Ledge(begin, end, lowest.level + float(times[job])),
                lowest._replace(left=end),
            )
            turn = Turn(lowest, job, tuple(part for part in parts if part.left < part.right))
        ledges[at : at + 1] = turn.added
        turns.append(turn)
    return turns


def colour(left: Ints, right: Ints, level: Floats, times: Floats, order: Ints) -> Ints:
    """In order, each job takes the first colour that no earlier overlapping job has."""
    colours, top = np.full(len(left), -1), level + times
    for job in order:
        overlapping = (left < right[job]) & (right > left[job])
        overlapping &= (level < top[job]) & (top > level[job])
        taken = set(colours[overlapping].tolist())
        colours[job] = min(set(range(len(taken) + 1)) - taken)
    return colours
