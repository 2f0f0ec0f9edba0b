"""A site's reservations and outages, on the clock of a run."""

from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from ...core.durations import DAY
from ...core.units import plural
from ...sites.model import Outage, Reservation, Site
from ...traces.trace import Trace
from ..model.calendar import Event
from ..topology.grid import mask_of


class Clock:
    def __init__(self, trace: Trace, first_submit: float, load: float) -> None:
        """`first_submit` is that of the run, in seconds from the whole log's."""
        self._trace, self._first, self._load = trace, first_submit, load
        self.undated = self.zoneless = 0  # how many moments it was asked about were so

    @cached_property
    def log_end(self) -> float:
        """When the whole log's last job ended, whichever jobs are selected. Before any load."""
        whole = self._trace.whole or self._trace
        soonest = whole.jobs["eligible"] + whole.jobs["runtime"]
        return float(np.append(soonest, whole.segments["end"]).max()) - self._first

    def at(self, moment: float | datetime) -> float | None:
        """Before any load factor. None for a date, if the log has none."""
        if not isinstance(moment, datetime):
            return moment - self._first
        if self._trace.origin is None:
            self.undated += 1
            return None
        if moment.tzinfo is None:
            self.zoneless += 1
            moment = moment.replace(tzinfo=ZoneInfo(self._trace.zone))
        return moment.timestamp() - self._trace.origin

    def span(
        self, start: float | datetime, end: float | datetime | None
    ) -> tuple[float, float] | None:
        """A load factor brings it nearer, but it lasts as long."""
        since, until = self.at(start), None if end is None else self.at(end)
        if since is None or (until is None and end is not None):
            return None
        near = max(since, 0) / self._load
        if until is None:  # it must end, or a job that needs those nodes would wait for ever
            last = float(self._trace.jobs["submit"].iloc[-1])  # which an edit may have moved
            return near, max(self.log_end / min(self._load, 1), last, near) + DAY
        until = near + until - max(since, 0)
        return (near, until) if until > near else None

    def plain(self) -> dict[str, float | str | None]:
        """All that it takes to place the site's moments on the run's clock."""
        return {"first_submit": self._first, "origin": self._trace.origin, "zone": self._trace.zone}

    def _may_be_misplaced(self, moment: float | datetime | None) -> bool:
        """Whether it has a zone, and falls within the run on the log's clock in some zone."""
        if not (self._trace.zone_assumed and isinstance(moment, datetime) and moment.tzinfo):
            return False
        at = self.at(moment)
        return at is not None and -DAY < at < self.log_end + DAY

    def notices(self, moments: list[float | datetime | None]) -> list[str]:
        """`moments` are those of the site that bear on the run."""
        if self.undated:
            return [
                "The log has no dates, so the site's dated reservations and outages are ignored."
            ]
        if any(map(self._may_be_misplaced, moments)):
            return [
                "The log's times have no time zone and are read as UTC, but the site's have one. "
                "If the cluster's clock was elsewhere, the site's reservations, outages and usage "
                "are hours out: set Time zone (--timezone), as in America/Los_Angeles."
            ]
        if self.zoneless:
            return [
                f"The site's dates have no time zone, and are read as {self._trace.zone}, like the "
                "log's. If the cluster's clock was elsewhere, set the time zone."
            ]
        return []


def events_of(site: Site, clock: Clock) -> tuple[list[Event], list[str]]:
    events = [
        Event(*span, mask_of(site.indices(each.nodes)), "reservation", at)
        for at, each in enumerate(site.reservations)
        if (span := clock.span(each.start, each.end))
    ]
    events += (
        Event(*span, mask_of(site.indices(each.nodes)), each.state)
        for each in site.outages
        if (span := clock.span(each.start, each.end))
    )
    periods: list[Reservation | Outage] = [*site.reservations, *site.outages]
    moments = [moment for each in periods for moment in (each.start, each.end)]
    notices = clock.notices(moments + [site.usage_at] * bool(site.priority.fairshare))
    if endless := sum(each.end is None for each in site.outages):
        notices.append(
            f"No end is given for {plural(endless, 'outage')}, so those nodes stay out of service "
            "until a day after the log's last job ended, and for a day at least."
        )
    return sorted(event for event in events if event.nodes), notices


def reservations_of(
    site: Site, events: list[Event], jobs: pd.DataFrame, names: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """Each job's, and when that opens. Of several periods, it is the first that has not ended."""
    held, opens = pd.Series(-1, jobs.index), pd.Series(np.nan, jobs.index)
    named = names[names != ""]
    for event in reversed(_joined(site, events)) if len(named) else ():
        rows = named.index[named == site.reservations[event.reservation].name]
        rows = rows[jobs["eligible"][rows] < event.end]
        held[rows], opens[rows] = event.reservation, event.start
    return held, opens


def _joined(site: Site, events: list[Event]) -> list[Event]:
    """The reservations. Slurm opens a new period at any change, such as of the users, but with
    the same name and nodes and no gap, its jobs are still one queue."""
    joined: list[Event] = []
    latest: dict[tuple[str, int], int] = {}
    for event in events:
        if event.kind == "reservation":
            key = site.reservations[event.reservation].name, event.nodes
            if key in latest and event.start <= (before := joined[latest[key]]).end:
                joined[latest[key]] = before._replace(end=max(before.end, event.end))
            else:
                latest[key] = len(joined)
                joined.append(event)
    return joined
