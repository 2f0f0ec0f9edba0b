"""Which of a log's jobs are replayed."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ..core.errors import InputError, unknown
from ..core.quantities import read, read_if_able
from ..core.units import duration, listing
from ..tables.dates import date_orders, parse_date
from ..tables.names import as_escaped, clean
from .demand import EVERYONE, Group, parse_demand, spell_demand
from .edits import Edits, apply_edits, changing, outdated, parse_edits
from .groups import GROUPINGS, UNSTATED, Grouping
from .options import TraceOptions
from .pseudonyms import concealed, pseudonyms_of
from .trace import LOGGED_START, Trace
from .workload import workload

Options = TypeVar("Options", bound=TraceOptions)

FILTERS = {by.option: by.column for by in GROUPINGS.values()}


def chosen_jobs(whole: Trace, options: TraceOptions) -> pd.DataFrame:
    """The jobs that pass the window, the filters and `first`, still on the log's own clock."""
    jobs = whole.jobs
    since, until = bound(whole, options, "since"), bound(whole, options, "until")
    if since >= until:
        raise InputError("The window ends before it begins. Make Until later than Since.", "until")
    jobs = jobs.iloc[slice(*np.searchsorted(jobs["submit"].to_numpy(), [since, until]))]
    if jobs.empty:
        raise InputError(
            f"No job was submitted in that window. The log covers {span_of(whole)}.",
            "since" if options.since else "until",
        )
    for option in filters_in(options):
        jobs = jobs[_passes(jobs, whole, options, option)]
        if jobs.empty:
            what = GROUPINGS[FILTERS[option]].plural
            raise InputError(f"No job is left with those {what}. Select more.", option)
    return jobs.iloc[: options.first]


def select(whole: Trace, options: TraceOptions) -> Trace:
    if options.pseudonyms:
        _require_no_real_names(whole, options)
    jobs, since = chosen_jobs(whole, options), bound(whole, options, "since")
    edits, unstarted = parse_edits(options.edits), _unstarted(whole, options, jobs)
    trace = _edited(_part(whole, options, jobs, unstarted), edits)
    notices = trace.intake.notices
    if edits and (ignored := outdated(edits, whole)):
        notices += (
            f"The edits of {listing(ignored, 5)} are ignored: such a row is another job's "
            "attempt, or never started.",
        )
    origin = first = float(trace.jobs["submit"].iloc[0])
    if options.resample or options.demand or options.warm_up:
        earlier = _earlier(whole, options, since) if options.warm_up else None
        trace, origin, said = workload(trace, earlier, whole, _shares(whole, options), options)
        notices += tuple(said)
    unstarted = trace.unstarted
    return replace(
        trace,
        jobs=_rebased(trace.jobs, origin, options.load),
        unstarted=None if unstarted is None else _rebased(unstarted, origin, options.load),
        intake=replace(trace.intake, selected=len(trace.jobs), notices=notices),
        origin=None if whole.origin is None else whole.origin + origin,
        load=options.load,
        first_submit=origin,
        counted_from=(first - origin) / options.load,
    )


def _part(
    whole: Trace, options: TraceOptions, jobs: pd.DataFrame, unstarted: pd.DataFrame | None
) -> Trace:
    """These rows of the log, as they are shown."""
    if options.pseudonyms:
        whole = concealed(whole)
        jobs = whole.jobs.loc[jobs.index]
        if unstarted is not None and whole.unstarted is not None:
            unstarted = whole.unstarted.loc[unstarted.index]
    return replace(whole, jobs=jobs, unstarted=unstarted, whole=whole)


def _earlier(whole: Trace, options: TraceOptions, since: float) -> Trace | None:
    """The jobs before the window that pass the filters, if there are any."""

    def among(jobs: pd.DataFrame) -> pd.DataFrame:
        jobs = jobs[jobs["submit"] < since]
        for option in filters_in(options):
            jobs = jobs[_passes(jobs, whole, options, option)]
        return jobs

    jobs, others = among(whole.jobs), None if whole.unstarted is None else among(whole.unstarted)
    trace, edits = _part(whole, options, jobs, others), parse_edits(options.edits)
    own = {job: edits[job] for job in jobs["job_id"][jobs["job_id"].isin(list(edits))]}
    if len(jobs) == [*own.values()].count(None):
        return None
    return _edited(trace, own)


def _edited(trace: Trace, edits: Edits) -> Trace:
    if not edits:
        return trace
    if (parts := trace.parts) is not None:
        parts = parts[~parts["job_id"].isin(changing(edits, "runtime", "size"))]
    return replace(trace, jobs=apply_edits(trace.jobs, edits, trace.whole or trace), parts=parts)


def _shares(whole: Trace, options: TraceOptions) -> dict[Group, float]:
    """The demand, for groups as the jobs name them."""
    shares = {}
    for group, share in parse_demand(options.demand).items():
        if by := GROUPINGS.get(group.column):
            value = _finder(whole, by, options, "demand")(group.name)
            value = pseudonyms_of(whole, by.column)[value] if options.pseudonyms else value
            if (group := Group(by.column, value)) in shares:
                raise InputError(f"The demand names one {by.noun} twice. Drop one.", "demand")
        shares[group] = share
    return shares


def _rebased(jobs: pd.DataFrame, origin: float, load: float) -> pd.DataFrame:
    submit = (jobs["submit"] - origin) / load
    later = jobs.columns.intersection(["eligible", "recorded_start", LOGGED_START, "end"])
    times = {name: submit + (jobs[name] - jobs["submit"]) for name in later}
    return jobs.assign(submit=submit, **times).reset_index(drop=True)


def _unstarted(whole: Trace, options: TraceOptions, chosen: pd.DataFrame) -> pd.DataFrame | None:
    """The jobs that never started, from the same period and groups as the chosen ones."""
    if (jobs := whole.unstarted) is None:
        return None
    since, until = bound(whole, options, "since"), bound(whole, options, "until")
    keep = (jobs["submit"] >= since) & (jobs["submit"] < until)
    if options.first and len(chosen) >= options.first:
        keep &= jobs["submit"] <= chosen["submit"].iloc[-1]
    for option in filters_in(options):
        keep &= _passes(jobs, whole, options, option)
    return jobs[keep]


def filters_in(options: TraceOptions) -> list[str]:
    """The filters that are set, by the name of their option."""
    return [option for option in FILTERS if getattr(options, option)]


def _passes(jobs: pd.DataFrame, whole: Trace, options: TraceOptions, option: str) -> pd.Series:
    wanted, unwanted = filter_values(whole, options, option)
    values = jobs[FILTERS[option]]
    return ~values.isin(unwanted) & (values.isin(wanted) | (not wanted))


def with_concealed_filters(whole: Trace, options: Options) -> Options:
    """The same choice of jobs, by pseudonyms, for exports to quote."""
    filters = {}
    for option in filters_in(options):
        names = pseudonyms_of(whole, FILTERS[option]) | {"": UNSTATED}
        wanted, unwanted = filter_values(whole, options, option)
        filters[option] = [*map(names.get, wanted), *(f"!{names[value]}" for value in unwanted)]
    if any(group != EVERYONE for group in parse_demand(options.demand)):
        shares = _shares(whole, options.replace(pseudonyms=True)).items()
        demand = {g if g == EVERYONE else g._replace(name=g.name or UNSTATED): s for g, s in shares}
        filters["demand"] = [spell_demand(demand)]
    return options.replace(**filters) if filters else options


def _require_no_real_names(whole: Trace, options: TraceOptions) -> None:
    """Exports quote the scenario, so it may hold no name either."""
    if options.users and not re.fullmatch(r"(!?(user-\d+|\(none\))[, ]*)+", options.users):
        raise InputError(
            "Exports quote this option, so with pseudonyms it cannot hold real names. "
            f"Write {with_concealed_filters(whole, options).users} instead.",
            "users",
        )
    users = (group.name for group in parse_demand(options.demand) if group.column == "user")
    if not all(re.fullmatch(r"user-\d+|\(none\)", name) for name in users):
        raise InputError(
            "Exports quote this option, so with pseudonyms it cannot hold real names. "
            f"Write {with_concealed_filters(whole, options).demand} instead.",
            "demand",
        )
    if any("user" in (change or {}) for change in parse_edits(options.edits).values()):
        raise InputError(
            "Exports quote the edits, and one names a user. Undo it, or save the edited jobs as "
            "a log of their own.",
            "pseudonyms",
        )


def bound(whole: Trace, options: TraceOptions, option: str) -> float:
    """`since` or `until`, in seconds from the log's first submission."""
    text = getattr(options, option)
    if not text:
        return -math.inf if option == "since" else math.inf
    return time_in(whole, text, options, option)


def time_in(trace: Trace, text: str, options: TraceOptions, option: str, load: float = 1) -> float:
    """A time or a date, in seconds from the first submission. A load factor brings dates nearer.

    A time is counted from the end of any warm-up.
    """
    if (seconds := read_if_able(text, "clock")) is not None:
        return trace.counted_from + seconds
    if re.fullmatch(r"[\d,]+", text):  # the reader says what is unclear in it
        read(text, "clock", options.options()[option].label, option=option)
    proofs, doubtful = date_orders([text])
    order = next(iter(proofs), options.date_order)
    moment, zoned = parse_date(text, order != "month-first")
    if not 0 <= moment < 1e10 or (doubtful and not order):
        raise InputError(
            f"Cannot tell when '{text[:40]}' is. Give a time into the log, such as 7d or 36h, or "
            "a date as year-month-day, such as 2024-05-13 08:00.",
            option,
        )
    if trace.origin is None:
        raise InputError("This log has no dates. Give a time into it, such as 7d or 36h.", option)
    if not zoned:
        wall = datetime.fromtimestamp(moment, UTC)
        moment = wall.replace(tzinfo=ZoneInfo(trace.zone)).timestamp()
    return (moment - trace.origin) / load


def span_of(trace: Trace) -> str:
    """From the first submission to the last, with dates if the log has them."""
    last = float(trace.jobs["submit"].iloc[-1])
    if trace.origin is None:
        return duration(last)
    first_day, last_day = (
        datetime.fromtimestamp(trace.origin + time, ZoneInfo(trace.zone)).date()
        for time in (0, last)
    )
    return f"{duration(last)}, from {first_day} to {last_day}"


def filter_values(whole: Trace, options: TraceOptions, option: str) -> tuple[list[str], list[str]]:
    """The values to keep and those to leave out."""
    find, text = (
        _finder(whole, GROUPINGS[FILTERS[option]], options, option),
        getattr(options, option),
    )
    with suppress(InputError):  # a name may hold commas
        if "," in text:
            return [find(text)], []
    wanted: list[str] = []
    unwanted: list[str] = []
    for item in filter(None, map(clean, text.split(","))):
        (unwanted if item.startswith("!") else wanted).append(find(item.removeprefix("!").strip()))
    return wanted, unwanted


def _finder(whole: Trace, by: Grouping, options: TraceOptions, option: str) -> Callable[[str], str]:
    """From a group's name to its value in the log. A title or a pseudonym stands for its value."""
    pseudonyms = pseudonyms_of(whole, by.column)
    if len(pseudonyms) == 1:
        raise InputError(f"This log names no {by.plural}. Leave that option empty.", option)
    present = pd.DataFrame({by.column: list(pseudonyms)})
    shown = dict(zip(pseudonyms, by.names(present, whole.titles), strict=True))
    spellings: dict[str, str] = {}
    for aliases in (pseudonyms, shown, whole.titles.get(by.column, {})):
        spellings |= {alias.casefold(): value for value, alias in aliases.items() if alias}
    spellings = {value.casefold(): value for value in pseudonyms if value} | spellings
    spellings |= {value: value for value in pseudonyms if value}

    def find(name: str) -> str:
        for spelling in (name, name.casefold(), as_escaped(name)):
            if spelling in spellings:
                return spellings[spelling]
        busiest = filter(None, whole.jobs[by.column].value_counts().index[:20])
        names = pseudonyms if options.pseudonyms else shown
        raise unknown(by.noun, name, (names[value] for value in busiest), option)

    return find
