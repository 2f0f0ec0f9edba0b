"""Job arrays

One-core jobs arrive at once on 1,024 nodes, and each asks for an hour.
"""

import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from random import Random

from yardstick import at_most, best_times

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress


def array(folder: str, jobs: int, users: int = 1, **options: str) -> Callable[[], object]:
    random, log = Random(0), Path(folder) / f"{jobs}-{users}.csv"
    rows = (f"0,{random.randint(60, 3600)},1,3600,u{job % users}" for job in range(jobs))
    log.write_text("\n".join(["submit,runtime,nodes,requested,user", *rows]))
    scenario = BatchScenario.parse({"source": str(log), "machine": 1024, **options})
    return lambda: LAB.simulate(scenario, Progress())


def main() -> bool:
    met = []
    with tempfile.TemporaryDirectory() as folder:
        for users, whose in ((1, "one user"), (20, "20 users")):
            fifo, fair = (
                array(folder, 10_000, users, order=each) for each in ("fifo", "fair-share")
            )
            easy, seconds = best_times(fifo, fair, rounds=3)
            what = f"Fair share, 10,000 jobs of {whose}"
            met.append(at_most(what, seconds / easy, 10, "x FIFO EASY", f"{seconds:.2f} s"))

        sizes = (2000, 4000, 8000, 16_000)
        runs = [array(folder, jobs, policy="conservative") for jobs in sizes]
        easy, *seconds = best_times(array(folder, sizes[0]), *runs, rounds=3)
        what = "Conservative, 2,000 jobs"
        met.append(at_most(what, seconds[0] / easy, 100, "x FIFO EASY", f"{seconds[0]:.2f} s"))
        worst = max(whole / half for half, whole in pairwise(seconds))
        met.append(at_most(f"Its worst doubling, up to {sizes[-1]:,}", worst, 4))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
