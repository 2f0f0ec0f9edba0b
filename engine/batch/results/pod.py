"""What a pod's failures and rounded sizes cost.

The *usable share* for a size is how much of an idle pod jobs of that size alone could fill.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial, reduce

import numpy as np
import pandas as pd

from ...core.quantities import read
from ...core.run import Run
from ...core.units import percent, plural
from ...traces.groups import counted_from
from ..allocators.cubes import Cubes
from ..allocators.numbering import mask_of_ranges
from ..model.job import Job
from ..model.segments import by_segment, outage_ranges
from ..scenario import BatchScenario
from ..topology.pod import CUBE, HOSTS, FixedPod, Pod


def moments(run: Run) -> int:
    """At how many a run's failures are sampled. Each costs more on a larger pod."""
    return min(200, 200 * 4096 // run.resources.count)


def availability(scenario: BatchScenario) -> float | None:
    """The share of the time for which a host is up, if any fail."""
    if not scenario.mtbf:
        return None
    mtbf = read(scenario.mtbf, "duration")
    return mtbf / (mtbf + read(scenario.repair, "duration"))


def expected_share(pod: Pod, chips: int, up: float) -> float:
    """For a size that is a block, when each host is `up` independently of the others."""
    wanted, healthy = chips // CUBE, up**HOSTS
    if not pod.switched:
        return float(pod.cubes // wanted * wanted * healthy**wanted / pod.cubes)
    cubes = np.arange(pod.cubes + 1)
    odds = reduce(np.convolve, [np.array([1 - healthy, healthy])] * pod.cubes)
    return float(odds @ (cubes - cubes % wanted) / pod.cubes)


def measured_share(pod: Pod, chips: int, downs: Iterable[int]) -> float:
    """The allocator places such jobs until no more fit, for each set of chips that are down."""
    allocator, job, states, used = Cubes(pod), Job.of_size(chips), Counter(downs), 0
    for down, times in states.items():
        free = allocator.empty & ~down
        while found := allocator.fit(job, free, 0.0, ()):
            free -= found.resources
            used += chips * times
    return used / (allocator.nodes * states.total())


def _failed(run: Run) -> list[int]:
    """The chips of the hosts that are down, at evenly spaced moments."""
    table, ranges = run.tables["downtime"], outage_ranges(run)
    start, end, planned = (table[name].to_numpy() for name in ("start", "end", "planned"))
    times = (
        counted_from(run) + (np.arange(moments(run)) + 0.5) / moments(run) * run.metrics["makespan"]
    )
    live = (np.flatnonzero(~planned & (start <= at) & (at < end)).tolist() for at in times)
    return [sum(mask_of_ranges(ranges[row]) for row in rows) for rows in live]


def _block_sizes(chips: int) -> list[int]:
    """The sizes that need no rounding on either kind of pod."""
    return sorted({min(CUBE << n, chips) for n in range((chips // CUBE).bit_length() + 1)})


def _table(chips: int, sizes: list[int], share: Callable[[Pod, int], float]) -> pd.DataFrame:
    pods = {"optical": Pod(chips // CUBE), "fixed": FixedPod(chips // CUBE)}
    return pd.DataFrame({kind: [share(pod, n) for n in sizes] for kind, pod in pods.items()}, sizes)


def expected_shares(chips: int, up: float) -> pd.DataFrame:
    """By size of job, on both kinds of pod."""
    return _table(chips, _block_sizes(chips), partial(expected_share, up=up))


def measured_shares(run: Run, sizes: list[int]) -> pd.DataFrame:
    """The same, with a run's own failures."""
    return _table(run.resources.count, sizes, partial(measured_share, downs=_failed(run)))


def pod_findings(run: Run, scenario: BatchScenario) -> list[str]:
    if not isinstance(scenario.network, Pod):
        return []
    found, parts = [], by_segment(run).jobs
    spare = parts["vertices"] + parts["size"] // -scenario.cabinet
    seconds = parts["end"] - parts["start"].clip(lower=counted_from(run))
    if idle := (spare * seconds.clip(lower=0)).sum():
        share = idle / (run.resources.count * run.metrics["makespan"])
        found.append(f"Rounding sizes up to slices left {percent(share)} of the pod held but idle.")
    if scenario.mtbf:
        size = _block_sizes(run.resources.count)[-3:][0]
        optical, fixed = map(percent, measured_shares(run, [size]).iloc[0])
        found.append(
            f"With this run's failures, jobs of {plural(size, run.resources.noun)} could use "
            f"{optical} of the pod with optical switches, and {fixed} in fixed blocks."
        )
    return found
