"""A plan and its outcomes, which fill in as it runs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.scenario import Scenario
from ...core.units import listing, plural
from ...fingerprint import run_key
from ...plugins import uses_plugin
from ...traces.options import TraceOptions
from ...traces.trust.verdict import Trust
from ...traces.trust.what_ifs import unchanged
from ..reporting import LONGEST_WAIT
from .local import Pulse
from .outcomes import Outcome, figure, recall
from .plan import Cell, Plan, Setting
from .runner import Runner

MOST_NOTES = 20
NOT_RUN = "Not run: the sweep was stopped."
NOT_KEPT = "Runs that use a plug-in are made again, since it may have changed."


@dataclass(eq=False)
class Sweep:
    plan: Plan
    outcomes: list[Outcome | None] = field(default_factory=list)  # one a cell; None until it ran
    baselines: dict[Scenario, Outcome] = field(default_factory=dict)  # see `_unchanged`

    def __post_init__(self) -> None:
        self.outcomes = self.outcomes or [
            None if cell.scenario else Outcome(error=cell.error) for cell in self.plan.cells
        ]

    def _left(self) -> dict[int, Scenario]:
        """Window by window, so that a sweep which is stopped early still has whole pairs."""
        cells = sorted(enumerate(self.plan.cells), key=lambda item: item[1].window)
        return {i: cell.scenario for i, cell in cells if cell.scenario and not self.outcomes[i]}

    def recall(self) -> None:
        """Take the outcomes that earlier sweeps stored, and run nothing."""
        for index, scenario in self._left().items():
            self.outcomes[index] = recall(run_key(scenario))

    def run(
        self,
        runner: Runner,
        progress: Progress | None = None,
        known: Mapping[Scenario, Outcome] | None = None,
    ) -> None:
        """Run the cells that are left and not `known`. When cancelled, the finished ones stay."""
        known = known or {}
        for index, scenario in self._left().items():
            self.outcomes[index] = known.get(scenario)
        watcher, total, done = progress or Progress(), len(self.outcomes), self.done

        def pulse(news: str) -> None:
            watcher.report(done / total, f"{done:,} of {total:,} runs{news and ', '}{news}")

        left = self._left()
        indexes = list(left)
        for position, outcome in runner.outcomes(list(left.values()), pulse):
            self.outcomes[indexes[position]] = outcome
            done += 1
            pulse("")
        self._run_baselines(runner, pulse, known)

    def _run_baselines(
        self, runner: Runner, pulse: Pulse, known: Mapping[Scenario, Outcome]
    ) -> None:
        ran = dict(zip((cell.scenario for cell in self.plan.cells), self.outcomes, strict=True))
        wanted = []
        for scenario in self._unchanged():
            if found := self.baselines.get(scenario) or ran.get(scenario) or known.get(scenario):
                self.baselines[scenario] = found
            else:
                wanted.append(scenario)
        for position, outcome in runner.outcomes(wanted, pulse):
            self.baselines[wanted[position]] = outcome

    def _unchanged(self) -> list[Scenario]:
        """For each log with recorded starts, the scenario that shows how far to trust the sweep."""
        found: dict[str, Scenario] = {}
        for cell, outcome in zip(self.plan.cells, self.outcomes, strict=True):
            whole = self.plan.whole.get(cell.setting)
            if outcome and outcome.trust and isinstance(whole, TraceOptions):
                with suppress(InputError):
                    if whole.source not in found or whole == self.plan.base:
                        found[whole.source] = unchanged(whole)
        return list(found.values())

    @property
    def trusts(self) -> dict[Scenario, Trust]:
        """The verdict on each unchanged scenario."""
        known = ((scenario, outcome.trust) for scenario, outcome in self.baselines.items())
        return {scenario: Trust.from_plain(plain) for scenario, plain in known if plain}

    @property
    def done(self) -> int:
        return sum(outcome is not None for outcome in self.outcomes)

    @property
    def complete(self) -> bool:
        return self.done == len(self.outcomes)

    @property
    def uses_plugin(self) -> bool:
        return any(cell.scenario and uses_plugin(cell.scenario) for cell in self.plan.cells)

    @property
    def failures(self) -> list[tuple[Cell, str]]:
        pairs = zip(self.plan.cells, self.outcomes, strict=True)
        return [(cell, outcome.error) for cell, outcome in pairs if outcome and outcome.error]

    @property
    def notes(self) -> tuple[str, ...]:
        """What the runs say about their input. What holds for only some of them says for which."""
        pairs = zip(self.plan.cells, self.outcomes, strict=True)
        ran = [(cell, each.notes) for cell, each in pairs if each and each.metrics]
        first = min((cell.window for cell, _ in ran), default=0)
        said = dict.fromkeys(note for cell, notes in ran if cell.window == first for note in notes)
        cells = [cell for cell, _ in ran]
        found = [
            self._where([cell for cell, notes in ran if note in notes], cells) + note
            for note in list(said)[:MOST_NOTES]
        ]
        more = plural(len(said) - MOST_NOTES, "more note")
        return (
            *found,
            *[f"The runs have {more}. Open one to see its own."] * (len(said) > MOST_NOTES),
        )

    def _where(self, some: list[Cell], every: list[Cell]) -> str:
        plan, parts = self.plan, []
        for place, option in enumerate(plan.values):
            values = dict.fromkeys(cell.setting[place] for cell in some)
            if len(values) < len({cell.setting[place] for cell in every}):
                parts.append(f"{option}={listing([plan.show(option, v) for v in values], 4)}")
        windows = dict.fromkeys(cell.window for cell in some)
        if len(windows) < len({cell.window for cell in every}):
            parts.append(listing([plan.repeat_name(window) for window in windows], 3))
        return f"For {', '.join(parts) or 'some runs'}: " * (len(some) < len(every))

    def require_results(self) -> None:
        """When no run at all gave a result, the fault is in what they share."""
        if self.complete and not self.metrics:
            raise InputError(self.failures[0][1])

    @property
    def metrics(self) -> list[str]:
        """The metrics that some run reported, in the lab's order."""
        reported = {n: None for each in self.outcomes if each for n in each.metrics}
        known = [name for name in self.plan.lab.metrics if name in reported]
        return known + [name for name in reported if name not in known]

    def values(self, metric: str) -> Floats:
        """A row a setting and a column a window; NaN where a run failed or has not finished."""
        flat = [figure(outcome, metric) for outcome in self.outcomes]
        return np.array(flat).reshape(-1, self.plan.windows)

    def longest_waits(self) -> dict[Setting, float]:
        """Of each setting, in any of its windows."""
        longest = np.fmax.reduce(self.values(LONGEST_WAIT), axis=1)
        return dict(zip(self.plan.settings, longest.tolist(), strict=True))

    def table(self) -> pd.DataFrame:
        """A row a run: the varied options, the window and its bounds, the metrics, any error."""
        plan = self.plan
        bounds = dict.fromkeys(
            name
            for cell in plan.cells
            if cell.scenario
            for name in cell.scenario.differences(plan.whole[cell.setting])
            if name not in plan.values
        )
        columns: dict[str, Any] = {
            name: [cell.setting[index] for cell in plan.cells]
            for index, name in enumerate(plan.values)
        }
        columns["window"] = [cell.window for cell in plan.cells]
        for name in self.metrics:
            # The buffer lab has both an option and a metric called `hurst`.
            columns[f"{name}_result" if name in columns or name in bounds else name] = [
                outcome.metrics.get(name, np.nan) if outcome else np.nan
                for outcome in self.outcomes
            ]
        for name in (name for name in plan.base.options() if name in bounds):
            columns[name] = [getattr(cell.scenario, name, None) for cell in plan.cells]
        columns["error"] = [outcome.error if outcome else NOT_RUN for outcome in self.outcomes]
        return plan.exported(pd.DataFrame(columns))
