"""From the selected jobs to those that are replayed: resampled, grown and warmed up."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.units import count, duration, listing, plural, signed_percent
from . import resampling
from .copies import arrivals_of, every_job, with_arrivals
from .demand import EVERYONE, Group
from .groups import GROUPINGS
from .growth import grown
from .io_needs import IO_FIELDS
from .options import TraceOptions
from .resampling import Span, resampled
from .trace import Trace
from .warm_up import began_empty, since_then

NOTICEABLE = 0.05  # of a group's work, between the growth that was asked for and what it got
Shares = dict[Group, float]  # by the values that the jobs hold


def workload(
    chosen: Trace, earlier: Trace | None, real: Trace, shares: Shares, options: TraceOptions
) -> tuple[Trace, float, list[str]]:
    """The jobs, when their run begins, and what to say of them. All is on the log's clock.

    `earlier` has the jobs before the chosen ones, and `real` is the log without pseudonyms. The
    jobs that count are made apart from the warm-up, so they are the same without it.
    """
    span, number, said = Span.of(chosen.jobs), options.resample or 0, list[str]()
    asked, warm = options.warm_up_for(span.period), None
    if number and options.warm_up is None and began_empty(chosen, real):
        asked = 0  # it would add a backlog that the real machine never had
        said.append("The log shows the machine empty at its start, so there is no warm-up.")
    if number:
        length = min(asked, max(span.last - span.first, span.period))
    else:
        length = max(0, min(asked, span.first - Span.of(earlier.jobs).first)) if earlier else 0
    before = Span(span.first - length, span.first - min(length, 1))
    trace, grows = chosen, any(shares.values())

    if number:
        logged = arrivals_of(chosen, real)
        said.append(resampling.in_words(logged, span, number))
        arrivals = resampled(logged, span, number)
        if length:
            early = resampled(logged, span, number, length)
            warm = _made(chosen, early, real, shares, before, number)[0]
    elif length and earlier:
        warm = since_then(earlier, before.first)
        if grows and len(warm.jobs):
            warm = _made(warm, arrivals_of(warm, real), real, shares, before, number)[0]
    if number or grows:
        arrivals = arrivals if number else arrivals_of(chosen, real)
        trace, more = _made(chosen, arrivals, real, shares, span, number)
        said += more
        if trace.jobs.empty:
            option = "demand" if grows else "resample"
            raise InputError(f"That {option} leaves no job. Change it, or select more.", option)

    if warm:
        trace = _joined(_until(warm, span.first), trace)
        jobs = plural(int((trace.jobs["submit"] < span.first).sum()), "job")
        said.append(
            f"The run begins with a warm-up of {duration(length / options.load)}"
            + ", which is all that the log allows" * (length < asked)
            + f". Its {jobs} count in no figure."
        )
    elif asked:
        said.append("No job comes before the selected ones, so there is no warm-up. Set Since.")
    return trace, before.first, said


def _made(
    trace: Trace, arrivals: pd.DataFrame, real: Trace, shares: Shares, span: Span, number: int
) -> tuple[Trace, list[str]]:
    """The workload of these arrivals under the demand, and what that did."""
    if not any(shares.values()):
        return with_arrivals(trace, arrivals, real), []
    rule = _rules(trace, shares)
    more = grown(arrivals, np.array([*shares.values(), 0])[rule], span, number)
    return with_arrivals(trace, more, real), _growth_in_words(arrivals, more, rule, shares, trace)


def _until(trace: Trace, time: float) -> Trace:
    """A batch may be submitted over a long time, and its end would then count."""
    jobs, others = trace.jobs, trace.unstarted
    others = None if others is None else others[others["submit"] < time]
    return replace(trace, jobs=jobs[jobs["submit"] < time], unstarted=others)


def _joined(first: Trace, then: Trace) -> Trace:
    if then.parts is not None:  # a selection still has those of the whole log
        then = replace(then, parts=then.parts[then.parts["job_id"].isin(then.jobs["job_id"])])
    tables = {
        name: pd.concat([getattr(first, name), getattr(then, name)], ignore_index=True)
        for name in ("jobs", "unstarted", "parts")
        if getattr(then, name) is not None
    }
    # An edit may give only one of them columns for I/O.
    tables["jobs"] = tables["jobs"].fillna(dict.fromkeys(IO_FIELDS, ""))
    return replace(then, **tables)


def _rules(trace: Trace, shares: Shares) -> NDArray[np.intp]:
    """For each job, the place in `shares` of its most specific group, or -1."""
    names, places = every_job(trace, *GROUPINGS), {group: at for at, group in enumerate(shares)}
    rule = pd.Series(places.get(EVERYONE, -1), names.index)
    for column in reversed(GROUPINGS):
        own = {group.name: at for group, at in places.items() if group.column == column}
        rule = names[column].map(own).fillna(rule)
    return np.asarray(rule, np.intp)


def _growth_in_words(
    before: pd.DataFrame, after: pd.DataFrame, rule: NDArray[np.intp], shares: Shares, trace: Trace
) -> list[str]:
    was, now = (
        np.bincount(rule[side["row"]] + 1, side["work"], len(shares) + 1)
        for side in (before, after)
    )
    jobs = [int((side["row"] < len(trace.jobs)).sum()) for side in (before, after)]
    said = [
        f"Demand changes the work by {signed_percent(now.sum() / (was.sum() or 1) - 1)}, from "
        f"{count(jobs[0])} to {plural(jobs[1], 'job')}."
    ]
    missed, idle = [], []
    for (group, share), old, new in zip(shares.items(), was[1:], now[1:], strict=True):
        who = "the rest" if len(shares) > 1 else "all work"
        if by := GROUPINGS.get(group.column):
            who = by.called(by.names(pd.DataFrame({by.column: [group.name]}), trace.titles)[0])
        if not old:
            idle += [who] * bool(by)
        elif abs(new / old - 1 - share) > NOTICEABLE:
            missed.append(
                f"{who} changes by {signed_percent(new / old - 1)} for {signed_percent(share)}"
            )
    if missed:
        said.append(f"Demand adds or drops whole jobs, so {listing(missed, 5)}.")
    if idle:
        said.append(f"The demand for {listing(idle, 5)} applies to none of the selected work.")
    return said
