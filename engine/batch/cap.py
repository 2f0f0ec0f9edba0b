"""What a walltime cap makes of the jobs: shorter requests, and pieces or an early end."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.units import count
from .model import reasons
from .model.workload import Part
from .on_site.setup import Setup
from .options.cap import EVERY
from .scenario import BatchScenario

MOST_CUTS = 500_000
Earlier = Mapping[int, Sequence[Part]]


def under_cap(
    scenario: BatchScenario, jobs: pd.DataFrame, earlier: Earlier, site: Setup | None
) -> tuple[pd.DataFrame, Earlier]:
    """The jobs gain their `cap`, and the `uncapped` time that all their parts would have run."""
    if not scenario.max_time:
        return jobs, earlier
    caps = site.caps if site else np.full(len(jobs), scenario.caps[EVERY])
    runtime, size, cut, work = (
        jobs[name].to_numpy(copy=True) for name in ("runtime", "size", "cut", "work")
    )
    longest, uncapped = runtime.copy(), runtime.copy()
    for job, own in earlier.items():
        longest[job] = max(longest[job], *(part.runtime for part in own))
        uncapped[job] += sum(part.runtime for part in own)
    over, cost, parts = longest > caps, scenario.checkpoint_cost, dict(earlier)
    if scenario.splits:
        _require_few_cuts(uncapped[over], caps[over], cost)

    for job in np.flatnonzero(over).tolist():
        cap, last = caps.item(job), Part(runtime.item(job), size.item(job), reasons.FINISH, 0.0)
        own = [*parts.pop(job, ()), last]
        if scenario.splits:
            own = [piece for part in own for piece in _pieces(part, cap, cost)]
        else:
            at = next(at for at, part in enumerate(own) if part.runtime > cap)
            own = [
                *own[:at],
                own[at]._replace(runtime=cap, size=last.size if site else own[at].size),
            ]
            done = sum(part.runtime * part.size for part in own)
            # What it never ran, as seconds at the size at which it was killed.
            cut[job] = (cut[job] * size[job] + work[job] - done) / own[-1].size
            work[job] = done
        runtime[job], size[job] = own.pop()[:2]
        if own:
            parts[job] = own

    asks = {
        "requested": np.where(over, caps, np.minimum(jobs["requested"], caps)),
        "limit": np.minimum(jobs["limit"], caps),
    }
    ran = {"runtime": runtime, "size": size, "cut": cut, "work": work}
    return jobs.assign(**asks, **ran, cap=caps, uncapped=uncapped), parts


def _pieces(part: Part, cap: float, cost: float) -> list[Part]:
    """All but the last fill the cap, and end with a checkpoint."""
    if part.runtime <= cap:
        return [part]
    cuts = max(1, math.ceil(round((part.runtime - cap) / (cap - cost), 9)))
    last = part._replace(runtime=min(cap, part.runtime - cuts * (cap - cost)))
    return [*[Part(cap, part.size, reasons.SPLIT, 0.0)] * cuts, last]


def _require_few_cuts(runtimes: Floats, caps: Floats, cost: float) -> None:
    if (cuts := np.ceil((runtimes - caps) / (caps - cost)).sum()) > MOST_CUTS:
        raise InputError(
            f"This cap would cut jobs about {count(cuts)} times; the limit is {MOST_CUTS:,}. Raise "
            "the cap, lower the checkpoint cost, or replay fewer jobs.",
            "max_time",
        )
