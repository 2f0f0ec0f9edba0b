"""Best-fit and optical links

Mean waits on 1,024 nodes, over 34 busy blocks of 1,000 jobs from Gaia and SDSC-BLUE, each from an
empty machine. Best-fit's constants were chosen on other blocks. Brackets give 95% bootstrap
intervals.
"""

import sys
from collections.abc import Iterator

import numpy as np
from loky import get_reusable_executor
from yardstick import holds, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.traces.load import load_trace

# Best-fit was tuned on odd-numbered blocks, so only even ones are taken.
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
    return f"{part.sum() / whole.sum():.0%} ({low:.0%} to {high:.0%})"


def savings(windows: list[BatchScenario], policy: str) -> Iterator[bool]:
    flat = waits(windows, machine=str(NODES), policy=policy)
    for host in HOSTS:
        first, best = (
            waits(windows, machine=host, policy=policy, placement=each) for each in PLACEMENTS
        )
        figures = {"Flat (h)": hours(flat), "First-fit": hours(first), "Best-fit": hours(best)}
        figures["Saved"] = share(first - best, first)
        met = best.sum() <= 0.85 * first.sum()
        yield holds(f"{policy.upper()}, {host}", met, figures, "15% saved")


def gaps_closed(windows: list[BatchScenario]) -> Iterator[bool]:
    for placement in PLACEMENTS:
        wired, half, full = (
            waits(windows, machine=FIVE_D, policy="fcfs", placement=placement, fso=terminals)
            for terminals in (0, 5, 10)
        )
        figures = {"Wired (h)": hours(wired), "5 terminals": hours(half), "10": hours(full)}
        figures["Gap closed by 5"] = share(wired - half, wired - full)
        met = 3 * (wired - half).sum() >= 2 * (wired - full).sum()
        yield holds(f"FCFS, {FIVE_D}, {placement}", met, figures, "two thirds closed")


def hours(seconds: np.ndarray) -> str:
    return f"{seconds.mean() / 3600:.1f}"


def main() -> bool:
    windows = [window for log in EVERY for window in busy_windows(log)]
    return all([*savings(windows, "fcfs"), *savings(windows, "easy"), *gaps_closed(windows)])


if __name__ == "__main__":
    sys.exit(not main())
