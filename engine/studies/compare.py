"""How runs differ: in their figures, and in who gains and loses."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..batch.branches import branches_in_words
from ..core.errors import InputError, unknown
from ..core.lab import Metric
from ..core.naming import identity
from ..core.run import Run, common_dates
from ..core.scenario import as_text
from ..core.units import clock, duration, number, percent, plural, show
from ..feedback.changes import changes_in_words
from ..labs import get_lab
from ..traces.groups import GROUPINGS, UNSTATED, counted_only, groups_of, queued_of, waits_of
from ..traces.trace import LATENCY
from ..traces.trust.verdict import SINGLE_JOBS, Trust
from .divergence import first_difference
from .networks import network_caveats
from .pseudonyms import titles_of
from .reporting import (
    MOST_FINDINGS,
    REJECTED,
    headline_metrics,
    measured,
    nothing_ran,
    price_of_gain,
    ruled_out,
    spelled,
    worth_showing,
)
from .trust import basis_of, doubt_about

MOST_RUNS = 6
LEADING_FIGURES = 2  # the others follow who gains and loses
MOST_PARTITIONS = 8
SLIGHT = 0.1  # two real runs of one workload differ by about this share of a partition's wait
WAIT = Metric("Mean wait", "duration", "From eligible to started.", "lower")


def check_comparable(labs: Sequence[str]) -> None:
    if not 2 <= len(labs) <= MOST_RUNS:
        raise InputError(f"A comparison takes 2 to {MOST_RUNS} runs, not {len(labs)}.")
    if len(set(labs)) > 1:
        named = ", ".join(dict.fromkeys(labs))
        raise InputError(f"Runs of different labs ({named}) cannot be compared.")


def letter(index: int) -> str:
    return chr(ord("A") + index)


def labels(runs: Sequence[Run]) -> list[str]:
    """A letter for each run, and its values for the options in which the runs differ."""
    first = runs[0].scenario
    varied = dict.fromkeys(name for run in runs for name in run.scenario.differences(first))
    files = {}
    for name in filter(varied.__contains__, first.file_options):
        inputs = [getattr(run.scenario, name) for run in runs]
        files[name] = titles_of(first, name, filter(None, inputs))
        if len({each and identity(each) for each in inputs}) == 1:
            del varied[name]

    def words(run: Run, name: str) -> str:
        value, option = getattr(run.scenario, name), first.options()[name]
        if name == "source":
            return files[name][value]
        if name == "branch":
            return branches_in_words(value, run.dates)
        if name == "events":
            return changes_in_words(value)
        shown = option.placeholder or "none" if value is None else as_text(value)
        shown = files.get(name, {}).get(value, shown)
        return f"{name.replace('_', ' ')} {run.scenario.called(name, shown)}"

    return [
        f"{letter(index)}: {', '.join(words(run, name) for name in varied) or 'the same'}"
        for index, run in enumerate(runs)
    ]


def verdict_on(was: float, now: float, metric: Metric) -> str:
    """`better`, `worse`, or `neutral` where neither direction is good."""
    if metric.better is None or was == now:
        return "neutral"
    return "better" if (now < was) == (metric.better == "lower") else "worse"


def change_in_words(was: float, now: float, metric: Metric) -> str:
    """As in `▼ 12%`. Empty if the figure did not move."""
    if not abs(now - was) > 1e-9 * abs(was):
        return ""
    arrow = "▲" if now > was else "▼"
    if metric.unit == "percent":
        points = round(abs(now - was) * 100, 2)
        return f"{arrow} {number(points)} pt" if points or percent(was) != percent(now) else ""
    if not was or metric.unit in ("count", "clock"):
        unit = "duration" if metric.unit == "clock" else metric.unit
        return f"{arrow} {show(abs(now - was), unit)}"
    ratio = now / was
    return f"{arrow} {number(ratio)}×" if ratio >= 3 else f"{arrow} {percent(abs(ratio - 1))}"


def metric_table(runs: Sequence[Run]) -> pd.DataFrame:
    """A row a metric and a column a run."""
    names = [n for n in get_lab(runs[0].scenario.lab).metrics if any(n in r.metrics for r in runs)]
    columns = {label: measured(run.metrics) for label, run in zip(labels(runs), runs, strict=True)}
    return pd.DataFrame(columns).reindex(names).rename_axis("metric")


def metric_rows(
    runs: Sequence[Run], hidden: Sequence[str] = ()
) -> Iterator[tuple[Metric, list[tuple[str, str, str]]]]:
    """For each metric, each run's value, its change from the baseline's and the verdict on that."""
    table = metric_table(runs)
    for name, metric in worth_showing(runs[0].scenario.lab, *(run.metrics for run in runs)).items():
        if name in hidden:
            continue
        row = table.loc[name]
        was = row.iloc[0]
        cells = [
            (spelled(run, name), change_in_words(was, now, metric), verdict_on(was, now, metric))
            for run, now in zip(runs, row, strict=True)
        ]
        yield metric, cells


def _any_split(*runs: Run) -> bool:
    """A cap shortens first waits and adds later ones, so jobs are then compared by all of them."""
    return any(run.metrics.get("split") for run in runs)


def delays(run: Run, whole: bool = False) -> pd.Series:
    """Each job's wait or `whole` time queued, or where jobs have no submission, its start."""
    if whole:
        return queued_of(counted_only(run))
    jobs = counted_only(run).jobs
    return waits_of(jobs) if "eligible" in jobs else jobs["start"] - jobs.get("submit", 0.0)


def size_classes(sizes: pd.Series) -> pd.Series:
    """1, 2, 3–4, 5–8 and so on."""
    powers = np.ceil(np.log2(sizes.clip(lower=1))).astype(int)
    names = [f"{2 ** (p - 1) + 1}–{2**p}" if p > 1 else str(2**p) for p in range(64)]
    return pd.Series(pd.Categorical.from_codes(powers, names, ordered=True), sizes.index)


def _same_jobs(baseline: Run, other: Run) -> bool:
    """Whether an id means one job in both runs. Unrelated logs number their jobs alike."""
    if "resample" in baseline.scenario.differences(other.scenario):
        return False
    if identity(baseline.scenario.source) == identity(other.scenario.source):
        return True
    keys = [name for name in ("job_id", "submit") if name in baseline.jobs]
    common = len(baseline.jobs[keys].merge(other.jobs[keys]))
    return common > max(len(baseline.jobs), len(other.jobs)) / 2


def job_changes(baseline: Run, other: Run) -> pd.DataFrame:
    """The jobs that ran in both, with each wait. A negative `change` is a gain."""
    jobs = baseline.jobs.assign(size=baseline.jobs.get("asked_size", baseline.jobs.get("size")))
    known = [
        name for name in ("job_id", "user", "size") if name in jobs and jobs[name].notna().any()
    ]
    groups = {by.column: names for by, names in groups_of(baseline).items() if by.column != "user"}
    whole = _any_split(baseline, other)
    both = (
        jobs[known]
        .assign(**groups, before=delays(baseline, whole))
        .merge(other.jobs[["job_id"]].assign(after=delays(other, whole)), on="job_id")
        .dropna(subset=["before", "after"])
    )
    if not _same_jobs(baseline, other):
        both = both[:0]
    both["change"] = both["after"] - both["before"]
    return both[[*known, "before", "after", "change", *groups]].reset_index(drop=True)


def grouped_by(changes: pd.DataFrame) -> list[str]:
    """What `changes_by` takes."""
    return [column for column in (*GROUPINGS, "size") if column in changes]


def changes_by(changes: pd.DataFrame, column: str) -> pd.DataFrame:
    """For each group or class of size: its jobs, mean change, and how many gain and lose."""
    if column not in grouped_by(changes):
        raise unknown("grouping", column, grouped_by(changes))
    groups = size_classes(changes["size"]) if column == "size" else changes[column]
    marked = changes.assign(gain=changes["change"] < 0, lose=changes["change"] > 0)
    return marked.groupby(groups.rename(column), observed=True).agg(
        jobs=("change", "size"),
        change=("change", "mean"),
        gain=("gain", "sum"),
        lose=("lose", "sum"),
    )


def _who(changes: pd.DataFrame, column: str) -> str:
    """The sizes or the groups whose jobs gain and lose most."""
    if column not in changes or len(groups := changes_by(changes, column)) < 2:
        return ""
    by = GROUPINGS.get(column)

    def group(name: object) -> str:
        change, jobs = groups.loc[name, ["change", "jobs"]]
        who = by.called(name or UNSTATED) if by else f"jobs of size {name}"
        return f"{who} ({duration(abs(change))} a job, over {plural(int(jobs), 'job')})"

    # One lucky job should not make a group the leader.
    effect, parts = groups["change"] * (groups["jobs"] if by else 1), []
    for verb, some, most in (
        ("gain", effect < 0, effect.idxmin()),
        ("lose", effect > 0, effect.idxmax()),
    ):
        how_many = f"{some.sum():,} {verb}{'s' * int(some.sum() == 1)}"
        led = "led in total by" if by else "led by"
        parts.append(f"{how_many}, {led} {group(most)}" if some.any() else f"none {verb}")
    kind = by.plural if by else "classes of size"
    return f"Of {len(groups):,} {kind}, {parts[0]}; {parts[1]}."


def _most_telling(changes: pd.DataFrame, told: Sequence[str]) -> str:
    """Of account, partition, QOS and queue, the one whose groups fare most differently."""

    def spread(column: str) -> float:
        groups = changes_by(changes, column)
        squares = groups["jobs"] * (groups["change"] - changes["change"].mean()) ** 2
        return float(squares.sum() / max(1, len(groups) - 1))

    return max((c for c in grouped_by(changes) if c not in told), key=spread, default="")


class PartitionWait(NamedTuple):
    """The mean wait of a partition's jobs that ran in both runs."""

    name: str
    before: float
    after: float
    whole: bool = False  # with the waits of later pieces

    @property
    def moved(self) -> bool:
        return abs(self.after - self.before) > max(LATENCY, SLIGHT * self.before)

    @property
    def change(self) -> str:
        return change_in_words(self.before, self.after, WAIT) if self.moved else ""


def partition_waits(baseline: Run, other: Run) -> list[PartitionWait]:
    """The most affected first. Only on a site do partitions queue apart."""
    if "site" not in baseline.facts | other.facts:
        return []
    if "partition" not in (changes := job_changes(baseline, other)):
        return []
    groups = changes.groupby("partition")
    names = groups["change"].sum().abs().sort_values(ascending=False, kind="stable").index
    means = groups[["before", "after"]].mean().loc[names].assign(whole=_any_split(baseline, other))
    return [PartitionWait(*row) for row in means.itertuples()]


def partitions_in_words(
    waits: list[PartitionWait], names: tuple[str, str], trust: Trust | None
) -> list[str]:
    def words(each: PartitionWait) -> str:
        was, now = duration(each.before), duration(each.after)
        if was == now:
            return f"{each.name} stays at {now}"
        if not each.moved:
            return f"{each.name} stays about the same ({was}, then {now})"
        verb = "rises" if each.after > each.before else "falls"
        doubt = doubt_about(trust, "partition", each.name)
        return f"{each.name} {verb} from {was} to {now}" + (doubt and f" (uncertain, as {doubt})")

    if all(each.before == each.after for each in waits):
        return []
    parts = [words(each) for each in waits[:MOST_PARTITIONS]]
    if rest := len(waits[MOST_PARTITIONS:]):
        parts.append(f"{rest:,} more are affected less")
    what = "time queued" if waits[0].whole else "wait"
    return [f"Mean {what} by partition, from {names[0]} to {names[1]}: {'; '.join(parts)}."]


def _figures_in_words(baseline: Run, other: Run, names: tuple[str, str]) -> list[str]:
    sides, found = list(zip(names, (baseline.metrics, other.metrics), strict=True)), []
    for name, metric in headline_metrics(baseline.scenario.lab, *dict(sides).values()).items():
        was, now = baseline.metrics.get(name, np.nan), other.metrics.get(name, np.nan)
        if name in ruled_out(baseline, other):
            continue
        if change_in_words(was, now, metric) and spelled(baseline, name) != spelled(other, name):
            verb = "moves" if metric.unit == "clock" else "rises" if now > was else "falls"
            found.append(
                f"{metric.label} {verb} from "
                f"{spelled(baseline, name)} in {names[0]} to {spelled(other, name)} "
                f"in {names[1]}{price_of_gain(name, sides)}."
            )
    return found


def _largest_loss(changes: pd.DataFrame, trust: Trust | None) -> str:
    worst = changes.loc[changes["change"].idxmax()]
    job, loss = worst["job_id"], duration(worst["change"])
    if trust is None:
        return f"Job {job} loses most: {loss}."
    if trust.supports == SINGLE_JOBS:
        return f"Job {job} loses most here ({loss}), but single jobs match the record only roughly."
    return f"The largest loss is {loss}, but the record supports no statement about single jobs."


def findings(
    baseline: Run, other: Run, names: tuple[str, str] = ("A", "B"), trust: Trust | None = None
) -> list[str]:
    """The comparison in plain sentences, which claim no more than `trust` supports."""
    return [*chain(*_findings(baseline, other, names, trust))]


def _findings(
    baseline: Run, other: Run, names: tuple[str, str], trust: Trust | None
) -> tuple[list[str], list[str]]:
    """Those about totals and groups, the weightiest first, and those about single jobs."""
    runs, found, details = (baseline, other), [], []
    if idle := [name for name, run in zip(names, runs, strict=True) if nothing_ran(run.metrics)]:
        return [f"No job ran in {' or '.join(idle)}, so there is nothing to compare."], []
    if not _same_jobs(baseline, other):
        found.append(f"{names[0]} and {names[1]} replay different inputs, so no job is compared.")
    rejected = [run.metrics.get(REJECTED, 0) for run in runs]
    if rejected[0] != rejected[1]:
        found.append(
            f"The figures cover different jobs: {names[0]} rejects {rejected[0]:,} "
            f"and {names[1]} rejects {rejected[1]:,}."
        )
    by_partition = partitions_in_words(partition_waits(baseline, other), names, trust)
    figures = _figures_in_words(baseline, other, names)
    found += by_partition + figures[:LEADING_FIGURES]
    changes = job_changes(baseline, other)
    change = changes["change"]
    if change.any():
        told = ["size", "user", *["partition"] * bool(by_partition)]
        columns = (_most_telling(changes, told), "user", "size")
        found += filter(None, (_who(changes, column) for column in columns))
        less, more = ("queued less", "more") if _any_split(*runs) else ("started sooner", "later")
        found.append(
            f"In {names[1]}, {plural((change < 0).sum(), 'job')} {less}, "
            f"{(change > 0).sum():,} {more} and {(change == 0).sum():,} as before."
        )
    found += figures[LEADING_FIGURES:]
    if (change > 0).any():
        details.append(_largest_loss(changes, trust))
    if divergence := first_difference(baseline, other):
        dates = common_dates(runs)
        when = "" if divergence.time is None else f" at {clock(divergence.time, dates)}"
        sides = " ".join(f"{n}: {s}" for n, s in zip(names, divergence.sentences, strict=True))
        details.append(f"They first differ{when}. {sides}")
    else:
        found.append(f"{names[0]} and {names[1]} make the same decisions throughout.")
    return found, details


def all_findings(runs: Sequence[Run], trusts: Sequence[Trust | None]) -> list[str]:
    """Each run against the first. With more than two, every sentence says which it is about.

    The runs share the opening findings, and the rest follow run by run.
    """
    found: list[tuple[bool, int, str]] = []
    for index, run in enumerate(runs[1:], 1):
        about = f"{letter(index)} against A: " * (len(runs) > 2)
        parts = _findings(runs[0], run, ("A", letter(index)), basis_of(trusts[0], trusts[index]))
        for is_detail, lines in zip((False, True), parts, strict=True):
            found += [(is_detail, rank, about + line) for rank, line in enumerate(lines)]
    opening = sorted(found)[:MOST_FINDINGS]
    lines = [line for *_, line in (*opening, *(each for each in found if each not in opening))]
    return network_caveats(runs, [*map(letter, range(len(runs)))]) + lines
