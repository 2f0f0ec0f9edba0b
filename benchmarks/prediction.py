"""Runtime prediction

Mean bounded slowdown, and the longest wait in days, on whole logs under flat EASY with
`--overrun kill`. EASY++ is `last-two` with the shortest job backfilled first, as are the rows below
it. The constants of `habit` were chosen on Gaia and Curie. Our EASY++ is close to the published
one only on KTH.
"""

import sys
from functools import partial

from yardstick import bare_loop, best_times, holds, note, report, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute
from schedscope.engine.traces.load import load_trace

LOGS = ("KTH-SP2", "CTC-SP2", "SDSC-SP2", "SDSC-BLUE")
LEARNERS = ("last-two", "cluster", "habit")
SHORTEST = {"backfill_order": "shortest"}
PUBLISHED = {"EASY": (92.6, 49.6, 87.9, 36.5), "EASY++": (63.5, 85.8, 79.4, 21.0)}


def scenario_for(log: str, **options: str) -> BatchScenario:
    return BatchScenario.parse({"source": trace_path(log), "overrun": "kill", **options})


def slowdowns(name: str, **options: str) -> dict[str, float]:
    found, figures = {}, {}
    for log in LOGS:
        run = execute(scenario_for(log, **options))
        assert run.audit.passed, run.audit.violations
        found[log] = run.metrics["mean_bounded_slowdown"]
        figures[log] = f"{found[log]:.1f} ({run.metrics['max_wait'] / 86400:.1f})"
    note(name, figures)
    return found


def main() -> bool:
    easy = slowdowns("EASY")
    plus, _, habit, _ = (
        slowdowns("EASY++" if name == "last-two" else f"`{name}`", predictor=name, **SHORTEST)
        for name in (*LEARNERS, "oracle")
    )
    for name, theirs in PUBLISHED.items():
        note(f"{name} in Gaussier et al. (SC15)", dict(zip(LOGS, map(str, theirs), strict=True)))
    off = abs(plus["KTH-SP2"] / PUBLISHED["EASY++"][0] - 1)
    wins = sum(habit[log] < min(easy[log], plus[log]) for log in LOGS)
    kth = [scenario_for("KTH-SP2", predictor=name, **SHORTEST) for name in LEARNERS]
    runs = (partial(LAB.simulate, each, Progress()) for each in kth)
    bare, *times = best_times(bare_loop(load_trace(kth[0]).jobs), *runs, rounds=2)
    met = [
        holds("`habit` beats EASY and EASY++ on three logs", wins >= 3),
        holds("EASY++ on KTH is within 10% of theirs", off <= 0.1),
        report("The slowest predictor on KTH", max(times), bare, 25),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
