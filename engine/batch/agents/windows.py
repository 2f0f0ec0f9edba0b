"""The windows of a log that episodes replay. Each is a scenario, so any policy can run it too."""

import numpy as np
from cachetools import LRUCache

from ...core.errors import InputError
from ...core.scenario import as_text
from ...core.units import plural
from ...traces.load import load_trace, load_whole
from ...traces.selection import chosen_jobs
from ..preparation import EXTENDED, NO_REQUEST, Workload, prepare
from ..scenario import BatchScenario

Window = tuple[BatchScenario, Workload]
KEPT_JOBS = 100_000


class Windows:
    """So many consecutive jobs of those that a scenario selects, or with None all of them."""

    def __init__(self, scenario: BatchScenario, jobs: int | None) -> None:
        self.scenario, self._jobs = scenario, jobs
        self.whole = prepare(scenario, load_trace(scenario))
        if jobs is None:
            return
        submits = chosen_jobs(load_whole(scenario), scenario)["submit"].to_numpy()
        if not isinstance(jobs, int | np.integer) or not 1 <= jobs <= len(submits):
            raise InputError(
                f"A window cannot have {jobs!r} of {plural(len(submits), 'job')}. Give a whole "
                "number up to that, or None for all."
            )
        self._starts = np.unique(submits[: len(submits) - jobs + 1])
        # Training compares agents on the same windows, and they are slow to prepare.
        self._prepared = LRUCache[float, Window](min(256, 1 + KEPT_JOBS // jobs))

    def draw(self, random: np.random.Generator) -> Window:
        if self._jobs is None:
            return self.scenario, self.whole
        since = float(self._starts[random.integers(len(self._starts))])
        if (window := self._prepared.get(since)) is None:
            scenario = self.scenario.replace(since=as_text(since), first=self._jobs)
            self._prepared[since] = window = scenario, prepare(scenario, load_trace(scenario))
        return window

    def require_no_hindsight(self) -> None:
        """Where a limit is the runtime, whatever plans by it would show that to the agent."""
        scenario, adjusted = self.scenario, self.whole.intake.adjusted
        drains = self.whole.calendar.maintenance or scenario.on_site
        if not (scenario.uses_estimates or drains or scenario.max_time):
            return
        if scenario.predictor == "oracle":
            cause, cure = "The predictor oracle reads runtimes", "Choose another"
        elif missing := adjusted.get(NO_REQUEST):
            cause = f"The log has no request for {plural(missing, 'job')}"
            cure = "Do without backfilling and other settings that go by time limits"
        elif overran := adjusted.get(EXTENDED):
            cause = f"In this log {plural(overran, 'job')} ran past the request"
            cure = "Select other jobs" if scenario.overrun == "kill" else 'Pass overrun="kill"'
        else:
            return
        raise InputError(
            f"{cause}, so these settings would plan with true runtimes, and the agent would see "
            f"the effects. {cure}, or accept that with hindsight=True."
        )
