"""Sets of resources as ranges."""

import numpy as np

from .run import Kind, Run


def spell_range(lo: int, hi: int) -> str:
    return str(lo) if hi == lo + 1 else f"{lo}-{hi - 1}"


def ranges_by_job(run: Run) -> list[str]:
    """The resources each job worked on, as in `0-3 8`."""
    work = run.intervals[run.intervals["kind"] == Kind.WORK]
    if run.clock == "steps":
        work = work[work["died"] >= len(run.events)]
    order = np.lexsort((work["lo"], work["job"]))
    parts: list[list[str]] = [[] for _ in range(len(run.jobs))]
    for job, lo, hi in work[["job", "lo", "hi"]].to_numpy()[order].tolist():
        parts[job].append(spell_range(lo, hi))
    return [" ".join(dict.fromkeys(ranges)) for ranges in parts]
