"""Best-fit against first-fit. Usage: python benchmarks/placement.py [FOLDER OF LOGS]

Prints the tables of docs/placement.md, in several minutes. A window is a block of 1,000 jobs.
Best-fit's constants were chosen on odd-numbered blocks, so only even-numbered ones are used here.
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
from loky import get_reusable_executor
from yardstick import at_least, best_times, targets_only, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.traces.load import load_trace

EVERY = {"UniLu-Gaia": 2, "SDSC-BLUE": 10}  # take every nth block of each log
BLOCK, NODES, BUSY = 1000, 1024, 0.7
FIVE_D = "2x2x2x8x16"
HOSTS = ("32x32", FIVE_D)
PLACEMENTS = ("first-fit", "best-fit")
KNOWN: dict[BatchScenario, float] = {}  # mean waits


def busy_windows(log: str) -> Iterator[BatchScenario]:
    """The blocks whose jobs would fill 70% of the host while they arrive."""
    whole = BatchScenario(source=trace_path(log))
    submits = load_trace(whole).jobs["submit"]
    for since in submits[: len(submits) - BLOCK : BLOCK * EVERY[log]]:
        window = whole.replace(since=f"{since:.0f}", first=BLOCK)
        jobs = load_trace(window).jobs.query(f"size <= {NODES}")
        if (jobs["size"] * jobs["runtime"]).sum() >= BUSY * NODES * np.ptp(jobs["submit"]):
            yield window


def mean_wait(scenario: BatchScenario) -> float:
    return LAB.simulate(scenario, Progress()).metrics["mean_wait"]


def waits(windows: list[BatchScenario], **options: object) -> np.ndarray:
    """These runs are not timed, so they may use every core."""
    scenarios = [window.replace(**options) for window in windows]
    new = [scenario for scenario in scenarios if scenario not in KNOWN]
    KNOWN.update(zip(new, get_reusable_executor().map(mean_wait, new), strict=True))
    return np.array([KNOWN[scenario] for scenario in scenarios])


def share(part: np.ndarray, whole: np.ndarray) -> str:
    """A ratio of sums over the windows, with a 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(0, len(part), (10_000, len(part)))
    low, high = np.percentile(part[draws].sum(axis=1) / whole[draws].sum(axis=1), [2.5, 97.5])
    return f"{part.sum() / whole.sum():.1%} ({low:.0%} to {high:.0%})"


def row(*cells: object) -> None:
    spelled = (f"{cell.mean():,.0f}" if isinstance(cell, np.ndarray) else cell for cell in cells)
    print("|", " | ".join(map(str, spelled)), "|", flush=True)


def savings(groups: dict[str, list[BatchScenario]], policy: str) -> Iterator[bool]:
    print(f"\nMean wait under {policy} (aim: 15% saved)")
    row("host", "log", "flat", *PLACEMENTS, "saved", "windows won")
    for host in HOSTS:
        for name, windows in groups.items():
            flat = waits(windows, machine=str(NODES), policy=policy)
            first, best = (
                waits(windows, machine=host, policy=policy, placement=each) for each in PLACEMENTS
            )
            won = f"{(best < first).sum()} of {len(windows)}"
            row(host, name, flat, first, best, share(first - best, first), won)
            if name == "both":
                saved = 100 * (1 - best.sum() / first.sum())
                yield at_least(f"Wait saved by best-fit on {host} under {policy}", saved, 15, "%")


def gaps_closed(groups: dict[str, list[BatchScenario]]) -> Iterator[bool]:
    print(f"\nMean wait on {FIVE_D} under fcfs (aim: two thirds of the gap closed)")
    row("placement", "log", "wired", "5 terminals", "10 terminals", "gap closed")
    for placement in PLACEMENTS:
        for name, windows in groups.items():
            wired, half, full = (
                waits(windows, machine=FIVE_D, policy="fcfs", placement=placement, fso=terminals)
                for terminals in (0, 5, 10)
            )
            row(placement, name, wired, half, full, share(wired - half, wired - full))
            if name == "both":
                closed = 100 * (wired - half).sum() / (wired - full).sum()
                yield at_least(f"Gap closed by half the terminals, {placement}", closed, 66.7, "%")


def speeds() -> None:
    print("\nSeconds under easy")
    row("host", "jobs", *PLACEMENTS, "ratio")
    gaia = BatchScenario(source=trace_path("UniLu-Gaia"), first=BLOCK)
    cube = BatchScenario(source="cube", machine="24x24x24")
    for scenario in (*(gaia.replace(machine=host) for host in HOSTS), cube):
        runs = (
            partial(LAB.simulate, scenario.replace(placement=p), Progress()) for p in PLACEMENTS
        )
        first, best = best_times(*runs, rounds=3)
        jobs = len(load_trace(scenario).jobs)
        row(scenario.machine, jobs, f"{first:.2f}", f"{best:.2f}", f"{best / first:.1f}")


def main() -> bool:
    groups = {log: list(busy_windows(log)) for log in EVERY}
    groups["both"] = [window for windows in groups.values() for window in windows]
    met = [*savings(groups, "fcfs"), *gaps_closed(groups), *savings(groups, "easy")]
    if not targets_only():
        speeds()
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
