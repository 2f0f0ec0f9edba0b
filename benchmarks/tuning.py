"""A tuned setting

One setting is chosen on thinned copies of Gaia and Curie, and run on four other whole logs, flat
and with `--overrun kill`. The setting is chosen blind, but the rule that only requests pass a
promoted job was added with those logs in view.
"""

import sys
from itertools import product
from statistics import geometric_mean

import numpy as np
from yardstick import holds, note, run_alone, trace_path

from schedscope.engine.batch.lab import LAB
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.run import Run
from schedscope.engine.core.scenario import Value
from schedscope.engine.labs import execute
from schedscope.engine.studies.sweep.axes import parse_axis
from schedscope.engine.studies.tune.space import variants
from schedscope.engine.studies.tune.tuning import Result
from schedscope.engine.traces.load import load_trace

Setting = dict[str, Value]

LOGS = ("KTH-SP2", "CTC-SP2", "SDSC-SP2", "SDSC-BLUE")
THINNED = {"UniLu-Gaia": "-80%", "CEA-Curie": "-95%"}
LOADS = (0.65, 0.75, 0.85)
ORDERS = ("order=shortest,saf,wfp", "promote_after=10h,20h,40h,80h")
ESTIMATES = ("predictor=requested,last-two,habit,cluster", "backfill_order=queue,shortest")
EASY_PLUS: Setting = {"predictor": "last-two", "backfill_order": "shortest"}
# What `choose` returns.
CHOSEN: Setting = {"order": "shortest", "promote_after": "80h", "predictor": "last-two"}


def workloads() -> list[BatchScenario]:
    """Gaia and Curie had short queues, so each is thinned and put on a smaller machine."""
    found = []
    for log, demand in THINNED.items():
        for number, load in enumerate(LOADS, 1):
            options = {"demand": demand, "resample": number, "warm_up": "0", "overrun": "kill"}
            scenario = BatchScenario.parse({"source": trace_path(log), **options})
            found.append(scenario.replace(machine=machine_for(scenario, load)))
    return found


def machine_for(scenario: BatchScenario, load: float) -> int:
    """The largest that the jobs which fit it would load at least so much."""
    jobs = load_trace(scenario).jobs
    seconds = np.fmin(jobs["runtime"], jobs["requested"])
    work = np.bincount(jobs["size"], jobs["size"] * seconds, minlength=10**5).cumsum()
    return int(np.flatnonzero(work >= load * jobs["submit"].max() * np.arange(len(work)))[-1])


def result(run: Run) -> Result:
    return Result(run.metrics["mean_bounded_slowdown"], run.metrics["max_wait"])


def unaudited(workload: BatchScenario, setting: Setting) -> Result:
    return result(LAB.simulate(workload.replace(**setting), Progress()))


def choose() -> Setting:
    """From EASY++, the least geometric mean of margins: among orders, predictors and orders again.

    A margin is the worse of two ratios: of the slowdown to EASY++'s, and of the longest wait to
    twice EASY's. The search takes minutes, so it is repeated only when the script is run alone.
    """
    plain, margins = BatchScenario(source="tour"), dict[BatchScenario, list[float]]()
    rivals = {each: (unaudited(each, {}), unaudited(each, EASY_PLUS)) for each in workloads()}
    best = plain.replace(**EASY_PLUS)
    for block in (ORDERS, ESTIMATES, ORDERS):
        new = [each for each in variants(best, [*map(parse_axis, block)])[0] if each not in margins]
        for (workload, (easy, plus)), each in product(rivals.items(), new):
            ours = unaudited(workload, each.differences(plain))
            margin = max(ours.slowdown / plus.slowdown, ours.longest / (2 * easy.longest))
            margins.setdefault(each, []).append(margin)
        for each in new:
            own = margins[each]
            print(
                f"{geometric_mean(own):.3f}", np.round(own, 2), each.differences(plain), flush=True
            )
        best = min(margins, key=lambda each: geometric_mean(margins[each]))
    return best.differences(plain)


def audited(source: str, setting: Setting) -> Result:
    run = execute(BatchScenario.parse({"source": source, "overrun": "kill", **setting}))
    assert run.audit.passed, run.audit.violations
    return result(run)


def main() -> bool:
    met = [holds("The search ends at CHOSEN", choose() == CHOSEN)] if run_alone() else []
    flags = (f"--{name.replace('_', '-')} {value}" for name, value in CHOSEN.items())
    note("The setting", f"`{' '.join(flags)}`")
    for log in LOGS:
        easy, plus, ours = (audited(trace_path(log), each) for each in ({}, EASY_PLUS, CHOSEN))
        figures = {
            "Slowdown": f"{ours.slowdown:.1f}",
            "EASY++'s": f"{plus.slowdown:.1f}",
            "Longest wait over EASY's": f"{ours.longest / easy.longest:.1f}",
        }
        good = ours.slowdown < plus.slowdown and ours.longest <= 2 * easy.longest
        met.append(holds(log, good, figures, "below EASY++'s, and at most 2"))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
