"""Sites fitted to a log

A site is fitted to the first half of each log, and the second half is replayed after a warm-up of
14 days. Its outages come from its own record, so a forecast would do worse. CTC is no blind test:
one of the fit's checks was designed with it in view.
"""

import sys
from pathlib import Path

from yardstick import TRACES, holds, note, skip, trace_path

from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.studies.fit.fit import fit_site, run_on
from schedscope.engine.traces.load import load_trace
from schedscope.engine.traces.trust.judging import MOST_REJECTED
from schedscope.engine.traces.windows import halfway

ARCHIVE = ("KTH", "CTC", "SDSC-SP2", "UniLu-Gaia", "SDSC-BLUE")
THETA = TRACES.parent / "intake" / "real" / "alcf_theta_lumos.csv.gz"
WARM_UP = "14d"  # of the first half, so that the second opens on a busy machine


def within_a_factor_of_two(name: str, path: Path | str) -> bool:
    log = BatchScenario(source=str(path))
    cut = f"{halfway(load_trace(log).jobs['submit']):.0f}s"
    site = fit_site(log, cut, Progress())
    run, trust = run_on(site, log.replace(since=cut, warm_up=WARM_UP), Progress())
    jobs = run.jobs[run.jobs["submit"] >= run.facts["counted_from"]]
    ratio, rejected = trust.simulated / trust.recorded, int(jobs["start"].isna().sum())
    note(
        name,
        {
            "Real mean wait (h)": f"{trust.recorded / 3600:.1f}",
            "Simulated over real": f"{ratio:.2f}",
            "Rank correlation": f"{trust.rank_correlation:.2f}",
            "Supports": str(trust.supports),
        },
    )
    return 0.5 <= ratio <= 2 and rejected <= MOST_REJECTED * len(jobs) and run.audit.passed


def main() -> bool:
    logs: dict[str, Path | str] = {name: trace_path(name) for name in ARCHIVE}
    if THETA.exists():
        logs["Theta"] = THETA
    else:
        skip("Theta", f"there is no {THETA}")
    close = sum(within_a_factor_of_two(*each) for each in logs.items())
    return holds("Four fitted sites are within a factor of two", close >= 4)


if __name__ == "__main__":
    sys.exit(not main())
