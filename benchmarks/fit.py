"""Sites fitted to the first half of six real logs, against the waits of the second half."""

import sys
import time
from pathlib import Path

from yardstick import TRACES, at_least, note, skip, trace_path

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.units import duration
from schedscope.engine.studies.fit.fit import fit_site, run_on
from schedscope.engine.traces.load import halfway, load_trace
from schedscope.engine.traces.trust.judging import MOST_REJECTED

ARCHIVE = ("KTH", "CTC", "SDSC-SP2", "UniLu-Gaia", "SDSC-BLUE")
THETA = TRACES.parent / "intake" / "real" / "alcf_theta_lumos.csv.gz"
WARM_UP = "14d"  # of the first half, so that the second opens on a busy machine


def within_a_factor_of_two(name: str, path: Path | str) -> bool:
    log = BatchScenario(source=str(path))
    cut, began = f"{halfway(load_trace(log).jobs['submit']):.0f}s", time.process_time()
    site = fit_site(log, cut, Progress())
    seconds, later = time.process_time() - began, log.replace(since=cut, warm_up=WARM_UP)
    run, trust = run_on(site, later, Progress())
    jobs = run.jobs[run.jobs["submit"] >= run.facts["counted_from"]]
    ratio, rejected = trust.simulated / trust.recorded, int(jobs["start"].isna().sum())
    note(
        f"{name}: the second half's mean wait, simulated over recorded",
        f"{ratio:.2f} of {duration(trust.recorded)}; {trust.verdict}, supports {trust.supports}; "
        f"rank correlation {trust.rank_correlation:.2f}; {rejected:,} of {len(jobs):,} jobs cannot "
        f"run; {len(site.outages)} outages; fitted in {seconds:.0f} s",
    )
    return 0.5 <= ratio <= 2 and rejected <= MOST_REJECTED * len(jobs) and run.audit.passed


def main() -> bool:
    logs: dict[str, Path | str] = {name: trace_path(name) for name in ARCHIVE}
    if THETA.exists():
        logs["Theta"] = THETA
    else:
        skip("Theta", f"there is no {THETA}")
    close = sum(within_a_factor_of_two(*each) for each in logs.items())
    return at_least("Fitted sites within a factor of two", close, 4, f"of {len(logs)} logs")


if __name__ == "__main__":
    sys.exit(not main())
