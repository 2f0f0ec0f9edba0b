"""The intervals that each job may hold.

A window has exactly the job's compute nodes, has its I/O nodes, and has no unneeded I/O node at
an end. If there is none, the windows are the shortest intervals with at least that much.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from .instance import IO, Instance, Job

MOST_WINDOWS = 300_000
MOST_CELLS = 80_000_000  # windows times nodes, which the linear program's time follows


@dataclass(frozen=True)
class Windows:
    """Every job's windows, left to right. On a ring, one may run on past the last node."""

    size: int  # of the machine
    first: Ints
    length: Ints
    offsets: Ints  # job j has the windows offsets[j] <= w < offsets[j + 1]
    padded: NDArray[np.bool_]  # for each job: no window has exactly its compute nodes

    def of(self, job: int) -> Ints:
        return np.arange(self.offsets[job], self.offsets[job + 1])

    @property
    def owner(self) -> Ints:
        return np.repeat(np.arange(len(self.padded)), np.diff(self.offsets))

    def meet(self, these: ArrayLike, those: ArrayLike) -> NDArray[np.bool_]:
        """Whether each of these windows (a row) shares a node with each of those (a column)."""
        rows, columns = np.asarray(these), np.asarray(those)
        ahead = self.first[columns] - self.first[rows][:, None]
        ahead[ahead < 0] += self.size
        wraps = ahead + self.length[columns] > self.size
        return np.asarray((ahead < self.length[rows][:, None]) | wraps)

    def loads(self, work: Floats) -> Floats:
        """The load on each node, when each window carries this much work."""
        turns = 2 * self.size + 1
        change = np.bincount(self.first, work, turns)
        change -= np.bincount(self.first + self.length, work, turns)
        return np.asarray(np.cumsum(change[:-1]).reshape(2, -1).sum(axis=0).clip(0), float)

    def loads_of(self, chosen: Ints, times: Floats) -> Floats:
        return self.loads(np.asarray(np.bincount(chosen, times, len(self.first)), float))

    def totals(self, values: Floats) -> Floats:
        """For each window, the sum of a value over its nodes."""
        before = np.concatenate([[0], np.cumsum(np.tile(values, 2))])
        return np.asarray(before[self.first + self.length] - before[self.first], float)


def eligible(instance: Instance) -> Windows:
    is_io = np.tile(np.array(list(instance.nodes)) == IO, 2)
    kinds = {(job.compute, job.io): job for job in instance.jobs}
    found = {kind: _windows(job, is_io, instance.ring) for kind, job in kinds.items()}
    first, length, padded = zip(*(found[job.compute, job.io] for job in instance.jobs), strict=True)
    offsets = np.cumsum([0, *map(len, first)])
    if offsets[-1] > (most := min(MOST_WINDOWS, MOST_CELLS // instance.size)):
        raise InputError(
            f"These jobs have {offsets[-1]:,} eligible windows in all, and the limit on "
            f"{instance.size:,} nodes is {most:,}. Use fewer jobs or nodes, or pin more jobs."
        )
    return Windows(
        instance.size, np.concatenate(first), np.concatenate(length), offsets, np.array(padded)
    )


def _windows(job: Job, is_io: NDArray[np.bool_], ring: bool) -> tuple[Ints, Ints, bool]:
    """`is_io` goes twice round the machine, so that an interval of a ring is a slice of it."""
    size = len(is_io) // 2
    wanted = is_io
    if job.pins:
        wanted = np.zeros_like(is_io)
        wanted[[pin + turn for pin in job.pins for turn in (0, size)]] = True
    compute_before, io_before = (np.append(0, np.cumsum(kind)) for kind in (~is_io, wanted))

    # From each node, the shortest interval that holds enough. Only it can be a window.
    first = np.arange(size)
    end = np.maximum(
        np.searchsorted(compute_before, compute_before[first] + job.compute),
        np.searchsorted(io_before, io_before[first] + job.io_needed),
    )
    fits = end <= (first + size if ring else size)
    first, end = first[fits], end[fits]
    needed = wanted[first] & (io_before[end] - io_before[first] == job.io_needed)
    keep = (compute_before[end] - compute_before[first] == job.compute) & (~is_io[first] | needed)
    padded = not keep.any()
    if padded:
        keep = end - first == (end - first).min()
    keep[np.flatnonzero(keep & (end - first == size))[1:]] = False  # a whole ring counts once
    first, length = first[keep], (end - first)[keep]

    if ring and job.pins:
        order = np.argsort((first - job.pins[0] - 1) % size)  # unrolled around the first pin
        first, length = first[order], length[order]
    return first, length, padded
