"""Synthetic workflows of any size. Costs are seconds at speed 1 and edges carry bytes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from ..core.errors import InputError
from .dag import Dag

MB = 1e6


class _Sketch:
    """A workflow being drawn. Each cost and size is within `spread` of its typical value."""

    def __init__(self, rng: np.random.Generator, spread: float) -> None:
        self._rng, self._spread = rng, spread
        self._seen: Counter[str] = Counter()
        self._tasks: list[tuple[str, str, float]] = []
        self._edges: list[tuple[int, int, float]] = []

    def add(self, group: str, cost: float, parents: Iterable[int] = (), data: float = 0) -> int:
        task = len(self._tasks)
        self._seen[group] += 1
        self._tasks.append((f"{group}-{self._seen[group]}", group, round(self._near(cost), 2)))
        self._edges += ((parent, task, round(self._near(data))) for parent in parents)
        return task

    def _near(self, typical: float) -> float:
        return typical * (1 + self._spread * (2 * self._rng.random() - 1))

    def finish(self) -> Dag:
        ids, groups, cost = zip(*self._tasks, strict=True)
        parent, child, data = np.array(self._edges, dtype=np.int64).reshape(-1, 3).T
        return Dag(ids, groups, np.array(cost), parent, child, data.astype(float))


def layered(tasks: int, rng: np.random.Generator, width: int | None = None) -> Dag:
    """Layers of `width` tasks, each task fed by one to three of the layer before."""
    sketch, width = _Sketch(rng, 0.8), width or math.isqrt(tasks - 1) + 1
    for task in range(tasks):
        layer = task // width
        picks = rng.integers(width, size=rng.integers(1, 4)).tolist() if layer else []
        parents = sorted({(layer - 1) * width + pick for pick in picks})
        sketch.add(f"L{layer + 1}", 50, parents, 50 * MB)
    return sketch.finish()


def fork_join(tasks: int, rng: np.random.Generator, width: int | None = None) -> Dag:
    """Rounds of `width` parallel tasks, with one task between rounds that waits for them all."""
    sketch, width = _Sketch(rng, 0.8), width or math.isqrt(2 * tasks)
    hub, left = sketch.add("fork", 10), tasks - 1
    while left:
        branches = [sketch.add("work", 50, [hub], 50 * MB) for _ in range(min(width, left - 1))]
        hub = sketch.add("join", 10, branches or [hub], 20 * MB)
        left -= len(branches) + 1
    return sketch.finish()


def imaging(tasks: int, rng: np.random.Generator, width: int | None = None) -> Dag:
    """A radio telescope's continuum pipeline over `width` frequency bands.

    Each band is flagged in chunks, calibrated and gridded. The grids are cleaned into one sky
    model, which each band subtracts and grids again. A second clean is restored and searched.
    """
    serial, per_band = 5, 5
    most = (tasks - serial) // per_band
    bands = width or most
    if not 1 <= bands <= most:
        raise InputError(
            f"The imaging pipeline needs {serial} tasks and {per_band} more for each band. Ask "
            f"for at least {serial + per_band * max(bands, 1):,} tasks.",
            "tasks",
        )
    sketch = _Sketch(rng, 0.4)
    ingest = sketch.add("ingest", 12)
    chunks = tasks - serial - (per_band - 1) * bands
    flags = [sketch.add("flag", 18, [ingest], 40 * MB) for _ in range(chunks)]
    solved = [sketch.add("calibrate", 45, flags[band::bands], 40 * MB) for band in range(bands)]
    grids = [sketch.add("grid", 36, [band], 60 * MB) for band in solved]
    model = sketch.add("clean", 30, grids, 25 * MB)
    residuals = [sketch.add("subtract", 24, [band, model], 30 * MB) for band in solved]
    grids = [sketch.add("grid", 36, [band], 60 * MB) for band in residuals]
    model = sketch.add("clean", 30, grids, 25 * MB)
    sketch.add("catalogue", 12, [sketch.add("restore", 15, [model], 25 * MB)], 25 * MB)
    return sketch.finish()


def independent(tasks: int, rng: np.random.Generator, width: int | None = None) -> Dag:
    """Tasks that wait for nothing."""
    return layered(tasks, rng, tasks)


def skewed(tasks: int, rng: np.random.Generator, width: int | None = None) -> Dag:
    """A layered workflow whose task sizes span three orders of magnitude."""
    return skew(layered(tasks, rng, width), rng)


def skew(dag: Dag, rng: np.random.Generator) -> Dag:
    """Divide the costs of a random half of the tasks, each by a random 2 to 1,000."""
    divisor = np.ones(len(dag))
    half = rng.permutation(len(dag))[: len(dag) // 2]
    divisor[half] = rng.integers(2, 1001, size=len(half))
    return dag.scaled(1 / divisor)


GENERATORS: dict[str, Callable[[int, np.random.Generator, int | None], Dag]] = {
    "imaging": imaging,
    "layered": layered,
    "fork-join": fork_join,
    "skewed": skewed,
    "independent": independent,
}


def generate(shape: str, tasks: int, seed: int = 0, width: int | None = None) -> Dag:
    """One of GENERATORS, with exactly this many tasks."""
    return GENERATORS[shape](tasks, np.random.default_rng(seed), width)
