"""A fitted site matches the jobs that it was fitted to by design, so only the others count."""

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
        when = f" from before {clock(self.until, trace.dates)}" * (self.until > 0)
        if not judged:
            return f"The site's rules were fitted to jobs{when}. Run later ones to test it."
        known = "nodes, partitions and outages" if self.later_nodes else "outages"
        said = (
            f"The site's rules were fitted to jobs{when or ' that are not in this run'}, so only "
            f"{plural(judged, 'other job')} are judged. Its {known} come from the whole log that "
            "it was fitted on, so those are not tested."
        )
        return said + (
            f" It cannot run {plural(rejected, 'held-out job')}, as when a partition, a node or a "
            "larger job first appears after the cut. Add what is missing to the site, or fit it "
            "without --until."
        ) * bool(rejected and not self.later_nodes)
