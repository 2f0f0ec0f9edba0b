"""Why a job is where it is, in a sentence and a set of nodes."""

from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from ....core.lab import Explanation
from ....core.ranges import Pairs, spell_members
from ....core.run import Run
from ....core.units import count, duration, percent, plural
from ....traces.groups import waits_of
from ...allocators.boxes.allocator import Boxes
from ...allocators.cubes import Cubes
from ...allocators.numbering import ranges_of_mask
from ...model import reasons
from ...model.calendar import Outage
from ...model.causes import Wait
from ...model.job import Need
from ...topology.grid import lowest, nodes_of
from ...topology.pod import CUBE
from ..traffic.slowing import slowing_of
from .history import History
from .obstacles import Obstacles


class Moment:
    """What can be said of one step, in the state that the picture shows then."""

    def __init__(self, history: History, step: int, now: float | None = None) -> None:
        self.history, self.run, self.step = history, history.run, step
        self.now = history.step_times.item(step) if now is None else now
        self.noun = self.run.resources.noun
        self._ids = history.names

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles(self.history, self.step, self.now)

    @classmethod
    def at(cls, history: History, time: float) -> "Moment":
        """When all that happens at or before a time has happened."""
        return cls(history, max(0, history.run.step_at(time)), time)

    def queue(self, most: int) -> list[tuple[int, Explanation]]:
        """The first jobs in the queue, in the order that the policy saw them."""
        jobs = self.history.owners
        return [(jobs.item(row), self._in_queue(row)) for row in self.obstacles.queue[:most]]

    def explain(self, job: int) -> Explanation:
        """The state of any job."""
        step, submitted = self.step, self.history.column("submit_step")
        rows = np.flatnonzero((self.history.owners == job) & (submitted <= step))
        segment = self.run.jobs.iloc[row := int(rows[-1]) if len(rows) else job]
        if not len(rows):
            return not_queued(self.run, segment, self.now)
        if step < self.history.left_queue[row]:
            return self._in_queue(row)
        if segment["taken_step"] < 0:
            return Explanation("rejected", self.run.describe(segment["end_step"]))
        if step < segment["start_step"] and "off" in self.run.tables:
            up = self.run.events[reasons.column(reasons.WAKE, "start")].iat[
                segment["taken_step"] + 1
            ]
            text = f"Holds its {self.noun}s until all are powered up, at {self.run.when(up)}."
            return Explanation("waking", text)
        if step < segment["start_step"]:
            aimed = segment["taken"] + self.history.settings(segment["taken"]).fso_delay
            return Explanation(
                "reconfiguration",
                f"Holds its {self.noun}s for the aiming of "
                f"{plural(segment['link_count'], 'optical link')}. "
                f"It starts at {self.run.when(aimed)}.",
            )
        slowing = slowing_of(segment)
        if step < segment["end_step"]:
            return Explanation("running", _why_started(self.history, row) + slowing)
        kind = self.run.reasons[self.run.events["reason"].iat[segment["end_step"]]].kind
        if cause := {"kill": "killed", "interrupt": "held"}.get(kind):
            return Explanation(cause, self.run.describe(segment["end_step"]) + slowing)
        return Explanation("finished", _why_started(self.history, row) + slowing)

    def _in_queue(self, row: int) -> Explanation:
        why = self._why_waiting(row)
        text = why.text + _promotion(self.history, row, self.step)
        return Explanation(why.cause, text, why.resources, why.caption, why.reason)

    def _why_waiting(self, row: int) -> Explanation:
        wait, need = self.obstacles.of(row), self.history.needs.get(row)
        leaves = self.history.left_queue[row]
        times = self.history.step_times
        soon = leaves < len(times) and times[leaves] == self.obstacles.now
        if soon and wait.cause in ("reservation", "order"):
            return Explanation("starting", "Leaves the queue later in this same instant.")
        if wait.cause == "order" and wait.other < 0 and not self.obstacles.settled:
            return Explanation("pending", "It fits, and this instant's pass is not over yet.")
        why = getattr(self, f"_{wait.cause}")(wait)
        text = f"Needs {plural(wait.nodes, self.noun)}{_need_in_words(need)}. {why}"
        if wait.cause != "downtime" and (window := self._drained_for(row)):
            text += f" Nor could it end before the maintenance at {self.run.when(window.start)}."
        if soon:
            text += " It leaves the queue later in this same instant."
        elif own := self.obstacles.reservations.get(row):
            text += f" It has a reservation for {self.run.when(own.start)}."
        return Explanation(wait.cause, text, why.resources, why.caption)

    def _drained_for(self, row: int) -> Outage | None:
        """Maintenance that would keep the job from starting now even on an empty machine."""
        allocator, now = self.obstacles.allocator, self.obstacles.now
        for outage in allocator.maintenance[:1]:
            job, left = self.obstacles.job(row), allocator.nodes - outage.nodes.bit_count()
            if job.nodes > left and now + job.longest > outage.start:
                return outage
        return None

    # One method for each cause.

    def _capacity(self, wait: Wait) -> Explanation:
        return Explanation(wait.cause, f"Only {_free(wait)}." if wait.idle else "None are free.")

    def _downtime(self, wait: Wait) -> Explanation:
        allocator = self.obstacles.allocator
        if wait.nodes > wait.idle:
            down = allocator.down.bit_count()
            text = f"{self._capacity(wait)} {count(down)} {'is' if down == 1 else 'are'} down."
            return Explanation(wait.cause, text)
        text = (
            f"It fits, but its time limit would let it run until {self.run.when(wait.until)}, and "
            f"maintenance begins at {self.run.when(wait.due)}."
        )
        return Explanation(wait.cause, text)

    def _fragmentation(self, wait: Wait) -> Explanation:
        if isinstance(allocator := self.obstacles.allocator, Cubes):
            return _no_slice(wait, allocator)
        size, box = self._largest_box
        text = f"{_free(wait)}, but the largest free box holds {count(size)}"
        if size >= wait.nodes:
            text += " and is the wrong shape for it"
        text += f".{self._optical_limit(wait.nodes)}"
        return Explanation(wait.cause, text, box, "Largest free box")

    def _io(self, wait: Wait) -> Explanation:
        need, free = self.history.needs[wait.segment], self._boxes.io & self._boxes.free
        if busy := need.pins & ~free:
            node = lowest(busy)
            holder = next(row for _, row, nodes in self._boxes.running if nodes >> node & 1)
            obstacle = f"Job {self._ids[holder]} holds I/O node {node}."
            if holder < 0:
                obstacle = f"I/O node {node} is down."
        elif (left := free.bit_count()) < need.least:
            obstacle = f"Free I/O nodes: {count(left)}." if left else "No I/O node is free."
        else:
            obstacle = "There is room for it, but not around the I/O nodes that it could use."
        caption = "Pinned I/O nodes" if need.pins else "Free I/O nodes"
        return Explanation(wait.cause, obstacle, ranges_of_mask(need.pins or free), caption)

    def _reservation(self, wait: Wait) -> Explanation:
        obstacles = self.obstacles
        if wait.other >= 0:
            holder, nodes = self._ids[wait.other], obstacles.reservations[wait.other].resources
            text = (
                f"It fits, but could run until {self.run.when(wait.until)} and delay job {holder}, "
                f"reserved for {self.run.when(wait.due)}."
            )
            shown = ranges_of_mask(nodes) if self.history.wired else ()
            return Explanation(wait.cause, text, shown, f"Reserved for job {holder}")
        own = obstacles.reservations.get(wait.segment)
        if not own:
            return Explanation(wait.cause, "It fits, but the policy found no gap for it now.")
        place = obstacles.allocator.fit_now(obstacles.job(wait.segment), obstacles.now)
        if place and obstacles.now + place.delay > own.start:
            text = "It fits with optical links, but would start later once they are aimed."
            return Explanation(wait.cause, text)
        return Explanation(wait.cause, "It fits, but the policy has not moved it up.")

    def _order(self, wait: Wait) -> Explanation:
        if self.obstacles.policy == "recorded":
            if self.run.jobs["recorded_start"].iat[wait.segment] <= self.obstacles.now:
                return Explanation(wait.cause, "It is due, but so is a job that finds no place.")
            return Explanation(
                wait.cause, "Enough are free in total. The log does not say why it waited."
            )
        if wait.other < 0:
            return Explanation(wait.cause, "It fits, but the policy did not start it.")
        return Explanation(
            wait.cause, f"It fits, but may not overtake job {self._ids[wait.other]}."
        )

    @property
    def _boxes(self) -> Boxes:
        return cast(Boxes, self.obstacles.allocator)

    @cached_property
    def _largest_box(self) -> tuple[int, Pairs]:
        size, mask = self._boxes.survey(self._boxes.free).largest_box()
        return size, ranges_of_mask(mask)

    def _optical_limit(self, nodes: int) -> str:
        if not (terminals := self._boxes.optics.terminals):
            return ""
        if most := self._boxes.most_stand_ins(nodes):
            limits = f"{plural(most, 'stand-in')} at most, {plural(terminals, 'terminal')} a node"
            return f" Optical links found no way round that ({limits})."
        return " It is over the size limit for optical links."


def _no_slice(wait: Wait, allocator: Cubes) -> Explanation:
    if wait.nodes < CUBE:
        return Explanation(wait.cause, f"{_free(wait)}, but no cube has a free box of that size.")
    whole = allocator.whole_cubes(allocator.free)
    cubes = whole.bit_count() // CUBE
    text = f"{_free(wait)}, but in only {plural(cubes, 'whole cube')}"
    if not cubes:
        text = f"{_free(wait)}, but no whole cube is"
    if cubes * CUBE >= wait.nodes:
        text = f"There are {plural(cubes, 'whole cube')} free, but not as an aligned block"
    text += f", and it needs {count(wait.nodes // CUBE)}."
    return Explanation(wait.cause, text, ranges_of_mask(whole), "Whole free cubes")


def _promotion(history: History, row: int, step: int) -> str:
    if (at := history.promoted(row, step).item()) < 0:
        return ""
    waited = history.run.events[reasons.column(reasons.PROMOTE, "waited")].iat[at]
    when = history.run.when(history.step_times.item(at))
    return f" It was promoted at {when}, after waiting {duration(waited)}."


def _why_started(history: History, row: int) -> str:
    step = history.column("taken_step").item(row)
    return history.run.describe(step) + _promotion(history, row, step)


def not_queued(run: Run, job: pd.Series, now: float) -> Explanation:
    if job["eligible"] > job["submit"] and now >= job["submit"]:
        return Explanation(
            "held",
            f"Submitted, but not eligible until {run.when(job['eligible'])}. The log records that "
            "hold, such as a dependency or a begin time.",
        )
    text = f"Arrives at {run.when(job['submit'])}."
    if (other := _awaited(run, job)) is not None:
        text += f" That depends on when its user's job {other} ends."
    return Explanation("not submitted", text)


def _awaited(run: Run, job: pd.Series) -> str | None:
    """Under feedback, the job whose result its user waits for."""
    table = run.tables.get("think_times")
    other = -1 if table is None else table["awaits"].iat[job.name]
    return None if other < 0 else str(run.jobs["job_id"].iat[other])


def _free(wait: Wait) -> str:
    return f"{count(wait.idle)} {'is' if wait.idle == 1 else 'are'} free"


def _need_in_words(need: Need | None) -> str:
    if not need:
        return ""
    pins = spell_members(nodes_of(need.pins)).replace(" ", ", ")
    if need.least == need.pins.bit_count():
        return f", with I/O node{'s' * (need.least > 1)} {pins}"
    return f", with {plural(need.least, 'I/O node')}" + (f" that include {pins}" if pins else "")


def story(history: History, row: int, split: pd.Series) -> Explanation:
    """A job's whole wait, split by cause, and why it then started."""
    run, job = history.run, history.run.jobs.iloc[row]
    why_started, wait = _why_started(history, row), job["start"] - job["eligible"]
    own, why = run.jobs[history.owners == row], run.events["reason"].to_numpy()
    if cuts := int((why[own["end_step"]] == reasons.SPLIT).sum()):
        later = duration(waits_of(own.iloc[1:]).sum())
        why_started += (
            f" The walltime cap cut it {plural(cuts, 'time')}. After its first start it queued for "
            f"another {later}."
        )
    for step in own["end_step"].tolist():
        if step >= 0 and why[step] not in (reasons.FINISH, reasons.SPLIT):
            why_started += f" At {run.when(run.events['time'].iat[step])}: {run.describe(step)}"
    if slowing := slowing_of(own.iloc[-1]):
        why_started += slowing.replace("In all", "In its last attempt") if len(own) > 1 else slowing
    if drift := job["submit"] - job.get("logged_submit", job["submit"]):
        why_started += (
            f" Its user submitted it {duration(abs(drift))} {'later' if drift > 0 else 'sooner'} "
            "than in the log, because of when earlier jobs ended."
        )
    held = job["eligible"] - job["submit"]
    it = f"It was held for {duration(held)}, and then" if held else "It"
    if not wait:
        return Explanation("none", f"{it} did not wait. {why_started}")
    split = split.sort_values(ascending=False)
    shares = ", ".join(f"{percent(s / wait)} {cause}" for cause, s in split.items() if s)
    return Explanation(split.index[0], f"{it} waited {duration(wait)}: {shares}. {why_started}")
