"""The state of a site at any step of a finished run, rebuilt from its output."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....core.arrays import Floats, Ints
from ....core.run import Run
from ....sites.model import Site
from ...allocators.numbering import mask_of_ranges
from ...allocators.shared.allocator import SharedNodes
from ...allocators.shared.tables import Layout
from ...allocators.shared.usage import decayed, last_beat
from ...branches import phase_at
from ...model import reasons
from ...model.calendar import KNOWN_AHEAD, Event, Outage
from ...model.causes import SITE_CAUSES
from ...model.pending import CAUSE_OF, Pending
from ...model.requests import Requests
from ...scheduling.slurm.priority import Priorities, in_order
from ..waits.history import History, Spans
from .limited import time_at_limits


def site_of(run: Run) -> Site:
    """With every node that any branch has."""
    return Site(**run.facts["site"])


class SiteHistory(History):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.site, tables = site_of(run), run.tables
        sets = tables["allowed"].groupby("allowed")["node"]
        allowed = [np.zeros(0, np.int64)] * (tables["requests"]["allowed"].max() + 1)
        for number, nodes in sets:
            allowed[number] = nodes.to_numpy()
        self.requests = Requests(self.site, tables["requests"], allowed)
        versions = [(since, Site(**plain)) for since, plain in run.facts["earlier_sites"]]
        self.versions = [*versions, (run.facts["site_since"], self.site)]
        self._rebuilt: dict[int, tuple[SharedNodes, Priorities]] = {}
        self._factors: tuple[object, Floats] = (None, np.zeros(0))

    def version(self, time: float) -> tuple[SharedNodes, Priorities]:
        site = phase_at(self.versions, time)
        if id(site) not in self._rebuilt:
            ahead = [event for event in self.events if event.kind in KNOWN_AHEAD]
            allocator = SharedNodes(Layout(site, self.requests), ahead, None)
            allocator.compiled = False  # a few questions are quicker than loading the compiler
            self._rebuilt[id(site)] = allocator, Priorities(allocator.layout, allocator.rules)
        return self._rebuilt[id(site)]

    @cached_property
    def events(self) -> list[Event]:
        """The rows of the `downtime` table."""
        if (table := self.run.tables.get("downtime")) is None:
            return []
        ranges = self.run.tables["downtime_nodes"].groupby("row")
        masks = {row: mask_of_ranges(own[["lo", "hi"]].to_numpy().tolist()) for row, own in ranges}
        return [
            Event(
                each.start,
                each.end,
                masks[row],
                each.kind,
                each.reservation if each.reservation >= 0 else -2,
            )
            for row, each in enumerate(table.itertuples())
        ]

    def nodes_at(self, step: int, time: float) -> SharedNodes:
        """It holds segments, not jobs. It is shared, so use it before asking about another step."""
        allocator, live = self.version(time)[0], set(self._holding.live(step).tolist())
        for row in allocator.holdings.keys() - live:
            allocator.drop(row)
        for row in live - allocator.holdings.keys():
            entry, end = self.column("entry").item(row), self.column("planned_end").item(row)
            allocator.hold(row, entry, self.taken(row), end)
        current = (self.events[row] for row in self._current.live(step).tolist())
        allocator.set_down(Outage(*event[:3]) for event in current if event.reservation < 0)
        allocator.look_ahead(time)
        return allocator

    @cached_property
    def _current(self) -> Spans:
        table = self.run.tables.get("downtime", {"born": [], "died": []})
        return Spans(table["born"], table["died"])

    def taken(self, row: int) -> Ints:
        """A segment's nodes, each with its resources."""
        segments, rows = self._shares
        return rows[slice(*np.searchsorted(segments, [row, row + 1]))]

    @cached_property
    def _shares(self) -> tuple[Ints, Ints]:
        rows = self.run.tables["shares"].to_numpy(np.int64)
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        return rows[:, 0].copy(), np.ascontiguousarray(rows[:, 1:])

    def wake_margin(self, nodes: Ints, step: int, time: float) -> float:
        """What the scheduler adds to time limits in a partition of these nodes."""
        if not (saving := self.settings(time).power_saving):
            return 0.0
        off = self.run.tables["off"]
        off = off[(off["born"] <= step) & (time < off["end"] + saving.wake_time)]
        return saving.wake_time * any(nodes.searchsorted(off["lo"]) < nodes.searchsorted(off["hi"]))

    # The queue.

    def entry(self, row: int, time: float) -> int:
        """That by which a waiting segment is described: its first that can run."""
        job = self.owners.item(row)
        return (self.version(time)[0].entries(job) or self.requests.of(job))[0]

    def queue(self, step: int, time: float | None = None) -> list[int]:
        time = self.step_times.item(step) if time is None else time
        if self.settings(time).order != "fifo":
            return super().queue(step)
        rows = self.waiting(step)
        entries = np.array([self.entry(row, time) for row in rows.tolist()], np.int64)
        keys = self.version(time)[1].keys(entries, self._ages_from(time)[rows], *self._as_of(time))
        rows = rows[in_order(keys, self._submitted[rows])]
        promoted = self.promoted(rows, step)
        first = np.argsort(np.where(promoted < 0, np.inf, promoted), kind="stable")
        return list(rows[first].tolist())

    def factors(self, row: int, time: float) -> dict[str, float]:
        """The points in a waiting segment's priority, for each factor that the site weighs."""
        priorities, entries = self.version(time)[1], np.array([self.entry(row, time)])
        found = priorities.factors(entries, self._ages_from(time)[[row]], *self._as_of(time))
        return {
            name: points.item()
            for name, points in found.items()
            if name in priorities.weighed or points.item()
        }

    def _ages_from(self, time: float) -> Floats:
        return self._submitted if self.version(time)[1].weights.accrue_always else self._since

    @cached_property
    def _submitted(self) -> Floats:
        if "turn_step" in self._columns:
            return self.step_times.take(self.column("turn_step"))
        return np.asarray(self.run.jobs["submit"])

    @cached_property
    def _since(self) -> Floats:
        since: Floats = self.run.jobs["eligible"].to_numpy(copy=True)
        throttled = self.run.events[self.run.events["reason"] == reasons.THROTTLED]
        since[throttled["job"]] = throttled["time"]
        return since

    def holds(self, step: int) -> dict[int, int]:
        """The jobs that are not eligible, each with the step that says why."""
        steps, spans = self._holds
        live = steps[spans.live(step)]
        return dict(
            zip(self.whole.events["job"].to_numpy()[live].tolist(), live.tolist(), strict=True)
        )

    @cached_property
    def _holds(self) -> tuple[Ints, Spans]:
        events = self.whole.events
        following = pd.Series(events.index).groupby(events["job"]).shift(-1, fill_value=len(events))
        holding = (*reasons.HOLDS, *reasons.PAUSES, *reasons.GOES_ON)
        steps = np.flatnonzero(events["reason"].isin(holding))
        return steps, Spans(steps, following.to_numpy()[steps])

    def awaited(self, job: int, step: int, time: float) -> int | None:
        """The first job that a dependency still waits for. The log names one only as it begins."""
        after, jobs, steps, times = self._terms
        number = self._list_of[job]
        own = slice(*np.searchsorted(after, [number, number + 1]))
        waits = (steps[own] > step) | (times[own] > time)
        return int(jobs[own][waits.argmax()]) if waits.any() else None

    @cached_property
    def _list_of(self) -> dict[int, int]:
        table = self.whole.tables["conditions"]
        return dict(zip(table["job"].tolist(), table["after"].tolist(), strict=True))

    @cached_property
    def _terms(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Of each dependency: its list, its job, and the step and time at which it is settled."""
        run, terms = self.whole, self.whole.tables["dependencies"]
        job = terms["job"].to_numpy(np.int64)
        taken, left = (run.jobs[name].to_numpy()[job] for name in ("taken_step", "end_step"))
        steps = np.where((terms["event"] == "start") & (taken >= 0), taken, left)
        times = run.events["time"].to_numpy()[steps]
        times = times + terms["delay"].where(terms["event"] == "start", 0).to_numpy(float)
        return terms["after"].to_numpy(np.int64), job, steps, times

    def passed_over(self, step: int, time: float) -> dict[int, Pending]:
        """The entries for which the scheduler's last word was not that another comes first,
        or a limit that the `headroom` table shows."""
        skips, spans = self._skip_columns, self._skips[1]
        rows = spans.live(step)
        lasts = (time < skips["until"][rows]) | (step < skips["until_step"][rows])
        rows = rows[(skips["time"][rows] <= time) & lasts]
        why = map(Pending, skips["reason"][rows].tolist())
        return dict(zip(skips["entry"][rows].tolist(), why, strict=True))

    @cached_property
    def _skip_columns(self) -> dict[str, NDArray[Any]]:
        return {name: column.to_numpy() for name, column in self._skips[0].items()}

    @cached_property
    def _skips(self) -> tuple[pd.DataFrame, Spans]:
        skips = self.run.tables["skips"]
        after = skips.groupby("entry")
        skips = skips.assign(
            until=after["time"].shift(-1, fill_value=np.inf),
            until_step=after["step"].shift(-1, fill_value=len(self.run.events)),
        )
        skips = skips[skips["reason"] != Pending.PRIORITY]
        return skips, Spans(skips["step"], skips["until_step"] + 1)

    def waits(self, rows: Ints | None = None) -> pd.DataFrame:
        """Each job's wait until its first start, by cause."""
        jobs, skips = self.whole.jobs, self._skips[0]
        eligible = jobs["eligible"].to_numpy()
        start = jobs["taken"].fillna(jobs["eligible"]).to_numpy()
        job = self.requests.column("job")[skips["entry"]]
        firsts = {each: self.entry(each, eligible[each]) for each in set(job[job >= 0].tolist())}
        own = skips["entry"].isin(firsts.values()).to_numpy()
        job, skips = job[own], skips[own]
        spans = (
            np.minimum(skips["until"], start[job]) - np.maximum(skips["time"], eligible[job])
        ).clip(lower=0)
        causes = np.array(CAUSE_OF)[skips["reason"]]
        table = pd.DataFrame(
            {name: np.bincount(job, spans * (causes == name), len(jobs)) for name in SITE_CAUSES}
        )
        table["limit"] += self._at_limits(eligible, start)
        table["priority"] = (start - eligible - table.sum(axis=1)).round(6).clip(lower=0)
        if "off" in self.run.tables:
            table["waking"] = (jobs["start"] - jobs["taken"]).fillna(0).to_numpy()
        if not self.built_in.all():
            table = table.rename(columns={"priority": "order"})
        return table if rows is None else table.iloc[rows]

    def _at_limits(self, eligible: Floats, start: Floats) -> Floats:
        """By job. Each branch has a scheduler of its own, which numbers the limits afresh."""
        headroom, seconds = self.run.tables["headroom"], np.zeros(len(start))
        for first, last in pairwise([*(since for since, _ in self._phases), np.inf]):
            if len(own := headroom[headroom["time"].between(first, last, "left")]):
                since, until = np.maximum(eligible, first), np.minimum(start, last)
                jobs = np.flatnonzero(since < until)
                entries = np.array([self.entry(j, eligible[j]) for j in jobs.tolist()], np.int64)
                allocator = self.version(first)[0]
                seconds[jobs] += time_at_limits(allocator, own, entries, since[jobs], until[jobs])
        return seconds

    # Fair share.

    def usage_at(self, time: float) -> Floats:
        """By association."""
        usage = np.array(self.run.facts["initial_usage"], float)
        association, rate, start, end = self._bills
        untils = [*(since for since, _ in self.versions[1:]), np.inf]
        for (since, site), until in zip(self.versions, untils, strict=True):
            if (until := min(until, time)) > since:
                half_life, rows = site.priority.half_life, (start < until) & (end > since)
                stop = np.minimum(end[rows], until)
                billed = decayed(
                    0 * stop, rate[rows], stop - np.maximum(start[rows], since), half_life
                )
                billed = decayed(billed, 0 * stop, until - stop, half_life)
                usage = decayed(usage, 0 * usage, until - since, half_life)
                usage += np.bincount(association[rows], billed, len(usage))
        return usage

    def fair_share_at(self, time: float) -> Floats:
        """Each association's factor, as the scheduler last worked it out."""
        return self._as_of(time, always=True)[1]

    def _as_of(self, time: float, always: bool = False) -> tuple[float, Floats]:
        priorities = self.version(time)[1]
        beat = last_beat(time, priorities.weights, self.run.facts["controller_started"])
        if not (always or priorities.weights.fairshare):
            return beat, np.zeros(len(self.site.associations))
        if (key := (beat, id(priorities))) != self._factors[0]:
            self._factors = key, priorities.tree.factors(self.usage_at(beat))
        return beat, self._factors[1]

    @cached_property
    def _bills(self) -> tuple[Ints, Floats, Floats, Floats]:
        shares, rules = self.run.tables["shares"], self.version(0)[0].rules
        amounts = shares.drop(columns="node").assign(nodes=1).groupby("segment").sum()
        segments = self.run.jobs.iloc[amounts.index]
        entries = self.requests.entries.iloc[segments["entry"]]
        padded = np.pad(amounts.to_numpy(float), ((0, 0), (0, 2)))
        factors = np.array([qos.usage_factor for qos in self.site.qos])[entries["qos"]]
        rate = rules.billed(entries["partition"].to_numpy(), padded) * factors
        return (
            entries["association"].to_numpy(),
            rate,
            segments["taken"].to_numpy(),
            segments["end"].to_numpy(),
        )
