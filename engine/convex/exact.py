"""The shortest schedule, by mixed-integer programming.

The search starts from a known plan, and ends as soon as a plan meets a proven bound:

1. Bleuse et al.'s integer program gives each job one window so that the greatest load is least.
   That load is a bound, and those windows often pack into a plan that meets it.
2. The full program adds start times, and an order for each pair of jobs that share a node.
"""

import math
import time
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy  # its subpackages load when first used

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.threads import interruptibly
from .diversion import stdout_to_stderr
from .plan import Plan, compact
from .windows import Windows

MOST_JOBS = 100
MOST_WINDOW_PAIRS = 8_000_000
MOST_TICKS = 100_000  # beyond this, a tick is lost in the solver's tolerance
LOAD_NODES = 500  # of branch and bound; a count, so that the same input takes the same path
TOLERANCE = 1e-6
_OPTIMAL = 0


class Stage(NamedTuple):
    """What is known after a stage: the best plan, and that none ends before the bound."""

    name: Literal["start", "ticks", "integer", "search"]
    plan: Plan
    bound: float

    @property
    def proven(self) -> bool:
        return self.plan.makespan <= self.bound * (1 + TOLERANCE)


@dataclass
class Program:
    """Rows of the form `coefficients · variables <= limit`."""

    columns: list[Any] = field(default_factory=list)
    coefficients: list[Any] = field(default_factory=list)
    limits: list[float] = field(default_factory=list)

    def at_most(self, limit: float, *terms: tuple[Any, Any]) -> None:
        """A term is a variable or several, and their coefficients or one for all."""
        pairs = [np.broadcast_arrays(np.atleast_1d(where), factor) for where, factor in terms]
        self.columns.append(np.concatenate([where for where, _ in pairs]))
        self.coefficients.append(np.concatenate([factor for _, factor in pairs]))
        self.limits.append(limit)

    def constraint(self, variables: int) -> Any:
        starts = np.cumsum([0, *map(len, self.columns)])
        entries = np.concatenate(self.coefficients), np.concatenate(self.columns), starts
        return scipy.optimize.LinearConstraint(
            scipy.sparse.csr_array(entries, shape=(len(self.limits), variables)), ub=self.limits
        )


def check_exact_size(windows: Windows) -> None:
    jobs, count = len(windows.padded), len(windows.first)
    if jobs > MOST_JOBS or count**2 > MOST_WINDOW_PAIRS:
        raise InputError(
            f"The exact solver takes at most {MOST_JOBS} jobs with "
            f"{math.isqrt(MOST_WINDOW_PAIRS):,} windows in all, and this instance has {jobs:,} "
            f"with {count:,}. Choose best, or a smaller instance.",
            "algorithm",
        )


def solve(
    windows: Windows, known: Plan, bound: float, seconds: float, progress: Progress
) -> list[Stage]:
    """The stages that were needed. If the last is not `proven`, time ran out."""
    left = seconds  # a report may pause the work, which must not count
    stages = [Stage("start", known, bound)]
    tick = _tick(known)
    if tick and (whole := _round_up(bound / tick) * tick) > bound * (1 + TOLERANCE):
        stages.append(Stage("ticks", known, whole))
    if not stages[-1].proven:
        progress.report(0.6, "Solving the integer program of loads")
        began = time.monotonic()
        stages.append(_Search(windows, stages[-1], tick).least_load(seconds / 2))
        left -= time.monotonic() - began
    if not stages[-1].proven:
        progress.report(0.7, f"Searching for the shortest schedule, for up to {seconds:g} s")
        stages.append(_Search(windows, stages[-1], tick).shortest(time.monotonic() + left))
    return stages


def _tick(plan: Plan) -> float | None:
    """A time that divides every job's. The least makespan is then a multiple of it."""
    times = [Fraction(repr(seconds)) for seconds in plan.times.tolist()]
    scale = math.lcm(*(seconds.denominator for seconds in times))
    tick = math.gcd(*(int(seconds * scale) for seconds in times)) / scale
    return tick if plan.makespan <= MOST_TICKS * tick else None


def _round_up(ticks: float) -> int:
    return math.ceil(ticks - 1e-4)


class _Search:
    """The variables are a 0 or 1 for each window, the makespan, and then those of `shortest`."""

    def __init__(self, windows: Windows, known: Stage, tick: float | None) -> None:
        self.windows, self.known, self.whole = windows, known, tick is not None
        self.unit = tick or known.plan.makespan / 1000
        self.times = known.plan.times / self.unit
        self.horizon = known.plan.makespan / self.unit
        if self.whole:
            self.times, self.horizon = self.times.round(), round(self.horizon)
        self.makespan = len(windows.first)
        self.program, self.finished = Program(), False
        for job in range(len(self.times)):
            self.program.at_most(1, (windows.of(job), 1))
            self.program.at_most(-1, (windows.of(job), -1))
        work = self.times[windows.owner]
        for node in np.unique(windows.first):  # the load is greatest where some window begins
            over = np.flatnonzero((node - windows.first) % windows.size < windows.length)
            self.program.at_most(0, (over, work[over]), (self.makespan, -1))

    def least_load(self, seconds: float) -> Stage:
        values, bound = self._run(0, 0, time_limit=seconds, node_limit=LOAD_NODES)
        plans = [self.known.plan]
        if values is not None:
            chosen, times = self._chosen(values), self.known.plan.times
            length = self.windows.length[chosen]
            for size in times, length, length * times:  # three orders, each the largest first
                plans.append(compact(self.windows, chosen, -size.astype(float), times))
        return Stage("integer", min(plans, key=lambda plan: plan.makespan), bound)

    def shortest(self, deadline: float) -> Stage:
        windows, program, times, horizon = self.windows, self.program, self.times, self.horizon
        start = self.makespan + 1 + np.arange(len(times))
        for job, column in enumerate(start):
            program.at_most(-times[job], (column, 1), (self.makespan, -1))
        orders = 0
        for one, other in combinations(range(len(times)), 2):
            these, those = windows.of(one), windows.of(other)
            meets = windows.meet(these, those)
            if not meets.any():
                continue
            before = start[-1] + 1 + orders + np.arange(2)  # one before other, and the reverse
            orders += 2
            program.at_most(1, (before, 1))
            if meets.all():
                program.at_most(-1, (before, -1))
            else:
                for row in np.flatnonzero(meets.any(axis=1)):
                    program.at_most(1, (these[row], 1), (those[meets[row]], 1), (before, -1))
            for early, late, column in (one, other, before[0]), (other, one, before[1]):
                terms = (start[early], 1), (start[late], -1), (column, horizon)
                program.at_most(horizon - times[early], *terms)

        values, bound = self._run(len(times), orders, time_limit=deadline - time.monotonic())
        plan = self.known.plan
        if values is not None:
            # Compaction redoes the times exactly, free of the solver's tolerance.
            found = compact(windows, self._chosen(values), values[start], plan.times)
            plan = min(plan, found, key=lambda plan: plan.makespan)
        return Stage("search", plan, plan.makespan if self.finished else bound)

    def _run(self, starts: int, orders: int, **limits: float) -> tuple[Floats | None, float]:
        """The best solution found, if any, and the bound proved on the makespan."""
        counts = [self.makespan, 1, starts, orders]
        least = self.known.bound / self.unit
        least = _round_up(least) if self.whole else least * (1 - TOLERANCE)
        limits["time_limit"] = max(limits["time_limit"], 1e-3)
        solver = partial(
            scipy.optimize.milp,
            np.repeat([0, 1, 0, 0], counts),
            integrality=np.repeat([1, self.whole, 0, 1], counts),
            bounds=scipy.optimize.Bounds(
                np.repeat([0, least, 0, 0], counts),
                np.repeat([1, self.horizon * (1 + TOLERANCE), self.horizon, 1], counts),
            ),
            constraints=self.program.constraint(sum(counts)),
            options={"mip_rel_gap": 0, **limits},
        )
        with stdout_to_stderr():
            result = interruptibly(solver)
        self.finished = result.status == _OPTIMAL
        proved = result.mip_dual_bound
        if proved is None or not math.isfinite(proved):
            return result.x, self.known.bound
        proved = (_round_up(proved) if self.whole else proved) * self.unit
        return result.x, min(max(self.known.bound, proved), self.known.plan.makespan)

    def _chosen(self, values: Floats) -> Ints:
        return np.flatnonzero(values[: self.makespan] > 0.5)
