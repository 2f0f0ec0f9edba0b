"""Finished runs: the last few in memory, and more in the store."""

import logging
import uuid
from collections.abc import Callable
from functools import partial

from ..engine.core.progress import Progress
from ..engine.core.recent import Recent
from ..engine.core.run import Run
from ..engine.core.scenario import Scenario
from ..engine.fingerprint import run_key
from ..engine.plugins import uses_plugin
from ..engine.sharing import title_of
from ..engine.workers.pool import Pool
from ..engine.workers.single_flight import SingleFlight
from ..engine.workers.tasks import lane_of, packed_run, unpack_run
from .store import run_store

RUNS_IN_MEMORY = 128  # a class of thirty, each with a few
BYTES_IN_MEMORY = 400_000_000  # as stored
LARGEST_STORED = 500_000_000  # Redis takes no more

log = logging.getLogger(__name__)


def new_attempt() -> str:
    return uuid.uuid4().hex[:12]


class RunCache:
    def __init__(self, pool: Pool, watch: Callable[[], Progress] = Progress) -> None:
        """`watch` gives the progress of a run whose caller brings none."""
        self._pool, self._watch = pool, watch
        self._store = run_store()
        self._single_flight = SingleFlight()
        self._recent: Recent[str, Run] = Recent(RUNS_IN_MEMORY, BYTES_IN_MEMORY)

    def run(self, scenario: Scenario, progress: Progress | None = None, attempt: str = "") -> Run:
        """The run of a scenario, simulated now unless stored. It is shared: never change it.

        A run that uses a plug-in, or that a time limit ended, might end otherwise next time, so its
        scenario does not find it. It stays in memory for the page that shows it, which names its
        `facts["attempt"]`.
        """
        key = run_key(scenario)
        if uses_plugin(scenario):
            attempt = attempt or new_attempt()  # so as not to join a run that began before an edit
        if run := self._recent.get(key + attempt):
            return run
        progress = progress or self._watch()
        progress.subject = title_of(scenario)
        obtain = partial(self._obtain, key, scenario, attempt)
        run = self._single_flight.join(key + attempt, obtain, progress)
        progress.text = "Preparing the results"
        return run

    def in_memory(self, scenario: Scenario) -> Run | None:
        return self._recent.get(run_key(scenario))

    def forget(self, digest: str) -> None:
        """Drop the runs of one input, which hold its jobs and names."""
        self._recent.forget(lambda key: digest in key)
        self._store.forget(digest)

    def _obtain(self, key: str, scenario: Scenario, attempt: str, progress: Progress) -> Run:
        if run := self._recent.get(key + attempt) or self._read(key, scenario):
            return run
        content = packed_run(self._pool, scenario, progress, lane_of(scenario))
        run = unpack_run(content, scenario)
        key = run_key(run.scenario)  # a stopped search is another scenario
        if run.facts.get("timed_out") or uses_plugin(scenario):
            run.facts["attempt"] = attempt or new_attempt()
            self._recent.put(key + run.facts["attempt"], run, len(content))
        else:
            self._recent.put(key, run, len(content))
            if len(content) <= LARGEST_STORED:
                self._store.put(key, content)
        return run

    def _read(self, key: str, scenario: Scenario) -> Run | None:
        if run := self._recent.get(key):
            return run
        if (content := self._store.get(key)) is None:
            return None
        try:
            run = unpack_run(content, scenario)
        except Exception:  # another version of NumPy wrote it, say
            log.debug("The stored run %s cannot be read", key, exc_info=True)
            return None
        self._recent.put(key, run, len(content))
        return run
