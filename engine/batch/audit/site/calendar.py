"""The run's calendar is the site's, and jobs keep to it."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ....core.arrays import Flags
from ....sites.model import Outage, Reservation
from ...scenario import BatchScenario
from ..downtime import other_maintenance
from ..pairs import Rows
from .schedule import Schedule, columns
from .sums import Spans, paired, spread

SLACK = 1e-3  # seconds: dates are large numbers, so their differences are rounded


class Calendar:
    def __init__(self, schedule: Schedule, scenario: BatchScenario) -> None:
        self.s, self.scenario, tables = schedule, scenario, schedule.run.tables
        none = pd.DataFrame({"start": [], "end": [], "kind": [], "reservation": []})
        self.events = tables.get("downtime", none)
        self._event, ranges = columns(self.events), columns(tables["downtime_nodes"])
        at, self._node = spread(ranges.lo.astype(np.intp), ranges.hi.astype(np.intp))
        self._row = ranges.row[at].astype(np.intp)
        self.down, self.closed = self._spans("down"), self._spans("down", "drain", "absent")
        self._booked = self._spans("reservation", "maintenance")
        # The event of each of the site's reservations that jobs name. The last stands for none.
        self._named = np.full(len(schedule.site.reservations) + 1, -1)
        named = np.flatnonzero(self._event.reservation >= 0)
        self._named[self._event.reservation[named].astype(np.intp)] = named
        self._start = np.append(self.events["start"], np.nan)
        # Every period of one name is open to its jobs, so these spans go by name and node.
        names = pd.Series([each.name for each in schedule.site.reservations], dtype=object)
        self._name = np.append(pd.factorize(names)[0], len(names))
        periods = self._event.reservation[self._row].astype(np.intp)
        rows, keys = self._row[periods >= 0], self._key(periods, self._node)[periods >= 0]
        self._own = Spans(keys, self._event.start[rows], self._event.end[rows])

    def _key(self, reservation: Rows, node: Rows) -> Rows:
        keys: Rows = self._name[reservation] * len(self.s.capacity) + node
        return keys

    def _spans(self, *kinds: str) -> Spans:
        chosen = self.events["kind"].isin(kinds).to_numpy()[self._row]
        rows = self._row[chosen]
        return Spans(self._node[chosen], self._event.start[rows], self._event.end[rows])

    def fails(self, node: Rows, time: ArrayLike) -> Flags:
        """Whether an outage of each node begins at that very time."""
        down = self._event.kind[self._row] == "down"
        begins = self._node[down] + 1j * self._event.start[self._row[down]]
        return np.isin(node + 1j * np.asarray(time), begins)

    def booked(self, entry: Rows | int, node: Rows, since: ArrayLike, until: ArrayLike) -> Flags:
        """Whether each node is reserved at some time in a span, and not for that entry."""
        own = self._own.meeting(self._key(self.s.entries.reservation[entry], node), since, until)
        return np.asarray(self._booked.meeting(node, since, until) > own)

    def _covers(self, row: Rows, node: Rows) -> Flags:
        named = self._event.reservation[self._row] >= 0
        return np.isin(paired(row, node), paired(self._row[named], self._node[named]))

    def ignored(self) -> Iterator[str]:
        s = self.s
        start, end = s.segments.taken[s.segment], s.segments.end[s.segment]
        latest = (s.segments.start + s.segments.limit)[s.segment]
        reservation = s.entries.reservation[s.entry]
        row = self._named[reservation]
        inside = self._covers(row, s.node) & (self._start[row] <= start)
        return s.blame(
            (s.any(self.closed.at(s.node, start) > 0), "started on a node that was out of service"),
            (s.any(self.down.meeting(s.node, start, end) > 0), "ran on as its node went down"),
            (
                s.any(self.booked(s.entry, s.node, start, latest)),
                "had a time limit that ran into a reservation or maintenance",
            ),
            (s.any((reservation >= 0) & ~inside), "ran outside the reservation that it names"),
        )

    def altered(self) -> Iterator[str]:
        s, event = self.s, self._event
        if "downtime" in s.run.tables or self.scenario.maintenance:
            table = s.run.tables.get("downtime", self.events.assign(nodes=0))
            windows = table[table["kind"] == "maintenance"]
            yield from other_maintenance(windows, s.run, self.scenario, len(s.capacity))

        left: defaultdict[tuple[str, tuple[int, ...]], list[int]] = defaultdict(list)
        order = np.lexsort((self._node, self._row))
        bounds = np.searchsorted(self._row[order], np.arange(1, len(self.events)))
        for row, nodes in enumerate(np.split(self._node[order], bounds)[: len(self.events)]):
            left[event.kind[row], tuple(nodes.tolist())].append(row)
        listed: list[Reservation | Outage] = [*s.site.reservations, *s.site.outages]
        last = s.run.jobs.get("logged_submit", s.run.jobs["submit"]).max()
        for each in sorted(listed, key=lambda each: each.end is None):
            kind = each.state if isinstance(each, Outage) else "reservation"
            if not (each.nodes and (span := self._on_clock(each))):
                continue
            rows, endless = left[kind, tuple(s.site.indices(each.nodes))], each.end is None
            same = [
                row
                for row in rows
                if abs(event.start[row] - span[0]) < SLACK
                and (event.end[row] > last if endless else abs(event.end[row] - span[1]) < SLACK)
            ]
            if same:
                rows.remove(same[0])
            elif span[0] < s.events.time[-1] - SLACK:  # or else the run was over by then
                yield f"The site's {kind} of {each.nodes} at {span[0]:.10g} s is not in the run."
        for (noun, members), rows in left.items():
            drawn = noun == "down" and len(members) == 1 and self.scenario.mtbf
            for row in rows if noun in ("reservation", "drain", "down") and not drawn else ():
                yield f"The run's {noun} at {event.start[row]:.10g} s is not the site's."

    def _on_clock(self, listed: Reservation | Outage) -> tuple[float, float] | None:
        """A load factor brings it nearer, but it lasts as long."""
        clock = self.s.run.facts["clock"]

        def seconds(moment: float | datetime) -> float:
            if not isinstance(moment, datetime):
                return float(moment - clock["first_submit"])
            zoned = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(clock["zone"]))
            return math.nan if clock["origin"] is None else zoned.timestamp() - clock["origin"]

        start = np.maximum(seconds(listed.start), 0)
        length = (math.inf if listed.end is None else seconds(listed.end)) - start
        start /= self.scenario.load
        return (start, start + length) if length > 0 else None
