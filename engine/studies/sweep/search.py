"""The smallest value of one option that meets a goal.

Results are not monotonic: a larger machine can have a longer wait. So a short list of values is
tried in full. A long one is narrowed down, and then the values just short of the answer are tried.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...core.errors import InputError
from ...core.progress import Progress
from ...core.scenario import Scenario, Value
from ...core.units import plural, show
from ..reporting import LONGEST_WAIT, REJECTED, SLOWDOWNS, UNFINISHED
from .axes import Axis
from .goals import Goal
from .outcomes import Outcome, figure
from .plan import check_runs, plan_sweep
from .runner import Runner
from .sweep import Sweep
from .trials import Trial, judge

ALL_UP_TO = 17  # values; no more than a search would try
FIRST_ROUND = 9
EACH_ROUND = 3  # fixed, so that the answer does not depend on the number of workers
JUST_SHORT = 4


class Search:
    """`values` are in order of preference; `trials` holds those tried, by position."""

    def __init__(
        self,
        base: Scenario,
        axes: Sequence[Axis],
        goals: Sequence[Goal],
        windows: int = 1,
        largest: bool = False,
        exhaustive: bool = False,
        resampled: bool = False,
    ) -> None:
        if not goals:
            raise InputError("The search has no goal. Give a metric and a limit.", "goal")
        if len(axes) > 1:
            raise InputError("A search varies one option. Fix the others, or sweep them.", "vary")
        whole = plan_sweep(base, axes)
        (axis,) = whole.axes
        self.axis = axis
        values = list(whole.values[axis.option])
        self.candidates = list(whole.whole.values())
        self._typed = dict(zip(values, axis.values, strict=True))
        self.numbers = whole.numbers(axis.option)
        self.sizes = whole.sizes(axis.option)
        if self.sizes:
            values.sort(key=self.sizes.__getitem__)
        self.base, self.option = whole.base, axis.option
        self.goals, self.windows = tuple(goals), windows
        self.values = values[::-1] if largest else values
        self.largest, self.exhaustive, self.resampled = largest, exhaustive, resampled
        self.trials: dict[int, Trial] = {}
        self._outside: dict[Scenario, Outcome] = {}  # runs that are no cell of the sweep
        self.complete = False
        self.sweep = self._sweep_of(self._next_round())  # every run so far

    def _sweep_of(self, positions: Sequence[int]) -> Sweep:
        check_runs(len(positions) * self.windows)
        texts = tuple(self._typed[self.values[position]] for position in positions)
        axis = Axis(self.option, texts, self.axis.ranges)
        return Sweep(plan_sweep(self.base, [axis], self.windows, self.resampled))

    @property
    def best(self) -> int | None:
        return min((place for place, trial in self.trials.items() if trial.met), default=None)

    @property
    def answer(self) -> Trial | None:
        return None if self.best is None else self.trials[self.best]

    @property
    def value(self) -> Value:
        """The answer. A machine's size is text in a scenario, but here it is a number."""
        value = self.answer.value if self.answer else None
        return int(value) if isinstance(value, str) and value.isdecimal() else value

    @property
    def cuts_windows(self) -> bool:
        """Whether the whole log is a run of its own."""
        return self.resampled or (self.windows > 1 and self.sweep.plan.repeat_noun == "window")

    @property
    def untried(self) -> int:
        """How many values that would be a better answer were never run."""
        end = len(self.values) if self.best is None else self.best
        return sum(place not in self.trials for place in range(end))

    def run(self, runner: Runner, progress: Progress | None = None) -> None:
        watcher = progress or Progress()
        if REJECTED in self.sweep.plan.lab.metrics:
            self._run_outside([self.base], runner, watcher, "the scenario as it stands")
        while fresh := self._next_round():
            positions = sorted({*self.trials, *fresh})
            sweep = self._sweep_of(positions)
            known = dict(zip(self.sweep.plan.cells, self.sweep.outcomes, strict=True))
            sweep.outcomes = [known.get(cell) for cell in sweep.plan.cells]
            sweep.baselines = self.sweep.baselines
            self.sweep = sweep
            try:
                sweep.run(runner, watcher, self._outside)
                verdicts = judge(sweep, self.goals, self._outside)
                wholes = [each for each in verdicts if isinstance(each, Scenario)]
                self._run_outside(wholes, runner, watcher, "the whole input")
            finally:  # a search that is cancelled still shows the values that it finished
                judged = zip(positions, judge(sweep, self.goals, self._outside), strict=True)
                self.trials = {place: each for place, each in judged if isinstance(each, Trial)}
            sweep.require_results()
        self.complete = True

    def _run_outside(
        self, scenarios: list[Scenario], runner: Runner, progress: Progress, what: str
    ) -> None:
        share = self.sweep.done / len(self.sweep.outcomes)
        runner.obtain(
            scenarios, self._outside, lambda *_: progress.report(share, f"Running {what}")
        )

    def _next_round(self) -> list[int]:
        count, best = len(self.values), self.best
        if self.exhaustive or count <= ALL_UP_TO:
            wanted = list(range(count))
        elif best is None:
            wanted = _spread(0, count - 1, FIRST_ROUND)
        else:
            missed = max((place for place in self.trials if place < best), default=best)
            wanted = _spread(missed, best, EACH_ROUND + 2)
            if best - missed <= 1:
                wanted = list(range(max(0, best - JUST_SHORT), best))
        return [place for place in wanted if place not in self.trials]

    def table(self) -> pd.DataFrame:
        """A row a value tried, with its worst run on each goal."""
        names = [f"worst_{goal.metric}" for goal in self.goals]
        table = pd.DataFrame(
            {self.option: trial.value}
            | dict(zip(names, trial.worst, strict=True))
            | {"met": trial.met, "note": trial.note}
            for trial in self.trials.values()
        )
        return self.sweep.plan.exported(table)

    def show(self, value: Value) -> str:
        return self.sweep.plan.show(self.option, value)

    def rows(self) -> tuple[list[str], list[list[str]]]:
        """A header and a row a value tried, as people read them."""
        worst, wholes = ", at worst" * (self.windows > 1), self.goals * self.cuts_windows
        rows = [
            [
                self.show(trial.value),
                *(show(v, g.about.unit) for g, v in zip(self.goals, trial.worst, strict=True)),
                *(show(figure(trial.whole, goal.metric), goal.about.unit) for goal in wholes),
                trial.note or ("met" if trial.met else "missed"),
            ]
            for trial in self.trials.values()
        ]
        header = [goal.about.label + worst for goal in self.goals]
        header += [f"{goal.about.label}, whole log" for goal in wholes]
        if any(goal.metric in SLOWDOWNS for goal in self.goals):
            header.append("Longest wait")
            longest = self.sweep.longest_waits()
            for row, trial in zip(rows, self.trials.values(), strict=True):
                wait = np.fmax(longest[trial.value,], figure(trial.whole, LONGEST_WAIT))
                row.insert(-1, show(wait, "duration"))
        return [self.option, *header, "Goal"], rows

    def findings(self) -> list[str]:
        goal = " and ".join(map(str, self.goals))
        if self.windows > 1:
            goal += f" in all {plural(self.windows, self.sweep.plan.repeat_noun)}"
            goal += " and on the whole log" * self.cuts_windows
        word, beyond = ("largest", "smaller") if self.largest else ("smallest", "larger")
        if not self.sizes:
            word = "last listed" if self.largest else "first listed"
        tried = f"{len(self.trials):,} of {plural(len(self.values), 'value')} were tried"
        best = self.best
        if not self.complete:
            so_far = (
                "" if best is None else f" The {word} so far is {self.show(self.values[best])}."
            )
            return [f"The search for {goal} was stopped early: {tried}.{so_far}"]
        if best is None:
            return [f"No {self.option} that was tried gives {goal}.", *self._nearest(), f"{tried}."]
        found = [
            f"{self.option}={self.show(self.values[best])} is the {word} "
            f"{'found' if self.untried else 'value'} that gives {goal}: "
            f"{self._figures(self.trials[best])}."
        ]
        found += [
            f"It still {verb} {plural(jobs, 'job')}."
            for name, verb in UNFINISHED.items()
            if (jobs := figure(self.trials[best].whole, name)) > 0
        ]
        if best == 0 and len(self.values) > 1 and self.sizes.get(self.values[0]):
            found.append("It is at the end of the range, so widen the range to find the limit.")
        found += self._gap_before(best)
        relapses = [self.show(t.value) for p, t in self.trials.items() if p > best and not t.met]
        if relapses and self.sizes:
            more = f" and {len(relapses) - 5:,} more" if len(relapses) > 5 else ""
            found.append(
                f"Results are not monotonic: {beyond} values miss the goal again "
                f"({', '.join(relapses[:5])}{more})."
            )
        if self.untried:
            found.append(
                f"{tried}. One of the {self.untried:,} skipped before the answer might also meet "
                "the goal; an exhaustive search settles that."
            )
        return found

    def _gap_before(self, best: int) -> list[str]:
        """Only listed values are tried, and the limit may lie between two of them."""
        if not (best and self.numbers and (missed := self.trials.get(best - 1))):
            return []
        low, high = sorted((missed.value, self.values[best]), key=self.numbers.__getitem__)
        whole = self.base.value_type(self.option) is not float
        if whole and self.numbers[high] - self.numbers[low] <= 1:
            return []
        return [
            f"The next value in the list, {self.show(missed.value)}, misses it. For a finer "
            f"answer, search between {self.show(low)} and {self.show(high)}."
        ]

    def assumptions(self) -> list[str]:
        found = ["The answer holds for this input. Leave a margin for work that differs from it."]
        noun = self.sweep.plan.repeat_noun
        if self.cuts_windows:
            found.append(
                f"No {noun} is the whole log, so a value that passes them all is run on that too."
            )
        if self.windows > 1 and noun != "window":
            found.append(
                f"A new {noun} does worse than all {self.windows:,} about once in "
                f"{self.windows + 1:,} times, and may then miss the goal."
            )
        return found

    def _figures(self, trial: Trial) -> str:
        pairs = zip(self.goals, trial.worst, strict=True)
        figures = " and ".join(show(value, goal.about.unit) for goal, value in pairs)
        return f"it reaches {figures}" + (" at worst" if self.windows > 1 else "")

    def _nearest(self) -> list[str]:
        valid = [trial for trial in self.trials.values() if not trial.note]
        if not valid:
            last = list(self.trials.values())[-1:]
            return [f"{self.sweep.plan.label((t.value,))} does not count. {t.note}" for t in last]
        sign = 1 if "<" in self.goals[0].relation else -1
        trial = min(valid, key=lambda trial: sign * trial.worst[0])
        return [f"The nearest is {self.option}={self.show(trial.value)}: {self._figures(trial)}."]


def _spread(low: int, high: int, count: int) -> list[int]:
    return sorted({round(place) for place in np.linspace(low, high, count).tolist()})
