"""What the Compare page's address says."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, cast
from urllib.parse import urlencode

from ..engine import sharing
from ..engine.batch.branches import changeable
from ..engine.batch.scenario import BatchScenario
from ..engine.core.errors import InputError
from ..engine.core.scenario import Scenario, as_text
from ..engine.studies.compare import MOST_RUNS, check_comparable
from ..engine.studies.pseudonyms import alike, has_pseudonyms, set_pseudonyms
from ..engine.traces.load import load_whole
from ..engine.traces.options import TraceOptions
from .components.hints import site_in
from .services import link_to, scenario_for


@dataclass(frozen=True)
class Comparing:
    """The first scenario is the baseline. `other` replays beside it, and is what the form edits."""

    scenarios: tuple[Scenario, ...]
    other: int = 1
    branch: float | None = None  # if set, edits apply to the baseline from this time on

    @classmethod
    def parse(cls, query: Mapping[str, Any]) -> Self:
        def one(name: str, default: str) -> str:
            value = query.get(name, default)
            return str(value[0] if isinstance(value, list) else value)

        lab, runs = one("lab", "batch"), query.get("run", [])
        runs = runs if isinstance(runs, list) else [runs]
        check_comparable([lab] * len(runs))
        scenarios = tuple(scenario_for({"lab": lab, "query": run}) for run in runs)
        try:
            other = int(one("other", "1"))
            branch = float(one("branch", "")) if "branch" in query else None
        except ValueError:
            other, branch = 0, None
        branchable = isinstance(scenarios[0], BatchScenario)
        if not 0 < other < len(runs) or not (
            branch is None or (branchable and 0 <= branch < math.inf)
        ):
            raise InputError("This link is damaged: its 'other' or 'branch' is not valid.")
        return cls(tuple(alike(scenarios)), other, branch)

    @property
    def query(self) -> str:
        pairs = [("lab", self.scenarios[0].lab)]
        pairs += [("run", sharing.to_query(scenario)) for scenario in self.scenarios]
        pairs += [("other", str(self.other))] * (self.other != 1)
        pairs += [("branch", as_text(self.branch))] * (self.branch is not None)
        return urlencode(pairs)

    @property
    def link(self) -> str:
        return f"/compare?{self.query}"

    @property
    def editing(self) -> Scenario:
        """What the form shows."""
        scenario = self.scenarios[self.other]
        if self.branch is not None and isinstance(scenario, BatchScenario):
            return scenario.in_force(self.branch)
        return scenario

    def edited(self, form: Scenario) -> Self:
        baseline = self.scenarios[0]
        if self.branch is not None and isinstance(baseline, BatchScenario):
            changes = form.differences(baseline.in_force(self.branch))
            changes = {name: value for name, value in changes.items() if name in changeable()}
            form = baseline.branched(self.branch, **changes) if changes else baseline
        # The one box for pseudonyms stands for every run.
        scenarios = [set_pseudonyms(each, has_pseudonyms(form)) for each in self.scenarios]
        scenarios[self.other] = form
        return replace(self, scenarios=tuple(scenarios))

    def with_copy(self) -> Self:
        scenarios = (*self.scenarios, self.scenarios[self.other])
        return replace(self, scenarios=scenarios, other=len(self.scenarios))

    def with_recorded(self) -> Self:
        """What really happened to the same jobs becomes the baseline. Of six runs, A gives way."""
        shown = self.scenarios[self.other]
        same = TraceOptions.model_fields.keys() - {"load", "edits", "resample", "demand"}
        # If the log states no size, one that was typed is the best guess at the real machine's.
        # So are the CPUs of a site, before any what-if.
        values, site = {name: getattr(shown, name) for name in same}, site_in(shown)
        sides: tuple[int, ...] = (site.cpus,) if site else getattr(shown, "sides", ())
        if len(sides) == 1 and (size := sides[0] * getattr(shown, "cabinet", 1)):
            whole = load_whole(cast(TraceOptions, shown))
            fits = size >= (whole.recorded_peak or 0) and not (site and whole.unit != "CPU")
            if not whole.processors and fits:
                values["machine"] = size
        recorded = shown.parse(values | {"policy": "recorded"})
        others = [*dict.fromkeys(self.scenarios)][1 - MOST_RUNS :]
        return type(self)((recorded, *others), 1 + others.index(shown))

    def without(self, index: int) -> Self:
        scenarios = self.scenarios[:index] + self.scenarios[index + 1 :]
        return replace(self, scenarios=scenarios, other=max(1, self.other - (index <= self.other)))

    def based_on(self, index: int) -> Self:
        scenarios = list(self.scenarios)
        scenarios[0], scenarios[index] = scenarios[index], scenarios[0]
        return replace(self, scenarios=tuple(scenarios), other=index, branch=None)


def link_to_runs(*scenarios: Scenario) -> str:
    """One opens in its lab, and several side by side."""
    return Comparing(scenarios).link if scenarios[1:] else link_to(scenarios[0])
