"""Plans

Four options on the demo site, by the wall clock, from reading the plan to its first brief.
"""

import sys
import time
from contextlib import suppress

from yardstick import at_most, best_times, note

from schedscope.engine.core.errors import Cancelled
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute
from schedscope.engine.studies.plans.briefing import brief_of
from schedscope.engine.studies.plans.stored import from_values
from schedscope.engine.studies.plans.study import Study
from schedscope.engine.studies.sweep.runner import Runner

PLAN = {
    "baseline": {"source": "busy-site", "site": "busy-site"},
    "node": [{"name": name, "partition": name} for name in ("cpu", "gpu")],
    "option": [
        {"name": "CPU nodes", "buy": {"cpu": 2}},
        {"name": "GPU node", "buy": {"gpu": 1}},
        {"name": "Cap", "max_time": "2h"},
        {"name": "No fair share", "weight_fairshare": 0},
    ],
}


def first_ranges(runner: Runner) -> float:
    """By the wall clock, from reading the plan until its brief is written."""
    began = time.perf_counter()
    study = Study(from_values(PLAN))
    progress = Progress(lambda *_: setattr(progress, "cancelled", bool(study.results())))
    with suppress(Cancelled):
        study.run(runner, progress)
    assert brief_of(study)
    return time.perf_counter() - began


def main() -> bool:
    base = Study(from_values(PLAN)).base
    (one,) = best_times(lambda: execute(base))
    with Runner(1, fresh=True) as runner:
        note("A plan's first ranges, on one core", f"{first_ranges(runner) / one:.3g}x one run")
    with Runner(2, fresh=True) as runner:
        first_ranges(runner)  # a server's workers are ready
        seconds = min(first_ranges(runner) for _ in range(3))
    detail = f"{seconds:.1f} s against {one:.2f} s"
    return at_most("A plan's first ranges, on two workers", seconds / one, 20, "x one run", detail)


if __name__ == "__main__":
    sys.exit(not main())
