"""Resampled workloads and warm windows

Each log is resampled ten times. Then KTH is cut into ten windows, whose mean waits are compared
with those of the same jobs in one whole run.
"""

import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from yardstick import at_most, best_times, note, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute
from schedscope.engine.traces.groups import counted, waits_of
from schedscope.engine.traces.windows import windows

WORKLOADS = WINDOWS = 10
RECORDINGS = ("whole-nodes", "shared-nodes", "fair-share", "busy-site")


def waits(scenario: BatchScenario) -> pd.Series:
    run = LAB.simulate(scenario, Progress())
    return waits_of(run.jobs[counted(run)].set_index("job_id"))


def cost() -> bool:
    demo = BatchScenario.parse({"source": "demo-site", "site": "busy-site"})
    options = product(range(1, 5), (None, "cpu:1", "cpu:2", "gpu:1"))
    runs = [demo.replace(resample=number, add_nodes=nodes) for number, nodes in options]
    execute(demo)
    times = [best_times(partial(execute, demo), partial(execute, run), rounds=1) for run in runs]
    one, every = np.mean(times, axis=0) * (1, len(runs))
    return at_most("Four options on four workloads of the demo site", every / one, 20, "x one run")


def bias(name: str, **options: object) -> None:
    plain = BatchScenario.parse(options)
    logged = waits(plain).mean()
    drawn = (plain.replace(resample=n + 1) for n in range(WORKLOADS))
    ratios = np.array([waits(each).mean() for each in drawn]) / logged
    spread = f"{ratios.mean():.2f} ± {ratios.std(ddof=1):.2f}"
    note(name, {"Mean wait, resampled over replayed": spread})


def agreement(scenario: BatchScenario) -> None:
    whole, figures = waits(scenario), {}
    for start, warm_up in (("cold", "0"), ("warm", None)):
        parts = [*map(waits, windows(scenario.replace(warm_up=warm_up), WINDOWS))]
        own, true = np.array([(part.mean(), whole[part.index].mean()) for part in parts]).T
        figures[f"Error of {start} windows"] = f"{abs(own - true).sum() / true.sum():.0%}"
    note(scenario.policy.upper(), figures)


def main() -> bool:
    met = cost()
    kth = BatchScenario.parse({"source": trace_path("KTH")})
    bias("KTH", source=kth.source)
    bias("Gaia's first 20,000 jobs", source=trace_path("UniLu-Gaia"), first=20_000)
    beside = Path(kth.source).parents[1]
    for log in beside.glob("intake/real/alcf_theta*"):
        bias("Theta", source=log)
    for name in RECORDINGS:
        for site in beside.glob(f"slurm/{name}-1"):
            bias(f"Slurm, {name}", source=site / "sacct.txt", site=site)
    for policy in ("easy", "fcfs"):
        agreement(kth.replace(policy=policy))
    return met


if __name__ == "__main__":
    sys.exit(not main())
