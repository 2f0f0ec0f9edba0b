"""From scenarios to outcomes, wherever they run, reusing those that are already known."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, Self

from ...core.errors import InputError
from ...core.scenario import Scenario
from ...fingerprint import run_key
from ...workers.pool import Pool
from .local import Automatic, Finished, Processes, Pulse, Serial, Tasks
from .outcomes import Outcome, recall, remember

MOST_WORKERS = 1024


class Backend(Protocol):
    def run(self, tasks: Tasks, pulse: Pulse) -> Finished: ...

    def close(self) -> None: ...


class Runner:
    """Use it in a `with` block. Workers start when first needed, and last until the block ends."""

    def __init__(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        fresh: bool = False,
        backend: Backend | None = None,
    ) -> None:
        if workers is not None and scheduler:
            raise InputError("Choose local workers or a scheduler, not both.", "workers")
        if workers is not None and not 1 <= workers <= MOST_WORKERS:
            raise InputError(
                f"A sweep cannot have {workers} workers. Ask for 1 to {MOST_WORKERS:,}.", "workers"
            )
        self.workers, self.scheduler, self.fresh = workers, scheduler, fresh
        self.reused = 0
        self._backend = backend

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._backend:
            self._backend.close()
            self._backend = None

    def outcomes(
        self, scenarios: Sequence[Scenario], pulse: Pulse
    ) -> Iterator[tuple[int, Outcome]]:
        """Each scenario's position and outcome, as it becomes known."""
        tasks: dict[str, Scenario] = {}
        positions: dict[str, list[int]] = {}
        for position, scenario in enumerate(scenarios):
            key = run_key(scenario)
            if not self.fresh and (known := recall(key)):
                self.reused += 1
                yield position, known
            else:
                tasks[key] = scenario
                positions.setdefault(key, []).append(position)
        if not tasks:
            return
        self._backend = self._backend or self._start()
        for key, outcome in self._backend.run(tasks, pulse):
            if _key_is_still(key, tasks[key]):
                remember(key, outcome)
            for position in positions[key]:
                yield position, outcome

    def obtain(
        self,
        scenarios: Iterable[Scenario],
        known: dict[Scenario, Outcome],
        report: Callable[[int, int, str], None],
    ) -> None:
        """Add those that `known` lacks. `report` hears how many it has, of how many, and news."""
        wanted = dict.fromkeys(scenarios)
        left = [each for each in wanted if each not in known]
        done = len(wanted) - len(left)

        def pulse(news: str) -> None:
            report(done, len(wanted), news and f", {news}")

        for position, outcome in self.outcomes(left, pulse):
            known[left[position]] = outcome
            done += 1
            pulse("")

    def _start(self) -> Backend:
        if self.scheduler:
            return _cluster_type()(self.scheduler)
        if self.workers is None:
            return Automatic()
        return Serial() if self.workers == 1 else Processes(Pool(self.workers))


def _key_is_still(key: str, scenario: Scenario) -> bool:
    """False if the input changed while the sweep ran."""
    try:
        return run_key(scenario) == key
    except InputError:
        return False


def _cluster_type() -> Callable[[str], Backend]:
    try:
        from .cluster import Cluster
    except ImportError:
        raise InputError(
            "A sweep on a cluster needs Dask. Install it: pip install 'schedscope[cluster]'",
            "scheduler",
        ) from None
    return Cluster
