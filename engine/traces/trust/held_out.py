"""A fitted site matches the jobs that it was fitted to by design, so only the others count."""

import math
from dataclasses import replace
from typing import NamedTuple

from ...core.units import clock, plural
from ..trace import Trace


class Fit(NamedTuple):
    """The period that the rules were fitted to, on the run's clock."""

    since: float
    until: float
    later_nodes: bool

    def held_out(self, trace: Trace) -> Trace:
        """The same log, with no record of those jobs' starts."""
        jobs = trace.jobs
        fitted = jobs["submit"].between(self.since, self.until, inclusive="left")
        starts = jobs["recorded_start"].mask(fitted)
        return replace(trace, jobs=jobs.assign(recorded_start=starts), whole=trace.whole or trace)

    def in_words(self, trace: Trace, judged: int, rejected: int) -> str:
        if self.until == math.inf:
            return "The site was fitted to a log with dates, and this one has none to go by."
        jobs = "earlier jobs"
        if self.until > 0:
            jobs = f"jobs from before {clock(self.until, trace.dates)}"
        if not judged + rejected:
            return f"The site's rules were fitted to {jobs}. Run later ones to test it."
        known = "nodes, partitions and outages" if self.later_nodes else "outages"
        said = (
            f"The site's rules were fitted to {jobs}, so this verdict is on "
            f"{plural(judged, 'other job')}. Its {known} were inferred from the whole log, and are "
            "not put to the test."
        )
        if rejected and not self.later_nodes:
            said += (
                f" It cannot run {plural(rejected, 'held-out job')}, as when a partition, a node "
                "type or a larger job first appears after the cut. Add what is missing to the "
                "site, or fit it without --until."
            )
        return said
