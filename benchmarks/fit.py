"""Sites fitted to the first half of six real logs, against the waits of the second half."""

import sys
import time
from pathlib import Path

from yardstick import TRACES, at_least, note, skip, trace_path

import schedscope as ss
from schedscope.engine.batch.scenario import BatchScenario
from schedscope.engine.core.progress import Progress
from schedscope.engine.core.units import duration
from schedscope.engine.studies.fit.fit import fit_site, halfway, run_on
from schedscope.engine.traces.load import load_trace

ARCHIVE = {
    "KTH": "KTH",
    "CTC": "CTC",
    "SDSC-SP2": "SDSC-SP2",
    "Gaia": "UniLu",
    "SDSC-BLUE": "SDSC-BLUE",
}
THETA = TRACES.parent / "intake" / "real" / "alcf_theta_lumos.csv.gz"
WARM_UP = "14d"  # of the first half, so that the second opens on a busy machine


def within_a_factor_of_two(name: str, path: Path | str) -> bool:
    log = BatchScenario(source=str(path))
    cut, began = f"{halfway(load_trace(log)):.0f}s", time.process_time()
    site = fit_site(log, cut, Progress())
    seconds, later = time.process_time() - began, log.replace(since=cut, warm_up=WARM_UP)
    run, trust = run_on(site, later, Progress())
    plain = ss.simulate(path, since=cut, warm_up=WARM_UP).trust
    ratio, rejected = trust.simulated / trust.recorded, plain.jobs - trust.jobs
    note(
        f"{name}: the second half's mean wait, simulated over recorded",
        f"{ratio:.2f} of {duration(trust.recorded)}; {plain.simulated / plain.recorded:.2f} under "
        f"plain EASY; {trust.verdict}, supports {trust.supports}; rank correlation "
        f"{trust.rank_correlation:.2f}; {rejected:,} of {plain.jobs:,} jobs cannot run; "
        f"{len(site.outages)} outages; fitted in {seconds:.0f} s",
    )
    return 0.5 <= ratio <= 2 and rejected <= plain.jobs / 20 and run.audit.passed


def main() -> bool:
    logs: dict[str, Path | str] = {"Theta": THETA} if THETA.exists() else {}
    if not logs:
        skip("Theta", f"there is no {THETA}")
    logs |= {name: trace_path(stem) for name, stem in ARCHIVE.items()}
    close = sum(within_a_factor_of_two(*each) for each in logs.items())
    return at_least("Fitted sites within a factor of two", close, 4, f"of {len(logs)} logs")


if __name__ == "__main__":
    sys.exit(not main())
