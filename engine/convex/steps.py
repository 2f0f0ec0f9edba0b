"""An algorithm's work as steps to replay.

Jobs on ledges may overlap, so their intervals are of the kind PLAN until their colour is stacked.
"""

import numpy as np
import pandas as pd

from ..core.frames import NEVER, interval_table
from ..core.run import EVENT_COLUMNS, Kind
from .approximation import CROSSING, Approximation
from .gergov import Ledge
from .plan import Plan
from .sentences import CLOSE, REASONS
from .solution import Solution

_CODES = {name: code for code, name in enumerate(REASONS)}
_EVENT_TYPES = dict.fromkeys(("time", "a", "b", "c"), float)


class Steps:
    """`events`, `intervals` and `ledges` are the tables of a Run."""

    def __init__(self, solution: Solution, algorithm: str) -> None:
        self._solution, self._windows = solution, solution.windows
        self._times = solution.instance.times
        self._events: list[tuple[float, ...]] = []
        self._boxes: list[list[float]] = []  # job, window, start, kind, born, died
        self._shown: dict[int, list[float]] = {}
        self._ledges: dict[Ledge, list[int]] = {}  # born, died

        self._pose()
        if algorithm == "exact":
            self._search()
        else:
            if method := solution.approximation:
                for phase in self._round, self._set_on_ledges, self._colour, self._stack:
                    phase(method)
                self._compact(method)
            if "greedy" in solution.plans:
                self._greedy(solution.plans["greedy"])
        self._conclude(algorithm)

        self.events = pd.DataFrame(self._events, columns=EVENT_COLUMNS).astype(_EVENT_TYPES)
        self.intervals = self._intervals()
        self.ledges = pd.DataFrame(
            [(*ledge, *life) for ledge, life in self._ledges.items()],
            columns=[*Ledge._fields, "born", "died"],
        ).astype({"left": int, "right": int, "level": float, "born": int, "died": int})

    def _say(self, name: str, job: int = -1, a: float = 0, b: float = 0, c: float = 0) -> None:
        code = _CODES.get(f"{name}, one node", _CODES[name]) if a == b else _CODES[name]
        self._events.append((np.nan, code, job, a, b, c))

    @property
    def _step(self) -> int:
        return len(self._events) - 1

    def _show(self, job: int, window: int, start: float, kind: Kind = Kind.WORK) -> None:
        """From this step on, the job is here."""
        box = [job, window, start, int(kind), self._step, NEVER]
        if old := self._shown.get(job):
            if old[:4] == box[:4]:
                return
            old[-1] = self._step
        self._shown[job] = box
        self._boxes.append(box)

    def _show_plan(self, plan: Plan) -> None:
        for job in range(len(self._times)):
            self._show(job, plan.window[job], plan.start[job])

    def _span(self, window: int) -> tuple[int, int]:
        first = self._windows.first[window]
        return first, (first + self._windows.length[window] - 1) % self._windows.size

    def _pose(self) -> None:
        windows, relaxation = self._windows, self._solution.relaxation
        for row, job in enumerate(self._solution.instance.jobs):
            options = windows.of(row)
            if windows.padded[row]:
                self._say("padded", row, job.compute, len(options), windows.length[options[0]])
            else:
                name = "pinned" if job.pins else "counted" if job.io else "plain"
                self._say(name, row, job.compute, len(options), job.io_needed)
        if relaxation.bound > relaxation.load * (1 + 1e-9):
            self._say("longest", int(self._times.argmax()), relaxation.load, relaxation.bound)
        else:
            self._say("load", a=relaxation.load)

    def _round(self, method: Approximation) -> None:
        relaxation = self._solution.relaxation
        for job, window in enumerate(method.plan.window):
            if relaxation.weights[window] < 1:
                self._say("round", job, *self._span(window), relaxation.weights[window])
        self._say("rounded", a=method.loads.max(), b=method.loads.max() / relaxation.load)

    def _set_on_ledges(self, method: Approximation) -> None:
        size = self._windows.size
        if self._solution.instance.ring:
            self._say("cut", a=method.cut, b=(method.layer == CROSSING).sum())
        self._ledges[Ledge(0, size, 0.0)] = [self._step, NEVER]
        for ledge, job, added in method.turns:
            first, last = ((method.cut + node) % size for node in (ledge.left, ledge.right - 1))
            self._say("ledge" if job >= 0 else "lost", job, first, last, ledge.level)
            self._ledges[ledge][1] = self._step
            self._ledges |= {new: [self._step, NEVER] for new in added}
            if job >= 0:
                self._show(job, method.plan.window[job], ledge.level, Kind.PLAN)
        for life in self._ledges.values():
            life[1] = min(life[1], self._step + 1)

    def _colour(self, method: Approximation) -> None:
        order = np.array([turn.job for turn in method.turns if turn.job >= 0], int)
        window, level, top = method.plan.window, method.level, method.level + self._times
        for placed, job in enumerate(order):
            earlier = order[: placed if method.layer[job] else 0]
            earlier = earlier[(level[earlier] < top[job]) & (top[earlier] > level[job])]
            earlier = earlier[self._windows.meet([window[job]], window[earlier])[0]]
            rivals = [earlier[method.layer[earlier] == c][0] for c in range(method.layer[job])]
            self._say(("clear", "second", "third")[method.layer[job]], job, *rivals)

    def _stack(self, method: Approximation) -> None:
        stacked = method.stacked
        for layer in np.unique(method.layer):
            name = "series" if layer == CROSSING else "stack" if layer else "floor"
            self._say(name, a=method.floors[layer + 1], b=layer + 1)
            for job in np.flatnonzero(method.layer == layer).tolist():
                self._show(job, method.plan.window[job], stacked[job])

    def _compact(self, method: Approximation) -> None:
        plan, stacked = method.plan, method.stacked
        for job in plan.order.tolist():
            if stacked[job] - plan.start[job] > 1e-12 * stacked[job]:
                self._say("drop", job, stacked[job], plan.start[job])
                self._show(job, plan.window[job], plan.start[job])
        self._say("compacted", a=plan.makespan)
        self._show_plan(plan)

    def _greedy(self, plan: Plan) -> None:
        for box in self._shown.values():
            box[-1] = self._step + 1
        self._shown = {}
        for job in plan.order.tolist():
            name = "greedy" if len(self._windows.of(job)) > 1 else "forced"
            self._say(name, job, *self._span(plan.window[job]), plan.start[job])
            self._show(job, plan.window[job], plan.start[job])

    def _search(self) -> None:
        for name in "lp", "greedy":
            self._say(f"tried {name}", a=self._solution.plans[name].makespan)
            self._show_plan(self._solution.plans[name])
        for stage in self._solution.stages:
            self._say(stage.name, a=stage.plan.makespan, b=stage.bound)
            self._show_plan(stage.plan)

    def _conclude(self, algorithm: str) -> None:
        solution = self._solution
        makespan, bound = solution.plan.makespan, solution.bound
        name = "meets" if makespan == bound else "ratio"
        if algorithm == "best":
            name = f"{solution.winner} {name}"
        elif algorithm == "exact" and name == "ratio":
            name = "optimal"
        if bound != makespan < CLOSE * bound:
            name += ", close"
        if solution.timed_out:
            self._say("timed out", -1, makespan, solution.gap, solution.stages[-1].bound)
        else:
            self._say(name, -1, makespan, makespan / bound, bound)
        self._show_plan(solution.plan)

    def _intervals(self) -> pd.DataFrame:
        """A window that passes the last node of a ring is two intervals."""
        boxes, size = np.array(self._boxes), self._windows.size
        job, window, _, kind, born, died = boxes.T.astype(int)
        lo, start = self._windows.first[window], boxes[:, 2]
        hi, died = lo + self._windows.length[window], died.clip(max=len(self._events))
        end = start + self._times[job]
        whole = interval_table(
            job=job, lo=lo, hi=hi, start=start, end=end, kind=kind, born=born, died=died
        )
        wrapped = whole[hi > size].assign(lo=0, hi=hi[hi > size] - size)
        return pd.concat([whole.assign(hi=hi.clip(max=size)), wrapped], ignore_index=True)
