"""All that a run takes from its site."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.units import listing, plural
from ...sites.changes import gpu_types_in
from ...sites.edits import original_of
from ...sites.hardware import spelled
from ...sites.load import load_site
from ...sites.model import Site
from ...sites.pseudonyms import concealed, names_for, with_gpus
from ...sites.queues import by_queue
from ...traces import states
from ...traces.formats import OF_SLURM
from ...traces.load import load_whole
from ...traces.requests import asked_for
from ...traces.selection import chosen_jobs, select
from ...traces.trace import Trace, cancelled_at_export
from ...traces.trust.held_out import Fit
from ..model.calendar import Event
from ..model.conditions import Conditions
from ..model.requests import Requests
from ..model.shared import Shared
from ..options.cap import EVERY
from ..scenario import BatchScenario
from ..topology.grid import mask_of
from .conditions import conditions_of
from .earlier import Earlier
from .entries import requests_of
from .events import Clock, events_of, reservations_of
from .members import completed


@dataclass(frozen=True, eq=False)
class Setup(Shared):
    versions: list[tuple[float, Site]]  # one for each phase of the scenario
    shown: list[tuple[float, Site]]  # the same, under pseudonyms if the run has them
    requests: Requests
    conditions: Conditions
    events: list[Event]
    usage: Floats  # by association, when the run begins
    started: float  # the controller
    notices: list[str]
    clock: dict[str, float | str | None]
    added: list[int]  # the nodes that the real site lacks
    caps: Floats  # by job: the walltime cap, or inf
    fit: Fit | None

    @property
    def nodes(self) -> Site:
        return self.requests.nodes


def set_up(scenario: BatchScenario, shown: Trace) -> Setup:
    """Jobs are matched to the site by their real names. `shown` may have pseudonyms."""
    whole, plain = load_whole(scenario), scenario.replace(pseudonyms=False)
    trace = select(whole, plain) if scenario.pseudonyms else shown
    stated = load_site(str(scenario.site))
    jobs = by_queue(stated.queue_as, _with_cancelled(trace), trace.titles)
    warm_up = trace.counted_from * scenario.load
    first = float(chosen_jobs(whole, plain)["submit"].iloc[0]) - warm_up
    earlier = Earlier(whole, first, warm_up)
    site, notices = completed(stated, jobs, earlier.jobs)
    revealed = scenario.revealing(whole)
    if scenario.pseudonyms:
        added = (name for _, each in scenario.phases() for name in gpu_types_in(each.add_nodes))
        names = with_gpus(names_for(stated, whole), added)
        on_show = _versions(scenario.renaming(names), concealed(site, names))
        versions = _versions(revealed, site)
    else:
        on_show = versions = _versions(revealed, site)
    nodes = versions[-1][1]
    clock = Clock(trace, first, scenario.load)
    events, said = events_of(nodes, clock)

    asked = asked_for(jobs, whole)
    held, opens = reservations_of(nodes, events, jobs, asked["reservation"])
    if lacking := int(((asked["reservation"] != "") & (held < 0)).sum()):
        said.append(
            f"The site has no reservation of that name and time for {plural(lacking, 'job')}, "
            "which run outside any."
        )
    said += _lacking(whole, nodes)
    has_limits = whole.intake.format in OF_SLURM and "requested" in whole.intake.columns
    # Jobs ask as they would have without a cap, which then lowers their limits.
    uncapped = _versions(revealed.replace(max_time=None), site) if scenario.max_time else versions
    requests, more = requests_of(site, uncapped, jobs.assign(reservation=held), asked, has_limits)
    caps = _caps(revealed, requests)
    own = jobs["job"] >= 0
    conditions = conditions_of(trace.jobs, asked["--begin"][own], opens[own].reset_index(drop=True))
    usage, of_usage = earlier.usage(versions, clock)
    real = (original_of(stated) or stated).node_index
    return Setup(
        versions,
        on_show,
        _with_limits(requests, trace.jobs["runtime"].to_numpy(), caps),
        conditions,
        sorted(events + _absences(versions)),
        usage,
        (site.started is not None and clock.at(site.started)) or 0.0,
        notices + said + more + of_usage + earlier.notices() + _unknown_partitions(requests, shown),
        clock.plain(),
        [at for name, at in nodes.node_index.items() if name not in real],
        caps.groupby(requests.entries["job"]).min().loc[0:].to_numpy(),
        _fit_of(stated, clock),
    )


def _fit_of(site: Site, clock: Clock) -> Fit | None:
    if not (fitted := site.fitted):
        return None
    since, until = clock.at(fitted.since), clock.at(fitted.until)
    if since is None or until is None:  # with no dates, any job may be among those
        since, until = -math.inf, math.inf
    return Fit(since, until, fitted.later_nodes)


def _lacking(whole: Trace, site: Site) -> Iterator[str]:
    """The columns that would have made the run truer."""
    if whole.intake.format in OF_SLURM and whole.commands is None:
        yield (
            "The log has no SubmitLine, so how a job may spread over nodes is guessed, and jobs "
            "held by dependencies or throttles stay held as long as in the log. Slurm 21.08 and "
            "later can export it."
        )
    if site.reservations and "reservation" not in whole.intake.columns:
        yield (
            "The log has no column of reservations, so only jobs that name one on their command "
            "line run in it. Export Reservation with sacct."
        )


def _versions(scenario: BatchScenario, site: Site) -> list[tuple[float, Site]]:
    return [
        (since, settings.capped(settings.changed(site))) for since, settings in scenario.phases()
    ]


def _with_cancelled(trace: Trace) -> pd.DataFrame:
    """The jobs, and among them those that were eligible but never started."""
    jobs = trace.jobs.assign(job=np.arange(len(trace.jobs)), cancelled=np.nan)
    if (others := cancelled_at_export(trace)) is None:
        return jobs
    others = others[(others["end"] > others["eligible"].clip(lower=0)) & (others["size"] > 0)]
    others = others.assign(job=-1, cancelled=others["end"], submit=others["eligible"])
    both = pd.concat([jobs, others.reindex(columns=jobs.columns)], ignore_index=True)
    texts = [name for name in jobs if not pd.api.types.is_numeric_dtype(jobs[name])]
    both = both.fillna(dict.fromkeys(texts, "") | {"exclusive": False})
    return both.sort_values("submit", kind="stable", ignore_index=True)


def _caps(scenario: BatchScenario, requests: Requests) -> pd.Series:
    """By entry. A job has one time limit, so it keeps to the lowest cap among its partitions."""
    entries, usual = requests.entries, scenario.caps.get(EVERY, np.inf)
    caps = pd.Series(np.take([*scenario.caps_on(requests.nodes), usual], entries["partition"]))
    return caps.groupby(entries["job"]).transform("min").where(entries["job"] >= 0, caps)


def _with_limits(requests: Requests, runtimes: Floats, caps: pd.Series) -> Requests:
    """Where neither job nor partition has a time limit, the runtime stands in."""
    entries = requests.entries
    stand_in = np.where(entries["job"] >= 0, runtimes[entries["job"]], 60.0)
    limits = entries["limit"].fillna(pd.Series(stand_in))
    return replace(requests, entries=entries.assign(limit=np.minimum(limits, caps)))


def _absences(versions: list[tuple[float, Site]]) -> list[Event]:
    """Nodes that a branch adds are there from the start, but out of service."""
    events, every = [], versions[-1][1].node_index
    for (_, before), (since, after) in itertools.pairwise(versions):
        if before.node_index.keys() - after.node_index.keys():
            raise InputError("A branch can add nodes, but not take any away.", "branch")
        kinds = {name: spelled(kind) for name, kind in after.each_node}
        if any(kinds[name] != spelled(kind) for name, kind in before.each_node):
            raise InputError(
                "A branch cannot change nodes that were added before it. Repeat those, and list "
                "the new ones after them.",
                "branch",
            )
        if added := after.node_index.keys() - before.node_index.keys():
            events.append(Event(0.0, since, mask_of(map(every.__getitem__, added)), "absent"))
    return events


def _unknown_partitions(requests: Requests, shown: Trace) -> list[str]:
    entries = requests.entries
    jobs = entries["job"][(entries["partition"] < 0) & (entries["job"] >= 0)]
    if jobs.empty:
        return []
    named = by_queue(requests.nodes.queue_as, shown.jobs, shown.titles)
    names = named["partition"].iloc[jobs].unique().tolist()
    return [
        f"The site has no partition {listing(names, 5)}, so {plural(len(jobs), 'job')} cannot run. "
        "Add it to the site, or leave those jobs out."
    ]


def as_asked(jobs: pd.DataFrame, setup: Setup) -> pd.DataFrame:
    """Sizes in CPUs, and the partition's time limit for a job that gave none."""
    first = setup.requests.entries.drop_duplicates("job").query("job >= 0")
    requested = jobs["requested"].fillna(pd.Series(first["asked_time"].to_numpy()))
    return jobs.assign(size=first["cpus"].to_numpy(), requested=requested)


def without_simulated_stops(trace: Trace, setup: Setup) -> Trace:
    """The log's attempts stay only where the site cannot have caused them."""
    if (parts := trace.parts) is None:
        return trace
    site = setup.versions[0][1]
    own = [states.PREEMPTED] * (site.preemption.by != "none")
    own += [states.NODE_FAILURE] * any(event.kind == "down" for event in setup.events)
    own += [states.REQUEUED] * bool(own)  # which newer versions of Slurm record for both
    by_job = parts.groupby("job_id")["attempt"]
    ending = parts.groupby(["job_id", "attempt"])["state"].transform("last")
    return replace(
        trace, parts=parts[~ending.isin(own) | (parts["attempt"] == by_job.transform("max"))]
    )
