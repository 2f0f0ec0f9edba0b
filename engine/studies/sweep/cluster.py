"""Running cells on a Dask distributed cluster, which need not share a file system with us."""

import re
import shutil
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import distributed
from distributed import KilledWorker, WorkerPlugin, get_worker

from ...core.errors import Cancelled, InputError
from ...core.progress import Progress
from ...core.scenario import Scenario
from ...core.threads import POLL
from ...fingerprint import engine_digest
from ...labs import files_of
from ...plugins import uses_plugin
from ...workers.plugin_copy import PluginCopy, load_copy
from .local import DIED, Finished, Pulse, Tasks
from .outcomes import Outcome, run_cell

_dask: Any = distributed  # its client has no type annotations
CONNECT_TIMEOUT = 10  # seconds
_INSTALL = "Install this version of SchedScope for the scheduler and every worker."


class Parcel(WorkerPlugin):
    """Input files and plug-ins. The scheduler gives it once to each worker, latecomers included."""

    def __init__(self, files: dict[tuple[str, str], tuple[str, bytes]]) -> None:
        self.files = files  # by option and value: (file name, content)
        self.plugins = PluginCopy().content
        self.engine = engine_digest()

    def setup(self, worker: Any) -> None:
        load_copy(*self.plugins)
        self.progress = Progress()
        self.folder = Path(tempfile.mkdtemp(prefix="schedscope-", dir=worker.local_directory))
        self.paths = {}
        while self.files:
            source, (name, content) = self.files.popitem()
            path = Path(tempfile.mkdtemp(dir=self.folder)) / re.sub(r"[^\w.-]|^\.", "_", name)
            path.write_bytes(content)
            self.paths[source] = str(path)

    def teardown(self, worker: Any) -> None:
        self.progress.cancelled = True  # Dask cannot stop a running task, but the engine can
        shutil.rmtree(self.folder, ignore_errors=True)


def _run_remotely(parcels: tuple[str, ...], scenario: Scenario) -> Outcome:
    held: list[Any] = [get_worker().plugins[name] for name in parcels]
    if held[0].engine != engine_digest():
        return Outcome(error=f"Its worker runs another version of the engine. {_INSTALL}")
    if uses_plugin(scenario):
        load_copy(*held[-1].plugins)  # another sweep on these workers may have loaded its own
    paths = {source: path for parcel in held for source, path in parcel.paths.items()}
    named = scenario.files().items()
    local = scenario.replace(**{option: paths.get((option, name), name) for option, name in named})
    try:
        return run_cell(local, held[0].progress)
    except Cancelled:
        return Outcome(error="Its worker closed.")


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address
        self._parcels: list[str] = []
        self._sent: set[tuple[str, str]] = set()
        try:
            self._client = _dask.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at '{address}' ({error}). Check that it is running, "
                "and give its address as in tcp://HOST:8786.",
                "scheduler",
            ) from None

    def run(self, tasks: Tasks, pulse: Pulse) -> Finished:
        pulse("sending the input")
        self._send(tasks)
        parcels, batch = tuple(self._parcels), uuid.uuid4().hex
        keys = {
            self._client.submit(
                _run_remotely, parcels, scenario, key=f"schedscope-{batch}{key}", priority=-index
            ): key
            for index, (key, scenario) in enumerate(tasks.items())
        }
        arrivals = _dask.as_completed(keys, loop=self._client.loop)
        while keys:
            for future in arrivals.next_batch(block=False):
                yield keys.pop(future), self._outcome(future)
                future.release()  # or the scheduler would run it again if its worker died
            if keys:
                pulse("" if self._has_workers() else "waiting for the cluster's workers")
                time.sleep(POLL)

    def _send(self, tasks: Tasks) -> None:
        files = {}
        for scenario in tasks.values():
            for option, name, kind in files_of(scenario):
                if name not in kind.samples and (option, name) not in self._sent:
                    files[option, name] = kind.locate(name).name, kind.content(name)
                    self._sent.add((option, name))
        if files or not self._parcels:
            self._parcels.append(f"schedscope-{uuid.uuid4().hex}")
            try:
                self._client.register_plugin(Parcel(files), name=self._parcels[-1])
            except Exception as error:
                raise InputError(
                    f"The cluster cannot take this sweep: {error!r}. {_INSTALL}", "scheduler"
                ) from error

    def _has_workers(self) -> bool:
        try:
            if self._client.status == "running":
                return bool(self._client.nthreads())
        except OSError:
            pass
        raise self._lost()

    def _outcome(self, future: Any) -> Outcome:
        try:
            outcome: Outcome = future.result()
        except KilledWorker:
            return Outcome(error=DIED)
        except Exception as error:
            if future.cancelled() or self._client.status != "running":
                raise self._lost() from None
            return Outcome(error=f"The cluster raised {error!r}. {_INSTALL}")
        return outcome

    def _lost(self) -> InputError:
        return InputError(
            f"The scheduler at {self.address} went away. Finished runs are kept, unless they use a "
            "plug-in: start it again and repeat the sweep to resume.",
            "scheduler",
        )

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            if self._client.status == "running":
                self._client.cancel(list(self._client.futures))
                for name in self._parcels:
                    self._client.unregister_worker_plugin(name)
        with suppress(Exception):
            self._client.close(timeout=2)
