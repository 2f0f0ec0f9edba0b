"""Plain pools of nodes, for a log that does not say where its jobs ran."""

import math

import numpy as np
import pandas as pd

from ...traces.peaks import doubt_peak
from ...traces.segments import usage
from ..model import Nodes
from .observed import Observed

MOST_NODES = 400  # that CPUs are grouped into, since a simulation slows with every node
APART = 1.15  # partitions whose peaks add up to no more than this times the whole's share no nodes
USUAL_GPUS = 8  # on a node


def pools(seen: Observed, stated: int | None) -> tuple[list[Nodes], dict[str, str]]:
    """The nodes, and each partition's. `stated` is the machine's size, in the unit of the jobs'."""
    ran = seen.ran
    parts = {str(name): own for name, own in ran.groupby("partition")}
    peaks = {name: _peak(own, "size") for name, own in parts.items()}
    size = max(stated or _peak(ran, "size"), int(ran["size"].max()))
    unit = seen.trace.size_detail
    if len(parts) == 1 or not size / APART <= sum(peaks.values()) <= size * APART:
        kinds = _pool(ran, "node", unit, size)
        return kinds, dict.fromkeys(parts, _names(kinds))
    own = {
        name: _pool(rows, f"pool{at}-", unit, peaks[name])
        for at, (name, rows) in enumerate(parts.items(), 1)
    }
    return [kind for each in own.values() for kind in each], {n: _names(k) for n, k in own.items()}


def _names(kinds: list[Nodes]) -> str:
    return ",".join(kind.names for kind in kinds)


def _peak(ran: pd.DataFrame, amount: str) -> int:
    doubt = doubt_peak(ran.assign(size=ran[amount]))
    peak = doubt.usual if doubt and doubt.sure else usage(ran["start"], ran["end"], ran[amount])[1]
    return math.ceil(max(np.max(peak), ran[amount].max()))


def _pool(ran: pd.DataFrame, stem: str, unit: str, size: int) -> list[Nodes]:
    gpus = size if unit == "gpus" else _peak(ran, "gpus")
    spread = ran["nodes"].fillna(np.ceil(ran["gpus"] / USUAL_GPUS).where(ran["gpus"] > 0))
    each_gpus, needed = (math.ceil((ran[a] / spread).fillna(0).max()) for a in ("gpus", "cpus"))
    with_gpus = max(
        math.ceil(gpus / (each_gpus or 1)),
        int(spread.fillna(0)[ran["gpus"] > 0].to_numpy().max(initial=0)),
    )
    cpus = size if unit == "cpus" else _peak(ran, "cpus")
    if unit == "nodes":
        each, count, rest = needed, size, 0
    elif unit == "gpus":  # CPUs then hold no job back
        each, count, rest = max(needed, 1) * each_gpus, with_gpus, 0
    else:
        each = needed if ran["nodes"].notna().any() else max(needed, _grain(ran["cpus"], cpus))
        count, rest = divmod(cpus, each)
    if count < (widest := max(int(spread.fillna(1).max()), with_gpus)):
        count, rest = widest, 0
    kinds, done = [], 0
    for number, own in (
        (count - with_gpus, {"cpus": each}),
        (int(rest > 0), {"cpus": rest}),
        (with_gpus, {"cpus": each, "gpus": each_gpus, "weight": 2}),  # other jobs take these last
    ):
        if number:
            names = f"{stem}[{done + 1}-{(done := done + number)}]"
            kinds.append(
                Nodes.model_validate(own | {"names": names, "cpus": min(own["cpus"], 4096)})
            )
    return kinds


def _grain(sizes: pd.Series, cpus: int) -> int:
    """The CPUs of a node. Backfill books whole nodes, so jobs should fill theirs."""
    least = math.ceil(cpus / MOST_NODES)
    if (common := int(np.gcd.reduce(sizes.to_numpy(np.int64)))) >= least:
        return max(each for each in range(1, min(common, 4096) + 1) if common % each == 0)
    times = sizes.value_counts()
    return max(range(least, 2 * least + 1), key=lambda each: times[times.index % each == 0].sum())
