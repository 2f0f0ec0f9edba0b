"""What the log says happened, beside what the simulation made of the same jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.run import Run
from ..core.units import Dates, count, duration, number, percent, plural, show
from .groups import GROUPINGS, held_of, waits_of
from .load import default_processors, options_of, processors_of, trace_of
from .options import TraceOptions
from .profile import mean_between, periods
from .segments import usage
from .selection import filters_in
from .trace import Trace

SIDES = ("recorded", "simulated")
_WORDS = {
    "mean_wait": ("Mean wait", "duration"),
    "median_wait": ("Median wait", "duration"),
    "p95_wait": ("95th percentile of wait", "duration"),
    "utilization": ("Machine in use, lost work included", "percent"),
    "wait_error": ("Mean error in one job's wait", "duration"),
    "wait_distribution_error": ("Mean gap between the wait distributions", "duration"),
    "wait_rank_correlation": ("Rank correlation of waits (1 is perfect)", "number"),
    "utilization_error": ("Mean gap between the curves of use", "percent"),
}


@dataclass(frozen=True, eq=False)
class Pairs:
    """Both waits of the jobs that have both. Each counts from its own side's eligible time."""

    trace: Trace
    rows: NDArray[np.intp]  # of the trace's jobs, in order
    recorded: Floats
    simulated: Floats
    rejected: int  # jobs that really ran, and never start in the simulation
    _groups: dict[str, tuple[NDArray[np.intp], list[str]]] = field(default_factory=dict)

    def column(self, name: str) -> NDArray[Any]:
        return np.asarray(self.trace.jobs[name].array)[self.rows]

    def groups(self, column: str) -> tuple[NDArray[np.intp], list[str]]:
        """The number of each job's group, and the groups' names."""
        if column not in self._groups:
            codes, cells = pd.factorize(self.column(column))
            names = GROUPINGS[column].names(pd.DataFrame({column: cells}), self.trace.titles)
            self._groups[column] = codes, names.tolist()
        return self._groups[column]

    @cached_property
    def eligible(self) -> Floats:
        """As recorded."""
        return self.column("eligible")

    @property
    def error(self) -> float:
        return float(abs(self.simulated - self.recorded).mean())

    @property
    def rank_correlation(self) -> float | None:
        """Spearman's, or None if all waits of a side are equal."""
        if not (np.ptp(self.recorded) and np.ptp(self.simulated)):
            return None
        return float(pd.Series(self.simulated).rank().corr(pd.Series(self.recorded).rank()))


def pair(trace: Trace, simulated: pd.DataFrame) -> Pairs | None:
    """`simulated` is a run's jobs. None if no job has both starts."""
    jobs = trace.jobs
    recorded = (jobs["recorded_start"] - jobs["eligible"]).to_numpy(float)
    if not (ran := ~np.isnan(recorded) & (jobs["submit"].to_numpy() >= trace.counted_from)).any():
        return None
    ours, theirs = (np.asarray(table["job_id"].array) for table in (simulated, jobs))
    # Looking up a million ids takes long, and a run nearly always knows its jobs' rows.
    rows = np.asarray(simulated.get("row", np.arange(len(ours))))
    if len(ours) != len(theirs) or (theirs[rows] != ours).any():
        rows = pd.Index(theirs).get_indexer(ours)
    waits = np.full(len(jobs), np.nan)
    waits[rows] = waits_of(simulated)
    both = np.flatnonzero(ran & ~np.isnan(waits))
    rejected = int(ran.sum()) - len(both)
    return Pairs(trace, both, recorded[both], waits[both], rejected) if len(both) else None


def on_site(options: object) -> bool:
    """Whether a scenario of any lab is simulated on a site's own nodes and rules."""
    return getattr(options, "on_site", False)


def recorded_sizes(segments: pd.DataFrame, in_cpus: bool) -> pd.Series:
    """A site counts CPUs, even where the log's sizes are nodes."""
    sizes = segments["size"]
    return segments["cpus"].fillna(sizes) if in_cpus and "cpus" in segments else sizes


@dataclass(frozen=True, eq=False)
class Comparison:
    """Only jobs with both a recorded and a simulated start are compared."""

    waits: pd.DataFrame  # job_id and the SIDES
    utilization: pd.DataFrame  # `time`, at which a period begins, and the SIDES
    figures: dict[str, dict[str, float]]  # mean_wait, median_wait, p95_wait, utilization -> SIDES
    errors: dict[str, float | None]
    caveats: tuple[str, ...]  # why the two sides are not like for like
    dates: Dates | None = None

    def sides(self) -> list[tuple[str, ...]]:
        """Each figure in words: its label, as recorded and as simulated."""
        return [
            (_WORDS[name][0], *(show(values[side], _WORDS[name][1]) for side in SIDES))
            for name, values in self.figures.items()
        ]

    def agreement(self) -> list[tuple[str, str]]:
        return [
            (_WORDS[name][0], show(value, _WORDS[name][1])) for name, value in self.errors.items()
        ]

    def summary(self) -> dict[str, object]:
        return {"jobs": len(self.waits), **self.figures, **self.errors, "caveats": self.caveats}


def is_record(run: Run) -> bool:
    """Whether a run of any lab only repeats its log's schedule."""
    return getattr(run.scenario, "repeats", False) and not getattr(run.scenario, "branch", None)


def against_the_record(runs: Sequence[Run]) -> list[str]:
    """What must be said when the record stands beside a simulation."""
    if len(set(map(is_record, runs))) < 2:
        return []
    if all(is_record(run) or on_site(run.scenario) for run in runs):
        said = (
            "A simulation of the site differs from the record even with nothing changed. To see "
            "what a change would win, compare it with the unchanged simulation."
        )
    else:
        said = (
            "Without a site, the simulation has none of the real partitions, GPU and memory "
            "limits, priorities or down time. Its gains over the record are not what its policy "
            "would have won."
        )
    if any(filters_in(options_of(run)) for run in runs):
        said += " It also has the machine to itself, without the jobs that the filter leaves out."
    return [said]


def is_comparable(run: Run) -> bool:
    return "trust" in run.facts and not options_of(run).invents_jobs


def compare_run(run: Run) -> Comparison | None:
    """For a batch run."""
    attempts = run.tables.get("segments")
    if attempts is not None:
        attempts = attempts.assign(job_id=run.jobs["job_id"].to_numpy()[attempts["job"]])
    found = compare_recorded(trace_of(run), run.jobs, processors_of(run), options_of(run), attempts)
    if found and "fitted" in run.facts.get("site", {}):
        said = "These figures include any jobs that the site was fitted to. The verdict does not."
        return replace(found, caveats=(said, *found.caveats))
    return found


def compare_recorded(
    trace: Trace,
    simulated: pd.DataFrame,
    processors: int,
    options: TraceOptions,
    attempts: pd.DataFrame | None = None,
) -> Comparison | None:
    """`simulated` is a run's jobs, on `processors`. None if the log has no start times.

    A requeued job holds no nodes between its `attempts`.
    """
    if (pairs := pair(trace, simulated)) is None:
        return None
    real_size = processors if on_site(options) else default_processors(trace)[0]
    waits = pd.DataFrame(
        {"job_id": pairs.column("job_id"), "recorded": pairs.recorded, "simulated": pairs.simulated}
    )
    # The load factor did not happen in reality, so the record keeps its own clock.
    real = trace.segments[trace.segments["job"].isin(pairs.rows)]
    sizes = recorded_sizes(real, on_site(options))
    shift = trace.jobs["submit"].to_numpy()[real["job"]] * (options.load - 1)
    held = simulated if attempts is None else attempts
    held = held[held["job_id"].isin(waits["job_id"])].dropna(subset=["start", "end"])
    curves = {
        "recorded": usage(real["start"] + shift, real["end"] + shift, sizes / real_size),
        "simulated": usage(held["start"], held["end"], held["size"] / processors),
    }
    last = max(times[-1] for times, _ in curves.values())
    edges = periods(max(0, last - 1e-6), 200)
    shares = {side: mean_between(*curves[side], edges) for side in SIDES}
    overall = {
        side: float(mean_between(times, levels, np.array([0, max(times[-1], 1e-9)]))[0])
        for side, (times, levels) in curves.items()
    }
    figures = {
        "mean_wait": {side: float(waits[side].mean()) for side in SIDES},
        "median_wait": {side: float(waits[side].median()) for side in SIDES},
        "p95_wait": {side: float(waits[side].quantile(0.95)) for side in SIDES},
        "utilization": overall,
    }
    errors = {
        "wait_error": pairs.error,
        "wait_distribution_error": float(
            abs(np.sort(waits["simulated"]) - np.sort(waits["recorded"])).mean()
        ),
        "wait_rank_correlation": pairs.rank_correlation,
        "utilization_error": float(abs(shares["simulated"] - shares["recorded"]).mean()),
    }
    caveats = _caveats(trace, len(waits), processors, options)
    utilization = pd.DataFrame({"time": edges[:-1], **shares})
    return Comparison(waits, utilization, figures, errors, caveats, trace.dates)


def _caveats(
    trace: Trace, compared: int, processors: int, options: TraceOptions
) -> tuple[str, ...]:
    whole = trace.whole or trace
    real_size, source = default_processors(trace)
    caveats, counts = [], trace.jobs["submit"] >= trace.counted_from
    if on_site(options):
        if getattr(options, "add_nodes", None):
            caveats.append(
                f"Both sides' use is a share of the changed site's {plural(processors, 'CPU')}."
            )
    elif processors != real_size:
        caveats.append(
            f"The simulated machine has {count(processors)} processors, but {source} is "
            f"{count(real_size)}."
        )
    elif not whole.processors:
        caveats.append(f"The file does not state the machine's size, so {source} stands in.")
    if options.load != 1:
        caveats.append(f"Simulated jobs arrive {number(options.load)} times as fast as real ones.")
    if filters_in(options) or options.edits:
        caveats.append("Jobs were filtered or edited, so the real ones met other competition.")
    if (held := held_of(trace.jobs)[counts].mean()) >= 1:
        holds = (
            "works out the dependencies and throttles that the log names, so its holds can differ."
            if on_site(options)
            else "takes those holds from the log."
        )
        caveats.append(
            f"Both waits leave out the time for which jobs were held, {duration(held)} on average "
            f"in the log. The simulation {holds}"
        )
    if options.since and not trace.counted_from:
        caveats.append("The window opens on an empty machine, while the real one was busy.")
    if left_out := (jobs := int(counts.sum())) - compared:
        caveats.append(
            f"Left out for lack of a recorded or a simulated start: {plural(left_out, 'job')} "
            f"({percent(left_out / jobs)})."
        )
    return tuple(caveats)
