"""Which of a run's figures to show, and what must be said beside them."""

import math
from collections.abc import Mapping, Sequence

from ..core.lab import Metric
from ..core.notices import Notice, as_warnings, attributed
from ..core.run import Run
from ..core.units import listing, number, show
from ..labs import get_lab
from ..traces.recorded import against_the_record

# The metrics of any lab that can leave work undone.
JOBS, REJECTED, KILLED, LOST_WORK = "jobs", "rejected", "killed", "lost_work"
UNDONE = (REJECTED, KILLED, LOST_WORK)
UNFINISHED = {REJECTED: "rejects", KILLED: "kills"}  # those that count jobs, each with its verb
# Leaving work undone shortens these.
WAITS = (
    *("mean_wait", "mean_queued", "p95_wait", "max_wait", "mean_queue_length", "makespan"),
    *("mean_bounded_slowdown", "mean_response", "weighted_response", "weighted_slowdown"),
)
SLOWDOWN, LONGEST_WAIT = "mean_bounded_slowdown", "max_wait"
# Starving a few jobs lowers these, so the longest wait stands beside them.
SLOWDOWNS = (SLOWDOWN, "weighted_slowdown")
_UNBOXED = ("flat", "fat-tree", "dragonfly", "graph")  # any free nodes serve
ONLY_IF_WIRED = ("fso_jobs", "fso_links", "fragmentation_loss")
OF_PIECES = ("split", "checkpoint_time")  # a finding gives these, not the headline
MOST_FINDINGS = 5  # that a page or a report opens with

# The audit looks at the model alone, and must never pass for a check against reality.
AUDIT = "Rules audit"
AUDIT_PASSED = (
    "the schedule breaks no rule of the model. That does not show that it matches a real system."
)

Figures = Mapping[str, float]


def nothing_ran(metrics: Figures) -> bool:
    return metrics.get(JOBS) == 0


def measured(metrics: Figures) -> dict[str, float]:
    """A run in which no job ran has no waits, rather than waits of zero."""
    empty = nothing_ran(metrics)
    return {
        name: math.nan if empty and name not in (JOBS, REJECTED) else value
        for name, value in metrics.items()
    }


def spelled(run: Run, name: str) -> str:
    """A metric as people read it, or a dash if the run did not measure it."""
    if math.isnan(measured(run.metrics).get(name, math.nan)):
        return show(None, "")
    return get_lab(run.scenario.lab).spell(run, name)


def worth_showing(lab: str, *figures: Figures) -> dict[str, Metric]:
    """The metrics that some run reports, less the setbacks that none of them had, and repeats."""
    return {
        name: metric
        for name, metric in get_lab(lab).metrics.items()
        if any(name in each and (each[name] or not metric.setback) for each in figures)
        and not _repeats(name, metric, figures)
    }


def _repeats(name: str, metric: Metric, figures: Sequence[Figures]) -> bool:
    """Whether it never differs from another."""
    gaps = (abs(each.get(name, 0) - each.get(metric.unless_as, 0)) for each in figures)
    return bool(metric.unless_as) and not any(gap > 1e-6 for gap in gaps)


def needless(*runs: Run) -> list[str]:
    """The metrics that only repeat another, or are about something that is turned off."""
    metrics, figures = get_lab(runs[0].scenario.lab).metrics, [run.metrics for run in runs]
    idle = [name for name, metric in metrics.items() if _repeats(name, metric, figures)]
    if not any(getattr(run.scenario, "splits", False) for run in runs):
        idle += OF_PIECES
    if not any("slowed" in run.jobs for run in runs):
        idle.append("network_time")
    return [*idle, *ruled_out(*runs)]


def ruled_out(*runs: Run) -> set[str]:
    """The metrics that each run's lab calls needless, however much they change."""
    return set.intersection(*({*run.facts.get("needless", ())} for run in runs))


def inapplicable(*runs: Run) -> tuple[str, ...]:
    """The metrics that pages and reports leave out, since they say nothing of any of the runs."""
    idle = needless(*runs)
    if all("site" in run.facts for run in runs):
        return (*idle, *ONLY_IF_WIRED, "moulded")
    if all(run.facts.get("topology") == "pod" for run in runs):  # these count FSO links
        return (*idle, "fso_jobs", "fso_links")
    flat = all("site" in run.facts or run.facts.get("topology") in _UNBOXED for run in runs)
    return (*idle, *ONLY_IF_WIRED * flat)


def headline_metrics(lab: str, *figures: Figures) -> dict[str, Metric]:
    """With the setbacks, less any that lasts under a second."""

    def slight(name: str, metric: Metric) -> bool:
        return metric.unit == "duration" and all(each.get(name, 0) < 1 for each in figures)

    shown = sorted(worth_showing(lab, *figures).items(), key=lambda each: not each[1].leads)
    return {
        name: metric
        for name, metric in shown
        if metric.headline
        or (metric.setback and name not in OF_PIECES and not slight(name, metric))
    }


def notices(runs: Sequence[Run], names: Sequence[str] = (), faults: int | None = 3) -> list[Notice]:
    """What stands beside the figures: the warnings, the changes, and what became of the rows."""
    inputs = attributed([run.input.changes() for run in runs], names or [""] * len(runs))
    return [*about_results(runs, names, faults), *inputs]


def about_results(
    runs: Sequence[Run], names: Sequence[str] = (), faults: int | None = 3
) -> list[Notice]:
    """`notices`, for where the input's account has a place of its own."""

    def of(run: Run) -> list[Notice]:
        lab = get_lab(run.scenario.lab)
        audit = [f"Audit: {violation}" for violation in run.audit.violations[:faults]]
        return [*as_warnings([*audit, *lab.warnings(run)]), *lab.changes(run)]

    each = attributed([of(run) for run in runs], names or [""] * len(runs))
    return [*as_warnings(against_the_record(runs)), *each]


def notes(run: Run) -> list[str]:
    """The small print on how the input was read, and on options that had no effect."""
    scenario = run.scenario
    unused = [scenario.options()[name].label for name in get_lab(scenario.lab).unused(scenario)]
    said = [f"Set, but without effect beside the other settings: {listing(unused)}."] * bool(unused)
    return [*run.input.notices, *said]


def undone(ours: Figures, theirs: Figures) -> str:
    """As in `kills 3 more jobs`. Empty unless the first run leaves more undone in some way."""
    more = {name: ours.get(name, 0) - theirs.get(name, 0) for name in UNDONE}
    parts = [
        f"{verb} {number(more[name])} more job{'s' * (more[name] != 1)}"
        for name, verb in UNFINISHED.items()
        if more[name] > 0
    ]
    if (points := round(100 * more[LOST_WORK], 2)) > 0:
        parts.append(f"loses {number(points)} point{'s' * (points != 1)} more of the work")
    return listing(parts)


def price_of_gain(name: str, sides: Sequence[tuple[str, Figures]]) -> str:
    """How to end a sentence on a wait, if the run with the shorter one left more undone."""
    if name not in WAITS:
        return ""
    (who, ahead), (_, behind) = sorted(sides, key=lambda side: side[1][name])
    price = undone(ahead, behind) if ahead[name] < behind[name] else ""
    return price and f", but {who} {price}"
