"""Running cells on this machine: in this process, or in a process a core."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial

from ...core.progress import Progress
from ...core.scenario import Scenario
from ...core.threads import POLL, begin
from ...plugins import uses_plugin
from ...workers.places import Lane
from ...workers.plugin_copy import PluginCopy
from ...workers.pool import OverLimit, Pool, cores
from ...workers.process import Died
from ...workers.single_flight import SingleFlight
from .outcomes import Outcome, recall, remember, run_cell

Tasks = Mapping[str, Scenario]  # by run key
Finished = Iterator[tuple[str, Outcome]]
Pulse = Callable[[str], None]  # called while waiting, with any news; raises when cancelled
Perform = Callable[[str, Scenario, Progress, PluginCopy | None], Outcome]

ATTEMPTS = 3
HEAD_START = 1.5  # seconds: about what it costs to start a worker
DIED = "Its worker died each time that it was tried. It may need more memory, or a plug-in crashes."


class Serial:
    def run(self, tasks: Tasks, pulse: Pulse) -> Finished:
        for key, scenario in tasks.items():
            pulse("")
            yield key, run_cell(scenario, Progress(lambda _, __: pulse("")))

    def close(self) -> None:
        pass


class Processes:
    """A worker has one cell at a time, so that a death is blamed on it and spares the rest."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool

    def run(self, tasks: Tasks, pulse: Pulse) -> Finished:
        waiting, copy = deque(tasks), PluginCopy()
        running: dict[Future[Outcome], tuple[str, Progress]] = {}
        try:
            while waiting or running:
                pulse("")
                width, perform = self._means(len(waiting) + len(running))
                while waiting and len(running) < width:
                    key, progress = waiting.popleft(), Progress()
                    plugins = copy if uses_plugin(tasks[key]) else None
                    future = begin(partial(perform, key, tasks[key], progress, plugins))
                    running[future] = key, progress
                for future in wait(running, POLL, FIRST_COMPLETED).done:
                    yield running.pop(future)[0], future.result()
        finally:
            for _, progress in running.values():
                progress.cancelled = True

    def _means(self, left: int) -> tuple[int, Perform]:
        """How many cells may be under way, and what does the next."""
        return max(1, self.pool.size), self._outcome

    def _outcome(
        self, key: str, scenario: Scenario, progress: Progress, plugins: PluginCopy | None
    ) -> Outcome:
        work = partial(run_cell, scenario)
        for _ in range(ATTEMPTS):
            try:
                found: Outcome = self.pool.perform(work, progress, Lane.SWEEP, plugins)
                return found
            except OverLimit as error:
                return Outcome(error=str(error))
            except Died:
                continue
        return Outcome(error=DIED)

    def close(self) -> None:
        self.pool.close()


class Shared(Processes):
    """The workers of a server, on which many people's sweeps take turns and share their cells."""

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool)
        self._single_flight = SingleFlight()

    def _outcome(
        self, key: str, scenario: Scenario, progress: Progress, plugins: PluginCopy | None
    ) -> Outcome:
        if plugins:
            return super()._outcome(key, scenario, progress, plugins)
        return self._single_flight.join(key, partial(self._once, key, scenario), progress)

    def _once(self, key: str, scenario: Scenario, progress: Progress) -> Outcome:
        if (outcome := recall(key)) is None:
            remember(key, outcome := super()._outcome(key, scenario, progress, None))
        return outcome

    def close(self) -> None:
        """The pool outlives each sweep."""


class Automatic(Processes):
    """Begins in this process, and workers join in only once the sweep proves long enough."""

    def __init__(self) -> None:
        super().__init__(Pool(cores()))
        self._deadline = time.monotonic() + HEAD_START
        self._spread = False

    def _means(self, left: int) -> tuple[int, Perform]:
        self._spread |= time.monotonic() > self._deadline and min(left, self.pool.size) > 1
        if self._spread:
            return super()._means(left)
        return 1, lambda _, scenario, progress, __: run_cell(scenario, progress)
