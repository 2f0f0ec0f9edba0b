"""The predictors on four whole logs. Usage: python benchmarks/prediction.py [FOLDER OF LOGS]

Prints the tables of docs/prediction.md. Every run is flat EASY with jobs killed at their request.
"""

import sys
from functools import partial

from yardstick import at_least, at_most, bare_loop, best_times, report, targets_only, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.labs import execute
from schedscope.engine.traces.load import load_trace

LOGS = ("KTH-SP2", "CTC-SP2", "SDSC-SP2", "SDSC-BLUE")
LEARNERS = ("last-two", "cluster", "habit")
EASY, EASY_PLUS, OURS = ("requested", "queue"), ("last-two", "shortest"), ("habit", "shortest")
PUBLISHED_EASY_PLUS = 63.5  # on KTH, from Gaussier et al. (SC15)
COLUMNS = {
    "mean_bounded_slowdown": "{:.1f}",
    "mean_wait": "{:,.0f}",
    "max_wait": "{:,.0f}",
    "backfilled": "{:,.0f}",
    "prediction_accuracy": "{:.0%}",
    "underestimated": "{:.0%}",
}


def scenario_for(log: str) -> BatchScenario:
    return BatchScenario(source=trace_path(log), overrun="kill")


def slowdowns(log: str) -> dict[tuple[str, str], float]:
    """Print a row for each predictor and backfill order, and return the bounded slowdowns."""
    print(f"\n{log}\n| predictor | backfill order | {' | '.join(COLUMNS)} |")
    found = {}
    for predictor in ("requested", *LEARNERS, "oracle"):
        for order in ("queue", "shortest"):
            if targets_only() and (predictor, order) not in (EASY, EASY_PLUS, OURS):
                continue
            run = execute(scenario_for(log).replace(predictor=predictor, backfill_order=order))
            assert run.audit.passed, run.audit.violations
            cells = (form.format(run.metrics[name]) for name, form in COLUMNS.items())
            print(f"| {predictor} | {order} | {' | '.join(cells)} |", flush=True)
            found[predictor, order] = run.metrics["mean_bounded_slowdown"]
    return found


def main() -> bool:
    results = {log: slowdowns(log) for log in LOGS}
    off = results["KTH-SP2"][EASY_PLUS] / PUBLISHED_EASY_PLUS - 1
    wins = [log for log, row in results.items() if row[OURS] < min(row[EASY], row[EASY_PLUS])]
    print()
    met = [
        at_most("EASY++ on KTH, from the published slowdown", 100 * abs(off), 10, "%"),
        at_least("habit beats EASY and EASY++", len(wins), 3, "logs", ", ".join(wins)),
    ]
    kth = scenario_for("KTH-SP2").replace(backfill_order="shortest")
    runs = (partial(LAB.simulate, kth.replace(predictor=name), Progress()) for name in LEARNERS)
    bare, *times = best_times(bare_loop(load_trace(kth).jobs), *runs, rounds=2)
    for name, seconds in zip(LEARNERS, times, strict=True):
        met.append(report(f"{name} on KTH", seconds, bare, 25))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
