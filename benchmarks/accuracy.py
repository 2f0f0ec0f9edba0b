"""Against a real Slurm

Five small, invented sites were [recorded](../tests/recordings/README.md) under a real Slurm, and
are replayed from their own files. Figures are minutes from submission to the first start. Schedules
are chaotic, so two real runs of one workload differ too. No production cluster was recorded.
"""

import sys

import pandas as pd
from yardstick import holds, note, test_support

recordings = test_support("recordings")
# The most that a job's start may be off, on average.
SITES = {"whole-nodes": 7, "shared-nodes": 9, "fair-share": 14, "busy-site": 8, "unlike-nodes": 0}
CHANGES = {
    "Two more CPU nodes": ("shared-nodes-1", {"add_nodes": "cpu:2"}, "Partition"),
    "No fair share": ("fair-share-1", {"weight_fairshare": 0}, "Account"),
}


def by_name(jobs: pd.DataFrame) -> pd.Series:
    """Slurm numbers an array's tasks as they start, so two real runs differ in their job ids."""
    return jobs["wait"].set_axis(jobs["JobName"] + "_" + jobs["JobID"].str.partition("_")[2])


def starts(site: str, target: float) -> bool:
    first, second = (recordings.real_waits(f"{site}-{run}") for run in ("1", "1-repeat"))
    real = first["wait"]
    ours = recordings.waits(recordings.simulated(f"{site}-1"))
    error, noise = (ours - real).abs().mean(), (by_name(first) - by_name(second)).abs().mean()
    figures = {
        "Real mean wait": f"{real.mean():.1f}",
        "Simulated": f"{ours.mean():.1f}",
        "Mean error in a start": f"{error:.1f}",
        "Between real runs": f"{noise:.1f}",
    }
    target = target or noise
    return holds(site, error <= target, figures, f"an error of at most {target:.3g}")


def what_if(what: str, name: str, change: dict[str, object], column: str) -> None:
    real = [recordings.real_waits(each) for each in (name, f"{name}-whatif")]
    ours = [recordings.waits(recordings.simulated(name, **each)) for each in ({}, change)]
    means = {
        "Real mean wait, before→after": [each.groupby(column)["wait"].mean() for each in real],
        "Simulated": [each.groupby(real[0][column]).mean() for each in ours],
    }
    for group in sorted(set(real[0][column])):
        figures = {side: f"{old[group]:.0f}→{new[group]:.0f}" for side, (old, new) in means.items()}
        note(f"{what}: `{group}`", figures)


def main() -> bool:
    met = [starts(*site) for site in SITES.items()]
    for what, change in CHANGES.items():
        what_if(what, *change)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
