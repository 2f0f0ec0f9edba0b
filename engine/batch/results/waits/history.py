"""The state of the machine at any step of a finished run, rebuilt from its output."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ....core.ranges import PairsByJob
from ....core.run import Kind, Run
from ...allocators.base import Allocator
from ...allocators.numbering import mask_of_ranges
from ...branches import phase_at
from ...model import reasons
from ...model.calendar import Outage
from ...model.job import Job, Need
from ...model.segments import by_segment, jobs_of_segments, outage_ranges
from ...needs import recorded_needs
from ...preparation import build_allocator
from ...scenario import BatchScenario
from ...scheduling import POLICIES

BLOCK = 1024  # steps
_COLUMNS = (
    *("job", "asked_size", "vertices", "requested", "limit", "predicted", "estimate", "start"),
    *("planned_end", "submit_step", "taken_step", "end_step", "entry", "turn_step"),
)


class Reserved(NamedTuple):
    time: float
    start: float  # later, if links are to be aimed
    until: float
    segment: int
    resources: int


class Spans:
    """Rows that are live from one step until another. Steps that are close share one search."""

    def __init__(self, born: Any, died: Any) -> None:
        self._born, self._died = np.asarray(born), np.asarray(died)
        self._block, self._rows = -1, np.empty(0, np.intp)

    def live(self, step: int) -> NDArray[np.intp]:
        if (block := step // BLOCK) != self._block:
            near = (self._born < (block + 1) * BLOCK) & (self._died > block * BLOCK)
            self._block, self._rows = block, np.flatnonzero(near)
        rows = self._rows
        return rows[(self._born[rows] <= step) & (step < self._died[rows])]


class History:
    """Its rows are segments. Each *instant* is a row of `run.series`: the end of that time."""

    def __init__(self, run: Run) -> None:
        self.whole, self.run = run, (run := by_segment(run))
        scenario = cast(BatchScenario, run.scenario)
        self.wired = scenario.network.wired
        self.cabinet = scenario.cabinet
        self.times: NDArray[np.float64] = run.series["time"].to_numpy()
        self.asked: NDArray[np.int64] = -(-self.column("asked_size") // scenario.cabinet)
        self.rounded = scenario.network.sized(run.resources.count).rounded
        if scenario.network.sliced:
            self.asked = np.fromiter(map(self.rounded, self.asked.tolist()), np.int64)
        self.needs = recorded_needs(run)
        self.step_times: NDArray[np.float64] = run.events["time"].to_numpy()
        self.owners, self.names = jobs_of_segments(run), run.jobs["job_id"].to_numpy()
        self._set_of = lru_cache(2**26 // max(run.resources.count, 2**12))(self._nodes_of)

        self._phases = scenario.phases()
        # Whether a job fits does not depend on which box a placement would choose.
        self._allocators = [
            (since, build_allocator(settings.replace(placement=plain), run.resources.count))
            for since, settings in self._phases
            for plain in ["scattered" if settings.scatters else "first-fit"]
        ]
        self.longest_delay = max(allocator.longest_delay for _, allocator in self._allocators)
        taken, ended = self.column("taken_step"), self.column("end_step")
        self.left_queue = np.where(taken >= 0, taken, np.where(ended >= 0, ended, len(run.events)))
        self._waiting = Spans(self.column("submit_step"), self.left_queue)
        self._holding = Spans(taken, np.where(taken >= 0, ended, -1))
        self._reservations = {
            name: column.to_numpy() for name, column in run.tables["promises"].items()
        }
        self._reserving = Spans(self._reservations["born"], self._reservations["died"])

    def column(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        jobs = self.run.jobs
        return {str(name): jobs[name].to_numpy() for name in jobs.columns.intersection(_COLUMNS)}

    # At any step.

    def settings(self, time: float) -> BatchScenario:
        return phase_at(self._phases, time)

    def waiting(self, step: int) -> NDArray[np.intp]:
        """The segments in the queue, in order of arrival."""
        rows = self._waiting.live(step)
        turns = self._columns.get("turn_step", self._columns.get("job"))
        return rows if turns is None else rows[np.argsort(turns[rows])]

    def queued_steps(self) -> NDArray[np.intp]:
        """The steps at which some job waits."""
        steps = len(self.run.events) + 1
        joins = np.bincount(self.column("submit_step"), None, steps)
        return np.flatnonzero(np.cumsum(joins - np.bincount(self.left_queue, None, steps)))

    def queue(self, step: int) -> list[int]:
        """The same, with the first in the order that the policy saw."""
        rows = self.waiting(step)
        if not self._queues:
            return list(rows.tolist())
        steps, jobs = self._queues
        end = int(np.searchsorted(steps, np.array(step, steps.dtype), "right"))
        head = jobs[np.searchsorted(steps, steps[end - 1]) : end].tolist() if end else []
        row_of = dict(zip(self.owners[rows].tolist(), rows.tolist(), strict=True))
        return [row_of.pop(job) for job in head if job in row_of] + list(row_of.values())

    @cached_property
    def _queues(self) -> list[NDArray[Any]]:
        return [column.to_numpy() for _, column in self.run.tables.get("queues", {}).items()]

    def promoted(self, rows: Any, step: int) -> NDArray[np.int64]:
        """The step at which each segment was promoted, or -1 if at this step it is not."""
        steps = self._promotions[np.searchsorted(self._thresholds, step, "right")]
        found: NDArray[np.int64] = np.where(steps[rows] <= step, steps[rows], -1)
        return found

    @cached_property
    def _thresholds(self) -> list[int]:
        """The branches that change the wait for promotion, and so undo every promotion."""
        waits = [settings.promotion_wait for _, settings in self._phases]
        branches = zip(self.run.steps_of("branch").tolist(), pairwise(waits), strict=False)
        return [step for step, (before, after) in branches if before != after]

    @cached_property
    def _promotions(self) -> list[NDArray[np.int64]]:
        steps, rows = self.run.steps_of("promote"), self.run.events["job"].to_numpy()
        found = np.full((len(self._thresholds) + 1, len(self.run.jobs)), -1)
        found[np.searchsorted(self._thresholds, steps), rows[steps]] = steps
        return list(found)

    def job(self, row: int, step: int, time: float) -> Job:
        """A waiting job as it stood then: before any later branch predicted it afresh."""
        size, estimate = self.column("asked_size").item(row), self.column("predicted").item(row)
        limit = self.column("requested").item(row)
        for when, earlier in self._superseded.get(row, ()):
            if when > time:
                estimate = earlier
                break
        for at, resized, stretch in self._resized.get(row, ()):
            if at <= step:
                size, estimate, limit = int(resized), estimate * stretch, limit * stretch
        nodes = self.rounded(-(-size // self.cabinet))
        return Job(row, 0.0, size, nodes, limit, limit, estimate, "", "", self.needs.get(row))

    def kinds(self) -> NDArray[np.intp]:
        """A number for each segment, which it shares with those that are alike at every step."""
        own = np.full(len(self.asked), -1)
        changed = [row for row, past in (self._superseded | self._resized).items() if past]
        own[changed] = changed
        own[list(self.needs)] = list(self.needs)
        columns = [self.asked, self.column("predicted"), self.column("requested"), own]
        kinds: NDArray[np.intp] = np.unique(np.column_stack(columns), axis=0, return_inverse=True)[
            1
        ]
        return kinds

    @cached_property
    def _superseded(self) -> dict[int, list[tuple[float, float]]]:
        found: dict[int, list[tuple[float, float]]] = {}
        if (table := self.run.tables.get("superseded")) is not None:
            for time, job, predicted in table.to_numpy().tolist():
                found.setdefault(int(job), []).append((time, predicted))
        for row, job in enumerate(self._columns.get("job", ())):
            found[row] = found.get(job, [])
        return found

    @cached_property
    def _resized(self) -> dict[int, list[tuple[int, float, float]]]:
        found: dict[int, list[tuple[int, float, float]]] = {}
        events = self.run.events
        steps = self.run.steps_of("mould")
        names = ("job", *(reasons.column(reasons.EXPAND, name) for name in ("size", "stretch")))
        columns = (events[name].to_numpy()[steps].tolist() for name in names)
        for step, row, size, stretch in zip(steps.tolist(), *columns, strict=True):
            found.setdefault(row, []).append((step, size, stretch))
        return found

    def allocator(self, step: int, time: float) -> Allocator:
        """With the jobs that hold nodes, as they were planned to end, and the calendar."""
        rows = self._holding.live(step)
        start, planned = self.column("start")[rows], self._columns.get("planned_end")
        ends = start + self.column("estimate")[rows] if planned is None else planned[rows]
        ends = np.where(self._expired[rows] <= step, start + self.column("limit")[rows], ends)
        for at, row in enumerate(rows.tolist()) if self._raised else ():
            ends[at] = max([ends[at], *(end for s, end in self._raised.get(row, ()) if s <= step)])
        held = self.column("vertices")[rows].tolist()
        if self.wired:
            held = list(map(self._set_of, rows.tolist()))
        holds = zip(ends.tolist(), rows.tolist(), held, strict=True)
        ahead = [outage for born, outage in self.maintenance if step < born]
        return phase_at(self._allocators, time).holding(holds, self._down(step), ahead)

    def _nodes_of(self, row: int) -> int:
        return mask_of_ranges(self._nodes[row])

    def reservations(self, step: int) -> list[Reserved]:
        """Soonest first."""
        rows, table = self._reserving.live(step), self._reservations
        resources = table["nodes"][rows].tolist()
        if self.wired:
            resources = [mask_of_ranges(self._planned[born]) for born in table["born"][rows]]
        columns = (table[name][rows].tolist() for name in ("time", "start", "until", "job"))
        return sorted(map(Reserved, *columns, resources))

    @cached_property
    def _expired(self) -> NDArray[np.int64]:
        events = self.run.events
        found = np.full(len(self.run.jobs), len(events))
        steps = np.flatnonzero(events["reason"] == reasons.EXPIRE)
        found[events["job"].to_numpy()[steps]] = steps
        return found

    @cached_property
    def _raised(self) -> dict[int, list[tuple[int, float]]]:
        """By segment: each step at which it was slowed past its limit, and its new planned end."""
        found: dict[int, list[tuple[int, float]]] = {}
        steps = self.run.events[self.run.events["reason"] == reasons.OVERRUN]
        for step, row, end in steps[["job", reasons.column(reasons.OVERRUN, "end")]].itertuples():
            found.setdefault(row, []).append((step, end))
        return found

    def _ranges(self, kind: Kind, by: str) -> PairsByJob:
        rows = self.run.intervals[self.run.intervals["kind"].to_numpy() == kind]
        return PairsByJob(rows.assign(job=rows[by]), "lo", "hi")

    @cached_property
    def _nodes(self) -> PairsByJob:
        return self._ranges(Kind.WORK, "job")

    @cached_property
    def _planned(self) -> PairsByJob:
        return self._ranges(Kind.PLAN, "born")

    @cached_property
    def _outages(self) -> tuple[Spans, list[Outage]]:
        if (table := self.run.tables.get("downtime")) is None:
            return Spans([], []), []
        ranges = outage_ranges(self.run)
        masks = (mask_of_ranges(ranges[row]) for row in range(len(table)))
        outages = list(map(Outage, table["start"].tolist(), table["end"].tolist(), masks))
        return Spans(table["born"], table["died"]), outages

    def _down(self, step: int) -> list[Outage]:
        spans, outages = self._outages
        return [outages[row] for row in spans.live(step).tolist()] if outages else []

    @cached_property
    def maintenance(self) -> list[tuple[int, Outage]]:
        """Each window, with the step at which it begins."""
        if (table := self.run.tables.get("downtime")) is None:
            return []
        rows = np.flatnonzero(table["planned"]).tolist()
        return [(int(table["born"].iat[row]), self._outages[1][row]) for row in rows]

    # At the end of every instant.

    @cached_property
    def last_steps(self) -> NDArray[np.intp]:
        return np.searchsorted(self.run.events["time"], self.times, side="right") - 1

    @cached_property
    def down(self) -> NDArray[np.int64]:
        shares = np.asarray(self.run.series.get("down", np.zeros(len(self.times))))
        nodes: NDArray[np.int64] = (shares * self.run.resources.count).round().astype(np.int64)
        return nodes

    @cached_property
    def idle(self) -> NDArray[np.int64]:
        ran = self.column("taken_step") >= 0
        busy = self._live(*(self.column(k)[ran] for k in ("taken_step", "end_step", "vertices")))
        return self.run.resources.count - busy - self.down

    @cached_property
    def reserving(self) -> NDArray[np.bool_]:
        return self._live(self._reservations["born"], self._reservations["died"], None) > 0

    @cached_property
    def built_in(self) -> NDArray[np.bool_]:
        """Whether the policy is known to have tried every job."""
        found = np.ones(len(self.times), bool)
        for since, settings in self._phases:
            found[self.times >= since] = POLICIES.is_built_in(settings.policy)
        return found

    def _live(self, born: Any, died: Any, weights: Any) -> NDArray[np.int64]:
        """The total weight that is live at each instant."""
        steps = len(self.run.events) + 1
        change = np.bincount(born, weights, steps) - np.bincount(died, weights, steps)
        total: NDArray[np.int64] = np.cumsum(change)[self.last_steps].astype(np.int64)
        return total

    def free_nodes(self) -> Iterator[int]:
        """The free nodes of a mesh or torus at every instant in turn, in one sweep."""
        held = self.run.intervals[self.run.intervals["kind"] == Kind.WORK]
        steps = np.concatenate([self.column("taken_step")[held["job"]], held["died"]])
        order = np.argsort(steps, kind="stable")
        lo, hi = held["lo"].to_numpy(), held["hi"].to_numpy()
        gained, lost = np.concatenate([lo, hi])[order], np.concatenate([hi, lo])[order]
        free, done = self._allocators[0][1].empty, 0
        moves = np.searchsorted(steps[order], self.last_steps, side="right")
        for step, upto in zip(self.last_steps.tolist(), moves.tolist(), strict=True):
            for up, down in zip(gained[done:upto].tolist(), lost[done:upto].tolist(), strict=True):
                free += (1 << up) - (1 << down)
            done, working = upto, free
            for outage in self._down(step):
                working &= ~outage.nodes
            yield working

    def misfit(self, nodes: int, need: Need | None, free: int, time: float) -> str | None:
        """Why enough free nodes of a mesh or torus hold no place for a job, if they do not."""
        allocator = phase_at(self._allocators, time)
        if allocator.fits(Job.of_size(nodes, need), free, 0.0, ()):
            return None
        return (
            "io" if need and allocator.fits(Job.of_size(nodes), free, 0.0, ()) else "fragmentation"
        )
