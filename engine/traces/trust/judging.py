"""From recorded and simulated waits to a verdict.

The tolerances are those within which two real runs of one workload under Slurm agree.
"""

import math
from dataclasses import replace

import numpy as np

from ...core.arrays import Flags, Floats
from ...core.run import Run
from ...core.units import in_a_sentence, listing, percent
from ..groups import GROUPINGS
from ..load import default_processors, options_of, processors_of
from ..recorded import Pairs, is_record, pair
from ..trace import LATENCY, LOGGED_START, Trace
from .causes import Cause, Evidence
from .held_out import Fit
from .verdict import (
    CLOSE,
    FEW,
    LONG,
    MISFIT,
    NEITHER,
    OFF,
    PARTLY,
    QUIET,
    SHORT,
    SINGLE_JOBS,
    TOTALS,
    UNCLEAR,
    UNTESTED,
    WHAT_IF,
    Group,
    Trust,
)
from .what_ifs import changes_in

# A mean wait is close within this share, or within these seconds if they are at most twice that.
TOLERANCE, SLACK = 0.15, 180.0
FEWEST_JOBS = 10
MOST_REJECTED = 0.05  # of the jobs, if the others are to speak for the log
MISFITTING = 0.25  # beyond this share, their waits are not judged at all
# Single jobs agree if their waits rank alike, and are off by at most this share of the mean.
LEAST_CORRELATION, MOST_ERROR = 0.7, 0.5
MOST_GROUPS, MOST_EXPLAINED = 50, 3


def judge(run: Run, trace: Trace, fit: Fit | None = None) -> Trust | None:
    """None if the run has nothing to be compared with, or is the record itself."""
    if LOGGED_START in trace.jobs:  # its baseline is judged, if the log has starts
        trace = replace(trace, jobs=trace.jobs.assign(recorded_start=trace.jobs[LOGGED_START]))
    if is_record(run) or (pairs := pair(trace, run.jobs)) is None:
        return None
    options, size, usual = options_of(run), processors_of(run), default_processors(trace)[0]
    if changes := changes_in(options, same_size=size == usual):
        typed = str(getattr(options, "machine", "")).isdecimal() and changes == ["machine"]
        return Trust(
            WHAT_IF,
            *_means(pairs),
            changes=tuple(in_a_sentence(options.options()[name].label) for name in changes),
            may_be_real=changes == ["site"] or (typed and size > usual and not trace.processors),
        )
    if fit:
        return _judge_held_out(run, trace, pairs, fit)
    return _explained(weigh(pairs), pairs, Evidence(run, trace, pairs))


def _judge_held_out(run: Run, trace: Trace, every: Pairs, fit: Fit) -> Trust:
    unseen = fit.held_out(trace)
    if pairs := pair(unseen, run.jobs):
        trust = _explained(weigh(pairs), pairs, Evidence(run, unseen, pairs))
        return replace(trust, held_out=fit.in_words(trace, trust.jobs, pairs.rejected))
    counted = unseen.jobs["submit"] >= trace.counted_from
    rejected = int(unseen.jobs["recorded_start"][counted].count())
    trust = Trust(UNTESTED, *_means(every), held_out=fit.in_words(trace, 0, rejected))
    return replace(trust, verdict=MISFIT, flaw="no held-out job starts") if rejected else trust


def weigh(pairs: Pairs) -> Trust:
    """The verdicts, without their causes."""
    by = next((name for name in ("partition", "queue") if len(pairs.groups(name)[1]) > 1), "")
    if by == "queue" and pairs.groups(by)[1] == pairs.groups("qos")[1]:
        by = "qos"  # which Slurm's queue repeats
    groups = _groups(pairs, by) if by else []
    verdict, flaw = _grade(pairs.recorded, pairs.simulated), ""
    if _rejected(pairs) > MISFITTING:
        verdict, flaw = MISFIT, _flaw(pairs, by, groups)
    elif verdict == CLOSE and (flaw := _flaw(pairs, by, groups)):
        verdict = PARTLY
    jobs, recorded, simulated = _means(pairs)
    if verdict == CLOSE and (not recorded or abs(simulated - recorded) > _allowance(recorded)):
        verdict = QUIET
    way = SHORT if simulated < recorded else LONG
    if verdict == UNCLEAR and any(group.verdict == way for group in groups):
        verdict = way  # chance cannot explain that group's part of the gap
    error, correlation = pairs.error, pairs.rank_correlation
    alike = error <= max(MOST_ERROR * recorded, LATENCY) and (
        correlation is None or correlation >= LEAST_CORRELATION
    )
    whole = _rejected(pairs) <= MOST_REJECTED
    supports = TOTALS if verdict in (CLOSE, PARTLY) and whole else NEITHER
    return Trust(
        *(verdict, jobs, recorded, simulated, by, tuple(groups[:MOST_GROUPS]), flaw),
        supports=SINGLE_JOBS if alike and verdict == CLOSE else supports,
        wait_error=error,
        rank_correlation=correlation,
    )


def _means(pairs: Pairs) -> tuple[int, float, float]:
    return len(pairs.recorded), float(pairs.recorded.mean()), float(pairs.simulated.mean())


def _allowance(mean: float, share: float = 1) -> float:
    """A `share` of the jobs is noisier than the whole, so it gets up to twice the tolerance."""
    tolerance = TOLERANCE * min(2, math.sqrt(1 / share)) * mean
    return max(tolerance, min(SLACK, 2 * tolerance))


def _grade(recorded: Floats, simulated: Floats, share: float = 1) -> str:
    if len(recorded) < FEWEST_JOBS:
        return FEW
    errors = simulated - recorded
    gap = abs(errors.mean())
    if gap <= max(_allowance(recorded.mean(), share), LATENCY):
        return CLOSE
    if gap <= 2 * errors.std(ddof=1) / math.sqrt(len(errors)):
        return UNCLEAR
    return SHORT if errors.mean() < 0 else LONG


def _groups(pairs: Pairs, column: str) -> list[Group]:
    codes, names = pairs.groups(column)
    members = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
    groups = []
    for name, rows in zip(names, members, strict=True):
        recorded, simulated = pairs.recorded[rows], pairs.simulated[rows]
        verdict = _grade(recorded, simulated, len(rows) / len(codes))
        groups.append(
            Group(name, len(rows), float(recorded.mean()), float(simulated.mean()), verdict)
        )
    return sorted(groups, key=lambda group: -group.jobs)


def _rejected(pairs: Pairs) -> float:
    return pairs.rejected / (pairs.rejected + len(pairs.recorded))


def _flaw(pairs: Pairs, by: str, groups: list[Group]) -> str:
    """What a close mean hides, if anything."""
    if (share := _rejected(pairs)) > MOST_REJECTED:
        return f"{percent(share)} of the jobs that really ran never start"
    if any(group.verdict in OFF for group in groups):
        return _misses(by, groups)
    for column in ("account", "qos"):
        others = _groups(pairs, column)
        if {*OFF} <= {group.verdict for group in others}:
            return _misses(column, others)
    halves = [
        _grade(recorded, simulated, 0.5)
        for recorded, simulated in zip(
            np.array_split(pairs.recorded, 2), np.array_split(pairs.simulated, 2), strict=True
        )
    ]
    if {*halves} == {*OFF}:
        return f"waits are {halves[0]} for the earlier jobs, and {halves[1]} for the later"
    return ""


def _misses(column: str, groups: list[Group]) -> str:
    by, parts = GROUPINGS[column], []
    for verdict in OFF:
        if names := [group.name for group in groups if group.verdict == verdict]:
            where = f"{by.plural} {listing(names, 2)}" if names[1:] else by.called(names[0])
            parts.append(f"{verdict} in {where}")
    return f"waits are {', and '.join(parts)}"


def _explained(trust: Trust, pairs: Pairs, evidence: Evidence) -> Trust:
    """With the causes of the whole gap, and of the groups that add most to it."""
    off = [group for group in trust.groups if group.verdict in OFF]
    off.sort(key=lambda group: -group.jobs * abs(group.simulated - group.recorded))

    def members(group: Group) -> Flags:
        codes, names = pairs.groups(trust.by)
        return np.asarray(codes == names.index(group.name))

    own = {g: evidence.causes(members(g), g.verdict == SHORT) for g in off[:MOST_EXPLAINED]}
    causes: list[Cause] = []
    if trust.verdict == PARTLY and own:
        causes = own[off[0]]
    elif trust.verdict in (*OFF, PARTLY):
        causes = evidence.causes(np.ones(trust.jobs, bool), trust.verdict != LONG)
    kinds = {cause.kind for cause in causes}
    groups = tuple(
        replace(g, cause=own[g][0].words, own_cause=own[g][0].kind not in kinds) if g in own else g
        for g in trust.groups
    )
    return replace(trust, groups=groups, causes=tuple(cause.words for cause in causes))
