"""What the Sweep page asks, as its address holds it, and the answers last given."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from ...engine import sharing
from ...engine.core.errors import Cancelled, InputError, unknown
from ...engine.core.progress import Progress
from ...engine.core.quantities import Range, read
from ...engine.core.recent import Recent
from ...engine.core.scenario import Scenario, as_text
from ...engine.labs import get_lab
from ...engine.studies.pseudonyms import has_pseudonyms
from ...engine.studies.sweep.axes import DEFAULT, MOST_RUNS, Axis, parse_axis
from ...engine.studies.sweep.goals import parse_goal
from ...engine.studies.sweep.plan import plan_sweep
from ...engine.studies.sweep.privacy import concealed
from ...engine.studies.sweep.runner import Runner
from ...engine.studies.sweep.search import Search
from ...engine.studies.sweep.summary import Baseline, choose_baseline
from ...engine.studies.sweep.sweep import Sweep
from ..services import scenario_for, services

MOST_AXES = 3
ANSWERS_KEPT = 8
_PARAMETERS = ("lab", "scenario", "vary", "windows", "goal", "largest", "exhaustive", "resampled")
_VIEW = ("metric", "baseline")

# Answers hold the reasons for failed runs, which the store on disk does not. The key is the
# question and, if the answer uses a plug-in, the attempt by which its page names it.
_answers: Recent[tuple["Question", str], Sweep | Search] = Recent(ANSWERS_KEPT)
_lock = threading.Lock()


@dataclass(frozen=True)
class Question:
    """With a `goal` it is a search, and else a sweep, shown by `metric` against `baseline`."""

    base: Scenario
    vary: tuple[str, ...] = ()
    windows: int = 1
    goal: str = ""
    largest: bool = False
    exhaustive: bool = False
    metric: str = ""
    baseline: str = ""
    resampled: bool = False  # the windows are resampled workloads

    @classmethod
    def from_link(cls, query: Mapping[str, Any]) -> "Question":
        """A parameter that is given more than once comes as a list."""
        given = {name: v if isinstance(v, list) else [v] for name, v in query.items()}
        for name, values in given.items():
            if name not in (*_PARAMETERS, *_VIEW):
                raise unknown("parameter", name, (*_PARAMETERS, *_VIEW))
            if len(values) > (MOST_AXES if name == "vary" else 1):
                raise InputError(f"This link is damaged: it gives '{name}' too often.")
        one = {name: str(values[0]) for name, values in given.items()}
        question = cls(
            scenario_for({"lab": one.get("lab", "batch"), "query": one.get("scenario", "")}),
            tuple(given.get("vary", ())),
            read_windows(one.get("windows")),
            one.get("goal", ""),
            one.get("largest") == "true",
            one.get("exhaustive") == "true",
            one.get("metric", ""),
            one.get("baseline", ""),
            one.get("resampled") == "true",
        )
        question.axes()
        if question.goal:
            parse_goal(question.goal, question.base)
        return question

    @property
    def query(self) -> str:
        pairs = [("lab", self.base.lab), ("scenario", sharing.to_query(self.base))]
        pairs += [("vary", text) for text in self.vary]
        pairs += [("windows", str(self.windows))]
        for name in ("goal", "largest", "exhaustive", "resampled", *_VIEW):
            if value := getattr(self, name):
                pairs.append((name, as_text(value)))
        return urlencode(pairs, safe="@:,")

    @property
    def work(self) -> "Question":
        """Without what only changes how the answer is shown."""
        return replace(self, metric="", baseline="")

    def axes(self) -> list[Axis]:
        """Like any input that a page names, a varied one may not be a path."""
        axes, options = [parse_axis(text) for text in self.vary], self.base.options()
        for axis in axes:
            if axis.option not in options:
                raise unknown(f"{self.base.lab} option", axis.option, options, "vary")
            for value in axis.values if axis.option in self.base.file_options else ():
                if value != DEFAULT:
                    get_lab(self.base.lab).inputs(axis.option).require_shared(value, "vary")
        return axes

    def concealed(self) -> "Question":
        """The same question for a link, which under pseudonyms holds no real name."""
        if not has_pseudonyms(self.base):
            return self
        base, axes = concealed(self.base, self.axes())
        return replace(self, base=base, vary=tuple(map(str, axes)))

    def view(self, sweep: Sweep) -> tuple[str, Baseline]:
        """A baseline that the sweep no longer has gives way to the default."""
        baseline = choose_baseline(sweep.plan)
        with suppress(InputError):
            baseline = choose_baseline(sweep.plan, self.baseline)
        return sweep.plan.metric(self.metric), baseline

    def answer(self, progress: Progress, attempt: str, resume: bool = True) -> Sweep | Search:
        """When cancelled, the answer so far. Without `resume`, such an answer is left as it is.

        An answer that uses a plug-in is found again only by the same `attempt`.
        """
        known = _answers.get((self.work, attempt)) or _answers.get((self.work, ""))
        if known and (is_settled(known) or not resume):
            return known
        progress.subject = sharing.title_of(self.base)
        progress.report(0, "Planning the runs")
        result = self._unanswered()
        with suppress(Cancelled), Runner(backend=services().sweeps) as runner:
            result.run(runner, progress)
        if isinstance(result, Sweep):
            result.recall()  # a cancel may come before the stored runs are all read
            result.require_results()
        key = self.work, attempt if sweep_of(result).uses_plugin else ""
        with _lock:
            # A request that was superseded may end after the one that took its place.
            rival = _answers.get(key)
            if result.complete or not (rival and rival.complete):
                _answers.put(key, result)
        return result

    def _unanswered(self) -> Sweep | Search:
        if not self.goal:
            return Sweep(plan_sweep(self.base, self.axes(), self.windows, self.resampled))
        goals = [parse_goal(self.goal, self.base)]
        return Search(
            self.base,
            self.axes(),
            goals,
            self.windows,
            self.largest,
            self.exhaustive,
            self.resampled,
        )


def sweep_of(result: Sweep | Search) -> Sweep:
    return result.sweep if isinstance(result, Search) else result


def is_settled(result: Sweep | Search) -> bool:
    """Whether running it again could add nothing."""
    return result.complete and not any(cell.scenario for cell, _ in sweep_of(result).failures)


def read_windows(value: object) -> int:
    text = str(value or "").strip() or "1"
    return int(read(text, "count", "Repeats", Range(1, MOST_RUNS), "windows"))
