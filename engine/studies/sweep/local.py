"""Running cells on this machine: in this process, or in a process a core."""

import signal
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Any

from ...core.errors import Cancelled
from ...core.progress import Progress
from ...core.scenario import Scenario
from ...plugins import export_plugins, import_plugins
from .outcomes import Outcome, run_cell

Tasks = Mapping[str, Scenario]  # by run key
Finished = Iterator[tuple[str, Outcome]]
Pulse = Callable[[str], None]  # called while waiting, with any news; raises when cancelled

POLL = 0.1
ATTEMPTS = 3
HEAD_START = 1.5  # seconds: about what it costs to start a worker
IDLE_LIMIT = 60  # seconds; this also ends the workers of a parent that was killed
DIED = "Its worker died each time that it was tried. It may need more memory, or a plug-in crashes."
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


class Serial:
    def run(self, tasks: Tasks, pulse: Pulse) -> Finished:
        for key, scenario in tasks.items():
            pulse("")
            yield key, run_cell(scenario, Progress(lambda _, __: pulse("")))

    def close(self) -> None:
        pass


def _prepare_worker(plugins: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends us
    import_plugins(plugins)


class Processes:
    """Each worker has a pool of its own, so that a death is blamed on one cell and spares the rest.

    loky starts clean interpreters, which is safe from a threaded server, and does not import the
    user's script again, so that needs no `__main__` guard.
    """

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._plugins = export_plugins()
        self._pools: dict[int, Any] = {}

    def run(self, tasks: Tasks, pulse: Pulse) -> Finished:
        waiting, free = deque(tasks), list(reversed(range(min(self.workers, len(tasks)))))
        running: dict[Future[Outcome], tuple[str, int]] = {}
        deaths: Counter[str] = Counter()
        while waiting or running:
            pulse("")
            while waiting and free:
                key, slot = waiting.popleft(), free.pop()
                running[self._submit(slot, tasks[key])] = key, slot
            for future in wait(running, POLL, FIRST_COMPLETED).done:
                key, slot = running.pop(future)
                free.append(slot)
                if not isinstance(future.exception(), BrokenExecutor):
                    yield key, future.result()
                    continue
                self._end(slot)
                deaths[key] += 1
                if deaths[key] < ATTEMPTS:
                    waiting.appendleft(key)
                else:
                    yield key, Outcome(error=DIED)

    def _submit(self, slot: int, scenario: Scenario) -> Future[Outcome]:
        from loky import ProcessPoolExecutor

        if slot not in self._pools:
            self._pools[slot] = ProcessPoolExecutor(
                1,
                timeout=IDLE_LIMIT,
                initializer=_prepare_worker,
                initargs=(self._plugins,),
                env=_ONE_THREAD,
            )
        future: Future[Outcome] = Future()
        try:
            future = self._pools[slot].submit(run_cell, scenario)
        except BrokenExecutor as error:  # it died while idle
            future.set_exception(error)
        return future

    def _end(self, slot: int) -> None:
        self._pools.pop(slot).shutdown(kill_workers=True)

    def close(self) -> None:
        for slot in list(self._pools):
            self._end(slot)


class _TimeIsUp(Cancelled):
    pass


class Automatic:
    """Begins in this process, and starts workers only once the sweep proves long enough."""

    def __init__(self) -> None:
        from loky import cpu_count

        self._processes = Processes(cpu_count())
        self._deadline = time.monotonic() + HEAD_START

    def run(self, tasks: Tasks, pulse: Pulse) -> Finished:
        left = dict(tasks)

        def hurried(news: str) -> None:
            pulse(news)
            if time.monotonic() > self._deadline and min(len(left), self._processes.workers) > 1:
                raise _TimeIsUp

        try:
            for key, outcome in Serial().run(tasks, hurried):
                del left[key]
                yield key, outcome
        except _TimeIsUp:
            yield from self._processes.run(left, pulse)

    def close(self) -> None:
        self._processes.close()
