"""On a pod, each job holds the smallest slice that will do, and each failure takes one host."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.ranges import PairsByJob
from ...core.run import Kind, Run
from ..model.segments import outage_ranges

_BOXES = list(itertools.product(range(1, 5), repeat=3))


def slice_sizes(needs: NDArray[Any], chips: int, switched: bool) -> NDArray[Any]:
    """The least of all possible slices that holds each need. One beyond the pod stays as it is."""
    whole = range(64, chips, 64) if switched else (64 << n for n in range(chips.bit_length()))
    sizes = np.unique([*map(math.prod, _BOXES), *(n for n in whole if n < chips), chips])
    return np.asarray(np.maximum(needs, sizes.take(np.searchsorted(sizes, needs), mode="clip")))


def _places(ranges: Any) -> NDArray[np.intp]:
    """A row for each chip: its cube, then z, y and x."""
    chips = np.concatenate([np.arange(lo, hi) for lo, hi in ranges])
    return np.column_stack([chips // 64, chips // 16 % 4, chips // 4 % 4, chips % 4])


def bad_slices(run: Run, switched: bool) -> Iterator[str]:
    """The rows of this run are segments."""
    held = PairsByJob(run.intervals[run.intervals["kind"] == Kind.WORK], "lo", "hi")
    for row, (name, shape) in enumerate(zip(run.jobs["job_id"], run.jobs["shape"], strict=True)):
        if held[row] and (fault := _fault(_places(held[row]), shape, switched)):
            yield f"Job {name} {fault}."
    if (outages := run.tables.get("downtime")) is None:
        return
    ranges = outage_ranges(run)
    for row in np.flatnonzero(~outages["planned"]).tolist():
        places = _places(ranges[row])
        if len(places) != 4 or np.ptp(places // (1, 1, 2, 2), axis=0).any():
            yield f"The failure at {outages['start'].iat[row]:.10g} s took other than one host."


def _fault(places: NDArray[np.intp], shape: str, switched: bool) -> str:
    sides = [int(side) for side in shape.split("x") if side]
    cubes, chips = np.unique(places[:, 0], return_counts=True)
    if len(sides) != 3 or math.prod(sides) != len(places):
        return "has a shape that is not that of its chips"
    if len(places) < 64:
        spans = (np.ptp(places, axis=0) + 1).tolist()
        return "" if spans == [1, *sides[::-1]] else "is not a box inside one cube"
    if (chips != 64).any() or any(side % 4 for side in sides):
        return "is not a torus of whole cubes"
    if not switched and (cubes[0] % len(cubes) or np.ptp(cubes) >= len(cubes)):
        return "is not an aligned block"
    return ""


def some_slice_holds(size: int, free: NDArray[Any], switched: bool) -> bool:
    """Whether the flagged chips have a slice of exactly this size, by brute force."""
    cubes = free.reshape(-1, 4, 4, 4).astype(bool)
    if size < 64:
        return any(
            np.lib.stride_tricks.sliding_window_view(cubes, box, (1, 2, 3)).all((4, 5, 6)).any()
            for box in _BOXES
            if math.prod(box) == size
        )
    whole, wanted = np.asarray(cubes.all((1, 2, 3))), size // 64
    if switched:
        return bool(whole.sum() >= wanted)
    return any(whole[at : at + wanted].sum() == wanted for at in range(0, len(whole), wanted))
