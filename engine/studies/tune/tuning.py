"""The search on a log's earlier part, and then every setting that it tried on the later part.

The search ends before any run of the later part begins, so those cannot bear on the choice.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from ...batch.scenario import BatchScenario
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.quantities import Range, read
from ...core.scenario import Scenario, Value
from ...core.units import clock, plural
from ...traces.load import load_whole
from ...traces.selection import chosen_jobs, span_of, time_in
from ...traces.windows import cut_at, halfway
from ..reporting import LONGEST_WAIT, SLOWDOWN, UNFINISHED, undone
from ..sweep.axes import Axis
from ..sweep.outcomes import Outcome, figure
from ..sweep.plan import Cell, Plan, check_runs
from ..sweep.privacy import concealed
from ..sweep.runner import Runner
from ..sweep.sweep import Sweep
from . import space

EARLIER, LATER = 0, 1
USUAL_LIMIT = "2x"
FEWEST_JOBS = 10  # in each part
CLEAR_GAIN = 0.03  # of slowdown. Schedules are chaotic, so less is no reason to change anything.
PASSES = 2  # over a site's weights
NOT_IN_SLURM = "Slurm has no setting for it."


class Result(NamedTuple):
    """Both are NaN if the run failed or has not finished."""

    slowdown: float
    longest: float


@dataclass(frozen=True)
class Limit:
    """On the longest wait: a time, or a multiple of the current setting's on the same jobs."""

    amount: float
    relative: bool

    @classmethod
    def parse(cls, text: str | None) -> "Limit":
        name, option = "The limit on the longest wait", "longest_wait"
        if times := re.fullmatch(r"(.+?) ?[xX×]", text := (text or "").strip() or USUAL_LIMIT):
            return cls(read(times[1], "number", name, Range(0, 1e6, above=True), option), True)
        try:
            return cls(read(text, "duration", name, Range(1, 1e10)), False)
        except InputError as error:
            more = "A multiple of the current setting's, such as 2x, also serves."
            raise InputError(f"{error} {more}", option) from None


class Tuning:
    def __init__(
        self,
        base: Scenario,
        split: str | None = None,
        longest_wait: str | None = None,
        vary: Sequence[Axis] = (),
    ) -> None:
        space.check_axes(base := _tunable(base), vary)
        hidden, self.axes = concealed(base, vary)
        self.base, self._limit = cast(BatchScenario, hidden), Limit.parse(longest_wait)
        self.log = load_whole(base)
        submits = chosen_jobs(self.log, base)["submit"]
        self.cut = self._time_of(split) if split else halfway(submits)
        self.jobs = int((submits < self.cut).sum()), int((submits >= self.cut).sum())
        self._require_enough(split)
        self._bounds = [part.differences(self.base) for part in cut_at(self.base, [self.cut])]

        self.tried = {self.base: self._parts(self.base)}  # each setting's two runs
        self.skipped: dict[str, None] = {}  # why some combinations are no settings
        self.outcomes: dict[Scenario, Outcome] = {}
        self.chosen: BatchScenario | None = None  # it stays None if none keeps within the limit
        self.sweep: Sweep | None = None  # once the choice is made

    def _time_of(self, split: str) -> float:
        try:
            return time_in(self.log, split, self.base, "until")
        except InputError as error:
            raise InputError(str(error).replace("Until", "The split"), "split") from None

    def _require_enough(self, split: str | None) -> None:
        if min(self.jobs) < FEWEST_JOBS:
            cure = f"Choose another time: the log covers {span_of(self.log)}."
            when = clock(self.cut, self.log.dates)
            raise InputError(
                f"A split at {when} leaves {plural(self.jobs[0], 'job')} "
                f"before it and {self.jobs[1]:,} after, and tuning needs {FEWEST_JOBS} on each "
                f"side. {cure if split else 'Select more jobs, or choose another split.'}",
                "split" if split else None,
            )

    def _parts(self, setting: BatchScenario) -> list[BatchScenario]:
        return [setting.replace(**bounds) for bounds in self._bounds]

    def run(self, runner: Runner, progress: Progress | None = None) -> None:
        """When cancelled, the finished runs stay, and the runner's store lets it resume."""
        progress = progress or Progress()
        self._search(runner, progress)
        self.chosen = self.best(list(self.tried), EARLIER, self.base)
        self.sweep = sweep = Sweep(self._plan())
        later = Progress(lambda done, text: progress.report(done, f"Judging the choice: {text}"))
        try:
            sweep.run(runner, later, self.outcomes)
        finally:
            pairs = zip(sweep.plan.cells, sweep.outcomes, strict=True)
            self.outcomes |= {cell.scenario: each for cell, each in pairs if cell.scenario and each}

    def _search(self, runner: Runner, progress: Progress) -> None:
        """Each of a site's weights in turn moves to its best value. Rules are tried in full."""
        most = 0

        def report(done: int, _: int, news: str) -> None:
            count = f"{done:,} of at most {most:,} settings" if most else "the current setting"
            progress.report(done / (2 * most or 1), f"Searching the earlier part: {count}{news}")

        def attempt(settings: list[BatchScenario]) -> None:
            self.tried |= {each: self._parts(each) for each in settings if each not in self.tried}
            check_runs(2 * len(self.tried))
            runner.obtain((parts[EARLIER] for parts in self.tried.values()), self.outcomes, report)

        attempt([])
        current = self.outcome(self.base, EARLIER)
        if math.isnan(self.result(self.base, EARLIER).slowdown):
            raise InputError(current.error or "No job of the earlier part runs. Check the machine.")
        if not (limit := self.limit(EARLIER)):
            return
        rules = self._variants(self.base, space.rules(self.base, limit, self.axes))
        blocks = space.weights(self.base, self.axes)
        most = 1 + len(rules) + PASSES * sum(len(axis.values) for (axis,) in blocks)
        centre = self.base.replace(order=None, promote_after=None)
        for block in blocks * PASSES:
            attempt(found := self._variants(centre, block))
            centre = self.best([centre, *found], EARLIER, centre) or centre
        attempt(rules)

    def _variants(self, centre: BatchScenario, block: space.Block) -> list[BatchScenario]:
        found, errors = space.variants(centre, block)
        self.skipped |= dict.fromkeys(errors)
        return found

    def _plan(self) -> Plan:
        """The two parts are a sweep's two windows."""
        names = list(dict.fromkeys(["order", *(n for s in self.tried for n in self.changes(s))]))
        first = dict.fromkeys([self.base, self.chosen or self.base, *self.tried])
        whole = {tuple(getattr(each, name) for name in names): each for each in first}
        values = {n: tuple(dict.fromkeys(getattr(each, n) for each in first)) for n in names}
        cells = tuple(
            Cell(setting, part + 1, scenario)
            for setting, each in whole.items()
            for part, scenario in enumerate(self.tried[each])
        )
        return Plan(self.base, tuple(self.axes), values, 2, cells, dict(whole))

    @property
    def complete(self) -> bool:
        return bool(self.sweep and self.sweep.complete)

    def changes(self, setting: BatchScenario) -> dict[str, Value]:
        return setting.differences(self.base)

    def outcome(self, setting: BatchScenario, part: int) -> Outcome:
        """An empty one, if it has not run."""
        parts = self.tried.get(setting)
        return (parts and self.outcomes.get(parts[part])) or Outcome()

    def result(self, setting: BatchScenario, part: int) -> Result:
        outcome = self.outcome(setting, part)
        return Result(figure(outcome, SLOWDOWN), figure(outcome, LONGEST_WAIT))

    def limit(self, part: int) -> float:
        """On the longest wait, in seconds."""
        amount = self._limit.amount
        return amount * self.result(self.base, part).longest if self._limit.relative else amount

    def obstacle(self, setting: BatchScenario, part: int) -> str:
        """Why a setting cannot be the answer, whatever its slowdown and its longest wait."""
        ours, theirs = self.outcome(setting, part), self.outcome(self.base, part)
        changes = self.changes(setting)
        if ours.error:
            return ours.error
        if changes.get("predictor") == "oracle":
            return "No real scheduler knows the runtimes."
        foreign = changes.get("order", "fifo") != "fifo" or changes.get("promote_after")
        if foreign and space.by_priority(setting):
            return NOT_IN_SLURM
        jobs = [{n: each.metrics.get(n, 0) for n in UNFINISHED} for each in (ours, theirs)]
        return (price := undone(*jobs)) and f"It {price}."

    def ranked(self, settings: Sequence[BatchScenario], part: int) -> list[BatchScenario]:
        """Those within the limit, by slowdown."""

        def rank(each: BatchScenario) -> tuple[Result, bool, int]:
            """A threshold that costs nothing here may still keep a job from starving later."""
            return self.result(each, part), not each.promote_after, len(self.changes(each))

        limit = self.limit(part)
        found = [
            each
            for each in dict.fromkeys(settings)
            if self.result(each, part).longest <= limit and not self.obstacle(each, part)
        ]
        return sorted(found, key=rank)

    def gains(self, setting: BatchScenario, over: BatchScenario, part: int) -> bool:
        ours, theirs = self.result(setting, part), self.result(over, part)
        return ours.slowdown < (1 - CLEAR_GAIN) * theirs.slowdown

    def best(
        self, settings: Sequence[BatchScenario], part: int, holder: BatchScenario
    ) -> BatchScenario | None:
        """The `holder` stays unless another clearly gains, or it is over the limit."""
        if not (ranked := self.ranked(settings, part)):
            return None
        return ranked[0] if holder not in ranked or self.gains(ranked[0], holder, part) else holder

    def front(self, part: int) -> list[BatchScenario]:
        """The settings that no other beats on both figures, by their longest waits."""
        found, lowest = [], math.inf
        ran = [each for each in self.tried if math.isfinite(self.result(each, part).slowdown)]
        for each in sorted(ran, key=lambda each: self.result(each, part)[::-1]):
            if (slowdown := self.result(each, part).slowdown) < lowest:
                found.append(each)
                lowest = slowdown
        return found


def _tunable(base: Scenario) -> BatchScenario:
    if not isinstance(base, BatchScenario):
        raise InputError("Only a log of jobs can be tuned. For the other labs, use a sweep.")
    if base.repeats:
        raise InputError("The recorded schedule has no settings. Choose another policy.", "policy")
    if base.branch:
        raise InputError(
            "Tuning looks for one setting for the whole log. Clear the branch.", "branch"
        )
    return base
