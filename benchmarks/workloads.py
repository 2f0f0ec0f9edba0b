"""Resampled workloads and warm windows. Usage: python benchmarks/workloads.py [FOLDER OF LOGS]

Run alone, it also prints their waits against the plain replay's. Theta and the Slurm recordings
are read from beside the folder of logs.
"""

import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from yardstick import at_most, best_times, note, targets_only, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute
from schedscope.engine.traces.groups import counted, waits_of
from schedscope.engine.traces.load import windows

WORKLOADS = 10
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
    figure = f"{ratios.mean():.2f} x {logged / 60:.0f} min, deviation {ratios.std(ddof=1):.2f}"
    note(f"{name}, resampled", figure)


def agreement(scenario: BatchScenario, count: int) -> None:
    whole = waits(scenario)
    for start, warm_up in (("cold", "0"), ("warm", None)):
        parts = [*map(waits, windows(scenario.replace(warm_up=warm_up), count))]
        own, true = np.array([(part.mean(), whole[part.index].mean()) for part in parts]).T
        figure = f"{own.sum() / true.sum():.2f} x, off by {abs(own - true).sum() / true.sum():.0%}"
        note(f"KTH, {scenario.policy}, {scenario.order}, {count} {start} windows", figure)


def main() -> bool:
    met = cost()
    if targets_only():
        return met
    kth = BatchScenario.parse({"source": trace_path("KTH")})
    for options, count in product(({}, {"order": "shortest"}, {"policy": "fcfs"}), (10, 40)):
        agreement(kth.replace(**options), count)
    bias("KTH", source=kth.source)
    bias("Gaia", source=trace_path("UniLu-Gaia"), first=20_000)
    beside = Path(kth.source).parents[1]
    for log in beside.glob("intake/real/alcf_theta*"):
        bias("Theta", source=log)
    for name in RECORDINGS:
        for site in beside.glob(f"slurm/{name}-1"):
            bias(name, source=site / "sacct.txt", site=site)
    return met


if __name__ == "__main__":
    sys.exit(not main())
